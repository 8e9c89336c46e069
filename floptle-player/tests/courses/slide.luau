-- With no friction, nothing may slow, turn or bump a body that goes over tiles.
local lab = require("parts/lab")

local style = lab.FLOORS[math.random(#lab.FLOORS)]
local shape = ({ "box", "box", "sphere", "capsule" })[math.random(4)]
local size, speed = 0.2 + math.random(), 0.5 * 60 ^ math.random()
local height = if math.random() < 0.3 then math.random() else 0
local start, velocity = vec3(math.random(), 0, math.random() - 1), vec3(speed, 0, speed * math.random() / 8)
local ticks = math.min(90, 7 / speed * 60)
print(`a {shape} of {size} at {speed} from {height} on {style}`)

lab.tiles(nil, 9, style)
local slider = scene.spawn({
    pos = start:withY(size / 2 + height), angles = vec3(0, math.max(0, math.random() * 2 - 1), 0),
    body = { shape = shape, size = vec3(size, size, size), velocity = velocity, friction = 0 },
})

function lateUpdate()
    lab.about(slider.velocity:withY(0), velocity, 0.02 + speed / 100)
    if height == 0 then
        lab.about(slider.pos, start:withY(size / 2) + velocity * time.now, 0.01 + speed / 200)
        lab.about(slider.pos.y, size / 2, 0.004)
    end
    if time.ticks > ticks then
        app.quit()
    end
end
