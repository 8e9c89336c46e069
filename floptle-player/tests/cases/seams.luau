local wait = require("parts/check").wait
local lab = require("parts/lab")
local about, X = lab.about, vec3(1, 0, 0)
update = lab.update

-- With no friction, nothing may slow, turn or bump what goes over tiles.
for _, style in lab.FLOORS do
    for _, shape in { "box", "sphere", "cylinder" } do
        for _, case in { { 1, 0 }, { 7, 0 }, { 25, 0 }, { 6, 0.6 } } do
            local speed, height = unpack(case)
            lab.trial(`a {shape} at {speed} from {height} on {style}`, function(place)
                local ticks = math.min(70, 8 / speed * 60)
                lab.tiles(place, 9, style)
                local velocity = vec3(speed, 0, speed / 8)
                local body = { velocity = velocity, friction = 0 }
                local slider = scene.spawn({ parent = place, shape = shape, pos = vec3(0.3, 0.3 + height, -0.4), scale = vec3(0.6, 0.6, 0.6), body = body })
                for tick = 1, ticks do
                    wait(1)
                    about(slider.velocity:withY(0), velocity, speed / 100)
                    about(slider.pos:withY(0), vec3(0.3, 0, -0.4) + velocity * tick / 60, 0.05)
                    assert(height > 0 or (slider.pos.y < 0.303 and slider.pos.y > if shape == "cylinder" then 0.28 else 0.297), `bumped to {slider.pos}`)
                end
            end)
        end
    end
end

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
            about(outside.pos, vec3(0, 0.5, 0), 0.05)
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
