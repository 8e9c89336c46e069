-- In a large scene, bodies that have long been at rest are kept out of the solver. No script can tell.
local lab = require("parts/lab")
local DOWN = vec3(0, -1, 0)

for i = 1, 130 do
    scene.spawn({ pos = vec3(-100 - i * 2, 0, 0), body = { kind = "static" } })
end

local function wait(ticks)
    for _ = 1, ticks do
        coroutine.yield()
    end
end

local function says(heard, words)
    assert(table.concat(heard, " ") == words, table.concat(heard, " "))
end

-- `body` is given a crate that has slept for seconds on a floor of its own.
local function asleep(name, body, floorKind)
    lab.trial(name, function(place)
        local floor = scene.spawn({ parent = place, name = "floor", pos = vec3(0, -0.5, 0), body = { kind = floorKind or "static", size = vec3(12, 1, 12) } })
        local crate, heard = lab.listen({ parent = place, name = "crate", pos = vec3(0, 0.5, 0), body = true })
        wait(140)
        body(place, crate, floor, heard)
    end)
end

asleep("a ray meets it, and leaves it be", function(place, crate, floor)
    local before, from = crate.pos, place.pos + vec3(0, 5, 0)
    local node, point, normal = physics.raycast(from, DOWN, 9)
    assert(node == crate and physics.raycast(from, DOWN, 9, crate) == floor and not physics.raycast(from, DOWN, 3))
    lab.about(point, place.pos + vec3(0, 1, 0), 0.01)
    lab.about(normal, -DOWN, 0.01)
    wait(5)
    assert(crate.pos == before and crate.velocity == vec3(0, 0, 0))
end)

for _, kind in { "static", "kinematic" } do
    asleep(`its {kind} floor goes`, function(_, crate, floor, heard)
        floor:destroy()
        wait(30)
        assert(crate.pos.y < 0)
        says(heard, "+floor -floor")
    end, kind)

    asleep(`its {kind} floor is put elsewhere`, function(_, crate, floor, heard)
        floor:teleport(vec3(0, -50, 0))
        wait(30)
        assert(crate.pos.y < 0)
        says(heard, "+floor -floor")
    end, kind)
end

asleep("its floor lifts it", function(_, crate, floor, heard)
    for _ = 1, 30 do
        floor.pos += vec3(0, 0.02, 0)
        wait(1)
    end
    lab.about(crate.pos.y, 1.1, 0.03)
    says(heard, "+floor")
end, "kinematic")

asleep("it is pushed, with the mass that it had", function(_, crate, _, heard)
    crate:push(vec3(2, 0, 0))
    lab.about(crate.velocity, vec3(2, 0, 0), 1e-6)
    wait(30)
    assert(crate.pos.x > 0.2)
    says(heard, "+floor")
end)

asleep("it is put elsewhere", function(_, crate, _, heard)
    crate.pos = vec3(0, 9, 0)
    wait(3)
    says(heard, "+floor -floor")
end)

asleep("it is given another body", function(_, crate, _, heard)
    crate:push(vec3(0, 0, 0))
    crate:setBody({ mass = 2 })
    wait(5)
    says(heard, "+floor -floor +floor")
end)

asleep("a bullet hits it", function(place, crate)
    local bullet = scene.spawn({ parent = place, pos = vec3(-15, 0.6, 0), body = { size = vec3(0.1, 0.1, 0.1), mass = 0.01, velocity = vec3(500, 0, 0) } })
    wait(6)
    assert(crate.pos.x > 0.05 and bullet.pos.x < crate.pos.x)
end)

asleep("a trigger is put round it", function(place)
    local _, heard = lab.listen({ parent = place, pos = vec3(0, 1, 0), body = { trigger = true } })
    wait(300)
    says(heard, "+crate")
    place:find("crate").velocity = vec3(0, 9, 0)
    wait(30)
    says(heard, "+crate -crate")
end)

asleep("a character pushes it", function(place, crate)
    local hero, walk = lab.hero(place, vec3(-3, 0.01, 0))
    for _ = 1, 70 do
        walk(vec3(3, 0, 0))
        wait(1)
    end
    assert(hero.grounded and crate.pos.x > 0.5 and hero.pos.x < crate.pos.x - 0.75)
end)

asleep("a character's one long step ends at it", function(place)
    local hero = lab.hero(place, vec3(-15, 0.1, 0))
    hero:move(vec3(30, 0, 0))
    lab.about(hero.pos.x, -0.8, 0.01)
end)

asleep("it is joined", function(place, crate)
    local hook = scene.spawn({ parent = place, pos = vec3(0, 3, 0), body = { kind = "kinematic" } })
    physics.join(crate, hook)
    wait(200)
    for _ = 1, 30 do
        hook.pos += vec3(0, 0.02, 0)
        wait(1)
    end
    lab.about(crate.pos.y, 1.1, 0.03)
end)

for _, height in { 1, 6 } do
    lab.trial(`a stack of {height} is still as something passes by`, function(place)
        lab.block(place, vec3(0, -0.5, 0), vec3(9, 1, 9), "box")
        local top
        for level = 1, height do
            top = scene.spawn({ parent = place, pos = vec3(0, level - 0.5, 0), body = true })
        end
        wait(240)
        local before = top.pos
        scene.spawn({ parent = place, pos = vec3(1.03, 0.5, 0), body = { kind = "kinematic" } })
        for _ = 1, 90 do
            wait(1)
            lab.about(top.pos, before, 0.0005)
        end
    end)
end

for delay = 0, 31 do
    lab.trial(`a trigger is left at speed, after {delay}`, function(place)
        local _, heard = lab.listen({ parent = place, body = { trigger = true } })
        wait(64 + delay)
        scene.spawn({ parent = place, name = "dart", body = { velocity = vec3(200, 0, 0) } })
        wait(3)
        says(heard, "+dart -dart")
    end)
end

lab.trial("gravity lifts it", function(place)
    lab.block(place, vec3(0, -0.5, 0), vec3(9, 1, 9), "box")
    local crate = scene.spawn({ parent = place, pos = vec3(0, 0.5, 0), body = true })
    wait(480)
    physics.setGravity(vec3(0, 9, 0))
    wait(30)
    assert(crate.pos.y > 1)
end)

update = lab.update
