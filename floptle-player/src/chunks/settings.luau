--!strict
-- The ready-made settings screen. It uses only what a game can, so a game may copy it and change it.
type Options = {
    buses: { { string } }?,
    actions: { string }?,
    windowSizes: { { number } }?,
    translate: ((string) -> string)?,
    extra: (() -> ())?,
    style: string?,
}

local SAVED = "floptle/settings"
local BUSES = { { "master", "Volume" }, { "music", "Music" }, { "effects", "Effects" } }
local WINDOW_SIZES = { { 960, 540 }, { 1280, 720 }, { 1600, 900 }, { 1920, 1080 }, { 2560, 1440 } }
local QUALITIES = { "low", "medium", "high" }
local TICKS_TO_PRESS = 300

local settings = { isDone = false }
local page, lastDrawn = 1, -1
local waiting: { action: string, isForPad: boolean, ends: number }? = nil
local unsaved: { [string]: number } = {}
local changedAt = 0

local function saved(): { [string]: any }
    local all = save.get(SAVED)
    return if type(all) == "table" then all else {}
end

local function remember(key: string, value: any)
    local all = saved()
    all[key] = value
    save.set(SAVED, all)
end

-- A slider changes in every tick, so its value is saved once it has stood still.
local function saveVolumes()
    for bus, volume in unsaved do
        remember(`volume/{bus}`, volume)
    end
    table.clear(unsaved)
end

local function isWithin(value: any, least: number, most: number): boolean
    return type(value) == "number" and value >= least and value <= most
end

function settings.load()
    local all = saved()
    for key, volume in all do
        local bus = string.match(tostring(key), "^volume/(.+)")
        if bus and isWithin(volume, 0, 1) then
            audio.bus(bus).volume = volume
        end
    end
    -- A page remembers its own quality, and has no window to change.
    if app.isWeb() then
        return
    end
    if table.find(QUALITIES, all.quality) then
        app.setQuality(all.quality)
    end
    if isWithin(all.width, 64, 16384) and isWithin(all.height, 64, 16384) then
        app.setWindowSize(all.width, all.height)
    end
    if type(all.fullscreen) == "boolean" then
        app.setFullscreen(all.fullscreen)
    end
end

