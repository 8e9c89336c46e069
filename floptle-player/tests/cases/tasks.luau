local check = require("parts/check")
local log = check.log

local function note(word)
    table.insert(log, word)
end

function start(root)
    local began = time.ticks
    task.defer(note, "deferred")
    task.spawn(note, "spawned")
    task.delay(0.5, function(word) note(`{word}{time.ticks - began}`) end, "late")
    task.cancel(task.delay(0.1, note, "never"))
    note("first")
    assert(math.abs(task.wait(0.25) - 0.25) < 1e-9)
    check.logged("spawned first deferred")
    wait(0.5)
    check.logged("late30")

    -- An error in a task stops no other.
    task.spawn(function() error("alone") end) -- error: alone
    task.spawn(function()
        wait()
        error("later") -- error: later
    end)

    local hit = signal.new()
    local connection = hit:connect(function(amount) note(`hit{amount}`) end)
    hit:once(function() wait() note("once") end)
    task.spawn(function() note(`woke{hit:wait()}`) end)
    hit:fire(1)
    hit:fire(2)
    connection:disconnect()
    hit:fire(3)
    wait(0.1)
    check.logged("hit1 woke1 hit2 once")

    -- A node's task may wait for a signal, and still ends with its node.
    local node = scene.spawn({})
    node:task(function() while true do note(`owned{hit:wait()}`) end end)
    wait(0.1)
    hit:fire(4)
    node:destroy()
    wait(0.1)
    hit:fire(5)
    check.logged("owned4")

    -- Tasks run on game time.
    task.delay(0.1, note, "slow")
    time.scale = 0.1
    began = time.ticks
    wait(0.1)
    assert(time.ticks - began == 60, time.ticks - began)
    time.scale = 1
    check.logged("slow")

    -- One that defers itself for ever does not hang a tick.
    local turns = 0
    local function again()
        turns += 1
        if turns < 1e4 then task.defer(again) end
    end
    again()
    wait()
    assert(turns > 1 and turns < 1e4, turns)
    app.quit()
end
