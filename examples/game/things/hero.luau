--!strict
local islands = require("../lib/islands")

local SPEED, GRIP = 6.5, 14
local GRAVITY, JUMP_SPEED = 26, 9.5
-- A jump still counts this long after leaving an edge, or this long before landing.
local GRACE = 0.12
local MERCY = 1.5

local velocity = vec3(0, 0, 0)
local safePos: Vec3
local groundedAt, jumpAskedAt, hurtAt = -math.huge, -math.huge, -math.huge
local touchWay, wasTouchJumping = vec3(0, 0, 0), false
local isRetired = false

function start(hero: Node)
    hero:setBody({ kind = "character", size = vec3(0.7, 1.4, 0.7), offset = vec3(0, 0.7, 0) })
    hero.angles = vec3(0, math.pi, 0)
    hero:play("Idle", { fade = 0 })
    safePos = hero.pos
end

function steer(hero: Node, touch: { way: Vec3, isJumping: boolean })
    if touch.isJumping and not wasTouchJumping then
        jumpAskedAt = time.now
    end
    touchWay, wasTouchJumping = touch.way, touch.isJumping
end

function retire(hero: Node, hasWon: boolean)
    isRetired = true
    hero.visible = hasWon
    hero:tween(0.4, { angles = vec3(0, 0, 0) })
    hero:play("Jump")
end

local function loseHeart(hero: Node)
    hurtAt = time.now
    audio.play("sound/hurt.wav")
    input.rumble(0.8, 0.25)
    scene.root():send("onHurt")
end

function hurt(hero: Node, from: Vec3)
    if not isRetired and time.now - hurtAt > MERCY then
        islands.sparkle(hero.pos + vec3(0, 0.8, 0), { "#ffffff", "#ff4a3a", "#ff4a3a00" }, 30, 5)
        velocity = (hero.pos - from):withY(0) * 8 + vec3(0, 7, 0)
        loseHeart(hero)
    end
end

-- A fall ends back on the last island, a little way in from where the hero landed.
function onTouch(hero: Node, other: Node)
    if other:hasTag("ground") and hero.pos.y > other.pos.y - 0.1 then
        safePos = other.pos:lerp(hero.pos, 0.7) + vec3(0, 0.1, 0)
    end
end

function update(hero: Node, dt: number)
    if isRetired then
        return
    end
    local way = input.direction("left", "right", "ahead", "back") + touchWay
    touchWay = vec3(0, 0, 0)
    if input.pressed("jump") then
        jumpAskedAt = time.now
    end

    velocity = velocity:lerp(way * SPEED, GRIP * dt):withY(velocity.y - GRAVITY * dt)
    if time.now - jumpAskedAt < GRACE and time.now - groundedAt < GRACE then
        velocity = velocity:withY(JUMP_SPEED)
        jumpAskedAt, groundedAt = -math.huge, -math.huge
        audio.play("sound/jump.wav", { pitch = 0.95 + math.random() * 0.1, volume = 0.6 })
    end
    if hero:move(velocity * dt) and velocity.y <= 0 then
        velocity, groundedAt = velocity:withY(-1), time.now
    end

    local isRunning = way:length() > 0.1
    if isRunning then
        hero.rotation = hero.rotation:slerp(quat.facing(way), 16 * dt)
    end
    hero:play(if time.now - groundedAt > GRACE then "Jump" elseif isRunning then "Run" else "Idle")
    hero.visible = time.now - hurtAt > MERCY or time.ticks % 12 < 8

    if hero.pos.y < -12 then
        velocity = vec3(0, 0, 0)
        hero:teleport(safePos)
        loseHeart(hero)
    end
end
