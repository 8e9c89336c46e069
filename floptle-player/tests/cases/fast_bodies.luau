local wait = require("parts/check").wait
local lab = require("parts/lab")
local about, DT, X = lab.about, lab.DT, vec3(1, 0, 0)
local SMALL, DOOR = vec3(0.1, 0.1, 0.1), vec3(0.05, 3, 3)
update = lab.update
physics.setGravity(vec3(0, 0, 0))

for _, speed in { 8, 31, 333, 5000 } do
    for _, shape in { "sphere", "box", "cylinder" } do
        for _, door in {
            { kind = "static" }, { kind = "static", shape = "mesh" }, { kind = "kinematic" }, { kind = "kinematic", shape = "mesh" },
            { kind = "character", shape = "box" }, { kind = "dynamic", mass = 1000 },
        } do
            lab.trial(`a {shape} at {speed} meets a {door.kind} {door.shape}`, function(place)
                local target = scene.spawn({ parent = place, name = "door", shape = "box", pos = X * 2.03, scale = DOOR, body = door })
                local ball, heard = lab.listen({ parent = place, shape = shape, scale = SMALL, body = { velocity = X * speed, mass = 0.05 } })
                wait(20)
                assert(ball.pos.x < target.pos.x and heard[1] == "+door", tostring(ball.pos))
            end)
        end
    end

    lab.trial(`two meet head on at {speed}, and bounce`, function(place)
        local balls = {}
        for _, way in { -1, 1 } do
            balls[way] = scene.spawn({ parent = place, shape = "sphere", scale = SMALL, pos = X * way * 2.03, body = { velocity = X * -way * speed, bounce = 1 } })
        end
        wait(20)
        about(balls[1].velocity.x, speed, speed / 20)
        assert(balls[-1].pos.x < 0 and balls[1].pos.x > 0)
    end)

    for _, shape in { "box", "mesh" } do
        lab.trial(`a {shape} bat at {speed} meets a ball`, function(place)
            local bat = lab.block(place, X * -1.03, DOOR, shape, "kinematic")
            local ball = scene.spawn({ parent = place, shape = "sphere", scale = SMALL, body = true })
            for _ = 1, 20 do
                wait(1)
                bat.pos += X * speed * DT
            end
            wait(1)
            assert(ball.pos.x > bat.pos.x, `{ball.pos} {bat.pos}`)
        end)
    end

    for _, kinds in { { "dynamic", "gate" }, { "kinematic", "gate" }, { "trigger", "static" }, { "trigger", "gate" }, { "trigger", "mesh" } } do
        lab.trial(`a {kinds[1]} at {speed} crosses a {kinds[2]}`, function(place)
            local door = if kinds[2] == "gate" then { trigger = true } else { kind = "static", shape = if kinds[2] == "mesh" then "mesh" else "box" }
            scene.spawn({ parent = place, name = "gate", shape = "box", pos = X * 2.03, scale = DOOR, body = door })
            local own = if kinds[1] == "trigger" then { trigger = true } else { kind = kinds[1], velocity = X * speed }
            local ball, heard = lab.listen({ parent = place, shape = "sphere", scale = SMALL, body = own })
            for _ = 1, 25 do
                wait(1)
                ball.pos += if kinds[1] == "dynamic" then X * 0 else X * speed * DT
            end
            assert(table.concat(heard, " ") == "+gate -gate", table.concat(heard, " "))
        end)
    end
end

lab.trial("a spinning bat meets a ball", function(place)
    local bat = lab.block(place, vec3(0, 0, 0), vec3(6, 0.5, 0.05), "box", "kinematic")
    local ball = scene.spawn({ parent = place, shape = "sphere", scale = SMALL, pos = vec3(2, 0, -1.5), body = true })
    for _ = 1, 4 do
        wait(1)
        bat.angles += vec3(0, 0.4, 0)
    end
    wait(1)
    assert(ball.velocity:length() > 20, tostring(ball.velocity))
end)

lab.trial("what teleports meets nothing on the way, however late in a tick", function(place)
    local _, heard = lab.listen({ parent = place, pos = X * 5, body = { trigger = true } })
    local holder = lab.block(place, X * 0, SMALL, "box", "kinematic")
    wait(2)
    holder:teleport(X * 10)
    wait(2)
    scene.spawn({ script = "parts/late.luau", params = function() holder:teleport(X * 0) end })
    wait(3)
    assert(holder.pos.x == 0 and #heard == 0)
end)

lab.trial("no speed or spin is capped", function(place)
    local ball = scene.spawn({ parent = place, shape = "sphere", body = { velocity = X * 3000 } })
    ball.spin = vec3(0, 200, 0)
    wait(10)
    about(ball.pos.x, 500, 1e-3)
    about(ball.spin.y, 200, 1e-3)
end)
