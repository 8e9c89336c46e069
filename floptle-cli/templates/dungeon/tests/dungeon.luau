--!strict
-- `floptle test` runs each of these against a fresh copy of the game.

test("Space swings the sword", function()
    local hero = assert(scene.find("hero"))
    input.simulate("Space", true)
    wait(0.1)
    assert(hero:getClip(2) == "Swing")
end)

test("healing stops at full health", function()
    local hero = assert(scene.find("hero"))
    hero:send("hurt", vec3(1, 0, 0))
    wait()
    assert(hero:getAttribute("health") == 90)
    hero:send("heal", 50)
    wait()
    assert(hero:getAttribute("health") == 100)
end)
