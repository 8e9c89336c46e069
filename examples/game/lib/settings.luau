--!strict
-- The options, kept from one run to the next.
type Values = { music: number, effects: number, quality: string }

local NEXT_QUALITY = { low = "medium", medium = "high", high = "low" }

local values: Values = save.get("settings") or { music = 0.6, effects = 0.9, quality = "high" }
local settings = {}

function settings.apply()
    audio.bus("music").volume = values.music
    audio.bus("effects").volume = values.effects
    app.setQuality(values.quality)
end

-- Draws the options, and returns true once the player has finished with them.
function settings.drawMenu(): boolean
    local isDone = input.pressed("Escape") or input.pressed("PadEast")
    ui.panel({ anchor = "center", width = 420, height = 490 }, function()
        ui.text("Options", { size = 44, height = 64 })
        values.music = ui.slider("Music", values.music)
        values.effects = ui.slider("Effects", values.effects)
        if ui.button(`Quality: {values.quality}`) then
            values.quality = NEXT_QUALITY[values.quality]
        end
        if ui.button(if app.isFullscreen() then "Leave full screen" else "Full screen") then
            app.setFullscreen(not app.isFullscreen())
        end
        isDone = ui.button("Back") or isDone
    end)
    settings.apply()
    if isDone then
        save.set("settings", values)
    end
    return isDone
end

return settings
