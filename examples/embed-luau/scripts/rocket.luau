local rules = require("rules")

local velocity: vector = vec3(0, math.random(20, 30), 0)

function update(rocket: Rocket, dt: number)
    velocity += rules.gravity * dt
    rocket.pos += velocity * dt
    if velocity.y < 0 then
        print(shout(`{rocket.name} bursts at {math.round(rocket.pos.y)} m`))
        rocket:burst()
    end
end
