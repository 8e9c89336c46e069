local lab = require("parts/lab")
local UP, Z, ZERO = vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, 0)

-- Trials lie side by side along z, so each road runs along x.
local function car(place, mass, friction)
    local road = scene.spawn({ parent = place, pos = -UP / 2, body = { kind = "static", size = vec3(900, 1, 38), friction = friction } })
    local body = { size = vec3(1.8, 0.5, 4), mass = mass or 1000 }
    local car = scene.spawn({ parent = place, pos = UP * 0.65, angles = UP * math.pi / 2, body = body, vehicle = true })
    for at = 0, 3 do
        local pos = vec3(at % 2 * 1.8 - 0.9, -0.3, at // 2 * 2.6 - 1.3)
        scene.spawn({ parent = car, pos = pos, wheel = { steering = if pos.z > 0 then 0.5 else 0 } })
    end
    return car, road
end

for _, mass in { 2, 1000, 40000 } do
    lab.trial(`{mass} kg stands as built, speeds up and brakes`, function(place)
        local car, road = car(place, mass)
        lab.wait(60)
        lab.about(car.pos, UP * 0.65, 0.005)
        local wheel = car:children()[1]
        assert(wheel:traction() == road)
        lab.about(wheel.worldPos.y, place.pos.y + 0.35, 0.005)
        car:setVehicle({ throttle = 1, topSpeed = 20 })
        lab.wait(60)
        lab.about(car.velocity.x, 7.9, 0.3)
        local up = wheel.up
        lab.wait(1)
        lab.about(math.acos(wheel.up:dot(up)), car.velocity.x / 0.35 / 60, 0.02)
        lab.wait(240)
        lab.about(car.velocity, vec3(20, 0, 0), 0.5)
        local from = car.pos.x
        car:setVehicle({ throttle = 0, brake = 1 })
        lab.wait(200)
        lab.about(car.pos.x - from, 20 * 20 / 2 / 1.2 / 9.81, 1)
        lab.about(car.velocity, ZERO, 0.02)
    end)
end

lab.trial("it turns right, as tightly as its wheels say", function(place)
    local car = car(place)
    car:setVehicle({ throttle = 1, steer = 1, topSpeed = 4 })
    lab.wait(150)
    lab.about(car.velocity:length() / -car.spin.y, 2.6 / math.tan(0.5), 0.8)
    assert(select(4, car:children()[1]:traction()) < 0.5)
end)

lab.trial("it slides at speed, and stays on its wheels", function(place)
    local car = car(place)
    car.velocity = vec3(18, 0, 0)
    car:setVehicle({ steer = -1, handbrake = true })
    lab.wait(30)
    assert(select(4, car:children()[1]:traction()) > 5)
    lab.wait(200)
    lab.about(car.up, UP, 0.02)
end)

lab.trial("brakes hold it on a slope", function(place)
    place.angles = vec3(0.2, 0, 0.25)
    local car = car(place)
    car:setVehicle({ brake = 1 })
    lab.wait(180)
    local was = car.pos
    lab.wait(120)
    lab.about(car.pos, was, 0.002)
    car:setVehicle({ brake = 0 })
    lab.wait(60)
    assert(car.pos.x < was.x - 0.5)
end)

lab.trial("ice gives no grip", function(place)
    local car = car(place, 1000, 0)
    car:setVehicle({ throttle = 1 })
    lab.wait(60)
    lab.about(car.velocity, ZERO, 0.01)
end)

lab.trial("it lands from a jump, and a lift carries it", function(place)
    local car, road = car(place)
    car.pos += UP * 3
    lab.wait(5)
    assert(not car:children()[1]:traction())
    lab.wait(180)
    lab.about(car.pos, UP * 0.65, 0.05)
    road:setBody({ kind = "kinematic", size = vec3(30, 1, 30) })
    for _ = 1, 120 do
        road.pos += (UP + Z) / 60
        lab.wait(1)
    end
    lab.about(car.pos, vec3(0, 2.65, 2), 0.2)
end)

update = lab.update
