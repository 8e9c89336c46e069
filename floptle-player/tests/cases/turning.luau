local check = require("parts/check")

local quarter = quat.fromAxis(vec3(0, 2, 0), math.pi / 2)
check.near(quarter * vec3(0, 0, 1), vec3(1, 0, 0))
check.near(quarter * quarter * vec3(0, 0, 1), vec3(0, 0, -1))
check.near((quarter:inverse() * quarter).w, 1)
check.near(quat.facing(vec3(0, 0, 1)):slerp(quarter, 0.5):angles(), vec3(0, math.pi / 4, 0))
assert(quarter == quat.fromAxis(vec3(0, 1, 0), math.pi / 2))

local node = scene.spawn({ rotation = quarter })
check.near(node.angles, vec3(0, math.pi / 2, 0))
node.rotation *= quat.fromAngles(vec3(-math.pi / 2, 0, 0))
check.near(node.forward, vec3(0, 1, 0))
check.refuses("a rotation from `quat`", function() node.rotation = { x = 0, y = 0, z = 0, w = 0 } end)

camera.pos = vec3(1, 2, 3)
camera:lookAt(vec3(-4, 0, 0))
for _, height in { false, 8 } do
    camera.orthographic = height or nil
    local origin, direction = camera:ray(200, 600)
    local x, y = camera:project(origin + direction * 7)
    check.near(vec3(x, y, 0) / 100, vec3(2, 6, 0))
    assert(camera:project(origin - direction) == nil)
    check.near(select(2, camera:ray(640, 360)), camera.forward)
end
app.quit()
