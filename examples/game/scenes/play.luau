--!strict
-- One attempt at the level: its score, its hearts and its menus. With a rival, it is a race.
local islands = require("../lib/islands")
local settings = require("../lib/settings")

local CAMERA_OFFSET = vec3(0, 4.6, 8)
local PAR_SECONDS = 90

local hero: Node
local race: Node?
local verdict: { hasWon: boolean, why: string }?
local state: "waiting" | "playing" | "paused" | "options" | "won" | "lost" = "playing"
local hearts, gems, seconds, score = 3, 0, 0, 0
local isRecord = false
local focus = vec3(0, 0, 2)

function start(root: Node, params: { rival: number }?)
    islands.build()
    assets.preload({ "sound/gem.wav", "sound/hurt.wav", "sound/jump.wav", "sound/lose.wav", "sound/win.wav" })
    hero = scene.spawn({ name = "hero", model = "art/hero.glb", script = "things/hero.luau", pos = focus + vec3(0, 0.1, 0) })
    if params then
        race = scene.spawn({ script = "things/race.luau", params = { hero = hero, rival = params.rival } })
        state = "waiting"
    end
    lateUpdate(root, 0)
end

function onGo(root: Node)
    state = if state == "waiting" then "playing" else state
end

function onVerdict(root: Node, given: { hasWon: boolean, why: string })
    verdict, state = given, if given.hasWon then "won" else "lost"
    hero:send("retire", hearts > 0)
    print(if given.hasWon then "Won the race" else "Lost the race")
end

local function tellRace(ending: string)
    if race then
        race:send("finish", ending)
    end
end

function onGem(root: Node)
    gems += 1
end

function onHurt(root: Node)
    hearts -= 1
    camera.fov = 52
    camera.node:tween(0.4, { lens = { fov = 60 }, ease = "back" })
    if hearts == 0 and state == "playing" then
        state = "lost"
        hero:send("retire", false)
        audio.play("sound/lose.wav")
        tellRace("out")
        print("Lost")
    end
end

function onBeacon(root: Node)
    if state ~= "playing" then
        return
    end
    state = "won"
    score = gems * 100 + hearts * 200 + math.max(0, math.floor(PAR_SECONDS - seconds)) * 10
    isRecord = score > (save.get("best") or 0)
    if isRecord then
        save.set("best", score)
    end
    hero:send("retire", true)
    audio.play("sound/win.wav")
    root:every(0.3, function()
        local above = vec3(math.random() * 8 - 4, 2 + math.random() * 2, -math.random() * 3)
        islands.sparkle(hero.pos + above, { "#ffffff", "#ffd84d", "#ff6fb500" }, 50, 6)
    end)
    tellRace("arrived")
    print(`Won with {score}`)
end

function lateUpdate(root: Node, dt: number)
    seconds += if state == "playing" then dt else 0
    -- The camera does not follow a fall to the bottom.
    focus = focus:lerp(hero.pos:withY(math.max(hero.pos.y, -1)), 5 * dt)
    camera.pos = focus + CAMERA_OFFSET
    camera:lookAt(focus + vec3(0, 1.2, -1))
end

local function drawStatus()
    for heart = 1, 3 do
        ui.image("art/heart.png", { x = heart * 58 - 30, y = 26, width = 52, color = if heart <= hearts then "#fff" else "#0005" })
    end
    ui.image("art/gem.png", { x = 28, y = 88, width = 52 })
    ui.text(tostring(gems), { x = 92, y = 86, size = 44, shadow = true })
    ui.text(string.format("%.1f", seconds), { anchor = "top", y = 24, size = 40, shadow = true })
end

local function drawControls()
    if ui.button("II", { anchor = "topRight", x = -24, y = 24, width = 72, height = 72, fill = "#1b214080" }) then
        state = "paused"
    end
    if input.isTouch() then
        local way = ui.stick({ anchor = "bottomLeft", x = 50, y = -50 })
        local _, isJumping = ui.button("Jump", { anchor = "bottomRight", x = -60, y = -80, width = 180, height = 180, radius = 90, fill = "#1b214080" })
        hero:send("steer", { way = way, isJumping = isJumping })
    elseif seconds < 5 then
        ui.text("Move with WASD or the stick. Jump with Space or the south button.", { anchor = "bottom", y = -28, size = 24, shadow = true })
    end
end

local function drawMenu(title: string, detail: string?)
    local height = (if state == "paused" then 420 else 330) - (if race then 74 else 0)
    ui.panel({ anchor = "center", width = 420, height = height }, function()
        ui.text(title, { size = 44, height = 64 })
        if detail then
            ui.text(detail, { height = 44 })
        elseif islands.button("Resume") then
            state = "playing"
        end
        if not detail and islands.button("Options") then
            state = "options"
        end
        if not race and islands.button("Start again") then
            scene.switch("scenes/play.luau")
        end
        if islands.button("Title") then
            net.leave()
            scene.switch("scenes/title.luau")
        end
    end)
end

function drawUi(root: Node)
    drawStatus()
    if input.pressed("pause") and (state == "playing" or state == "paused") then
        state = if state == "playing" then "paused" else "playing"
    elseif state == "playing" then
        drawControls()
    elseif state == "options" then
        state = if settings.drawMenu() then "paused" else "options"
    elseif state == "paused" then
        drawMenu("Paused")
    elseif verdict then
        drawMenu(if verdict.hasWon then "You win!" else "You lose", verdict.why)
    elseif state == "won" then
        drawMenu("You made it!", if isRecord then `{score}: a new best` else `Score: {score}`)
    elseif state == "lost" then
        drawMenu("Out of hearts", `Gems found: {gems}`)
    end
    time.paused = state == "waiting" or state == "paused" or state == "options"
end
