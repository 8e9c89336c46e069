--!strict
-- The bag. Drag an item to move it, and press it to use it. On keys Space picks it up, and on a pad west.

local skin = require("./skin")

type Item = { name: string, cell: number, about: string, heals: number? }
local POTION: Item = { name = "Potion", cell = 3, about = "Mends 50 health.", heals = 50 }
local BREAD: Item = { name = "Bread", cell = 4, about = "Stale, but it mends 15 health.", heals = 15 }
local KEY: Item = { name = "Brass key", cell = 5, about = "No lock down here has fitted it yet, and you have tried them all." }
local GEM: Item = { name = "Sapphire", cell = 6, about = "What the goblins are after." }

local function drawSlot(bag: { Item? }, slot: number, hero: Node)
    local item = bag[slot]
    local look = { region = item and skin.cell(item.cell), label = if item then item.name else "Empty", width = 96, padding = 8, crisp = true }
    if ui.imageButton(item and skin.picture, look) and item and item.heals then
        hero:send("heal", item.heals)
        bag[slot] = nil
    end
    ui.drag(item and slot)
    local from = ui.drop()
    if from then bag[from], bag[slot] = bag[slot], bag[from] end
    ui.tooltip(item and function()
        ui.text(item.name, { size = 28, color = "#f0c15a" })
        ui.text(item.about)
    end, { padding = 22 })
end

-- Gives a function that draws a new bag.
return function(hero: Node): () -> ()
    local bag: { Item? } = { POTION, POTION, BREAD, KEY, GEM }
    return function()
        ui.panel({ anchor = "left", x = 24, y = 40, width = "fit", height = "fit" }, function()
            ui.text("Bag", { size = 36 })
            ui.grid({ columns = 4, gap = 6 }, function()
                for slot = 1, 12 do drawSlot(bag, slot, hero) end
            end)
        end)
    end
end
