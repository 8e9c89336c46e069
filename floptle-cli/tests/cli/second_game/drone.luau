--!strict
-- Flies at the mage, and bursts on reaching them or after three bolts.

local art = require("art")
local match = require("match")
local stage = require("stage")

local SPEED = 1.4

local mage: Node
local health = 3

local function burst(drone: Node)
    audio.play(art.boom, { pos = drone.pos })
    stage.flash(drone.pos, "#f83", 60)
    drone:destroy()
end

function start(drone: Node, target: Node)
    mage = target
    drone:addTag("drone")
    drone:setBody({ kind = "kinematic", shape = "sphere", size = vec3(1, 1, 1) })
    drone.scale = vec3(0.1, 0.1, 0.1)
    drone:tween(0.4, { scale = vec3(1.3, 1.3, 1.3), ease = "back" })
end

function update(drone: Node, dt: number)
    local goal = mage.pos:withY(drone.pos.y)
    if drone.pos:distance(goal) < 1.2 then
        mage:send("stung")
        burst(drone)
    else
        drone:lookAt(goal)
        drone.pos += drone.forward * SPEED * dt
    end
end

function struck(drone: Node, way: Vec3)
    health -= 1
    if health == 0 then
        match.score += 100
        burst(drone)
    else
        audio.play(art.hurt, { node = drone })
        drone.pos += way:withY(0) * 0.4
    end
end
