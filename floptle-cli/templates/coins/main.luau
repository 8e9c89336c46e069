--!strict
-- This script runs on the root node. Walk with WASD or the arrows, and gather the coins.

local SPEED = 5
local COINS = 8

local player: Node

local function axis(less: string, more: string): number
    return (if input.down(more) then 1 else 0) - (if input.down(less) then 1 else 0)
end

function start(root: Node)
    scene.spawn({ shape = "cylinder", pos = vec3(0, -0.25, 0), scale = vec3(14, 0.5, 14), color = "#6fae5c" })
    player = scene.spawn({ name = "player", shape = "box", pos = vec3(0, 0.5, 0), color = "#e2574c" })

    for index = 1, COINS do
        local angle = index / COINS * 2 * math.pi
        scene.spawn({ script = "coin.luau", pos = vec3(math.sin(angle) * 4.5, 0.7, math.cos(angle) * 4.5) })
    end
end

function update(root: Node, dt: number)
    local x = axis("KeyA", "KeyD") + axis("ArrowLeft", "ArrowRight")
    local z = axis("KeyW", "KeyS") + axis("ArrowUp", "ArrowDown")
    if x ~= 0 or z ~= 0 then
        local way = vec3(x, 0, z):normalize()
        player.pos += way * SPEED * dt
        player:lookAt(player.pos + way)
    end
end

function lateUpdate(root: Node, dt: number)
    camera.pos = player.pos + vec3(0, 6, 10)
    camera:lookAt(player.pos)
end
