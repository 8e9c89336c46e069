local check = { log = {} }

function check.near(a, b)
    local apart = if type(a) == "number" then math.abs(a - b) else a:distance(b)
    if apart > 1e-4 then
        error(`{a} is not {b}`, 2)
    end
end

function check.refuses(words, action, ...)
    local ok, message = pcall(action, ...)
    if ok or not string.find(tostring(message), words, 1, true) then
        error(`expected an error with "{words}", got {if ok then "none" else message}`, 2)
    end
end

function check.logged(text)
    local log = table.concat(check.log, " ")
    table.clear(check.log)
    if log ~= text then
        error(`logged "{log}", not "{text}"`, 2)
    end
end

-- An `update` that runs `body` one tick at a time, and then quits. It yields to end a tick.
function check.story(body)
    local thread = coroutine.create(body)
    return function(node)
        local ok, message = coroutine.resume(thread, node)
        if not ok or coroutine.status(thread) == "dead" then
            app.quit()
            assert(ok, message)
        end
    end
end

function check.wait(ticks)
    for _ = 1, ticks do
        coroutine.yield()
    end
end

return check
