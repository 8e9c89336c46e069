-- Places to navigate, and a measure of paths.
local rooms = {}

function rooms.block(pos, size, options)
    local made = { pos = pos, scale = size, shape = "box", body = { kind = "static" } }
    for key, value in options or {} do
        made[key] = value
    end
    return scene.spawn(made)
end

-- A floor 20 m square at this x, with a wall along x = 0 that has a door 2 m wide at z = 6.
function rooms.pair(x, shape)
    local options = { body = { kind = "static", shape = shape } }
    rooms.block(vec3(x, -0.5, 0), vec3(20, 1, 20), options)
    rooms.block(vec3(x, 1.5, -2.5), vec3(0.4, 3, 15), options)
    rooms.block(vec3(x, 1.5, 8.5), vec3(0.4, 3, 3), options)
end

function rooms.length(path)
    local sum = 0
    for at = 2, #path do
        sum += path[at]:distance(path[at - 1])
    end
    return sum
end

-- Fails if a ball 0.7 m wide could not follow the path.
function rooms.assertClear(path)
    for at = 2, #path do
        local leg = path[at] - path[at - 1]
        local ball = { shape = "sphere", size = vec3(0.7, 0.7, 0.7), pos = path[at - 1] + vec3(0, 1, 0), kinds = "static" }
        assert(leg:length() < 1e-3 or not physics.shapecast(ball, leg, leg:length()), `the leg to {path[at]} meets a wall`)
    end
end

return rooms
