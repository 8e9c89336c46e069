--!strict
-- `floptle test` runs each of these against a fresh copy of the game.

local function waitUntil(isSo: () -> boolean)
    while not isSo() do
        wait()
    end
end

-- Runs straight ahead, jumps at `edge`, and stops over the middle of the node with that name.
local function leap(hero: Node, edge: number, name: string)
    local goal = assert(scene.find(name))
    input.simulate("ahead", true)
    waitUntil(function() return hero.pos.z < edge end)
    input.simulate("jump", true)
    waitUntil(function() return hero.pos.z < goal.pos.z + 0.3 end)
    input.simulate("ahead", false)
    input.simulate("jump", false)
    wait(0.6)
    assert(hero.grounded and hero.pos.y > goal.pos.y, `the hero missed {name}`)
end

test("the flag can be reached, with coins on the way", function()
    local hero, lift, coins = assert(scene.find("Hero")), assert(scene.find("Lift")), #scene.tagged("coin")
    leap(hero, -3.8, "First Step")
    leap(hero, -9.3, "Second Step")
    waitUntil(function() return lift.pos.y > 3 end)
    waitUntil(function() return lift.pos.y < 2 end)
    leap(hero, -14.8, "Lift")
    waitUntil(function() return lift.pos.y > 4.5 end)
    leap(hero, -19.8, "Summit")
    assert(scene.root():getAttribute("won") and #scene.tagged("coin") < coins)
end)

test("a fall leads back to the start", function()
    local hero = assert(scene.find("Hero"))
    input.simulate("back", true)
    waitUntil(function() return hero.pos.y < -5 end)
    input.simulate("back", false)
    wait(2)
    assert(hero.grounded and hero.pos:length() < 3)
end)
