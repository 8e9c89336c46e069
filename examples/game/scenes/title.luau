--!strict
local islands = require("../lib/islands")
local settings = require("../lib/settings")

local best: number? = save.get("best")
local isInOptions = false

function start(root: Node)
    islands.build()
    local hero = scene.spawn({ model = "art/hero.glb", pos = vec3(0.9, 0, 2.2), angles = vec3(0, -0.1, 0) })
    hero:play("Idle")
    update(root, 0)
end

function update(root: Node, dt: number)
    camera.pos = vec3(-0.4 + math.sin(time.now * 0.25) * 0.7, 2.3, 7.2)
    camera:lookAt(vec3(-0.5, 1.3, 0))
end

function drawUi(root: Node)
    if isInOptions then
        isInOptions = not settings.drawMenu()
        return
    end
    ui.text("Gem Hop", { x = 56, y = 40, size = 116, shadow = true })
    ui.text(if best then `Best score: {best}` else "Gather the gems and reach the beacon", { x = 62, y = 186, shadow = true })
    ui.panel({ anchor = "bottomLeft", x = 56, y = -56, width = 376, height = 338 }, function()
        if islands.button("Play") then
            scene.switch("scenes/play.luau")
        end
        if islands.button("Race a friend") then
            scene.switch("scenes/lobby.luau")
        end
        isInOptions = islands.button("Options")
        if islands.button("Quit") then
            app.quit()
        end
    end)
end
