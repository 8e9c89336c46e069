--!strict
-- The circuit: a closed curve, and all that is built along it.

local track = {}

local UP, WIDTH, PIECES = vec3(0, 1, 0), 14, 120
track.GATES = 6

-- The middle of the road, a `share` of the way round. Change this to make another circuit.
function track.at(share: number): Vec3
    local turn = share * 2 * math.pi
    local radius = 72 + 18 * math.cos(2 * turn) + 11 * math.sin(3 * turn)
    return vec3(radius * math.cos(turn), 0, radius * math.sin(turn))
end

function track.ahead(share: number): Vec3
    return (track.at(share + 0.001) - track.at(share - 0.001)):normalize()
end

-- The same point, moved to the right.
function track.beside(share: number, metres: number): Vec3
    return track.at(share) + track.ahead(share):cross(UP) * metres
end

-- The share at which the road is nearest to `pos`, found from one that is not far off.
function track.follow(share: number, pos: Vec3): number
    return share + math.clamp((pos - track.at(share)):dot(track.ahead(share)), -5, 5) / 700
end

-- A band round the circuit, between two distances to the right.
local function ribbon(from: number, to: number, height: number, colors: { Color }): MeshOptions
    local positions, painted = {}, {}
    for piece = 1, PIECES do
        local near, far = (piece - 1) / PIECES, piece / PIECES
        for _, corner in { { near, from }, { near, to }, { far, to }, { near, from }, { far, to }, { far, from } } do
            table.insert(positions, track.beside(corner[1], corner[2]) + UP * height)
            table.insert(painted, colors[piece % #colors + 1])
        end
    end
    return { positions = positions, colors = painted }
end

local function barriers(side: number)
    for piece = 1, PIECES do
        local from, to = track.beside((piece - 1) / PIECES, side), track.beside(piece / PIECES, side)
        scene.spawn({
            shape = "box", pos = (from + to) / 2 + UP * 0.6, rotation = quat.facing(to - from),
            scale = vec3(0.6 + piece % 2 / 20, 1.2 + piece % 2 / 20, from:distance(to) + 0.2), color = if piece % 2 == 0 then "#eee" else "#36c",
            body = { kind = "static", friction = 0, bounce = 0.2 },
        })
    end
end

local function tree(pos: Vec3)
    local size = 3 + math.random() * 2.5
    scene.spawn({ shape = "cylinder", pos = pos + UP * 1.5, scale = vec3(0.7, 3, 0.7), color = "#654" })
    scene.spawn({ shape = "sphere", pos = pos + UP * (2 + size / 2), scale = vec3(size, size * 1.2, size), color = "#374" })
end

-- Barrels to scatter, and a sign that hangs from a joint until something hits it.
local function props(share: number)
    for at = 0, 5 do
        scene.spawn({
            shape = "cylinder", pos = track.beside(share + at // 3 * 0.003, -6.2 + at % 3) + UP * 0.5, scale = vec3(0.7, 1, 0.7),
            color = "#f82", body = { shape = "cylinder", mass = 12, drag = 0.4, layer = "prop" },
        })
    end
    local facing, foot = quat.facing(track.ahead(share + 0.03)), track.beside(share + 0.03, 5.5)
    local post = scene.spawn({ pos = foot, body = { kind = "static", size = UP / 10, mask = {} } })
    local sign = scene.spawn({
        shape = "box", pos = foot + UP * 0.9, rotation = facing, scale = vec3(2.4, 1.5, 0.15), color = "#fd3",
        body = { mass = 15, layer = "prop" },
    })
    physics.join(post, sign, { breakForce = 2000 })
end

-- A trigger across the road, which only cars set off. The last has the finishing arch.
local function gate(number: number)
    local share = number / track.GATES
    local across = scene.spawn({
        pos = track.at(share), rotation = quat.facing(track.ahead(share)), attributes = { gate = number },
        body = { trigger = true, size = vec3(WIDTH + 12, 20, 1), mask = { "car" } },
    })
    if number == track.GATES then
        scene.spawn({ parent = across, shape = "box", pos = UP * 7, scale = vec3(WIDTH + 11, 1.4, 0.6), color = "#d33" })
        for _, x in { -WIDTH / 2 - 5, WIDTH / 2 + 5 } do
            scene.spawn({ parent = across, shape = "box", pos = vec3(x, 3.5, 0), scale = vec3(0.6, 7, 0.6), color = "#ddd" })
        end
        for at = 0, 2 * WIDTH - 1 do
            local pos, color = vec3(at // 2 - WIDTH / 2 + 0.5, 0.05, at % 2), if (at + at // 2) % 2 == 0 then "#fff" else "#111"
            scene.spawn({ parent = across, shape = "plane", pos = pos, color = color })
        end
    end
end

function track.build()
    -- Tyres grip by the ground's friction, so the grass is slippery.
    scene.spawn({ shape = "box", pos = -UP / 2, scale = vec3(900, 1, 900), color = "#6a4", body = { kind = "static", friction = 0.3 } })
    scene.spawn({ mesh = ribbon(-WIDTH / 2, WIDTH / 2, 0.03, { "#444", "#484848" }), body = { kind = "static", shape = "mesh" } })
    for _, side in { -1, 1 } do
        local edge = side * WIDTH / 2
        scene.spawn({ mesh = ribbon(edge - 0.4, edge + 0.4, 0.05, { "#d33", "#eee" }) })
        barriers(edge + side * 4)
        for at = 1, 40 do
            tree(track.beside(at / 40, edge + side * (8 + math.random() * 14)))
        end
    end
    for number = 1, track.GATES do
        gate(number)
        props((number - 0.6) / track.GATES)
    end
    local ramp = quat.facing(track.ahead(0.1)) * quat.fromAxis(vec3(1, 0, 0), -0.12)
    scene.spawn({ shape = "box", pos = track.at(0.1) - UP * 0.1, rotation = ramp, scale = vec3(WIDTH + 8, 1, 8), color = "#fd3", body = { kind = "static" } })
end

return track
