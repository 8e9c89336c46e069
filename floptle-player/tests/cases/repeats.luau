local check = require("parts/check")

function echo(root)
    root:send("echo") root:send("echo") -- error: messages have been sent in one tick
end

update = check.story(function(root)
    local hero = scene.spawn({ model = "art/hero.glb" })
    hero:play("Idle")
    assert(hero.clip == "Idle")
    check.wait(1)
    local ends = 0
    local once = { done = function() ends += 1 end }
    for _ = 1, 100 do
        hero:play("Jump", once)
        check.wait(1)
    end
    assert(ends == 1 and hero.clip == nil, "asked for in every tick, it plays once")
    check.wait(1)
    hero:play("Jump", once)
    assert(hero.clip == "Jump", "asked for afresh, it plays again")

    local box = scene.spawn({})
    box:tween(0.5, { pos = vec3(9, 0, 0), opacity = 0 })
    box:tween(0.1, { pos = vec3(0, 1, 0) })
    local last
    last = box:tween(0, { step = function() last:cancel() end, done = function() error("cancelled") end })
    check.wait(40)
    assert(box.pos == vec3(0, 1, 0) and box.opacity == 0, "the newer tween of a field wins")

    box:setMesh({ positions = { vec3(0, 0, 0) }, triangles = table.create(1200000, 1) })
    root:send("echo")
    check.wait(1)
end)
