--!strict
-- A goblin has no clips. It borrows the knight's, which are fitted to its short legs and long arms.

local SIGHT = 9

local hero = assert(scene.find("hero"))
local wakesAt: number

function start(goblin: Node, delay: number)
    wakesAt = time.now + delay
    goblin:setBody({ kind = "kinematic", shape = "capsule", size = vec3(0.6, 1.3, 0.6), offset = vec3(0, 0.65, 0), layer = "goblin" })
    goblin:setAgent({ speed = 2.6 + math.random(), radius = 0.35 })

    goblin:addClips("art/knight.glb")
    goblin:addBlend("move", { Idle = 0, Walk = 1, Run = 3.2 })
    goblin:playStates({
        start = "chase",
        states = {
            chase = { clip = "move" },
            -- The clip's own leap moves the node.
            attack = { clip = "Lunge", rootMotion = true, next = "chase" },
        },
        transitions = { { from = "chase", to = "attack", on = "attack" } },
    })
    goblin:addEvent("Lunge", 0.45, function()
        if goblin.pos:distance(hero.pos) < 1.5 then
            hero:send("hurt", goblin.forward)
        end
    end)
end

local function seesHero(goblin: Node): boolean
    local way = hero.pos - goblin.pos
    return way:length() < SIGHT and not physics.raycast(goblin.pos:withY(1), way, way:length(), { kinds = "static" })
end

function update(goblin: Node)
    if not goblin:hasTag("goblin") then
        return
    end
    if time.now < wakesAt and seesHero(goblin) then
        wakesAt = time.now
    end
    local isHunting = time.now >= wakesAt and hero:getAttribute("health") > 0 and goblin:getState() == "chase"
    goblin:goTo(if isHunting then hero else nil)
    goblin:setBlend("move", goblin.agentVelocity:length())
    if isHunting and goblin.pos:distance(hero.pos) < 1.7 then
        goblin:lookAt(hero.pos:withY(goblin.pos.y))
        goblin:fireTrigger("attack")
    end
end

-- The knight sends this, with the way that his blow went.
function slay(goblin: Node, way: Vec3)
    goblin:removeTag("goblin")
    goblin:ragdoll({ velocity = way * 5 + vec3(0, 3, 0), mass = 30, layer = "corpse", ignores = { "hero", "goblin" } })
    scene.spawn({ parent = goblin, pos = vec3(0, 0.9, 0), particles = { burst = 14, spread = 3, speed = 3, life = 0.4, colors = { "#bf6", "#66aa2200" } } })
    goblin:after(8, goblin.destroy)
end
