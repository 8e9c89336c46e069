--!strict
local SPEED = 5
local ISLAND_RADIUS = 7.4

local function axis(less: string, more: string): number
    return (if input.down(more) then 1 else 0) - (if input.down(less) then 1 else 0)
end

function update(hero: Node, dt: number)
    local way = vec3(axis("KeyA", "KeyD"), 0, axis("KeyW", "KeyS"))
    if way:length() == 0 then
        hero:play("Idle")
        return
    end
    hero:play("Run")
    hero:lookAt(hero.pos + way)
    local pos = hero.pos + way:normalize() * SPEED * dt
    hero.pos = if pos:length() > ISLAND_RADIUS then pos:normalize() * ISLAND_RADIUS else pos
end
