local lab, check = require("parts/lab"), require("parts/check")
local X, UP, Z, ZERO = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, 0)

lab.trial("forces last a tick", function(place)
    local box = scene.spawn({ parent = place, body = { mass = 2, gravityScale = 0 } })
    for _ = 1, 30 do
        box:addForce(X * 8)
        box:addTorque(UP)
        lab.wait(1)
    end
    lab.wait(5)
    lab.about(box.velocity, X * 2, 1e-4)
    lab.about(box.spin, UP * 1.5, 1e-4)
    box.spin = ZERO
    box:addForce(X * 20, box.worldPos + Z)
    lab.wait(1)
    lab.about(box.spin, UP, 1e-4)
    check.refuses("acceleration is over", box.addForce, box, X * 1e30)
end)

lab.trial("locks and gravity", function(place)
    local box = scene.spawn({ parent = place, body = { lock = { "z", "spinX", "spinY" }, gravityScale = -0.5, velocity = Z } })
    box:push(vec3(1, 0, 1), box.worldPos + vec3(0.1, 0.3, 0.2))
    box.velocity += Z
    lab.wait(60)
    lab.about(box.velocity, vec3(1, 9.81 / 2, 0), 1e-3)
    assert(box.pos.z == 0 and box.spin.z < -1)
    lab.about(box.forward, Z, 1e-6)
    box:updateBody({ lock = { "x" }, gravityScale = 0 })
    lab.wait(5)
    lab.about(box.velocity, UP * 9.81 / 2, 1e-3)
end)

lab.trial("a cylinder rolls down a gentle slope, and stands on its end", function(place)
    lab.floor(place).angles = vec3(0, 0, -0.03)
    local log = scene.spawn({ parent = place, pos = UP / 2, angles = X * math.pi / 2, body = { shape = "cylinder", size = vec3(1, 2, 1) } })
    local drum = scene.spawn({ parent = place, pos = vec3(0, 1, 4), body = { shape = "cylinder", size = vec3(1, 2, 1) } })
    log.velocity, log.spin = X / 2, -Z
    lab.wait(180)
    lab.about(log.velocity.x, 0.5 + 9.81 * 0.03 * 2 / 3 * 3, 0.1)
    lab.about(drum.pos, vec3(0, 1, 4), 0.05)
end)

lab.trial("a cylinder stops characters and bullets", function(place)
    lab.floor(place)
    scene.spawn({ parent = place, pos = vec3(3, 1, 0), body = { kind = "static", shape = "cylinder", size = vec3(2, 2, 2) } })
    local hero, walk = lab.hero(place, ZERO)
    local bullet = scene.spawn({ parent = place, pos = vec3(9, 1, 0), body = { shape = "cylinder", size = vec3(0.1, 0.1, 0.1), velocity = X * -500 } })
    for _ = 1, 35 do
        walk(X * 3)
        lab.wait(1)
    end
    lab.about(hero.pos.x, 1.7, 0.02)
    assert(bullet.pos.x > 3.9, bullet.pos.x)
end)

local function table4(place, pos, body)
    local top = scene.spawn({ parent = place, name = "table", pos = pos, body = body })
    scene.spawn({ parent = top, body = { kind = "attached", size = vec3(2, 0.1, 2) } })
    for leg = 0, 3 do
        local pos = vec3(leg % 2 * 1.8 - 0.9, -0.5, leg // 2 * 1.8 - 0.9)
        scene.spawn({ parent = top, name = "leg", pos = pos, body = { kind = "attached", size = vec3(0.1, 1, 0.1) } })
    end
    return top
end

lab.trial("a table stands on its legs", function(place)
    lab.floor(place)
    local top = table4(place, UP * 1.3, { shape = "compound", mass = 10 })
    assert(physics.raycast(place.pos + vec3(0.9, 0.8, 5), -Z) == top and not physics.raycast(place.pos + vec3(0, 0.8, 5), -Z, 9))
    lab.wait(100)
    lab.about(top.pos, UP, 0.02)
    local twin = top:clone()
    twin.pos += X * 5
    check.refuses("attached to another", top:find("leg").push, top:find("leg"), UP)
    for _, leg in twin:children() do
        leg.pos *= vec3(1, 0.5, 1)
    end
    while top:find("leg") do
        top:find("leg"):destroy()
    end
    lab.wait(90)
    lab.about(top.pos, UP * 0.05, 0.02)
    lab.about(twin.pos, vec3(5, 0.75, 0), 0.02)
end)

lab.trial("compounds are fast, and in the way", function(place)
    scene.spawn({ parent = place, shape = "plane", scale = vec3(30, 1, 30), body = { kind = "static", shape = "mesh" } })
    local fast = table4(place, vec3(8, 9, 0), { shape = "compound", velocity = UP * -300 })
    table4(place, UP, { shape = "compound", kind = "static" }).angles = UP
    local bullet = scene.spawn({ parent = place, pos = UP * 9, body = { shape = "sphere", size = UP * 0.1, velocity = UP * -400 } })
    local hero, walk = lab.hero(place, vec3(0.5, 2, 0))
    for _ = 1, 90 do
        walk(ZERO)
        lab.wait(1)
    end
    lab.about(fast.pos.y, 1, 0.05)
    lab.about(bullet.pos.y, 1.1, 0.02)
    lab.about(hero.pos.y, 1.05, 0.01)
end)

lab.trial("a compound slides over seams", function(place)
    lab.tiles(place, 12, "box")
    local top = table4(place, vec3(0, 1, 0), { shape = "compound", friction = 0, velocity = X * 5 })
    lab.wait(110)
    lab.about(top.velocity, X * 5, 0.05)
end)

lab.trial("a low centre of mass rights a ball", function(place)
    lab.floor(place)
    local toy = scene.spawn({ parent = place, pos = UP / 2, angles = X, body = { shape = "sphere", centerOfMass = UP * -0.3, drag = 3 } })
    lab.wait(200)
    lab.about(toy.up, UP, 0.1)
end)

lab.trial("a concave box holds a ball", function(place)
    lab.floor(place)
    local mesh = { positions = {}, triangles = {} }
    lab.addBlock(mesh, vec3(0, 0.1, 0), vec3(2, 0.2, 2))
    for _, side in { -0.9, 0.9 } do
        lab.addBlock(mesh, vec3(side, 0.7, 0), vec3(0.2, 1, 2))
        lab.addBlock(mesh, vec3(0, 0.7, side), vec3(1.6, 1, 0.2))
    end
    local balls = {}
    for at, scale in { 1, 2 } do
        scene.spawn({ parent = place, pos = vec3(at * 5, 0.2, 0), scale = vec3(scale, scale, scale), mesh = mesh, body = { shape = "concave", mass = 20 } })
        balls[scale] = scene.spawn({ parent = place, pos = vec3(at * 5, 3, 0), body = { shape = "sphere", size = UP / 2 } })
    end
    lab.wait(100)
    for scale, ball in balls do
        lab.about(ball.pos.y, 0.25 + 0.2 * scale, 0.1 * scale)
    end
    check.refuses("too flat", scene.spawn, { shape = "plane", body = { shape = "concave" } })
    check.refuses("terrain", scene.spawn, { body = { shape = "heightField", kind = "static" } })
    check.refuses("simpler shape", scene.spawn, { body = { shape = "compound", kind = "character" } })
end)

update = lab.update
