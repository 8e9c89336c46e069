--!strict
-- Circles the place where the level put it.
type Orbit = { radius: number, speed: number }

local middle: Vec3
local orbit: Orbit

function start(urchin: Node, params: Orbit)
    middle, orbit = urchin.pos, params
    update(urchin, 0)
end

function update(urchin: Node, dt: number)
    local angle = time.now * orbit.speed
    urchin.pos = middle + vec3(math.cos(angle), 0, math.sin(angle)) * orbit.radius
    urchin.angles += vec3(3 * dt, 2 * dt, 0)
end

function onTouch(urchin: Node, other: Node)
    if other.name == "hero" then
        other:send("hurt", urchin.pos)
    end
end