local function general(options: Options, say: (string) -> string)
    for _, bus in options.buses or BUSES do
        local old = math.min(audio.bus(bus[1]).volume, 1)
        local new = ui.slider(`{say(bus[2] or bus[1])}: {math.round(old * 100)}%`, old, { id = `floptle/{bus[1]}`, step = 0.05 })
        if new ~= old then
            audio.bus(bus[1]).volume, unsaved[bus[1]], changedAt = new, new, time.ticks
        end
    end

    local level = table.find(QUALITIES, app.quality())
    local newLevel = ui.choice(say("Quality"), level, { say("Low"), say("Medium"), say("High") })
    if newLevel ~= level then
        app.setQuality(QUALITIES[newLevel])
        remember("quality", QUALITIES[newLevel])
    end

    local isFull = app.isFullscreen()
    if ui.toggle(say("Full screen"), isFull) ~= isFull then
        app.setFullscreen(not isFull)
        remember("fullscreen", not isFull)
    end

    local sizes = options.windowSizes or WINDOW_SIZES
    if not app.isWeb() and #sizes > 0 then
        local width, height = app.windowSize()
        local names, now = {}, `{width} × {height}`
        for _, size in sizes do
            table.insert(names, `{size[1]} × {size[2]}`)
        end
        -- A size that the player has dragged the window to is shown first.
        if not table.find(names, now) then
            table.insert(names, 1, now)
        end
        local chosen = ui.choice(say("Window"), now, names, { disabled = isFull })
        if chosen ~= now then
            local size = sizes[table.find(names, chosen) :: number - (#names - #sizes)]
            app.setWindowSize(size[1], size[2])
            remember("width", size[1])
            remember("height", size[2])
        end
    end

    local codes, names = locale.languages(), {}
    for index, code in codes do
        names[index] = locale.name(code)
    end
    if #codes > 1 then
        local old = table.find(codes, locale.language()) or 1
        local new = ui.choice(say("Language"), old, names)
        if new ~= old then
            locale.setLanguage(codes[new])
        end
    end
    if options.extra then
        options.extra()
    end
end

local function isOnPad(control: string): boolean
    return string.find(control, "^Pad") ~= nil or string.find(control, "Stick") ~= nil
end

-- An action's controls, and the place among them of its first on a device.
local function slot(action: string, isForPad: boolean): ({ string }, number)
    local controls = input.bindings(action)
    for index, control in controls do
        if isOnPad(control) == isForPad then
            return controls, index
        end
    end
    return controls, #controls + 1
end

-- An action that had the new control gets the old one, so that none is left doing two things.
local function assign(actions: { string }, action: string, control: string)
    local controls, index = slot(action, isOnPad(control))
    local old = controls[index]
    for _, other in actions do
        local theirs = input.bindings(other)
        local at = table.find(theirs, control)
        if at and old ~= control then
            if old then theirs[at] = old else table.remove(theirs, at) end
            input.rebind(other, theirs)
        end
    end
    controls = input.bindings(action)
    controls[index] = control
    input.rebind(action, controls)
end

local function controls(actions: { string }, say: (string) -> string)
    ui.grid({ columns = { "grow", 170, 170 } }, function()
        for _, action in actions do
            ui.text(say(action))
            for _, isForPad in { false, true } do
                local own, index = slot(action, isForPad)
                local name = if own[index] then input.label(own[index]) else "-"
                if ui.button(name, { id = `floptle/{action}/{isForPad}`, label = `{say(action)}: {name}`, width = 170 }) then
                    waiting = { action = action, isForPad = isForPad, ends = time.ticks + TICKS_TO_PRESS }
                end
            end
        end
    end)
    if ui.button(say("Reset controls")) then
        for _, action in actions do
            input.rebind(action, nil)
        end
    end
end

function settings.draw(given: Options?)
    local options: Options = given or {}
    local say = options.translate or function(text: string) return text end
    local actions = options.actions or input.actions()
    if time.ticks > lastDrawn + 1 then
        page, waiting = 1, nil
    end
    local wanted, isBack = waiting, false
    lastDrawn = time.ticks

    local width, height = ui.size()
    local look = { width = math.min(680, width - 32), height = math.min(690, height - 32), align = "stretch", style = options.style }
    local isDismissed = ui.dialog(look :: any, function()
        if #actions > 0 then
            page = ui.tabs(page, { say("Settings"), say("Controls") }, { justify = "center" })
        else
            ui.text(say("Settings"), { align = "center" })
        end
        ui.scroll({ id = `floptle/settings/{page}`, height = "grow", padding = { 16, 0 }, gap = 8 }, function()
            if page == 1 then general(options, say) else controls(actions, say) end
        end)
        ui.row({ padding = { 16, 0 } }, function()
            isBack = ui.button(say("Back"), { id = "floptle/back", width = "grow" })
        end)
    end)

    -- Not in the tick that asked, whose Enter or click would be the answer.
    if wanted then
        local pressed = input.anyPressed()
        if pressed == "Escape" or time.ticks >= wanted.ends or (pressed and input.device() == "touch") then
            waiting = nil
        elseif pressed and isOnPad(pressed) == wanted.isForPad then
            assign(actions, wanted.action, pressed)
            waiting = nil
        end
    end
    if waiting then
        local left, prompt = waiting.ends - time.ticks, if waiting.isForPad then "Press a button" else "Press a key"
        ui.dialog({ style = options.style }, function()
            ui.text(say(prompt))
            ui.progress(left, { max = TICKS_TO_PRESS, height = 8 })
        end)
    end
    settings.isDone = isBack or isDismissed
    if settings.isDone or time.ticks >= changedAt + 20 then
        saveVolumes()
    end
end

return settings
