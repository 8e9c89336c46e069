local check = require("parts/check")

local WORKER = "parts/worker.luau"
local results = {}
local function keep(_, result, why) table.insert(results, { result, why }) end
local input = { at = vec3(1, 2, 3), bytes = buffer.create(3), list = { 1, "two", { false } }, [9] = math.huge }

-- A scene opens with the results of its first jobs.
scene.root():job(WORKER, input, keep)

update = check.story(function(root)
    local first = results[1][1]
    local echo = first.echo
    assert(echo.at == input.at and echo.list[2] == "two" and echo.list[3][1] == false and echo[9] == math.huge)
    assert(buffer.tostring(echo.bytes) == "\7\0\0" and buffer.readu8(input.bytes, 0) == 0)

    -- Each starts afresh, and the same input gives the same result.
    local gone = scene.spawn({})
    gone:job(WORKER, input, error)
    gone:destroy()
    root:job(WORKER, input, keep)
    input.at *= 2
    root:job(WORKER, input, keep)
    root:job(WORKER, "scene", keep)
    assert(#results == 1)
    check.wait(1)
    assert(#results == 4 and results[3][1].calls == 1 and next(results[4]) == nil)
    assert(results[2][1].roll == first.roll and results[3][1].roll ~= first.roll)

    root:job(WORKER, "function", keep) -- error: the result of parts/worker.luau: expected a number
    root:job("parts/late.luau", nil, keep) -- error: has no `run`
    check.wait(1)
    assert(results[5][1] == nil and string.find(results[6][2], "function run(input)", 1, true))

    local ring = {}
    ring[1] = ring
    check.refuses("holds itself", function() root:job(WORKER, ring, keep) end)
    check.refuses("got a Node", function() root:job(WORKER, { root }, keep) end)
    check.refuses("over 64 MiB", function() root:job(WORKER, table.create(65, buffer.create(2 ^ 20)), keep) end)
    check.refuses("no such file", function() root:job("none.luau", nil, keep) end)
    check.refuses("expected a function", function() root:job(WORKER) end)
end)
