--!strict
-- The knight: the legs play a blend of walking and running, and the arms play a layer over that.

local REACH = 2.4

local health = 100
local marker: Node

-- The goblins in a ball of this radius.
local function goblinsNear(pos: Vec3, radius: number): { Node }
    return physics.overlap({ shape = "sphere", pos = pos, size = vec3(2, 2, 2) * radius, layers = "goblin" })
end

function start(hero: Node)
    hero:setAttribute("health", health)
    hero:setBody({ kind = "kinematic", shape = "capsule", size = vec3(0.7, 1.8, 0.7), offset = vec3(0, 0.9, 0), layer = "hero" })
    hero:setAgent({ speed = 5, anchored = true })
    scene.spawn({ model = "art/sword.glb", parent = hero:socket("hand.R") })
    marker = scene.spawn({ shape = "cylinder", scale = vec3(0.6, 0.05, 0.6), color = "#7df", visible = false, material = { unlit = true } })

    hero:addBlend("move", { Idle = 0, Walk = 1.5, Run = 5 })
    hero:play("move")
    hero:plantFeet()
    hero:springJoint("plume")
    -- The blow lands at this moment of the clip, however fast that is played.
    hero:addEvent("Swing", 0.25, function()
        for _, goblin in goblinsNear(hero.pos + hero.forward + vec3(0, 0.8, 0), REACH / 2) do
            goblin:send("slay", (goblin.pos - hero.pos):normalize())
        end
    end)
end

local function followPointer(hero: Node)
    local from, direction = camera:ray(input.mouse())
    -- Where the ray meets the floor, or the nearest place that can be stood on.
    local goal = nav.nearest(from - direction * (from.y / direction.y), 2)
    if goal and nav.path(hero.pos, goal) then
        hero:goTo(goal)
        marker:teleport(goal)
    end
end

function update(hero: Node, dt: number)
    if health == 0 then
        return
    end
    if input.down("MouseLeft") and not ui.hit(input.mouse()) then
        followPointer(hero)
    end
    marker.visible = hero.agentStatus == "moving"
    hero:setBlend("move", hero.agentVelocity:length())

    local foe = goblinsNear(hero.pos, REACH)[1]
    hero:aimJoint("head", foe and foe.pos:withY(1.2))
    if foe and hero.agentStatus ~= "moving" then
        hero.rotation = quat.slerp(hero.rotation, quat.facing((foe.pos - hero.pos):withY(0)), math.min(12 * dt, 1))
    end
    if (foe or input.pressed("Space")) and not hero:getClip(2) then
        hero:play("Swing", { layer = 2, mask = "spine", loop = false, restart = true, fade = 0.08 })
    end
end

-- The bag sends this.
function heal(hero: Node, amount: number)
    if health > 0 then
        health = math.min(health + amount, 100)
        hero:setAttribute("health", health)
    end
end

-- A goblin sends this, with the way that its blow went.
function hurt(hero: Node, way: Vec3)
    if health == 0 then
        return
    end
    health = math.max(health - 10, 0)
    hero:setAttribute("health", health)
    hero:play("Flinch", { layer = 3, additive = true, loop = false, restart = true, fade = 0.05 })
    if health == 0 then
        hero:ragdoll({ velocity = way * 3, layer = "corpse", ignores = { "goblin" } })
        marker.visible = false
    end
end
