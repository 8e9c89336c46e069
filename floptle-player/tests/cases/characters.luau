local wait = require("parts/check").wait
local lab = require("parts/lab")
local about, DT, STILL, X = lab.about, lab.DT, vec3(0, 0, 0), vec3(1, 0, 0)
update = lab.update

local function walkFor(ticks, walk, velocity)
    for _ = 1, ticks do
        walk(velocity)
        wait(1)
    end
end

local function floor(place)
    return lab.block(place, vec3(0, -0.5, 0), vec3(60, 1, 30))
end

local function ramp(place, degrees, shape)
    local node = lab.block(place, STILL, vec3(20, 0.01, 8), shape)
    node.angles = vec3(0, 0, math.rad(degrees))
end

for _, shape in { "box", "hull", "mesh" } do
    for _, degrees in { 10, 30, 45 } do
        lab.trial(`holds {degrees} degrees of {shape}`, function(place)
            ramp(place, degrees, shape)
            local hero, walk = lab.hero(place, vec3(0, 0.5, 0))
            walkFor(30, walk, STILL)
            local rest = hero.pos
            walkFor(100, walk, STILL)
            assert(hero.grounded)
            about(hero.pos, rest, 1e-6)
            about(hero.pos:withY(0), STILL, 1e-6)
        end)
    end
    lab.trial(`slides down a steep {shape}`, function(place)
        ramp(place, 55, shape)
        local hero, walk = lab.hero(place, vec3(0, 0.5, 0))
        walkFor(40, walk, X)
        assert(not hero.grounded and hero.pos.y < -1, tostring(hero.pos))
    end)
end

-- Each gives a platform's place at a time. All start and stop at once.
local RIDES = {
    ferry = function(t) return vec3(math.clamp(t - 0.5, 0, 1) * 6, 0, 0), 0 end,
    express = function(t) return vec3(0, 0, math.abs(t % 1 - 0.5) * 20 - 10), 0 end,
    lift = function(t) return vec3(0, math.abs(t % 2 - 1) * 20 - 20, 0), 0 end,
    carousel = function(t) return vec3(t, math.sin(t * 3), 0), t * 3 end,
}
for _, name in { "ferry", "express", "lift", "carousel" } do
    for _, way in { "first", "last", "parent", "tiled", "idle" } do
        lab.trial(`rides the {name}, {way}`, function(place)
            local platform = scene.spawn({ parent = place })
            if way == "tiled" then
                lab.tiles(platform, 4, "box", "kinematic")
                lab.block(platform, vec3(0, 1, -0.36), vec3(8, 2, 0.1), "box", "kinematic")
            else
                lab.block(platform, vec3(0, -0.1, 0), vec3(8, 0.2, 8), if way == "last" then "mesh" else "hull", "kinematic")
            end
            local hero, walk = lab.hero(if way == "parent" then platform else place, vec3(1, 0.1, 0))
            walkFor(10, walk, STILL)
            local along = 1
            for tick = 1, 150 do
                local speed = if way ~= "idle" and tick > 90 then 2 else 0
                local function step()
                    if way ~= "idle" then
                        walk(platform.right * -speed)
                    end
                end
                if way == "last" then
                    step()
                end
                local pos, heading = RIDES[name](tick * DT)
                platform.pos, platform.angles = pos, vec3(0, heading, 0)
                if way ~= "last" then
                    step()
                end
                along += speed * DT
                wait(1)
                assert(hero.grounded)
                about(hero.worldPos, platform.worldPos - platform.right * along, 0.01)
            end
        end)
    end
end

lab.trial("jumps off a rising lift, and is caught again", function(place)
    local lift = lab.block(place, vec3(0, -0.05, 0), vec3(4, 0.1, 4), "box", "kinematic")
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    local airborne = 0
    for tick = 1, 120 do
        lift.pos += vec3(0, if tick > 10 then 3 * DT else 0, 0)
        walk(STILL, if tick == 30 then 9 else nil)
        airborne += if hero.grounded or tick < 10 then 0 else 1
        wait(1)
        assert(hero.pos.y >= lift.pos.y + 0.05)
    end
    assert(hero.grounded and airborne > 25 and airborne < 45, tostring(airborne))
end)

lab.trial("is left behind by a platform that teleports", function(place)
    local platform = lab.block(place, vec3(0, -0.5, 0), vec3(4, 1, 4), "box", "kinematic")
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    walkFor(10, walk, STILL)
    platform:teleport(vec3(20, 0, 0))
    walkFor(20, walk, STILL)
    assert(hero.pos.x == 0 and not hero.grounded)
end)

