local check = require("./parts/check")

local lamp = scene.spawn({ name = "lamp", light = { kind = "spot", intensity = 4 }, attributes = { price = 3, loot = { "gem" } } })
local light = lamp:getLight()
assert(light.kind == "spot" and light.intensity == 4 and light.range == 20 and light.color == vec3(1, 1, 1))
assert(lamp:getSolid() == nil and lamp:getOutline() == nil and lamp:getBody() == nil)

-- What a getter gives is a copy, and its setter takes it back.
light.intensity = 9
assert(lamp:getLight().intensity == 4)
lamp:setLight(light)
assert(lamp:getLight().intensity == 9)
for _, name in { "Material", "Particles", "Solid", "Sprite", "SpriteLight", "Lens", "Body" } do
    local node = scene.spawn({ shape = "sphere" })
    node[`set{name}`](node, true)
    node[`set{name}`](node, node[`get{name}`](node))
    node[`set{name}`](node, false)
    assert(node[`get{name}`](node) == nil, name)
end

-- A refused change changes nothing.
check.refuses("option `range`", lamp.setLight, lamp, { intensity = 1, range = -1 })
assert(lamp:getLight().intensity == 9)
lamp:setOutline("#ff880080")
assert(lamp:getOutline() == "#ff880080")
local sail = scene.spawn({ mesh = { positions = { vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0) } } })
assert(sail:clone():getMesh().positions[2] == vec3(1, 0, 0))

assert(lamp:getAttribute("price") == 3 and lamp:getAttribute("loot")[1] == "gem" and lamp:getAttribute("none") == nil)
lamp:setAttribute("price", nil)
lamp:setAttribute("home", vec3(1, 2, 3))
assert(lamp:getAttributes().home == vec3(1, 2, 3) and lamp:getAttributes().price == nil)
check.refuses("function", lamp.setAttribute, lamp, "act", print)

check.refuses("takes 1 argument, but was given 2", lamp.lookAt, lamp, vec3(1, 0, 0), vec3(0, 1, 0))
check.refuses("takes 0 arguments", lamp.destroy, lamp:clone(), 2)
check.refuses("cannot be cloned", scene.root().clone, scene.root())
check.refuses("camera cannot be destroyed", camera.node.destroy, camera.node)
check.refuses("has no solid", lamp.tween, lamp, 1, { solid = { blend = 1 } })
check.refuses("set whole", sail.tween, sail, 1, { mesh = { positions = {} } })
check.refuses("only numbers", lamp.tween, lamp, 1, { light = { kind = "sun" } })

local hero = scene.spawn({ model = "art/hero.glb", tags = { "hero" } })
local early = hero:clone()

update = check.story(function()
    assert(#scene.tagged("hero") == 2)
    early:play("Run")

    -- A clone has its own children, body and script.
    local crate = scene.spawn({ shape = "box", pos = vec3(50, 0, 0), body = { mass = 2 }, script = "parts/counter.luau", params = 10 })
    lamp.parent = crate
    check.wait(3)
    check.logged("11 12")
    local twin = crate:clone()
    twin.pos = vec3(60, 0, 0)
    crate:destroy()
    check.wait(2)
    check.logged("11")
    assert(twin:find("lamp"):getAttribute("home") == vec3(1, 2, 3) and twin:getBody().mass == 2)
    assert(twin.velocity.y < 0)

    twin:push(vec3(0, 1, 0), twin.worldPos + vec3(0.5, 0, 0))
    assert(twin.spin.z > 0.1)

    local bulb = twin:find("lamp")
    bulb:tween(4 / 60, { light = { intensity = 1, color = "#000" }, outline = "#000", ease = "linear" })
    check.wait(2)
    check.near(bulb:getLight().intensity, 5)
    check.near(bulb:getLight().color, vec3(0.5, 0.5, 0.5))
    -- A tween does not bring back what has been taken away.
    bulb:setOutline(false)
    check.wait(3)
    assert(bulb:getLight().intensity == 1 and bulb:getOutline() == nil)

    local smoke = scene.spawn({ particles = { life = 1e9, sizes = { 1, 3 } }, outline = true })
    smoke:tween(0.5, { angles = vec3(0, 3, 0) })
    smoke:tween(4 / 60, { rotation = quat.fromAngles(vec3(0, 1, 0)), particles = { sizes = 5 }, ease = "linear" })
    check.wait(2)
    check.near(smoke:getParticles().sizes[1] * 10 + smoke:getParticles().sizes[2], 34)
    check.wait(30)
    check.near(smoke.angles, vec3(0, 1, 0))
    local third = twin:clone()
    assert(third.velocity == twin.velocity and third.velocity.y < -1)
    third:destroy()

    -- A script that has yet to start is cloned too, even by one that starts just before it.
    twin:destroy()
    table.clear(check.log)
    scene.spawn({ script = "parts/cloner.luau", params = "template" })
    scene.spawn({ name = "template", script = "parts/counter.luau", params = 20 })
    check.wait(2)
    check.logged("21 21")

    -- The camera is a node.
    local car = scene.spawn({ pos = vec3(100, 0, 0) })
    camera.node.parent = car
    camera.node:tween(2 / 60, { pos = vec3(0, 2, 0), lens = { fov = 30 } })
    check.wait(2)
    check.near(camera.node.worldPos, vec3(100, 2, 0))
    check.near(camera:ray(640, 360), vec3(100, 2, 0))
    assert(camera.fov == 30)
    for _, scale in { vec3(4, 1, 1), vec3(1, 1, -1) } do
        car.scale, car.angles = scale, vec3(0.3, 1, 0)
        for _, eye in { camera, camera.node } do
            camera.angles = vec3(0, 0, 0)
            eye:lookAt(vec3(90, 0, 3))
            local x, y = camera:project(vec3(90, 0, 3))
            check.near(vec3(x, y, 0) / 100, vec3(6.4, 3.6, 0))
        end
    end
    car.scale, car.angles = vec3(1, 1, 1), vec3(0, 0, 0)
    local gun = scene.spawn({ name = "gun", tags = { "held" }, parent = camera.node })
    gun:clone()
    assert(#car:clone():children() == 0)
    car:destroy()
    assert(scene.find("gun") == gun and #scene.tagged("held") == 2)
    assert(camera.node.alive and camera.node.parent == nil)
    check.near(camera.pos, vec3(100, 2, 0))
end)
