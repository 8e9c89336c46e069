local check = require("parts/check")

update = check.story(function()
    local knight = scene.spawn({ model = "art/knight.glb", pos = vec3(5, 0, 0), angles = vec3(0, math.pi / 2, 0) })
    local ball = scene.spawn({ pos = vec3(5.3, 1.3, 0.3) })
    knight:play("Idle")
    knight:reachJoint("hand.R", ball)
    knight:aimJoint("head", vec3(9, 1.5, 4), { chain = 2 })
    local hand, head = knight:joint("hand.R"), knight:joint("head")
    check.wait(3)
    assert(hand.worldPos:distance(ball.pos) > 0.2)
    check.wait(30)
    check.near(hand.worldPos, ball.pos)
    assert(head.forward:distance((vec3(9, 1.5, 4) - head.worldPos):normalize()) < 1e-3)

    -- It follows at once, and lets go smoothly of a node that is destroyed.
    ball.pos = vec3(5.2, 1.5, 0.4)
    check.wait(1)
    check.near(hand.worldPos, ball.pos)
    ball:destroy()
    knight:aimJoint("head", nil)
    for _ = 1, 15 do
        local last = hand.worldPos
        check.wait(1)
        assert(hand.worldPos:distance(last) < 0.1)
    end
    assert(hand.worldPos.y < 0.95 and head.forward.x > 0.99)

    -- One foot on a step, and the other below the character's own floor.
    scene.spawn({ shape = "box", pos = vec3(0, -0.5, 0), scale = vec3(4, 1, 4), body = { kind = "static" } })
    scene.spawn({ shape = "box", pos = vec3(1, 0, 0), scale = vec3(2, 0.5, 4), body = { kind = "static" } })
    local body = { kind = "character", size = vec3(0.5, 1.8, 0.5), offset = vec3(0, 0.9, 0) }
    local stander = scene.spawn({ model = "art/knight.glb", pos = vec3(0, 0.3, 0), body = body })
    stander:plantFeet()
    stander:move(vec3(0, -0.2, 0))
    check.wait(60)
    check.near(stander:joint("foot.L").worldPos, vec3(0.12, 0.35, 0))
    check.near(stander:joint("foot.R").worldPos, vec3(-0.12, 0.1, 0))
    stander:move(vec3(0, 0.1, 0))
    check.wait(60)
    check.near(stander:joint("foot.R").pos.y, 0.1)

    -- A spring trails and settles, and a teleport does not swing it.
    local plume = stander:joint("plume.end")
    stander:plantFeet(false)
    stander:springJoint("plume")
    for _ = 1, 8 do
        check.wait(1)
        stander.pos += vec3(0.05, 0, 0)
    end
    assert(plume.pos.x < -0.05)
    check.wait(200)
    check.near(plume.pos, vec3(0, 1.94, -0.24))
    stander:teleport(vec3(50, 0, 0))
    check.wait(2)
    check.near(plume.pos, vec3(0, 1.94, -0.24))

    check.refuses("did you mean `head`", knight.aimJoint, knight, "Head", stander)
    check.refuses("two joints above it", knight.reachJoint, knight, "spine", stander)
    check.refuses("did you mean `foot.L`", knight.plantFeet, knight, { feet = { "foot_L" } })
    scene.spawn({ model = "art/hero.glb" }):plantFeet() -- error: name its `feet`
    check.wait(1)
end)