lab.trial("rides a dynamic raft", function(place)
    scene.spawn({ parent = place, pos = vec3(0, -1.5, 0), body = { kind = "static", size = vec3(60, 1, 8), friction = 0 } })
    local raft = scene.spawn({ parent = place, pos = vec3(0, -0.5, 0), body = { size = vec3(4, 1, 4), friction = 0, mass = 100 } })
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    walkFor(20, walk, STILL)
    raft.velocity = vec3(3, 0, 0)
    walkFor(60, walk, STILL)
    about(raft.pos.x, 3, 0.05)
    about(hero.pos.x, raft.pos.x, 0.01)
end)

for _, velocity in { vec3(0, 0, 3), vec3(0, 0.3, 0), vec3(2, 0, 0) } do
    lab.trial(`is not dragged by a wall at {velocity}`, function(place)
        floor(place)
        local wall = lab.block(place, vec3(1, 1, 0), vec3(1, 8, 20), "box", "kinematic")
        local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
        walkFor(30, walk, X)
        local rest = hero.pos
        for _ = 1, 60 do
            wall.pos += velocity * DT
            walkFor(1, walk, if velocity.x == 0 then X else STILL)
        end
        about(hero.pos, rest, 1e-3)
    end)
end

for _, speed in { 0.5, 4, 60 } do
    for _, shape in { "box", "mesh" } do
        lab.trial(`is pushed by a {shape} at {speed}`, function(place)
            floor(place)
            local wall = lab.block(place, vec3(-0.5, 1, 0), vec3(0.05, 2, 20), shape, "kinematic")
            local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
            walkFor(10, walk, STILL)
            while wall.pos.x < math.min(speed, 10) do
                wall.pos += vec3(speed, 0, 1) * DT
                walkFor(1, walk, STILL)
            end
            about(hero.pos, vec3(wall.pos.x + 0.325, 0, 0), 0.005)
        end)
    end
end

lab.trial("is never pushed through a wall", function(place)
    floor(place)
    lab.block(place, vec3(1, 1, 0), vec3(0.05, 2, 20), "mesh")
    local crusher = lab.block(place, vec3(-1.5, 1, 0), vec3(2, 4, 20), "box", "kinematic")
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    for _ = 1, 50 do
        crusher.pos += X * 2 * DT
        walkFor(1, walk, STILL)
        assert(hero.pos.x < 0.68 and hero.pos.y > -1e-3)
    end
end)

for _, case in {
    { 0.44, {}, true }, { 0.47, {}, false }, { 0.2, { stepHeight = 0.1 }, false }, { 0.8, { stepHeight = 0.8 }, true },
    { 0.44, { shape = "box" }, true }, { 0.47, { shape = "box" }, false },
} do
    local height, options, climbs = unpack(case)
    lab.trial(`a step of {height}`, function(place)
        floor(place)
        lab.block(place, vec3(6, height / 2, 0), vec3(10, height, 4))
        lab.block(place, vec3(0, 2, 0.802), vec3(20, 4, 1))
        local hero, walk = lab.hero(place, vec3(0, 0.1, 0), options)
        walkFor(90, walk, vec3(1, 0, 0.3))
        about(hero.pos.y, if climbs then height else 0, 0.003)
    end)
end

lab.trial("climbs a slope that its limit allows", function(place)
    ramp(place, 55)
    local hero, walk = lab.hero(place, vec3(0, 0.25, 0), { slopeLimit = math.rad(60) })
    walkFor(10, walk, STILL)
    walkFor(60, walk, X)
    about(hero.pos.x, 1, 1e-4)
end)

lab.trial("leaves a slope with no ground snap", function(place)
    ramp(place, -30)
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0), { groundSnap = 0 })
    walkFor(10, walk, STILL)
    walkFor(3, walk, X * 10)
    assert(not hero.grounded)
end)

