-- Calls standard functions on edge values, and leaves all that they gave in the global `lines`.
-- sweep.rs puts `numbers`, and the functions in `subjects`, before this text.

local others = {
    function() return nil end,
    function() return true end,
    function() return "" end,
    function() return "a,é\0\255\128\128\128\128\128\128\128%" end,
    function() return " 0x7f " end,
    function() return "1e30" end,
    function() return { 3, "a", 1.5, [2 ^ 31 - 1] = 1, [-2 ^ 31] = "least" } end,
    function() return buffer.fromstring("\1\0\128\255\1\0\240\255 sixteen") end,
    function() return vector.create(1e30, -0, 1e-40) end,
    function() return vector.create(0 / 0, 2.5, -1 / 0) end,
}
local count = #numbers + #others

local function make(index, ...)
    if index then
        return if index <= #numbers then numbers[index] else others[index - #numbers](), make(...)
    end
end

local function show(value)
    local kind = type(value)
    if kind == "number" then
        return string.pack("d", value)
    elseif kind == "vector" then
        return string.pack("fff", value.x, value.y, value.z)
    elseif kind == "buffer" then
        return buffer.tostring(value)
    elseif kind == "table" then
        local parts, hasObjectKey = {}, false
        for key, item in value do
            table.insert(parts, show(key) .. show(item))
            hasObjectKey = hasObjectKey or type(key) == "table" or type(key) == "buffer"
        end
        -- Where an object stands among the keys depends on how many were keys before it.
        if hasObjectKey then
            table.sort(parts)
        end
        return table.concat(parts)
    elseif kind == "string" then
        -- `tostring` gives each new object the next number.
        return value:match("^(%l+): %d+$") or value
    end
    return if kind == "boolean" then tostring(value) else kind
end

local function showAll(...)
    local parts = table.pack(...)
    for index = 1, parts.n do
        parts[index] = show(parts[index])
    end
    return table.concat(parts, " ")
end

-- The results or the error, and the arguments as the call left them.
local function try(call, ...)
    return showAll(pcall(call, ...)), showAll(...)
end

lines = {}

local function record(...)
    table.insert(lines, showAll(...))
end

-- Tries every value as a first and a second argument, and some as later ones.
local function explore(subject, path)
    local depth = #path + 1
    local tries = if depth <= 2 then count elseif depth == 3 then 2 else 1
    for turn = 1, tries do
        path[depth] = if depth <= 2 then turn else math.random(count)
        math.randomseed(#lines)
        local result, left = try(subject.call, make(unpack(path)))
        record(result, left)
        local hasFailed = result:sub(1, 5) == "false"
        if not hasFailed then
            math.randomseed(#lines - 1)
            local fast, leftByFast = try(subject[depth], make(unpack(path)))
            if fast ~= result or leftByFast ~= left then
                error(`the fast call of {subject.name} differs on values {table.concat(path, " ")}`)
            end
        end
        local isRefused = hasFailed and result:find(`invalid argument #{depth}`, 1, true)
        if isRefused and depth == 1 then
            -- Of two bad arguments, each compiler must name the same.
            record(pcall(subject.call, make(turn, #numbers + 2)))
        elseif not isRefused and depth < #subject then
            path[depth + 1] = #numbers + 2
            local ignoresMore = not hasFailed and try(subject.call, make(unpack(path))) == result
            path[depth + 1] = nil
            if not ignoresMore then
                explore(subject, path)
            end
        end
    end
    path[depth] = nil
end

for _, subject in subjects do
    record(pcall(subject.call))
    explore(subject, {})
end
