--!strict
-- The script of main.scene's top node. `floptle edit` opens the level.

local coins = #scene.tagged("coin")
local finish: number? = nil

-- The hero sends this.
function win(root: Node)
    finish = finish or time.now
    root:setAttribute("won", true)
end

function drawUi()
    local score = `{coins - #scene.tagged("coin")} of {coins} coins`
    ui.text(score, { anchor = "topLeft", x = 24, y = 20, size = 30, outline = 2 })
    if finish then
        ui.panel({ anchor = "center" }, function()
            ui.text("You made it!", { size = 44 })
            ui.text(score)
            if ui.button("Play again") then
                scene.switch("main.scene")
            end
        end)
    end
end
