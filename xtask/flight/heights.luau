--!strict
local hills = require("./hills")

local COLUMNS = 65

function run(chunk: { corner: Vec3, size: number }): buffer
    local heights, step = buffer.create(4 * COLUMNS ^ 2), chunk.size / (COLUMNS - 1)
    for at = 0, COLUMNS ^ 2 - 1 do
        buffer.writef32(heights, 4 * at, hills(chunk.corner.x + at % COLUMNS * step, chunk.corner.z + at // COLUMNS * step))
    end
    return heights
end
