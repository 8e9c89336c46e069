local check = require("parts/check")

local hero, land = scene.spawn({ pos = vec3(5, 0, 5) }), scene.spawn({})
local present, changes = {}, 0
land:stream({
    size = 10, radius = 20, around = hero,
    load = function(chunk, x, z)
        assert(not present[chunk.name] and chunk.pos == vec3(x * 10, 0, z * 10) and land:chunk(x, z) == chunk)
        present[chunk.name] = true
        changes += 1
        table.insert(check.log, chunk.name)
    end,
    unload = function(chunk)
        present[chunk.name] = nil
        changes += 1
    end,
})

local function settle()
    for _ = 1, 40 do
        changes = 0
        check.wait(1)
        assert(changes <= 2)
    end
    assert(changes == 0 and land.streamed == 1)
end

update = check.story(function()
    -- The scene opens with all that is in reach, nearest first.
    assert(land.streamed == 1 and check.log[1] == "0,0" and present["2,0"] and present["-2,-1"] and not present["3,0"])
    local count = #land:children()

    -- Pacing over a border makes nothing come and go.
    for step = 1, 6 do
        hero.pos = vec3(if step % 2 == 0 then 8.5 else 11.5, 0, 5)
        table.clear(check.log)
        settle()
        assert(step <= 2 or #check.log == 0)
    end

    hero.pos = vec3(-995, 0, 5)
    table.clear(check.log)
    assert(land.streamed == 0)
    settle()
    assert(check.log[1] == "-100,0" and #land:children() == count and land:chunk(0, 0) == nil)

    -- A chunk that a script destroys stays away while it is in reach.
    land:chunk(-100, 0):destroy()
    land:stream({ radius = 0 })
    settle()
    assert(#land:children() == 8 and land:chunk(-100, 0) == nil)

    hero:destroy()
    settle()
    assert(#land:children() == 8)
    land:stream(false)
    settle()
    assert(#land:children() == 0)

    -- A callback may end everything.
    local brief = scene.spawn({})
    brief:stream({ size = 1, radius = 3, perTick = 4, around = vec3(0, 0, 0), load = function() brief:destroy() end })
    check.wait(2)
    assert(not brief.alive)

    local function refuses(words, options)
        check.refuses(words, function() land:stream(options) end)
    end
    refuses("needs a `size`", { radius = 1 })
    refuses("needs a `radius`", { size = 1 })
    refuses("from 0 to 64", { size = 1, radius = 65 })
    refuses("%d twice", { size = 1, radius = 1, level = "a.glb" })
    refuses("no file fits", { size = 1, radius = 1, level = "a/%d_%d.glb" })
    refuses("option `around`", { size = 1, radius = 1, around = 3 })
    land:stream({ size = 1, radius = 1 })
    refuses("cannot change", { size = 2 })
end)
