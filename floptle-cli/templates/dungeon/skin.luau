--!strict
-- How the interface looks. art/skin.png is a row of 16-pixel cells: a frame, a slot, and the items.

local skin = { picture = "art/skin.png" }

function skin.cell(number: number): { number }
    return { (number - 1) * 16, 0, 16, 16 }
end

local function sliced(cell: number, look: any): any
    look.image, look.region, look.slice, look.sliceScale, look.crisp = skin.picture, skin.cell(cell), 5, 3, true
    return look
end

function skin.apply()
    ui.theme({ color = "#f3e3c3", accent = "#f0c15a", radius = 0 })
    ui.style("frame", sliced(1, { shadow = true }))
    ui.style("panel", sliced(1, { shadow = true, transition = 0.15, whenNew = { opacity = 0, scale = 0.9 } }))
    ui.style("tooltip", sliced(1, { border = 0, shadow = true }))
    ui.style("button", sliced(2, {
        transition = 0.1,
        whenHovered = { scale = 1.06 },
        whenPressed = { scale = 0.94 },
        whenFocused = { border = 3, borderColor = "#f0c15a" },
    }))
    ui.style("progress", { fill = "#221a1f", accent = "#c22f38", border = 3, borderColor = "#140f14", size = 22 })
end

return skin
