local check = require("parts/check")

function start(root)
    local arm = scene.spawn({ name = "arm", pos = vec3(1, 0, 0), angles = vec3(0, math.pi / 2, 0), scale = vec3(2, 2, 2) })
    local hand = scene.spawn({ name = "hand", parent = arm, pos = vec3(0, 0, 1) })
    check.near(hand.worldPos, vec3(3, 0, 0))
    check.near(hand.forward, vec3(1, 0, 0))
    assert(hand.parent == arm and arm.parent == root and root.parent == nil)
    assert(scene.find("hand") == hand and arm:find("hand") == hand and hand:find("arm") == nil)

    hand:lookAt(vec3(3, 0, -5))
    check.near(hand.forward, vec3(0, 0, -1))
    check.near(hand.right, vec3(1, 0, 0))
    hand:lookAt(vec3(3, 9, 0))
    check.near(hand.forward, vec3(0, 1, 0))

    for _ = 1, 10 do
        arm.angles += vec3(0.5, 0, 0)
    end
    check.near(arm.angles, vec3(5, math.pi / 2, 0))

    local a, b, c = scene.spawn({ parent = hand }), scene.spawn({ parent = hand }), scene.spawn({ parent = hand })
    b:destroy()
    a.parent = hand
    local children = hand:children()
    assert(#children == 2 and children[1] == c and children[2] == a)
    check.refuses("inside itself", function() arm.parent = c end)
    check.refuses("256 deep", function()
        local last = root
        while true do last = scene.spawn({ parent = last }) end
    end)

    hand.color = "#F80"
    check.near(hand.color, vec3(1, 8 / 15, 0))
    check.refuses("a colour such as", function() hand.color = "orange" end)
    check.refuses("finite", function() hand.pos = vec3(0 / 0, 0, 0) end)
    check.refuses("did you mean `pos`", scene.spawn, { poss = vec3(0, 0, 0) })
    check.refuses("did you mean `sphere`", scene.spawn, { shape = "Sphere" })
    check.refuses("not a .glb, .gltf", scene.spawn, { model = "a.dae" })
    check.refuses("did you mean `KeyD`", input.down, "d")
    check.refuses("did you mean `ArrowLeft`", input.down, "left")

    local gone = scene.spawn()
    gone:destroy()
    for _, field in { "pos", "worldPos", "forward", "right", "up", "velocity", "spin", "grounded" } do
        check.refuses("destroyed", function() return gone[field] end)
    end
    check.refuses("destroyed", function() return gone.worldPos end)
    check.refuses("destroyed", function() return gone.velocity end)

    camera.pos = vec3(0, 0, 0)
    camera:lookAt(vec3(4, 0, 0))
    check.near(camera.forward, vec3(1, 0, 0))
    camera:lookAt(camera.pos)
    check.near(camera.right, vec3(0, 0, 1))
    app.quit()
end
