--!strict
-- `floptle test` runs each of these against a fresh copy of the game.

test("the first drone comes from straight ahead, and can be shot down", function()
    input.simulate("fire", true)
    wait(4)
    assert(scene.root():getAttribute("points") == 1)
    assert(scene.tagged("player")[1]:getAttribute("health") == 100)
end)

test("drones beat a player who does nothing", function()
    local player = scene.tagged("player")[1]
    wait(50)
    assert(player:getAttribute("health") == 0)
end)

test("the walls hold", function()
    input.simulate("back", true)
    wait(4)
    assert(scene.tagged("player")[1].grounded)
end)
