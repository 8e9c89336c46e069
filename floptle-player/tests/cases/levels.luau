local check = require("parts/check")

update = check.story(function()
    local isLoaded = false
    local level = scene.spawn({ level = "parts/level.gltf", pos = vec3(1, 0, 0), loaded = function() isLoaded = true end }) -- error: "odd": there is no collider `blob`
    local hero = scene.spawn({ model = "art/hero.glb" })
    local hand = hero:joint("arm.L")
    hero:setHidden({ "heroo" }) -- error: no part `heroo`
    hero:joint("tail") -- error: no joint `tail`
    check.wait(1)
    check.logged("start:level")
    assert(isLoaded and level:find("eye").parent.name == "room" and level:find("pad"):hasTag("soft"))
    assert(level:find("eye").angles == vec3(0, 0, 0))
    camera:copy(level:find("eye"))
    check.near(camera.pos, vec3(1, 10, 4))
    check.near(camera.fov, math.deg(0.5))
    local node, pos = physics.raycast(vec3(2.5, 5, 0), vec3(0, -1, 0))
    assert(node.name == "pad")
    check.near(pos, vec3(2.5, 0.5, 0))

    check.wait(1)
    check.near(hand.worldPos, vec3(0.32, 0.76, 0))
    local isDone = false
    hero:play("Jump", { done = function(node) isDone = node == hero end })
    check.wait(26)
    assert(isDone and hand.up.y < 0 and hero:joint("arm.L") == hand)
end)
