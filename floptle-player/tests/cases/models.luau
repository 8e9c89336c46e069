local check = require("parts/check")

update = check.story(function()
    local hero = scene.spawn({ model = "art/hero.glb" })
    hero:play("Jump", { loop = false })
    scene.spawn({ model = "./art/hero.glb" }):play("run") -- error: did you mean `Run`
    scene.spawn({ model = "art/hero.glb" }):destroy()
    scene.spawn({ model = "art/villain.glb" }) -- error: art/villain.glb: no such file
    check.wait(1)
    assert(hero.clip == "Jump")
    check.wait(23)
    assert(hero.clip == "Jump")
    check.wait(2)
    assert(hero.clip == nil)

    hero:play("Run")
    check.wait(100)
    assert(hero.clip == "Run")
    hero:stop()
    assert(hero.clip == nil)
    check.refuses("choose from Idle, Run, Jump", function() hero:play("Backflip") end)
    check.refuses("no model", function() scene.root():play("Run") end)
end)
