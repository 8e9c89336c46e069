--!strict
-- Drone Siege: a mage holds an arena against waves of drones. This sets up what outlasts a scene.

local art = require("art")

function start()
    input.bind("left", { "KeyA", "ArrowLeft", "LeftStickLeft" })
    input.bind("right", { "KeyD", "ArrowRight", "LeftStickRight" })
    input.bind("up", { "KeyW", "ArrowUp", "LeftStickUp" })
    input.bind("down", { "KeyS", "ArrowDown", "LeftStickDown" })
    input.bind("fire", { "Space", "MouseLeft", "PadSouth" })
    audio.play(art.music, { loop = true, volume = 0.4, fade = 1 })
    scene.switch("title.luau")
end
