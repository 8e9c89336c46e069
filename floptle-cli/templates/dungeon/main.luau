--!strict
-- Click to move, and beat the goblins. The knight swings at any that come near, or when you press Space. I opens the bag.

local drawMinimap = require("./minimap")
local map = require("./map")
local newBag = require("./inventory")
local skin = require("./skin")

local hero: Node
local drawBag: () -> ()
local isBagOpen = false
local ending: string? = nil

function start()
    skin.apply()
    input.bind("bag", { "KeyI", "PadNorth" })
    physics.addLayers({ "hero", "goblin", "corpse" })
    local heroPos, goblinPlaces = map.build()
    nav.build()

    hero = scene.spawn({ name = "hero", script = "hero.luau", model = "art/knight.glb", pos = heroPos })
    drawBag = newBag(hero)
    for index, pos in goblinPlaces do
        -- Each wakes a little after the last, or sooner if it sees the knight.
        scene.spawn({ script = "goblin.luau", model = "art/goblin.glb", pos = pos, tags = { "goblin" }, params = index * 0.6 })
    end
end

function lateUpdate()
    -- The arm would draw in if a wall came between the camera and the knight.
    camera.angles = vec3(-0.95, 0, 0)
    physics.springArm(camera.node, hero.pos + vec3(0, 1.6, 0), { length = 10.5 })

    if not ending and (hero:getAttribute("health") == 0 or #scene.tagged("goblin") == 0) then
        ending = if hero:getAttribute("health") == 0 then "Defeat" else "Victory"
        print(ending)
    end
end

function drawUi()
    local health: number = hero:getAttribute("health") or 100
    ui.column({ anchor = "topLeft", x = 24, y = 24 }, function()
        ui.progress(health, { max = 100, text = `Health: {health}`, width = 300, height = 40 })
        ui.text(`Goblins: {#scene.tagged("goblin")}`, { shadow = true })
    end)
    drawMinimap(hero)
    if ui.button("Bag", { anchor = "bottomRight", x = -24, y = -24, width = 120, height = 88 }) or input.pressed("bag") then
        isBagOpen = not isBagOpen
    end
    if isBagOpen and not ending then
        drawBag()
    end
    if ending then
        ui.panel({ anchor = "bottom", y = -24, width = 400, height = "fit" }, function()
            ui.text(ending, { size = 44 })
            if ui.button("Play again") then
                scene.switch("main.luau")
            end
        end)
    end
end
