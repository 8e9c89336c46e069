-- Random values: mostly ordinary, sometimes odd, and now and then wrong.
local any, kept = {}, { Node = {}, Joint = {}, Timer = {}, Sound = {} }
local ODD = { 0, -0, 1, -1, 1e-9, 1e-300, 0.5, 1e3, -1e5, 1e9, 2 ^ 31, 2 ^ 32 + 1, 2 ^ 53, 1e30, 1e300, math.pi, math.huge, 0 / 0 }

function any.among(list)
    return list[math.random(#list)]
end

function any.of(...)
    return (select(math.random(select("#", ...)), ...))
end

function any.flag()
    return math.random() < 0.5
end

function any.number(least, most)
    return if math.random() < 0.06 then any.among(ODD) else least + (most - least) * math.random()
end

function any.whole(least, most)
    return if math.random() < 0.06 then any.among(ODD) else math.random(least, most)
end

function any.place()
    return vec3(math.random() * 8 - 4, math.random() * 6, math.random() * 8 - 4)
end

function any.vector()
    local roll = math.random()
    if roll < 0.1 then
        return vec3(any.among(ODD), any.of(0, 1), any.among(ODD))
    end
    return if roll < 0.2 then vec3(any.of(0, 1, -1), any.of(0, 1, -1), any.of(0, 1, -1)) else any.place()
end

function any.scale()
    local function side()
        return if math.random() < 0.2 then any.of(0, -1, -0.3, 1e-4, 40) else any.number(0.2, 2)
    end
    return vec3(side(), side(), side())
end

function any.rotation()
    if math.random() < 0.2 then
        return { x = any.number(-1, 1), y = any.of(0, 1), z = 0, w = any.of(0, 1e-200, -1) }
    end
    return quat.fromAngles(any.place())
end

function any.color()
    return any.of("#f80", "#12345678", any.vector())
end

function any.text()
    return any.of("a", "b", "hero", "", "two words", "é\n", string.rep("long ", 30))
end

function any.value()
    return any.of(any.number(-9, 9), any.text(), any.flag(), any.vector(), { any.number(0, 1), key = { any.text() } }, any.rotation())
end

-- Cubes, slivers, flat clouds, lines, and points that coincide.
function any.mesh()
    local positions, squash = {}, any.of(vec3(1, 1, 1), vec3(1, 1, 1), vec3(1, 0, 1), vec3(1, 1e-7, 1), vec3(1, 0, 0), vec3(0, 0, 0))
    for index = 1, 3 * math.random(8) do
        local point = any.of(any.place() / 3, vec3(math.random(0, 1), math.random(0, 1), math.random(0, 1)))
        positions[index] = point * squash
    end
    return { positions = positions, triangles = any.of(nil, nil, { 1, 1, 2, 1, 2, 3, 3, 2, 1 }) }
end

-- A table with some of these options, each made by its function or chosen from its list.
function any.options(makers, chance)
    local keys, options = {}, {}
    for key in makers do
        table.insert(keys, key)
    end
    table.sort(keys)
    for _, key in keys do
        local maker = makers[key]
        if math.random() < (chance or 0.3) then
            options[key] = if type(maker) == "function" then maker() else any.among(maker)
        end
    end
    return options
end

function any.range(least, most)
    return function()
        return any.number(least, most)
    end
end

function any.keep(object, class)
    local list = kept[class or "Node"]
    list[if #list < 40 then #list + 1 else math.random(#list)] = object
    return object
end

function any.kept(class)
    return if #kept[class] > 0 then any.among(kept[class]) else nil
end

function any.node()
    local node = any.kept("Node")
    for _ = 1, 4 do
        node = if node.alive then node else any.kept("Node")
    end
    return node
end

return any
