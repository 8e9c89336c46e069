--!strict
-- Runs one test of a file for `floptle test`, a turn at the start of each tick.
local runOwned: (thread, any, any) -> number?, file: string, wanted: number = ...
local time = time

local run = { names = {} :: { string }, hasEnded = false, picture = nil :: string? }
local bodies: { () -> () } = {}
local thread: thread?, left, lastNow = nil, 0, 0

function run.test(name: string, body: () -> ())
    if type(name) ~= "string" or type(body) ~= "function" then error("test: expected a name and a function", 2) end
    if thread then error("test: a test cannot be made inside another", 2) end
    if table.find(run.names, name) then error(`test: there is already a test called "{name}"`, 2) end
    table.insert(run.names, name)
    table.insert(bodies, body)
end

function run.expectPicture(name: string)
    if type(name) ~= "string" or not name:match("^[%w_][%w_ %-]*$") then
        error("expectPicture: expected a name of letters, digits, dashes and spaces", 2)
    end
    run.picture = name
    wait()
end

function run.step()
    run.picture = nil
    if run.hasEnded then return end
    if thread == nil then
        run.hasEnded = true
        require(file)
        thread = coroutine.create(bodies[wanted] or function() end)
    else
        -- A test of a pause must get through it.
        left -= if time.now > lastNow then time.now - lastNow else 1 / 60
    end
    lastNow = time.now
    if left <= 1e-9 then
        local delay = runOwned(thread :: thread, { active = true }, nil)
        run.hasEnded, left = delay == nil, delay or 0
    end
end

return run
