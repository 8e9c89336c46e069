local wait = require("parts/check").wait
local lab = require("parts/lab")
local about, DT, X = lab.about, lab.DT, vec3(1, 0, 0)
update = lab.update

lab.trial("bodies fall as one, whichever was made first", function(place)
    local oldest, older = scene.spawn({ body = true }), scene.spawn({ body = true })
    local top = scene.spawn({ parent = place, body = true })
    local younger = scene.spawn({ parent = top, pos = X * -3, body = true })
    older.parent, older.pos, oldest.parent, oldest.pos = top, X * 3, older, X * 3
    wait(60)
    about(top.pos.y, -4.9, 0.1)
    for node, x in { [younger] = -3, [older] = 3, [oldest] = 6 } do
        about(node.worldPos, top.worldPos + X * x, 1e-3)
    end
end)

lab.trial("a sleeping body stays as its parent rolls away, and goes with a teleport", function(place)
    lab.block(place, vec3(0, -1, 0), vec3(60, 1, 20))
    local ball = scene.spawn({ parent = place, shape = "sphere", body = true })
    local crate = scene.spawn({ parent = ball, pos = vec3(0, 0, 3), body = true })
    wait(200)
    local rest = crate.worldPos
    ball.velocity = X * 4
    wait(60)
    about(crate.worldPos, rest, 1e-3)
    ball:teleport(ball.pos + vec3(0, 0, -5))
    wait(2)
    about(crate.worldPos, rest + vec3(0, 0, -5), 0.01)
end)

for _, kind in { "static", "kinematic", "character" } do
    lab.trial(`a {kind} part goes with its parent, and does not push it`, function(place)
        lab.block(place, vec3(0, -1, 0), vec3(60, 1, 20))
        local cart = scene.spawn({ parent = place, pos = vec3(0, 2, 0), body = { upright = true } })
        local part = scene.spawn({ parent = cart, pos = vec3(0.7, 0.4, 0), body = { kind = kind } })
        wait(100)
        about(cart.pos, vec3(0, 0, 0), 0.01)
        about(part.pos, vec3(0.7, 0.4, 0), 1e-3)
        local hit, point = physics.raycast(place.pos + vec3(0.7, 5, 0), vec3(0, -1, 0))
        assert(hit == part)
        about(point.y - place.pos.y, 0.9, 0.01)
    end)
end

lab.trial("a crate in a truck is carried once", function(place)
    local truck = scene.spawn({ parent = place, body = { kind = "kinematic", size = vec3(8, 1, 8) } })
    local crate = scene.spawn({ parent = truck, pos = vec3(0, 1, 0), body = true })
    for tick = 1, 120 do
        wait(1)
        truck.pos += X * math.min(tick / 30, 2) * DT
    end
    wait(1)
    about(crate.pos, vec3(0, 1, 0), 0.05)
end)

lab.trial("bodies go with a plain parent", function(place)
    local room = scene.spawn({ parent = place })
    lab.block(room, vec3(0, -0.5, 0), vec3(8, 1, 8))
    local crate = scene.spawn({ parent = room, pos = vec3(2, 0.5, 0), body = true })
    local hero, walk = lab.hero(room, vec3(0, 0.01, 0))
    for _ = 1, 30 do
        room.pos += vec3(0.3, 0.2, 0)
        walk(X * 0)
        wait(1)
    end
    about(crate.pos, vec3(2, 0.5, 0), 0.01)
    about(hero.pos, X * 0, 0.01)
end)
