--!strict
-- Flies at the player, over what is in the way, and bursts there.

type Params = {
    thrust: number, -- In newtons
    health: number, -- The shots that it takes
}

local player = scene.tagged("player")[1]
local thrust, health = 0, 0

function start(drone: Node, params: Params)
    thrust, health = params.thrust, params.health
end

local function burst(drone: Node)
    local sparks = scene.spawn({ pos = drone.pos, particles = { burst = 60, spread = 7, speed = { 2, 7 }, life = 0.6, colors = { "#ff6677", "#ff335500" }, additive = true } })
    sparks:after(0.1, sparks.destroy)
    drone:destroy()
end

function update(drone: Node)
    local target = player.pos + vec3(0, 1.6, 0)
    if drone.pos:distance(target) < 1.3 then
        player:send("hurt", 20)
        return burst(drone)
    end
    local way = (target - drone.pos):normalize()
    local isBlocked = physics.raycast(drone.pos - vec3(0, 0.5, 0), way, 2, { kinds = "static" }) ~= nil
    drone:addForce((if isBlocked then vec3(0, 1, 0) else way) * thrust)
    drone:lookAt(target)
end

-- A shot sends this.
function hurt(drone: Node, amount: number)
    health -= amount
    if health <= 0 then
        scene.root():send("score")
        burst(drone)
    end
end
