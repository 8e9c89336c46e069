--!strict
-- The dungeon from above: a box for each run of wall, and a dot for each creature.

local map = require("./map")

local CELL = 11

local function mark(x: number, y: number, width: number, height: number, fill: string, radius: number)
    ui.row({ anchor = "topLeft", x = x, y = y, width = width, height = height, fill = fill, radius = radius })
end

local function dot(node: Node, size: number, fill: string)
    local at = (node.pos / map.tile - vec3(0.5, 0, 0.5)) * CELL
    mark(at.x - size / 2, at.z - size / 2, size, size, fill, size)
end

return function(hero: Node)
    ui.row({ anchor = "topRight", x = -24, y = 24, style = "frame", padding = 15 }, function()
        ui.row({ width = #map.rows[1] * CELL, height = #map.rows * CELL }, function()
            for z, row in map.rows do
                for from, to in string.gmatch(row, "()#+()") :: () -> (number, number) do
                    mark((from - 1) * CELL, (z - 1) * CELL, (to - from) * CELL, CELL, "#7d6a60", 0)
                end
            end
            for _, goblin in scene.tagged("goblin") do
                dot(goblin, 6, "#8fd14f")
            end
            dot(hero, 10, "#7df")
        end)
    end)
end
