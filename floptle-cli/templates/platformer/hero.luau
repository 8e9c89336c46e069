--!strict
-- Run with WASD, the arrows or a stick, and jump with Space.
-- To tune the jump in `floptle edit`, play, drag the timeline back, select the hero, and change JUMP here.

type Params = {
    speed: number, -- Metres a second
}

local JUMP = 10
local GRAVITY = 26
-- A jump still counts this many seconds after an edge, or before a landing.
local GRACE = 0.1
local ABYSS = -12

local speed, home = 0, vec3(0, 0, 0)
local rise, sinceGround, sincePress = 0, 0, math.huge

function start(hero: Node, params: Params)
    speed, home = params.speed, hero.pos
    input.bind("left", { "KeyA", "ArrowLeft", "LeftStickLeft" })
    input.bind("right", { "KeyD", "ArrowRight", "LeftStickRight" })
    input.bind("ahead", { "KeyW", "ArrowUp", "LeftStickUp" })
    input.bind("back", { "KeyS", "ArrowDown", "LeftStickDown" })
    input.bind("jump", { "Space", "PadSouth" })
    camera:teleport(hero.pos + vec3(0, 5, 10))
end

function update(hero: Node, dt: number)
    sincePress = if input.pressed("jump") then 0 else sincePress + dt
    sinceGround += dt
    rise -= GRAVITY * dt
    if sincePress < GRACE and sinceGround < GRACE then
        rise, sincePress, sinceGround = JUMP, math.huge, math.huge
    end

    local way = input.direction("left", "right", "ahead", "back")
    if hero:move((way * speed + vec3(0, rise, 0)) * dt) and rise < 0 then
        rise, sinceGround = 0, 0
    end
    if way:length() > 0.1 then
        hero.rotation = quat.slerp(hero.rotation, quat.facing(way), 14 * dt)
    end
    if hero.pos.y < ABYSS then
        hero:teleport(home)
        rise = 0
    end
end

function lateUpdate(hero: Node, dt: number)
    camera.pos = camera.pos:lerp(hero.pos + vec3(0, 5, 10), 6 * dt)
    camera:lookAt(camera.pos + vec3(0, -4, -10))
end

function onTouch(hero: Node, other: Node)
    if other:hasTag("goal") then
        scene.root():send("win")
    end
end
