--!strict
-- The script of main.scene's top node. `floptle edit` opens the arena. Drones come from each of its gates.

local player = scene.tagged("player")[1]
local wave, points = 0, 0

function start()
    local gates = scene.tagged("gate")
    while true do
        task.wait(2)
        wave += 1
        for index = 1, wave * 2 - 1 do
            scene.spawn({ scene = "prefabs/drone.scene", pos = gates[(index - 1) % #gates + 1].worldPos + vec3(0, 1.6, 0) })
            task.wait(0.7)
        end
        while #scene.tagged("drone") > 0 or player:getAttribute("health") <= 0 do
            task.wait(0.2)
        end
    end
end

-- A drone sends this as it is shot down.
function score(root: Node)
    points += 1
    root:setAttribute("points", points)
end

function drawUi()
    local health = player:getAttribute("health")
    ui.text(`Wave {wave}    {points} down`, { anchor = "top", y = 20, size = 28, outline = 2 })
    ui.progress(health / 100, { anchor = "bottomLeft", x = 24, y = 24, width = 260 })
    if health > 0 then
        ui.text("+", { anchor = "center", size = 30, outline = 1 })
        return
    end
    ui.panel({ anchor = "center" }, function()
        ui.text("The drones won", { size = 44 })
        if ui.button("Play again") then
            scene.switch("main.scene")
        end
    end)
end
