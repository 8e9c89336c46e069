--!strict
-- Sets up what lasts from scene to scene, then opens the title.
local settings = require("./lib/settings")

function start(root: Node)
    input.bind("left", { "KeyA", "ArrowLeft", "LeftStickLeft", "PadLeft" })
    input.bind("right", { "KeyD", "ArrowRight", "LeftStickRight", "PadRight" })
    input.bind("ahead", { "KeyW", "ArrowUp", "LeftStickUp", "PadUp" })
    input.bind("back", { "KeyS", "ArrowDown", "LeftStickDown", "PadDown" })
    input.bind("jump", { "Space", "PadSouth" })
    input.bind("pause", { "Escape", "KeyP", "PadStart" })

    ui.theme({ panel = "#1b2140e8", fill = "#39426e", accent = "#e8579b", radius = 16 })
    settings.apply()
    audio.play("sound/music.wav", { loop = true, bpm = 120 })
    scene.switch("scenes/title.luau")
end
