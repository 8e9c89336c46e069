-- Mistakes in the interface are named, and leave the rest of it whole.
local function fails(words, call, ...)
    local ok, why = pcall(call, ...)
    assert(not ok and string.find(tostring(why), words, 1, true), why)
end

local function nest()
    ui.row({}, nest) -- error: only 48 deep
end

ui.style("slot", { radius = 3 })

function drawUi()
    fails("just after drawing", ui.tooltip, "for nothing")
    fails('"fit", "grow"', ui.button, "a", { width = "wide" })
    fails("did you mean `slot`", ui.button, "a", { style = "slots" })
    fails("option `whenHovered`", ui.button, "a", { whenHovered = { width = 3 } })
    fails("left, top, right, bottom", ui.row, { padding = { 1, 2, 3 } })
    fails("option `count`", ui.list, {}, print)
    fails("is empty", ui.choice, "a", 1, {})
    fails("below `min`", ui.slider, "a", 1, { min = 2 })
    fails("end its name in .view", ui.surface, scene.root(), "a.png", {}, print)
    fails("option `justify`", ui.dialog, { justify = 3 })
    if time.ticks == 1 then
        fails("only 64 surfaces", function()
            for i = 1, 65 do ui.surface(scene.root(), `{i}.view`, {}, function() end) end
        end)
        nest()
        ui.list({ count = 9 }, function() error("in a row") end) -- error: in a row
    end
    assert(ui.choice("a", "gone", { "x", "y" }) == "x" and ui.slider("a", 7, { min = 3, max = 3 }) == 3)
    ui.list({ count = 0 }, error)
    -- Names that are used twice, and that trade places.
    local outer, inner = unpack(if time.ticks % 2 == 0 then { "a", "b" } else { "b", "a" })
    ui.row({ id = outer, x = 5 }, function()
        ui.row({ id = inner }, function() ui.button("a", { id = outer, width = 70 }) end)
    end)
    if time.ticks == 4 then
        assert(ui.state("a").x == 5 and ui.state("b").width == 70 and ui.state("c") == nil)
        app.quit()
    end
end
