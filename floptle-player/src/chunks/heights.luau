--!strict
-- Replaces each height with what `height` makes of it. `points` has an x, a z and a height for each.
return function(height: (number, number, number) -> any, points: buffer)
    for at = 0, buffer.len(points) - 24, 24 do
        local y = height(buffer.readf64(points, at), buffer.readf64(points, at + 8), buffer.readf64(points, at + 16))
        buffer.writef64(points, at + 16, if type(y) == "number" then y else 0 / 0)
    end
end
