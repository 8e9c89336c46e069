--!strict
-- Click to take the pointer. Walk with WASD, aim with the mouse and fire with its button, or use a pad.

type Params = {
    speed: number, -- Metres a second
    reload: number, -- Seconds between shots
}

local EYE = vec3(0, 1.6, 0)
local GUN = vec3(0.28, -0.24, -0.55)

local own: Params, gun: Node
local yaw, pitch, rise, nextShot = 0, 0, 0, 0

function start(player: Node, params: Params)
    own, yaw = params, player.angles.y
    gun = scene.spawn({ parent = camera.node, shape = "box", pos = GUN, scale = vec3(0.08, 0.1, 0.45), color = "#2c313d", viewModel = true })
    input.bind("left", { "KeyA", "LeftStickLeft" })
    input.bind("right", { "KeyD", "LeftStickRight" })
    input.bind("ahead", { "KeyW", "LeftStickUp" })
    input.bind("back", { "KeyS", "LeftStickDown" })
    input.bind("jump", { "Space", "PadSouth" })
    input.bind("fire", { "MouseLeft", "PadRightTrigger" })
end

local function fire(player: Node)
    nextShot, gun.pos = time.now + own.reload, GUN + vec3(0, 0, 0.1)
    local hit, point, normal = physics.raycast(player.pos + EYE, camera.forward, 200, player)
    if hit and point and normal then
        local sparks = scene.spawn({ pos = point, particles = { burst = 10, direction = normal, spread = 1, speed = { 2, 5 }, life = 0.3, sizes = 0.08, colors = "#fc6", additive = true } })
        sparks:after(0.1, sparks.destroy)
        hit:send("hurt", 1)
        local body = hit:getBody()
        if body and body.kind == "dynamic" then
            hit:push(camera.forward * 3 * body.mass, point)
        end
    end
end

function update(player: Node, dt: number)
    if player:getAttribute("health") <= 0 then
        return input.lockPointer(false)
    elseif input.pressed("MouseLeft") then
        input.lockPointer(true)
    end
    local x, y = input.mouseMotion()
    local sensitivity = if input.isPointerLocked() then 0.0025 else 0
    yaw -= x * sensitivity + input.axis("RightStickLeft", "RightStickRight") * 3 * dt
    pitch = math.clamp(pitch - y * sensitivity - input.axis("RightStickUp", "RightStickDown") * 2 * dt, -1.5, 1.5)
    player.angles, camera.angles = vec3(0, yaw, 0), vec3(pitch, yaw, 0)

    rise -= 20 * dt
    local way = player:directionToWorld(input.direction("left", "right", "ahead", "back"))
    if player:move((way * own.speed + vec3(0, rise, 0)) * dt) then
        rise = if input.pressed("jump") then 7 else 0
    end
    gun.pos = gun.pos:lerp(GUN, 12 * dt)
    if input.down("fire") and time.now >= nextShot then
        fire(player)
    end
end

function lateUpdate(player: Node)
    camera.pos = player.pos + EYE
end

-- A drone sends this.
function hurt(player: Node, amount: number)
    player:setAttribute("health", math.max(player:getAttribute("health") - amount, 0))
end
