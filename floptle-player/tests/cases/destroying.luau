local check = require("parts/check")

local function spawn(name, parent, victim, body)
    return scene.spawn({ name = name, parent = parent, script = "parts/mourner.luau", params = victim, body = body })
end

update = check.story(function()
    -- Whichever member of a family takes an ancestor with it, each hears of its own end once.
    for _, killer in { "enemy", "gun", "sight" } do
        local nodes = { squad = spawn("squad") }
        local function kill(node)
            if node.name == killer then
                nodes.squad:destroy()
            end
        end
        nodes.enemy = spawn("enemy", nodes.squad, kill, { kind = "kinematic" })
        nodes.gun = spawn("gun", nodes.enemy, kill, { kind = "kinematic" })
        spawn("sight", nodes.gun, kill)
        spawn("friend", nodes.squad)
        local plate = spawn("plate", nil, nil, { trigger = true })
        check.wait(3)
        nodes.enemy:destroy()
        table.sort(check.log)
        check.logged("enemy friend gun plate-enemy plate-gun sight squad")
        plate:destroy()
        check.logged("plate")
    end
end)
