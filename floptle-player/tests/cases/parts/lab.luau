-- Runs many trials of physics at once, each in a place of its own.
local lab = { DT = 1 / 60 }
local trials = {}

-- `body` is given a node to build in, and yields to end a tick.
function lab.trial(name, body)
    local count = #trials
    local place = scene.spawn({ pos = vec3(0, count // 20 * 400, count % 20 * 40) })
    table.insert(trials, { name = name, place = place, thread = coroutine.create(body) })
end

function lab.update()
    local failures, isRunning = {}, false
    for _, trial in trials do
        if coroutine.status(trial.thread) ~= "dead" then
            isRunning = true
            local ok, message = coroutine.resume(trial.thread, trial.place)
            if not ok then
                table.insert(failures, `{trial.name}: {message}`)
            end
            if coroutine.status(trial.thread) == "dead" then
                trial.place:destroy()
            end
        end
    end
    if not isRunning or #failures > 0 then
        app.quit()
        assert(#failures == 0, table.concat(failures, "\n"))
    end
end

function lab.about(value, expected, slack)
    local apart = if type(value) == "number" then math.abs(value - expected) else value:distance(expected)
    if not (apart <= slack) then
        error(`{value} is not within {slack} of {expected}, at tick {time.ticks}`, 2)
    end
end

function lab.wait(ticks)
    for _ = 1, ticks do
        coroutine.yield()
    end
end

-- A static floor whose top is at 0.
function lab.floor(parent, width, options)
    local body = { kind = "static", size = vec3(width or 30, 1, 30) }
    for key, value in options or {} do
        body[key] = value
    end
    return scene.spawn({ parent = parent, name = "floor", pos = vec3(0, -0.5, 0), body = body })
end

-- A solid block whose collider is a `shape`: "box", "hull" or "mesh".
function lab.block(parent, pos, size, shape, kind, friction)
    local node = scene.spawn({ parent = parent, pos = pos })
    local block = scene.spawn({ parent = node, shape = "box", scale = size, body = { kind = kind or "static", shape = shape, friction = friction } })
    return node, block
end

-- Adds a block's faces to the options of a mesh.
function lab.addBlock(mesh, pos, size)
    local first = #mesh.positions
    for corner = 0, 7 do
        local side = vec3(corner % 2, corner // 2 % 2, corner // 4) - vec3(0.5, 0.5, 0.5)
        table.insert(mesh.positions, pos + side * size)
    end
    for _, face in { { 1, 5, 7, 3 }, { 2, 4, 8, 6 }, { 1, 2, 6, 5 }, { 3, 7, 8, 4 }, { 1, 3, 4, 2 }, { 5, 6, 8, 7 } } do
        for _, corner in { 1, 2, 3, 1, 3, 4 } do
            table.insert(mesh.triangles, first + face[corner])
        end
    end
end

lab.FLOORS = { "box", "hull", "mesh", "planes", "joined" }

-- Slippery tiles of one metre whose top is at 0, from -1 to `length` along x and from -2 to 2 along z.
-- "planes" are meshes with no thickness, and "joined" is one mesh of many blocks.
function lab.tiles(parent, length, style, kind)
    local mesh = { positions = {}, triangles = {} }
    for x = -0.5, length do
        for z = -1.5, 1.5 do
            local pos, size = vec3(x, -0.25, z), vec3(1, 0.5, 1)
            if style == "joined" then
                lab.addBlock(mesh, pos, size)
            elseif style == "planes" then
                scene.spawn({ parent = parent, shape = "plane", pos = pos:withY(0), body = { kind = kind or "static", shape = "mesh", friction = 0 } })
            else
                lab.block(parent, pos, size, style, kind, 0)
            end
        end
    end
    if style == "joined" then
        scene.spawn({ parent = parent, mesh = mesh, body = { kind = kind or "static", shape = "mesh", friction = 0 } })
    end
end

-- A character 1.8 m high whose feet are at its `pos`, and a function that walks it for one tick.
function lab.hero(parent, pos, options)
    local body = { kind = "character", size = vec3(0.6, 1.8, 0.6), offset = vec3(0, 0.9, 0) }
    for key, value in options or {} do
        body[key] = value
    end
    local hero, fall = scene.spawn({ parent = parent, pos = pos, body = body }), 0
    return hero, function(velocity, jump)
        fall = jump or fall - 20 * lab.DT
        if hero:move((velocity + vec3(0, fall, 0)) * lab.DT) then
            fall = -1
        end
    end
end

-- Gives a body a list of what it has met and left, as "+name" and "-name".
function lab.listen(options)
    local heard = {}
    options.script, options.params = "parts/listener.luau", heard
    return scene.spawn(options), heard
end

return lab
