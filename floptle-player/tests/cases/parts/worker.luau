local check = require("./check")
local calls = 0

function run(input)
    calls += 1
    if input == "fail" then
        error("no such hill")
    elseif input == "function" then
        return { print }
    elseif input == "scene" then
        return scene
    end
    print("working")
    check.near(quat.fromAngles(vec3(0, 0, 0)) * input.at, input.at)
    buffer.writeu8(input.bytes, 0, 7)
    return { echo = input, calls = calls, roll = math.random() }
end
