--!strict
-- Three laps against three rivals. WASD or the arrows drive, Space drifts, and R puts the car back on the road.

local track = require("./track")

local LAPS, COUNTDOWN = 3, 3
local GRID = {
    { name = "Blue", color = "#38f", pace = 1 },
    { name = "Green", color = "#3c6", pace = 0.94 },
    { name = "Gold", color = "#fb2", pace = 0.88 },
    { name = "You", color = "#e33", pace = 0.9 },
}

input.bind("go", { "KeyW", "ArrowUp", "PadRightTrigger" })
input.bind("brake", { "KeyS", "ArrowDown", "PadLeftTrigger" })
input.bind("left", { "KeyA", "ArrowLeft", "LeftStickLeft" })
input.bind("right", { "KeyD", "ArrowRight", "LeftStickRight" })
input.bind("drift", { "Space", "PadSouth" })
input.bind("reset", { "KeyR", "PadNorth" })
physics.addLayers({ "car", "prop" })

local cars: { Node } = {}
local player: Node
-- Seconds since the start, which are negative during the countdown; and the way that the camera looks.
local clock, heading = -COUNTDOWN, track.ahead(0)

function start(root: Node)
    graphics.set({ sky = "daylight", fog = { color = "#bcd", near = 90, far = 400 }, shadows = { distance = 90 } })
    scene.spawn({ light = { kind = "sun", direction = vec3(-0.5, -1, 0.4) } })
    track.build()
    for place, entry in GRID do
        local params = { lane = place % 2 * 5 - 2.5, share = place * -0.008, pace = entry.pace, isPlayer = place == #GRID }
        local attributes = { laps = 0, share = params.share }
        cars[place] = scene.spawn({ name = entry.name, color = entry.color, script = "car.luau", params = params, attributes = attributes })
    end
    player = cars[#GRID]
    root:after(COUNTDOWN, function()
        for _, car in cars do
            car:send("go")
        end
    end)
end

-- Those that have finished come first, by their times.
local function isAhead(a: Node, b: Node): boolean
    local timeA, timeB = a:getAttribute("time") or math.huge, b:getAttribute("time") or math.huge
    return if timeA == timeB then a:getAttribute("share") > b:getAttribute("share") else timeA < timeB
end

function update(_: Node, dt: number)
    clock += dt
    for _, car in cars do
        if car:getAttribute("laps") == LAPS and not car:getAttribute("time") then
            car:setAttribute("time", clock)
            print(string.format("%s finished in %.2f s", car.name, clock))
        end
    end
    table.sort(cars, isAhead)
end

-- The camera trails the car's heading, on an arm that keeps it out of the barriers.
function lateUpdate(_: Node, dt: number)
    heading = heading:lerp(player.forward:withY(0), math.min(5 * dt, 1))
    camera.rotation = quat.facing(-heading + vec3(0, 0.22, 0))
    camera.fov = 62 + player.velocity:length() * 0.35
    physics.springArm(camera.node, player.pos + vec3(0, 1.3, 0), { length = 7 })
end

function drawUi()
    local finished: number? = player:getAttribute("time")
    ui.text(`{table.find(cars, player)} / {#cars}`, { anchor = "topLeft", x = 28, y = 20, size = 56, shadow = true })
    ui.text(`Lap {math.min(player:getAttribute("laps") + 1, LAPS)} of {LAPS}`, { anchor = "topRight", x = -28, y = 24, shadow = true })
    ui.text(string.format("%.1f", finished or math.max(clock, 0)), { anchor = "topRight", x = -28, y = 60, shadow = true })
    ui.text(`{math.round(player.velocity:length() * 3.6)} km/h`, { anchor = "bottomRight", x = -28, y = -24, size = 44, shadow = true })
    if clock < 1 then
        ui.text(if clock < 0 then math.ceil(-clock) else "Go!", { anchor = "center", y = -140, size = 130, shadow = true })
        ui.text("WASD to drive, Space to drift, R to get back on the road", { anchor = "bottomLeft", x = 28, y = -28, size = 22, shadow = true })
    elseif finished then
        ui.panel({ anchor = "center", width = 420, height = 330 }, function()
            for place, car in cars do
                local time = car:getAttribute("time")
                ui.text(`{place}. {car.name}  {if time then string.format("%.2f", time) else "..."}`, { color = car.color })
            end
            if ui.button("Race again") then
                scene.switch("main.luau")
            end
        end)
    end
end
