local lab, check = require("parts/lab"), require("parts/check")
local X, UP, ZERO = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 0)
physics.addLayers({ "enemy", "debris" })

-- Enough that what is at rest is parked.
for i = 1, 130 do
    scene.spawn({ pos = vec3(-100 - i * 2, 0, 0), body = { kind = "static" } })
end

local function names(list)
    local all = {}
    for at, each in list do
        all[at] = if type(each) == "table" then each.node.name else each.name
    end
    return table.concat(all, " ")
end

for _, rest in { 0, 140 } do
    lab.trial(`a row of bodies after {rest} ticks`, function(place)
        local function put(name, x, body)
            return scene.spawn({ parent = place, name = name, pos = vec3(x, 0.5, 0), body = body })
        end
        local floor = lab.floor(place)
        local wall, crate = put("wall", 8, { kind = "static" }), put("crate", 2, { layer = "debris" })
        put("zone", 4, { trigger = true })
        put("orc", 6, { kind = "character", layer = "enemy" })
        lab.wait(rest)

        local from = place.pos + UP / 2
        local hits = physics.raycastAll(from, X)
        assert(names(hits) == "crate orc wall")
        lab.about(hits[3].distance, 7.5, 1e-6)
        lab.about(hits[3].point, from + X * 7.5, 1e-3)
        lab.about(hits[3].normal, -X, 1e-6)
        assert(names(physics.raycastAll(from, X, 7, { triggers = true })) == "crate zone orc")
        assert(names(physics.raycastAll(from, X, nil, { ignore = { crate, wall } })) == "orc")
        assert(physics.raycast(from, X, nil, { layers = "enemy" }).name == "orc")
        assert(physics.raycast(from, X, nil, { kinds = "static" }) == wall)
        assert(not physics.raycast(from, X, nil, { layers = {} }))

        local ball = { shape = "sphere", pos = from + X * 4, size = vec3(4, 4, 4) }
        assert(names(physics.overlap(ball)) == "floor crate orc")
        ball.layers = { "debris", "enemy" }
        assert(names(physics.overlap(ball)) == "crate orc")
        ball.size = vec3(2.9, 2.9, 2.9)
        assert(#physics.overlap(ball) == 0)
        local plank = { pos = from + X * 5, size = vec3(0.2, 0.2, 7), ignore = floor }
        assert(#physics.overlap(plank) == 0)
        plank.rotation = quat.fromAxis(UP, math.pi / 2)
        assert(names(physics.overlap(plank)) == "wall crate orc")

        for _, shape in { "sphere", "box", "capsule", "cylinder" } do
            local probe = { shape = shape, pos = from, size = vec3(0.5, 0.5, 0.5), layers = "default" }
            local node, point, normal, distance = physics.shapecast(probe, X * 3)
            assert(node == wall and not physics.shapecast(probe, X, 7))
            lab.about(distance, 7.25, 1e-3)
            lab.about(point.x, 7.5, 1e-3)
            lab.about(normal, -X, 1e-2)
        end
        -- One that starts in a wall can leave it, and cannot go deeper.
        local stuck = { shape = "sphere", pos = from + X * 8.6, size = vec3(0.5, 0.5, 0.5) }
        assert(not physics.shapecast(stuck, X, 5) and select(4, physics.shapecast(stuck, -X, 5)) == 0)
    end)

    lab.trial(`a crate's weight after {rest} ticks`, function(place)
        local floor = lab.floor(place)
        local crate = scene.spawn({ parent = place, pos = vec3(3, 0.5, 0), body = { mass = 6 } })
        lab.wait(20 + rest)
        local contacts = crate:contacts()
        assert(#contacts == 1 and contacts[1].node == floor)
        lab.about(contacts[1].impulse, 6 * 9.81 / 60, 0.02)
        lab.about(contacts[1].normal, UP, 1e-3)
        local point, normal = floor:contactWith(crate)
        lab.about(point, place.pos + X * 3, 0.05)
        lab.about(normal, -UP, 1e-3)
        crate:destroy()
        assert(#floor:contacts() == 0)
    end)
end

for _, speed in { 0.7, 3, 8, 200 } do
    lab.trial(`a blow at {speed}`, function(place)
        local wall = scene.spawn({ parent = place, pos = X * 1.5, body = { kind = "static", size = vec3(1, 9, 9) } })
        local ball, heard = lab.listen({ parent = place, body = { shape = "sphere", mass = 2, gravityScale = 0, velocity = X * speed } })
        repeat
            lab.wait(1)
        until #heard > 0
        local point, normal, impulse = ball:contactWith(wall)
        lab.about(point, place.pos + X, 0.03)
        lab.about(normal, -X, 1e-3)
        lab.about(impulse, 2 * speed, 0.1 * speed)
    end)
end

lab.trial("a character tells what it hits, and pushes it", function(place)
    local floor = lab.floor(place)
    local crate = scene.spawn({ parent = place, pos = vec3(1.5, 0.5, 0), body = { mass = 5 } })
    local hero, walk = lab.hero(place, ZERO, { mass = 80 })
    repeat
        walk(X * 2)
        lab.wait(1)
    until hero:contactWith(crate)
    local point, normal, impulse = hero:contactWith(crate)
    lab.about(point.x, 1, 0.05)
    lab.about(normal, -X, 1e-3)
    lab.about(impulse, 2 * 80 * 5 / 85, 0.5)
    lab.about(select(2, crate:contactWith(hero)), X, 1e-3)
    lab.about(select(2, hero:contactWith(floor)), UP, 1e-3)
    for _ = 1, 60 do
        walk(X * 2)
        lab.wait(1)
    end
    assert(crate.pos.x > 2.5)
    walk(-X * 2)
    lab.wait(9)
    assert(names(hero:contacts()) == "floor")
end)

lab.trial("layers", function(place)
    lab.floor(place, 30, { ignores = { "debris" } })
    local function drop(x, body)
        return lab.listen({ parent = place, pos = vec3(x, 1, 0), body = body })
    end
    local held, through = drop(0, { layer = "enemy" }), drop(2, { layer = "debris" })
    local fast, picky = drop(4, { layer = "debris", velocity = UP * -200 }), drop(6, { mask = { "enemy" } })
    local _, heard = lab.listen({ parent = place, pos = vec3(3, -3, 0), body = { trigger = true, size = vec3(9, 1, 9), mask = { "enemy" } } })
    local hero, walk = lab.hero(place, vec3(-6, 0, 0), { ignores = { "enemy" } })
    scene.spawn({ parent = place, pos = vec3(-5, 1, 0), body = { kind = "static", layer = "enemy" } })
    for _ = 1, 150 do
        walk(X)
        lab.wait(1)
    end
    lab.about(held.pos.y, 0.5, 0.02)
    lab.about(hero.pos.x, -3.5, 0.01)
    assert(through.pos.y < -5 and fast.pos.y < -50 and picky.pos.y < -5 and #heard == 0)

    held:updateBody({ layer = "debris" })
    lab.wait(30)
    assert(held.pos.y < -0.3 and held:getBody().layer == "debris")
    check.refuses("did you mean `enemy`", held.updateBody, held, { layer = "enemey" })
    check.refuses("did you mean `debris`", physics.overlap, { pos = ZERO, layers = { "debri" } })
    check.refuses("did you mean `enemy`", held.setBody, held, { mask = { "Enemy" } })
    check.refuses("there is no option `shape`", held.updateBody, held, { shape = "sphere" })
end)

lab.trial("a spring arm", function(place)
    local eye, pivot = scene.spawn({ parent = place, angles = vec3(0, math.pi / 2, 0) }), place.pos + UP
    local hero = lab.hero(place, ZERO)
    scene.spawn({ parent = hero, pos = vec3(1, 1, 0), body = { kind = "kinematic" } })
    assert(physics.springArm(eye, pivot, { length = 6 }) == 6)
    lab.about(eye.pos, vec3(6, 1, 0), 1e-3)
    local wall = scene.spawn({ parent = place, pos = vec3(3.5, 1, 0), body = { kind = "static" } })
    lab.wait(1)
    lab.about(physics.springArm(eye, pivot, { length = 6, radius = 0.25 }), 2.75, 1e-3)
    wall:destroy()
    for tick = 1, 20 do
        lab.wait(1)
        lab.about(physics.springArm(eye, pivot, { length = 6 }), math.min(6, 2.75 + tick * 0.2), 1e-3)
    end
end)

update = lab.update
