function run(input)
    local heights = buffer.create(8)
    buffer.writef64(heights, 0, math.noise(input.at.x, input.count, 0.5))
    return { turned = quat.fromAngles(input.at) * input.at, roll = math.random(), bytes = buffer.tostring(heights) }
end
