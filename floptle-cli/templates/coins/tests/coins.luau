--!strict
-- `floptle test` runs each of these against a fresh copy of the game.

test("the player walks while a key is held", function()
    local player = assert(scene.find("player"))
    input.simulate("KeyD", true)
    wait(0.5)
    input.simulate("KeyD", false)
    local reached = player.pos.x
    assert(reached > 2, `it got to {reached}`)
    wait(0.5)
    assert(player.pos.x == reached, "it did not stop")
end)

test("a coin goes when it is reached", function()
    local before = #scene.root():children()
    input.simulate("KeyD", true)
    wait(1)
    assert(#scene.root():children() == before - 1)
end)
