-- Makes plays, and prints what each gave: one line for each tick.
local any, plays = require("./any"), require("./plays")
local game, names, notes = {}, {}, {}
local BUDGET, FAVOURED = 60, { "scene.spawn", "Node.setBody", "Node.pos", "Node.move", "Node.velocity", "Node.parent", "physics.raycast", "physics.join" }
local left, depth = BUDGET, 0

for name in plays do
    table.insert(names, name)
end
table.sort(names)

local function describe(value, levels)
    if type(value) == "table" and levels > 0 then
        local parts = {}
        for key, item in value do
            table.insert(parts, `{describe(key, 0)}={describe(item, levels - 1)}`)
        end
        return `\{{table.concat(parts, ",", 1, math.min(#parts, 8))}}`
    end
    local text = string.gsub(string.sub(tostring(value), 1, 160), "[^ -~]", "?")
    return text
end

function game.note(...)
    local parts = {}
    for index = 1, select("#", ...) do
        parts[index] = describe((select(index, ...)), 2)
    end
    table.insert(notes, table.concat(parts, " "))
end

function game.play(count)
    for _ = 1, count do
        if left == 0 or depth > 3 then
            return
        end
        local name = any.among(if math.random() < 0.3 then FAVOURED else names)
        left, depth = left - 1, depth + 1
        game.note(name, pcall(plays[name]))
        depth -= 1
    end
end

function game.endTick()
    print(`tick {time.ticks} | {table.concat(notes, " | ")}`)
    notes, left, depth = {}, BUDGET, 0
end

function any.callback(...)
    game.note("callback", ...)
    game.play(1)
end

return game
