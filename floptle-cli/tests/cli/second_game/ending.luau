--!strict
-- The result. A game that played itself quits from here.

local match = require("match")
local stage = require("stage")

local verdict: string

function start(root: Node, params: { won: boolean })
    verdict = if params.won then "Victory" else "Defeat"
    stage.build()
    stage.portrait(if params.won then "Cheer" else "Death_A", params.won)
    print(`{verdict} with {match.score} points`)
    if match.score > (save.get("best") or 0) then
        save.set("best", match.score)
    end
    print(`best {save.get("best") or 0}`)
    if match.attract then
        root:after(2, app.quit)
    end
end

function drawUi()
    ui.panel({ anchor = "right", x = -80, width = 480, height = 360 }, function()
        ui.text(verdict, { size = 72 })
        ui.text(`Score: {match.score}`)
        if ui.button("Again") then
            scene.switch("arena.luau", { attract = false })
        end
        if ui.button("Quit") then
            app.quit()
        end
    end)
end
