--!strict
-- A car: its shape, its driver and its laps. `main.luau` reads how it is doing from its attributes.

local track = require("./track")

export type Params = { lane: number, share: number, isPlayer: boolean, pace: number }

local UP = vec3(0, 1, 0)
local own: Params
local wheels: { Node } = {}
-- How far round it is, in laps; the gates that it has passed in order; and how long it has been stuck.
local share, gates, stuck = 0, 0, 0
local isRacing = false

local function addWheel(car: Node, pos: Vec3)
    local wheel = scene.spawn({ parent = car, pos = pos, wheel = { radius = 0.38, grip = 2, steering = if pos.z > 0 then 0.5 else 0 } })
    scene.spawn({ parent = wheel, shape = "cylinder", angles = vec3(0, 0, math.pi / 2), scale = vec3(0.76, 0.34, 0.76), color = "#222" })
    scene.spawn({ parent = wheel, shape = "box", scale = vec3(0.36, 0.44, 0.14), color = "#ccc" })
    wheel:setParticles({ rate = 0, life = 0.6, speed = 1, sizes = { 0.3, 1.3 }, colors = { "#dddddd70", "#dddddd00" } })
    table.insert(wheels, wheel)
end

local function putBack(car: Node)
    car:teleport(track.beside(share, own.lane) + UP * 0.7)
    car.rotation, car.velocity, car.spin = quat.facing(track.ahead(share)), UP * 0, UP * 0
end

function start(car: Node, params: Params)
    own, share = params, params.share
    car:setBody({ shape = "compound", mass = 900, centerOfMass = UP * -0.2, friction = 0.1, layer = "car" })
    car:setVehicle({ acceleration = 11, topSpeed = 38, brake = 1 })
    -- The first two are its collider as well.
    scene.spawn({ parent = car, shape = "box", scale = vec3(1.7, 0.45, 4), color = car.color, body = { kind = "attached" } })
    scene.spawn({ parent = car, shape = "box", pos = vec3(0, 0.42, -0.3), scale = vec3(1.4, 0.42, 1.7), color = "#234", body = { kind = "attached" } })
    scene.spawn({ parent = car, shape = "box", pos = vec3(0, 0.66, -0.3), scale = vec3(1.44, 0.07, 1.5), color = car.color })
    scene.spawn({ parent = car, shape = "box", pos = vec3(0, 0.45, -1.85), scale = vec3(1.8, 0.07, 0.45), color = "#eee" })
    for at = 0, 3 do
        addWheel(car, vec3(at % 2 * 1.8 - 0.9, -0.25, at // 2 * 2.6 - 1.3))
    end
    putBack(car)
end

-- `main.luau` sends this as the race begins.
function go()
    isRacing = true
end

-- Gives throttle and steer, from -1 to 1: toward a point further along its lane, and slower for a bend.
local function autopilot(car: Node, speed: number): (number, number)
    local way = (track.beside(share + 0.012 + speed * 0.0006, own.lane) - car.pos):normalize()
    local bend = 1 - track.ahead(share + 0.01):dot(track.ahead(share + 0.06))
    local wanted, steer = own.pace * math.max(32 - 45 * bend, 15), way:dot(car.right) * 3
    -- It swerves round a car that is in its way.
    local other = physics.shapecast({ shape = "sphere", pos = car.pos, layers = "car", ignore = car }, car.forward, 9)
    if other then
        steer -= math.sign((other.pos - car.pos):dot(car.right)) * 0.4
    end
    return math.clamp((wanted - speed) / 2, -1, 1), math.clamp(steer, -1, 1)
end

function update(car: Node, dt: number)
    share = track.follow(share, car.pos)
    car:setAttribute("share", share)
    for _, wheel in wheels do
        local ground, _, _, slip = wheel:traction()
        wheel:setParticles({ rate = if ground and slip > 3 then 40 else 0 })
    end
    if not isRacing then
        return
    end

    local speed, isDriven = car.velocity:dot(car.forward), own.isPlayer and not car:getAttribute("time")
    local throttle, steer = input.axis("brake", "go"), input.axis("left", "right")
    if not isDriven then
        throttle, steer = autopilot(car, speed)
    end
    -- Keys are all or nothing, so the wheel turns gradually, and less at speed.
    local now = (car:getVehicle() :: VehicleFields).steer
    local isBraking = throttle * speed < -1
    car:setVehicle({
        throttle = if isBraking then 0 else throttle,
        brake = if isBraking then math.abs(throttle) else 0,
        steer = now + (steer / (1 + math.abs(speed) / 14) - now) * math.min(10 * dt, 1),
        handbrake = isDriven and input.down("drift"),
    })

    stuck = if car.up.y < 0.3 or (not isDriven and math.abs(speed) < 1) then stuck + dt else 0
    if stuck > 2 or (isDriven and input.pressed("reset")) then
        stuck = 0
        putBack(car)
    end
end

function onTouch(car: Node, other: Node)
    if other:getAttribute("gate") == gates % track.GATES + 1 then
        gates += 1
        car:setAttribute("laps", gates // track.GATES)
    end
    local point, _, impulse = car:contactWith(other)
    if point and impulse > 1500 then
        local sparks = scene.spawn({ pos = point, particles = { rate = 0, burst = 25, speed = 6, life = 0.4, sizes = { 0.15, 0 }, colors = "#fc6", additive = true } })
        sparks:after(1, sparks.destroy)
    end
end
