local check = require("parts/check")

update = check.story(function()
    scene.spawn({ shape = "box", pos = vec3(0, 1.5, 0), scale = vec3(60, 1, 60), body = { kind = "static" } })
    local body = { kind = "character", size = vec3(0.6, 1.8, 0.6), offset = vec3(0, 0.9, 0) }
    local knight = scene.spawn({ model = "art/knight.glb", pos = vec3(0, 2.002, 0), angles = vec3(0, math.pi / 2, 0), body = body })
    local giant = scene.spawn({ model = "art/goblin.glb", pos = vec3(0, 3, 15), scale = vec3(3, 3, 3) })
    giant:setAgent({ speed = 7 })
    assert(#giant:ragdoll({ velocity = vec3(1, 0, 0) }) == 0)
    knight:play("Run")
    local head, thigh, shin, foot = knight:joint("head"), knight:joint("thigh.L"), knight:joint("shin.L"), knight:joint("foot.L")
    for _ = 1, 20 do
        check.wait(1)
        knight:move(vec3(0.07, -0.01, 0))
    end
    check.refuses("no layer `bones`", knight.ragdoll, knight, { layer = "bones" })
    assert(knight:getBody() and not knight:find("hips body"))

    -- It falls the way that it ran, with no jump, and holds together.
    local function watch(ticks, fastest)
        for _ = 1, ticks do
            local last = head.worldPos
            check.wait(1)
            assert(head.worldPos:distance(last) < fastest, head.worldPos:distance(last))
            assert(math.abs(shin.pos:distance(thigh.pos) - 0.39) < 0.04, shin.pos:distance(thigh.pos))
            assert((foot.worldPos - shin.worldPos):normalize():dot(thigh.forward) < 0.2, "a knee bent the wrong way")
        end
    end
    local from, bodies = knight.pos, knight:ragdoll()
    assert(#bodies >= 11 and bodies[1].name == "hips body" and not knight:getBody() and #knight:ragdoll() == #bodies)
    watch(10, 0.2)
    local twin = knight:clone()
    twin.pos += vec3(0, 0, -9)
    watch(290, 0.2)
    for _, lying in { head, twin:joint("head"), foot } do
        assert(lying.worldPos.y > 2 and lying.worldPos.y < 2.9, lying.worldPos.y)
    end
    assert(giant:joint("Hips").worldPos.y > 2 and giant:joint("Hips").worldPos.y < 3.2)
    assert(head.worldPos.x > from.x + 1.5 and bodies[1].velocity:length() < 0.05, bodies[1].velocity:length())
    assert(twin:joint("foot.L").pos:distance(twin:joint("shin.L").pos) < 0.4)
    assert(twin:joint("head").pos:distance(twin:joint("chest").pos) < 0.33)
    assert(physics.raycast(bodies[1].worldPos + vec3(0, 3, 0), vec3(0, -1, 0)).parent == knight)

    -- It gets up where it lies.
    local lay, hips = head.worldPos, bodies[1].worldPos
    knight:play("Idle")
    knight:endRagdoll(0.5)
    check.near(head.worldPos, lay)
    assert(not bodies[1].alive and knight.pos:distance(hips:withY(2.002)) < 0.01)
    watch(35, 0.1)
    assert(math.abs(head.worldPos.y - 3.5) < 0.01 and knight:move(vec3(0, -0.01, 0)))
    assert(not giant:getAgent())
    giant:endRagdoll()
    assert(giant:getAgent().speed == 7)

    local light, heavy = scene.spawn({ pos = vec3(0, 9, 0), body = true }), scene.spawn({ pos = vec3(5, 9, 0), body = { inertiaScale = 4 } })
    for _, box in { light, heavy } do
        box:push(vec3(1, 0, 0), box.pos + vec3(0, 0.5, 0))
    end
    check.near(light.spin, heavy.spin * 4)
    check.refuses("no model", twin.ragdoll, scene.root())
end)
