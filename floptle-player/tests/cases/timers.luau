local check = require("parts/check")
local log = check.log

local story = check.story(function(root)
    local node, began = scene.spawn({}), time.ticks
    local function note(word) return function() table.insert(log, `{word}{time.ticks - began}`) end end
    local once = node:after(1, note("once"))
    local often = node:every(0.4, note("often"))
    node:after(0.1, note("never")):cancel()
    node:task(function(owner)
        assert(owner == node)
        wait(0.5) note("task")() wait() note("task")()
        wait(5) note("never")()
    end)
    check.wait(61)
    check.logged("often24 task31 task32 often48 once60")
    assert(often.active and not once.active)
    node:destroy()
    check.wait(300)
    check.logged("")
    assert(not often.active)

    local box = scene.spawn({})
    began = time.ticks
    box:tween(0.5, { pos = vec3(3, 0, 0), opacity = 0, ease = "linear", done = note("done") })
    check.wait(10)
    check.near(box.pos, vec3(1, 0, 0))
    time.paused = true
    check.wait(100)
    check.near(box.pos, vec3(1, 0, 0))
    time.paused, time.scale = false, 2
    check.wait(11)
    check.logged("done120")
    assert(box.pos == vec3(3, 0, 0) and box.opacity == 0)

    check.refuses("cannot pause inside", table.sort, { 1, 2 }, function() wait(1) end)
    check.refuses("did you mean `linear`", box.tween, box, 1, { ease = "liner" })
    box:task(function() wait(0 / 0) end) -- error: expected a number
    box:task(function() wait() error("late") end) -- error: late
    app.onError(function(message, file, line) table.insert(log, `{file}:{line}`) end)
    check.wait(3)
    check.logged("timers.luau:38 timers.luau:39")
    box:task(function() table.sort({ 1, 2 }, function() wait() end) end) -- error: cannot pause inside
    check.wait(2)
    check.logged("timers.luau:43")
end)

-- The one callback that goes on through a pause.
drawUi = story
