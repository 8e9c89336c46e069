--!strict
-- The fight: sends each wave when the one before is down.

local art = require("art")
local match = require("match")
local stage = require("stage")

local WAVES = { 2, 3, 5 }

local mage: Node

local function finish(won: boolean)
    scene.switch("ending.luau", { won = won })
end

local function sendWaves()
    for wave, drones in WAVES do
        match.wave = wave
        for index = 1, drones do
            local pos = stage.around(wave + index / drones * 2 * math.pi, stage.RADIUS - 1)
            scene.spawn({ model = art.drone, script = "drone.luau", params = mage, pos = pos:withY(1.2) })
            wait(0.3)
        end
        while #scene.tagged("drone") > 0 do
            wait()
        end
        print(`wave {wave} cleared`)
        wait(0.5)
    end
    finish(true)
end

function start(root: Node, params: { attract: boolean })
    match.begin(params.attract)
    assets.preload({ art.drone, art.spark, art.zap, art.sting, art.hurt, art.boom })
    stage.build()
    for index = 1, 4 do
        local pos = stage.around(index * math.pi / 2, 5):withY(1)
        scene.spawn({ model = art.crate, tags = { "crate" }, pos = pos, body = { kind = "dynamic", shape = "box" } })
    end
    mage = scene.spawn({ model = art.mage, script = "mage.luau" })
    root:task(sendWaves)
    print("arena")
end

function update()
    if match.health <= 0 then
        finish(false)
    end
end

function lateUpdate()
    camera.pos = mage.pos + vec3(0, 11, 9)
    camera:lookAt(mage.pos)
end

function drawUi()
    ui.text(`Wave {match.wave} of {#WAVES}`, { anchor = "top", y = 24, size = 44, shadow = true })
    ui.text(`Health {match.health}`, { anchor = "topLeft", x = 24, y = 24, shadow = true })
    ui.text(`Score {match.score}`, { anchor = "topRight", x = -24, y = 24, shadow = true })
    if match.attract then
        ui.text("Move or fire to take over", { anchor = "bottom", y = -24, shadow = true })
    end
end
