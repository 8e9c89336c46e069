local check = require("parts/check")

local function knight()
    return scene.spawn({ model = "art/knight.glb" })
end

local function agree(a, b, joint)
    return a:joint(joint).pos:distance(b:joint(joint).pos) < 1e-4
end

local function log(word)
    return function() table.insert(check.log, word) end
end

update = check.story(function()
    -- All of this is asked before the model has arrived.
    local both, runner = knight(), knight()
    both:addBlend("move", { Idle = 0, Walk = 1.5, Run = 5 })
    both:setBlend("move", 9)
    both:play("move")
    both:addEvent("Swing", 0.25, log("hit"))
    both:play("Swing", { layer = 2, mask = "spine", done = log("done") })
    runner:play("Run")
    assert(both.clip == "move" and both:getClip(2) == "Swing" and both:getClip(3) == nil)
    check.refuses("on their way", both.getBounds, both)
    knight():play("Swing", { mask = "spien" }) -- error: did you mean `spine`
    local swinger = knight()
    swinger:play("Swing")

    -- A masked layer has the arms, and the legs run on.
    check.wait(14)
    assert(agree(both, runner, "foot.L") and not agree(both, runner, "hand.R"))
    check.near(both:joint("hand.R").forward, swinger:joint("hand.R").forward)
    check.near(select(2, both:getClip(2)), runner.clipTime)
    check.logged("")
    check.wait(3)
    check.logged("hit")
    check.wait(28)
    check.logged("done")
    assert(agree(both, runner, "hand.R") and both:getClip(2) == nil)

    -- A swing that is interrupted does not land, and one that is asked for in every tick lands once.
    both:play("Swing", { layer = 2, loop = false })
    check.wait(12)
    both:stop({ layer = 2 })
    check.wait(20)
    check.logged("")
    for _ = 1, 70 do
        both:play("Swing", { layer = 2, loop = false })
        check.wait(1)
    end
    check.logged("hit")
    both:addEvent("Swing", 0.25, nil)

    -- Time, and a fade from rest.
    runner.clipTime = 0.7
    check.near(runner.clipTime, 0.1)
    runner:play("Walk", { time = 0.25, speed = 0, fade = 0 })
    check.wait(1)
    local stride = runner:joint("foot.L").pos.z
    runner:stop()
    check.wait(1)
    check.near(runner:joint("foot.L").pos.z, 0)
    runner:play("Walk", { time = 0.25, speed = 0, fade = 0.5 })
    check.wait(1)
    assert(stride > 0.3 and runner:joint("foot.L").pos.z < stride / 20)

    -- An additive clip ends where it began.
    runner:play("Flinch", { layer = 3, additive = true, loop = false, fade = 0 })
    check.wait(6)
    assert(runner:joint("head").pos.z < -0.15)
    check.wait(30)
    check.near(runner:joint("foot.L").pos.z, stride)
    assert(runner:joint("head").pos.z > 0)

    -- Root motion moves the node, and a wall stops a character.
    scene.spawn({ shape = "box", pos = vec3(20, 0, 1), scale = vec3(2, 9, 1), body = { kind = "static" } })
    local free = scene.spawn({ model = "art/knight.glb", angles = vec3(0, math.pi / 2, 0), scale = vec3(2, 2, 2) })
    local walled = scene.spawn({ pos = vec3(20, 0, 0), body = { kind = "character", size = vec3(0.5, 2, 0.5) } })
    local still = knight()
    free:play("Lunge", { rootMotion = true })
    scene.spawn({ model = "art/knight.glb", parent = walled }):play("Lunge", { rootMotion = true })
    still:play("Lunge", { rootMotion = "discard", loop = false })
    check.wait(108)
    check.near(free.pos, vec3(4, 0, 0))
    check.near(still:joint("hips").worldPos, vec3(0, 0.92, 0))
    assert(math.abs(walled.pos.z - 0.25) < 0.01, walled.pos.z)

    -- What is in a socket keeps its size.
    local sword = scene.spawn({ parent = free:socket("hand.R"), pos = vec3(0, 0, 1) })
    free:joint("chest").scale = vec3(0.01, 0.01, 0.01)
    local twin = free:clone()
    twin.scale = vec3(7, 7, 7)
    check.wait(1)
    check.near(sword.worldPos:distance(free:joint("hand.R").worldPos), 1)
    check.near(twin:socket("hand.R"):children()[1].worldPos:distance(twin:joint("hand.R").worldPos), 1)

    -- States.
    still:addBlend("move", { Idle = vec3(0, 0, 0), Run = vec3(0, 0, 5), Walk = vec3(1, 0, 0) })
    still:playStates({
        start = "ground",
        states = { ground = { clip = "move" }, attack = { clip = "Swing", next = "ground" }, air = { clip = "Lunge" } },
        transitions = {
            { from = "ground", to = "attack", on = "attack" },
            { to = "air", when = { height = { above = 1 }, flying = false } },
            { from = { "air" }, to = "ground", when = { height = { below = 1 } } },
        },
    })
    still:fireTrigger("attack")
    check.wait(1)
    assert(still:getState() == "attack" and still.clip == "Swing")
    still:fireTrigger("attack")
    check.wait(32)
    assert(still:getState() == "ground" and still.clip == "move")
    still:setCondition("height", 2)
    still:setCondition("flying", true)
    check.wait(1)
    assert(still:getState() == "ground" and still:getCondition("height") == 2)
    still:setCondition("flying", false)
    check.wait(1)
    assert(still:getState() == "air")
    check.refuses("did you mean `height`", still.setCondition, still, "hieght", 1)
    still:play("Idle")
    assert(still:getState() == nil)
    still:setBlend("move", vec3(1, 9, 2))
    assert(select(2, still:getBlend("move")) == 2)

    -- Another skeleton's clips.
    local goblin = scene.spawn({ model = "art/goblin.glb" })
    goblin:addClips("art/knight.glb", { names = { Leap = "Lunge" } })
    goblin:play("Leap", { rootMotion = true, loop = false })
    knight():addClips("art/sword.glb") -- error: art/sword.glb: it has no clips
    scene.spawn({ model = "art/gem.glb" }):addClips("art/knight.glb") -- error: this model is no humanoid
    check.wait(60)
    assert(math.abs(goblin.pos.z - 0.5 / 0.78) < 0.01 and goblin:joint("LeftHand").pos.y < 0.5)
    check.near(goblin:getClips().Leap, 0.9)
    assert(goblin:getClips().Run == nil)

    -- The model itself.
    local low, high = goblin:getBounds()
    local positions, corners = goblin:getTriangles()
    assert(math.abs(low.y) < 1e-4 and math.abs(high.y - 1.36) < 1e-4 and #corners > 300 and #corners % 3 == 0)
    assert(scene.spawn({ mesh = { positions = positions, triangles = corners } }):getBounds():distance(low) < 1e-4)
    assert(goblin:getJoints()[2].name == "Spine" and goblin:getJoints()[2].parent == "Hips")

    check.refuses("did you mean 8", both.play, both, "Run", { layer = 9 })
    check.refuses("did you mean `move`", both.play, both, "mvoe")
    check.refuses("did you mean `move`", both.setBlend, both, "mov", 1)
    check.refuses("did you mean `Walk`", both.addBlend, both, "b", { Idle = 0, Wlak = 1 })
    check.refuses("same point", both.addBlend, both, "b", { Idle = 0, Walk = vec3(0, 1, 0) })
    check.refuses("from 1 to 64", both.addBlend, both, "b", {})
    check.refuses("only 0.500 seconds", both.addEvent, both, "Swing", 12, print)
    check.refuses("did you mean `idle`", both.playStates, both, { start = "Idle", states = { idle = {} } })
    check.refuses("state `a`: the model has no clip", both.playStates, both, { start = "a", states = { a = { clip = "b" } } })
    assert(both.clip == "move")
end)
