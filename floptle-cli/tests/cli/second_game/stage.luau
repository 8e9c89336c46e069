--!strict
-- The scenery that the scenes share.

local art = require("art")

local stage = { RADIUS = 8 }

function stage.around(angle: number, radius: number): Vec3
    return vec3(math.sin(angle), 0, math.cos(angle)) * radius
end

function stage.build()
    ui.theme({ font = art.font, accent = "#7b5cff" })
    graphics.set({
        sky = { top = "#1b1f4a", horizon = "#d9805f", bottom = "#2a2140" },
        ambient = "#77709a",
        bloom = true,
        vignette = 0.3,
    })
    scene.spawn({ light = { kind = "sun", color = "#ffd9b0" } }):lookAt(vec3(-2, -3, -1))
    scene.spawn({
        model = art.ground,
        pos = vec3(0, -0.5, 0),
        scale = vec3(4.5, 1, 4.5),
        body = { kind = "static", shape = "mesh" },
    })
    for index = 1, 24 do
        local angle = index / 24 * 2 * math.pi
        scene.spawn({
            model = art.wall,
            pos = stage.around(angle, stage.RADIUS + 1),
            angles = vec3(0, angle, 0),
            body = { kind = "static", shape = "box" },
        })
    end
end

-- Shows the mage from close by, to the left of a menu.
function stage.portrait(clip: string, loop: boolean)
    scene.spawn({ model = art.mage, pos = vec3(-1.8, 0, 0) }):play(clip, { loop = loop })
    camera:teleport(vec3(0, 2, 5))
    camera:lookAt(vec3(0, 1.3, 0))
end

function stage.flash(pos: Vec3, color: string, sparks: number)
    local flash = scene.spawn({
        pos = pos,
        light = { color = color, intensity = 4, range = 5 },
        particles = {
            burst = sparks,
            image = art.spark,
            additive = true,
            spread = math.pi,
            speed = { 2, 6 },
            life = { 0.2, 0.6 },
            colors = { "#fff", color },
            sizes = { 0.4, 0 },
        },
    })
    flash:tween(0.3, {
        step = function(t: number)
            flash:setLight({ intensity = 4 * (1 - t) })
        end,
        done = flash.destroy,
    })
end

return stage
