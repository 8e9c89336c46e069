local lab, check = require("parts/lab"), require("parts/check")
local X, UP, Z, G = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), 9.81

local function post(place, pos)
    return scene.spawn({ parent = place, name = "post", pos = pos, body = { kind = "static", size = UP / 10 } })
end

local function weight(place, pos, mass, drag)
    return lab.listen({ parent = place, name = "weight", pos = pos, body = { size = vec3(0.4, 0.4, 0.4), mass = mass, drag = drag } })
end

lab.trial("a hinge is driven, limited and aimed", function(place)
    local door = weight(place, X, 5)
    local hinge = physics.join(post(place), door, { kind = "hinge", motor = 1, max = 0.8 })
    lab.wait(30)
    lab.about(door.spin, UP, 0.05)
    lab.wait(40)
    lab.about(hinge.position, 0.8, 0.02)
    hinge:set({ motor = false, target = -1 })
    lab.wait(200)
    lab.about(hinge.position, -1, 0.02)
    assert(hinge:get().max == 0.8 and not hinge:get().motor and not hinge.force)
    hinge:set({ target = 0 })
    lab.wait(90)
    lab.about(hinge.position, 0, 0.02)
    check.refuses("no more than the max", hinge.set, hinge, { min = 2 })
    hinge:destroy()
    lab.wait(30)
    assert(not hinge.active and not hinge.position and door.pos.y < -1)
    hinge:set({ motor = 1 })
end)

lab.trial("friction holds a slider until it is too little", function(place)
    local slider = physics.join(post(place), (weight(place, -UP, 2)), { kind = "slider", friction = 25 })
    lab.wait(60)
    lab.about(slider.position, 0, 0.005)
    slider:set({ friction = 2 * G - 4 })
    lab.wait(60)
    lab.about(slider.position, -1, 0.05)
end)

lab.trial("a ball joint keeps within its cone and its twist", function(place)
    local limb = weight(place, X, 1, 2)
    local joint = physics.join(post(place), limb, { kind = "ball", axis = X, swing = 0.5, min = -0.3, max = 0.3 })
    for _ = 1, 120 do
        limb:addTorque(-limb.right * 0.3)
        lab.wait(1)
    end
    lab.about(limb.pos.x, math.cos(0.5), 0.02)
    lab.about(joint.position, 0.3, 0.05)
end)

lab.trial("a rope is tied off centre, and wound in", function(place)
    local box = weight(place, -UP * 3, 1, 3)
    local rope = physics.join(post(place), box, { kind = "rope", otherAnchor = box.worldPos + UP * 0.2 })
    lab.about(rope:get().length, 2.8, 1e-3)
    rope:set({ length = 2 })
    lab.wait(150)
    lab.about(box.pos.y, -2.2, 0.03)
    box:destroy()
    assert(not rope.active)
end)

lab.trial("a chain and a beam tell their loads", function(place)
    local last, links = post(place), {}
    for at = 1, 3 do
        local next = weight(place, -UP * at, 2)
        links[at], last = physics.join(last, next, { kind = "ball", anchor = next.worldPos + UP / 2, breakForce = 1e4 }), next
    end
    local beam = physics.join(post(place, Z * 3), (weight(place, Z * 3 + X * 2, 3)), { breakTorque = 1e4 })
    local left, middle, right = post(place, Z * 6 - X), weight(place, Z * 6, 4), post(place, Z * 6 + X)
    local span = physics.join(left, middle, { breakForce = 1e4 })
    physics.join(right, middle)
    lab.wait(20)
    for at, link in links do
        lab.about(link.force, (4 - at) * 2 * G, 0.5)
    end
    lab.about(beam.force, 3 * G, 0.5)
    lab.about(beam.torque, 6 * G, 1)
    lab.about(span.force, 3 * G, G + 0.5)
end)

lab.trial("a load that is dragged", function(place)
    lab.floor(place)
    local tug, box = scene.spawn({ parent = place, pos = vec3(2, 0.2, 0), body = { kind = "kinematic", size = UP / 10 } }), weight(place, UP * 0.2, 4)
    local rope = physics.join(tug, box, { kind = "rope", breakForce = 1e4 })
    for _ = 1, 60 do
        tug.pos += X / 120
        lab.wait(1)
    end
    lab.about(rope.force, 0.5 * 4 * G, 2)
end)

lab.trial("a blow breaks a joint that a weight does not", function(place)
    local sign, heard = weight(place, X, 2)
    local joint = physics.join(post(place), sign, { breakForce = 200 })
    sign:push(Z * 2)
    lab.wait(100)
    assert(joint.active and #heard == 0)
    scene.spawn({ parent = place, name = "stone", pos = X - Z * 2, body = { shape = "sphere", size = UP / 3, velocity = Z * 20, gravityScale = 0 } })
    lab.wait(60)
    assert(not joint.active and table.find(heard, "!post") and sign.pos.y < -1)
end)

lab.trial("joined bodies collide only if told", function(place)
    for at, collide in { false, true } do
        local base = scene.spawn({ parent = place, pos = Z * at * 3, body = { kind = "static" } })
        local box = weight(place, base.pos + UP, 1)
        physics.join(base, box, { kind = "slider", collide = collide })
        lab.wait(45)
        assert(box.pos.y > 0.6 == collide)
    end
end)

update = lab.update
