--!strict
-- `floptle test` runs each of these against a fresh copy of the game.

test("the car waits for the countdown, and then drives", function()
    local car = assert(scene.find("You"))
    input.simulate("go", true)
    wait(2.5)
    assert(car.velocity:length() < 1, "it jumped the start")
    wait(2.5)
    assert(car.velocity:length() > 5, "it did not get going")
end)
