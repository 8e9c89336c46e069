--!strict
-- The title. Left alone, it starts a game that plays itself.

local stage = require("stage")

local PATIENCE = 3

function start(root: Node)
    stage.build()
    stage.portrait("Idle", true)
    print("title")
    root:after(PATIENCE, function()
        scene.switch("arena.luau", { attract = true })
    end)
end

function drawUi()
    ui.panel({ anchor = "right", x = -80, width = 480, height = 290 }, function()
        ui.text("Drone Siege", { size = 72 })
        ui.text(`Best: {save.get("best") or 0}`)
        if ui.button("Play") then
            scene.switch("arena.luau", { attract = false })
        end
    end)
end
