--!strict
-- Finds a rival for a race: one player hosts, and the other types the code.
local islands = require("../lib/islands")

local code = ""

function start(root: Node)
    islands.build()
    camera.pos = vec3(0, 4, 9)
    camera:lookAt(vec3(0, 1, -6))
end

function onNetPlayer(root: Node, player: number, change: PlayerChange)
    if change == "joined" then
        scene.switch("scenes/play.luau", { rival = player })
    end
end

local function drawChoices()
    if islands.button("Host a race") then
        net.host({ size = 2 })
    end
    ui.text("or type a friend's code", { size = 22 })
    local typed, isEntered = ui.field(code, { limit = 6 })
    code = string.upper(typed)
    if islands.button("Join") or isEntered then
        net.join(code)
    end
end

function drawUi(root: Node)
    local status, trouble = net.status()
    ui.panel({ anchor = "center", width = 420, height = if status == "offline" then 480 else 320 }, function()
        ui.text("Race a friend", { size = 44, height = 64 })
        if status == "offline" then
            drawChoices()
        else
            ui.text(if net.isHost() then "Give your friend this code" else "Connecting", { size = 22 })
            ui.text(net.code() or "", { size = 56, height = 64 })
        end
        if islands.button("Back") then
            net.leave()
            scene.switch("scenes/title.luau")
        end
    end)
    if trouble then
        ui.text(trouble, { anchor = "bottom", y = -24, width = 680, size = 24, shadow = true })
    end
end
