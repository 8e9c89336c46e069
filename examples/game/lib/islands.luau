--!strict
-- What the title and the game share: the level, its light and the sound of a button.
local islands = {}

function islands.build()
    graphics.set({
        sky = { top = "#2558c8", horizon = "#9cc6f2", bottom = "#4a6fd0" },
        ambient = "#aab3c2",
        fog = { near = 28, far = 130 },
        shadows = { distance = 40 },
        bloom = { threshold = 0.9, strength = 0.5 },
        vignette = 0.2,
    })
    assets.preload({ "sound/click.wav", "art/gem.png", "art/heart.png" })
    scene.spawn({
        level = "art/level.glb",
        loaded = function()
            for _, cloud in scene.tagged("cloud") do
                cloud.shadow = false
            end
        end,
    })
end

function islands.button(text: string): boolean
    local isClicked = ui.button(text)
    if isClicked then
        audio.play("sound/click.wav")
    end
    return isClicked
end

function islands.sparkle(pos: Vec3, colors: { Color }, count: number, speed: number)
    local particles = { burst = count, spread = math.pi, speed = { speed / 3, speed }, life = { 0.4, 0.9 }, drag = 2, gravity = vec3(0, -3, 0), colors = colors, sizes = { 0.3, 0.05 } }
    -- The particles outlive their node.
    scene.spawn({ pos = pos, particles = particles }):destroy()
end

return islands
