local lab, rooms = require("parts/lab"), require("parts/rooms")
local X, UP, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local trials = 0

-- `body` is given the middle of a pair of rooms of its own.
local function trial(name, body)
    trials += 1
    local middle = X * trials * 25
    rooms.pair(middle.x)
    lab.trial(name, function() body(middle) end)
end

-- Waits until all have this status, and holds them out of walls and from jumping. Gives the least gap between two.
local function await(agents, status, ticks)
    local least, last = math.huge, {}
    for tick = 1, ticks do
        lab.wait(1)
        local late = nil
        for at, agent in agents do
            local pos = agent.worldPos
            late = if agent.agentStatus ~= status then agent else late
            assert(pos:distance(last[at] or pos) < 0.2 or agent.agentLink, "it jumped")
            last[at] = pos
            if tick % 5 == 0 then
                assert(#physics.overlap({ shape = "sphere", pos = pos + UP, size = vec3(0.7, 0.7, 0.7), kinds = "static" }) == 0, "it is in a wall")
                for other = 1, at - 1 do
                    least = math.min(least, pos:distance(last[other]))
                end
            end
        end
        if not late then
            return least, tick
        end
        assert(tick < ticks, `one is still {late.agentStatus} at {late.worldPos}`)
    end
end

local function sent(from, to, options)
    local agent = scene.spawn({ pos = from, agent = options })
    agent:goTo(to)
    return agent
end

trial("it walks through a door, facing its way", function(middle)
    local holder = scene.spawn({ pos = middle, angles = UP })
    local agent, heard = lab.listen({ parent = holder, pos = quat.fromAxis(UP, -1) * vec3(-5, 0.9, 0), agent = { lift = 0.9 }, body = { kind = "character" } })
    assert(agent.agentStatus == "idle")
    agent:goTo(middle + X * 5)
    lab.wait(60)
    lab.about(agent.agentVelocity, agent.forward * 3.5, 0.01)
    local _, ticks = await({ agent }, "arrived", 300)
    lab.about(ticks + 60, 15.3 / 3.5 * 60 + 12, 12)
    lab.wait(9)
    lab.about(agent.worldPos, middle + vec3(5, 0.9, 0), 0.05)
    assert(table.concat(heard) == "arrived" and agent.agentVelocity:length() == 0)
    agent:teleport(quat.fromAxis(UP, -1) * vec3(-5, 0.9, 0))
    agent:goTo(middle - X * 7)
    await({ agent }, "arrived", 70)
end)

trial("two pass each other, and a third that stands", function(middle)
    local a, b, post = middle + vec3(5, 0, -8), middle + vec3(5, 0, 8), sent(middle + vec3(5, 0, 4), nil, { anchored = true })
    local pair = { sent(a, b), sent(b, a) }
    assert(await(pair, "arrived", 330) > 0.72 and post.pos == middle + vec3(5, 0, 4))
end)

trial("a ring crosses itself", function(middle)
    local agents = {}
    for at = 1, 16 do
        local way = vec3(math.cos(at * math.pi / 8), 0, math.sin(at * math.pi / 8)) * 4
        agents[at] = sent(middle + X * 5 + way, middle + X * 5 - way)
    end
    local least = await(agents, "arrived", 400)
    assert(least > 0.5, least)
end)

trial("two crowds swap rooms through one door", function(middle)
    local agents = {}
    for at = 0, 23 do
        local place = vec3((3 + at // 2 % 3) * (at % 2 * 2 - 1), 0, 3 + at // 6)
        agents[at + 1] = sent(middle + place, middle + place * vec3(-1.5, 1, 1))
    end
    await(agents, "arrived", 900)
end)

trial("a crowd gathers at one point", function(middle)
    local agents = {}
    for at = 1, 20 do
        agents[at] = sent(middle + vec3(2, 0, -8), middle + X * 5)
    end
    await(agents, "arrived", 400)
    lab.wait(30)
    for at, agent in agents do
        assert(agent.pos:distance(middle + X * 5) < 3.5)
        for other = 1, at - 1 do
            assert(agent.pos:distance(agents[other].pos) > 0.75)
        end
    end
end)

trial("a door shuts, and opens", function(middle)
    local agent = sent(middle + vec3(-8, 0, 6), middle + vec3(5, 0, 6))
    lab.wait(30)
    local door = rooms.block(middle + vec3(0, 1.5, 6), vec3(0.2, 3, 2), { navObstacle = true, body = { kind = "kinematic" } })
    await({ agent }, "blocked", 200)
    lab.about(agent.pos, middle + vec3(-0.6, 0, 6), 0.1)
    door:tween(0.5, { pos = door.pos + UP * 3 })
    await({ agent }, "arrived", 200)
end)

trial("it jumps a wall", function(middle)
    local link = scene.spawn({ pos = middle + vec3(-2, 0, -6), navLink = { to = X * 4, arc = 4 } })
    local agent, highest = sent(middle + vec3(5, 0, -6), middle + vec3(-5, 0, -6)), 0
    await({ agent }, "link", 90)
    while agent.agentLink == link do
        highest = math.max(highest, agent.pos.y)
        lab.wait(1)
    end
    lab.about(highest, 4, 0.02)
    await({ agent }, "arrived", 90)
end)

trial("a pack chases a hero", function(middle)
    local hero, pack = scene.spawn({ pos = middle + vec3(-5, 0, 6), agent = { anchored = true } }), {}
    for at = 1, 14 do
        pack[at] = sent(middle + vec3(-8 + at % 4, 0, -at // 4), hero, { speed = 5 })
    end
    for _ = 1, 200 do
        hero.pos += X / 20
        lab.wait(1)
    end
    lab.wait(200)
    local near = 0
    for _, wolf in pack do
        local apart = wolf.pos:distance(hero.pos)
        assert(apart > 0.7 and apart < 4 and (wolf.agentStatus == "arrived") == (apart < 1.25) or math.abs(apart - 1.1) < 0.15, `{wolf.agentStatus} at {apart}`)
        near += if wolf.agentStatus == "arrived" then 1 else 0
    end
    assert(near >= 4, near)
    lab.about(hero.pos, middle + vec3(5, 0, 6), 1e-2)
    hero:destroy()
    await(pack, "idle", 2)
end)

trial("it keeps to the ground on a ramp", function(middle)
    rooms.block(middle + vec3(5, 1, 0), vec3(3, 0.2, 8), { angles = X * -0.3 })
    nav.build()
    local agent = sent(middle + vec3(5, 0, -7), middle + vec3(5, 2, 3))
    repeat
        lab.wait(1)
        lab.about(agent.pos, select(2, physics.raycast(agent.pos + UP, -UP)), 0.08)
    until agent.agentStatus == "arrived"
    lab.about(agent.pos.y, 2, 0.1)
end)

trial("off the navmesh, it waits", function(middle)
    local agent = sent(middle + vec3(5, 9, 0), middle + Z + X * 5)
    await({ agent }, "blocked", 2)
    agent.pos = agent.pos:withY(0)
    await({ agent }, "arrived", 60)
end)

nav.build()
update = lab.update
