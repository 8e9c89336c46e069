local wait = require("parts/check").wait
local lab = require("parts/lab")
local about, X = lab.about, vec3(1, 0, 0)
update = lab.update

lab.trial("a real step still stops a box", function(place)
    lab.tiles(place, 4, "box")
    lab.block(place, vec3(2.5, 0, 0), vec3(1, 0.06, 4))
    local box = scene.spawn({ parent = place, pos = vec3(1, 0.25, 0), body = { size = vec3(1, 0.5, 1), velocity = X * 3, friction = 0, upright = true } })
    wait(60)
    about(box.pos.x, 1.5, 0.02)
end)

for _, shape in { "box", "sphere", "cylinder" } do
    for _, turn in { 0, math.pi } do
        lab.trial(`a mesh holds a {shape} on the side at {turn}`, function(place)
            scene.spawn({ parent = place, shape = "plane", scale = vec3(8, 1, 8), angles = vec3(turn, 0, 0), body = { kind = "static", shape = "mesh" } })
            lab.block(place, vec3(20, 2, 0), vec3(4, 4, 4), "mesh").angles = vec3(turn, 0, 0)
            local outside = scene.spawn({ parent = place, shape = shape, pos = vec3(0, 3, 0), body = true })
            local inside = scene.spawn({ parent = place, shape = shape, pos = vec3(20, 3, 0), body = { velocity = X * 9, upright = true } })
            wait(120)
            about(outside.pos.y, 0.5, 0.01)
            about(inside.pos, vec3(21.5, 0.5, 0), 0.1)
        end)
    end
end

lab.trial("a mesh stops what meets it edge on", function(place)
    scene.spawn({ parent = place, shape = "plane", pos = vec3(3, 0.5, 0), scale = vec3(2, 1, 8), body = { kind = "static", shape = "mesh" } })
    lab.block(place, vec3(0, -0.5, 0), vec3(20, 1, 8))
    local box = scene.spawn({ parent = place, pos = vec3(0, 0.5, 0), body = { velocity = X * 5, friction = 0, upright = true } })
    wait(60)
    about(box.pos, vec3(1.5, 0.5, 0), 0.05)
end)

for _, shape in { "box", "sphere" } do
    lab.trial(`a {shape} settles on rough ground, whichever way its triangles face`, function(place)
        local mesh, size = { positions = {}, triangles = {} }, 24
        for index = 0, size * size - 1 do
            local x, z = index % size - size / 2, index // size - size / 2
            table.insert(mesh.positions, vec3(x / 2, (x * x + z * z) / 60 + math.random() / 20, z / 2))
            if index % size > 0 and index >= size then
                for _, corner in if index % 3 == 0 then { 1, 0, -size, 1, -size, 1 - size } else { 0, 1, -size, -size, 1, 1 - size } do
                    table.insert(mesh.triangles, index + corner)
                end
            end
        end
        scene.spawn({ parent = place, mesh = mesh, body = { kind = "static", shape = "mesh" } })
        local body = scene.spawn({ parent = place, shape = shape, pos = vec3(2, 4, 1), body = { drag = 1.5 } })
        for _ = 1, 500 do
            wait(1)
            assert(body.pos.y > 0.45, tostring(body.pos))
        end
        about(body.velocity, X * 0, 0.15)
    end)
end

for _, count in { 48, 200 } do
    lab.trial(`a ball keeps its speed round a half pipe of {count} strips`, function(place)
        local mesh = { positions = {}, triangles = {} }
        for index = 0, count do
            local around = vec3(-math.cos(math.pi * index / count), 1 - math.sin(math.pi * index / count), 0) * 5
            table.insert(mesh.positions, around:withZ(-2))
            table.insert(mesh.positions, around:withZ(2))
            for _, corner in if index > 0 then { -1, 0, 2, -1, 2, 1 } else {} do
                table.insert(mesh.triangles, 2 * index + corner)
            end
        end
        scene.spawn({ parent = place, mesh = mesh, body = { kind = "static", shape = "mesh", friction = 0 } })
        local ball, highest = scene.spawn({ parent = place, shape = "sphere", pos = vec3(-4.3, 4, 0), body = { friction = 0 } }), 0
        for _ = 1, 170 do
            wait(1)
            highest = math.max(highest, if ball.pos.x > 0 then ball.pos.y else 0)
        end
        about(highest, 3.8, 0.3)
    end)
end
