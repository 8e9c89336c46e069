--!strict
-- The player. Each bolt goes at the nearest drone, and hits whatever is in the way.

local art = require("art")
local match = require("match")
local stage = require("stage")

local SPEED = 4.5
local REACH = 12
local RELOAD = 0.4
local CHEST = vec3(0, 1.2, 0)

local readyAt = 0

local function nearestDrone(from: Vec3): Node?
    local nearest: Node? = nil
    local least = REACH
    for _, drone in scene.tagged("drone") do
        local distance = drone.pos:distance(from)
        if distance < least then
            nearest, least = drone, distance
        end
    end
    return nearest
end

local function fire(mage: Node, target: Node)
    readyAt = time.now + RELOAD
    mage:lookAt(target.pos:withY(mage.pos.y))
    mage:play("Spellcast_Shoot", { loop = false, restart = true, speed = 2 })
    audio.play(art.zap, { node = mage, pitch = 0.9 + 0.2 * math.random() })

    local from = mage.pos + CHEST
    local way = (target.pos - from):normalize()
    local hit, point = physics.raycast(from, way, REACH, mage)
    if not hit then
        return
    end
    mage:tween(0.1, {
        step = function()
            graphics.line(from, point, "#bff")
        end,
    })
    stage.flash(point, "#4df", 12)
    if hit:hasTag("crate") then
        hit:push(way * 4)
    end
    hit:send("struck", way)
end

function start(mage: Node)
    mage:setBody({ kind = "character", shape = "capsule", size = vec3(1, 2, 1), offset = vec3(0, 1, 0) })
    scene.spawn({ model = art.shield, parent = mage:joint("handslot.l") })
    audio.listenFrom(mage)
end

function update(mage: Node, dt: number)
    local way = input.direction("left", "right", "up", "down")
    local firing = input.down("fire")
    if firing or way:length() > 0 then
        match.attract = false
    elseif match.attract then
        local toward = stage.around(time.now, 2.5) - mage.pos:withY(0)
        way, firing = toward / math.max(toward:length(), 1), true
    end
    mage:move((way * SPEED - vec3(0, 2, 0)) * dt)

    if time.now < readyAt then
        return
    end
    local target = nearestDrone(mage.pos)
    if firing and target then
        fire(mage, target)
    elseif way:length() > 0.1 then
        mage:lookAt(mage.pos + way)
        mage:play("Running_A")
    else
        mage:play("Idle")
    end
end

function stung(mage: Node)
    match.health -= 1
    audio.play(art.sting, { node = mage })
    mage.color = "#f44"
    mage:tween(0.4, { color = "#fff" })
end
