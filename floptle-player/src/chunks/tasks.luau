--!strict
-- `wait`, and the other end of it. Only Luau can yield, so this part is not in Rust.
local tasks = { running = nil :: thread?, delay = nil :: number? }

function tasks.wait(seconds: number?)
    if tasks.running == nil or coroutine.running() ~= tasks.running then
        error("wait works only inside node:task(function() ... end)", 2)
    elseif not coroutine.isyieldable() then
        error("wait cannot pause inside a panel, a metamethod, a sort or require", 2)
    elseif seconds ~= nil and not (type(seconds) == "number" and seconds >= 0) then
        error(`wait: argument 1 (seconds): expected a number from 0, got {seconds}`, 2)
    end
    coroutine.yield(seconds)
end

-- Leaves `delay` as the seconds until the task's next turn, or nil if it has ended.
function tasks.resume(task: thread, node: unknown)
    tasks.running, tasks.delay = task, nil
    local ok, result = coroutine.resume(task, node)
    tasks.running = nil
    if not ok then
        error(result, 0)
    elseif coroutine.status(task) ~= "dead" then
        tasks.delay = if type(result) == "number" and result >= 0 then result else 0
    end
end

return tasks