lab.trial("climbs a sloping kerb and a log at a crawl, and not a ledge of a wall", function(place)
    floor(place)
    local mesh = { positions = {}, triangles = { 1, 2, 3 } }
    for _, z in { -2, 2 } do
        for _, corner in { vec3(0.5, 0, z), vec3(0.7, 0.35, z), vec3(1, 0.35, z), vec3(1, 0, z) } do
            table.insert(mesh.positions, corner)
        end
    end
    scene.spawn({ parent = place, mesh = mesh, body = { kind = "static", shape = "hull" } })
    scene.spawn({ parent = place, pos = vec3(2, 0.15, 0), angles = vec3(math.pi / 2, 0, 0), body = { kind = "static", shape = "capsule", size = vec3(0.3, 4, 0.3) } })
    lab.block(place, vec3(3.5, 0.2, 0), vec3(1.06, 0.4, 4))
    lab.block(place, vec3(3.5, 2, 0), vec3(1, 4, 4))
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    walkFor(300, walk, X * 0.5)
    about(hero.pos.x, 2.5, 1e-3)
    walkFor(60, walk, X * 0.5)
    about(hero.pos, vec3(2.67, 0, 0), 0.005)
end)

lab.trial("stands still half way up a stair, and falls from a cliff's very edge", function(place)
    lab.block(place, vec3(0, -0.5, 0), vec3(4, 1, 4))
    lab.block(place, vec3(1.5, 0.15, 0), vec3(1, 0.3, 4))
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    walkFor(45, walk, X)
    local rest = hero.pos
    walkFor(30, walk, STILL)
    assert(rest.y > 0.1 and rest.y < 0.3 and hero.grounded)
    about(hero.pos, rest, 1e-6)
    walkFor(91, walk, X)
    walkFor(30, walk, STILL)
    assert(hero.pos.y < -1)
end)

lab.trial("stops in a corner, and slides along a wall of tiles", function(place)
    floor(place)
    for x = 0, 9 do
        lab.block(place, vec3(x, 1, 1), vec3(1, 2, 1), if x % 3 == 0 then "mesh" else "box")
    end
    lab.block(place, vec3(8, 1, 0), vec3(0.1, 2, 8)).angles = vec3(0, 0.8, 0)
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0))
    walkFor(60, walk, vec3(5, 0, 2))
    about(hero.pos, vec3(5, 0, 0.2), 0.004)
    walkFor(60, walk, vec3(5, 0, 2))
    local rest = hero.pos
    walkFor(10, walk, vec3(5, 0, 2))
    about(hero.pos, rest, 1e-3)
end)

lab.trial("can jump out of a crevice", function(place)
    ramp(place, 60)
    ramp(place, -60)
    local hero, walk = lab.hero(place, vec3(0.2, 2, 0))
    walkFor(60, walk, STILL)
    assert(hero.grounded)
end)

lab.trial("leaves a floor that it starts in, and is stopped by a ceiling and a thin wall", function(place)
    lab.tiles(place, 4, "box")
    lab.block(place, vec3(0, 2.5, 0), vec3(8, 1, 4))
    lab.block(place, vec3(3, 1, 0), vec3(0.01, 2, 4), "mesh")
    local hero = lab.hero(place, vec3(0, -0.2, 0))
    assert(hero:move(STILL))
    about(hero.pos, STILL, 0.003)
    assert(not hero:move(vec3(0, 5, 0)))
    about(hero.pos.y, 0.2, 0.003)
    hero:move(vec3(5000, -1, 0))
    about(hero.pos.x, 2.695, 0.003)
end)

lab.trial("pushes a crate, and is not blocked by what it holds", function(place)
    floor(place)
    local crate = scene.spawn({ parent = place, pos = vec3(2, 0.5, 0), body = true })
    local hero, walk = lab.hero(place, vec3(0, 0.1, 0), { mass = 70 })
    lab.block(hero, vec3(0.2, 1.5, 0), vec3(0.3, 0.5, 0.5), "box", "kinematic")
    walkFor(120, walk, X * 2)
    assert(crate.pos.x > 4 and hero.pos.x > 3.5, `{crate.pos} {hero.pos}`)
    about(hero.pos.y, 0, 0.003)
end)

lab.trial("tells once of each thing that it meets", function(place)
    local _, ground = floor(place)
    local _, wall = lab.block(place, vec3(20, 1, 0), vec3(1, 2, 8))
    ground.name, wall.name = "floor", "wall"
    scene.spawn({ parent = place, name = "gate", pos = vec3(11, 1, 0), body = { trigger = true, size = vec3(0.01, 2, 8) } })
    local hero, heard = lab.listen({ parent = place, pos = vec3(0, 0.6, 0), body = { kind = "character" } })
    for tick = 1, 30 do
        hero:move(vec3(if tick > 25 then -0.1 else 2, -0.2, 0))
        wait(1)
    end
    hero.pos = vec3(0, 0.6, 0)
    wait(3)
    assert(table.concat(heard, " ") == "+floor +gate -gate +wall -wall", table.concat(heard, " "))
end)
