-- Floptle's side of `navigation.js`. It does what is typed.
local layout, agents, trips = assets.json("layout.json"), {}, {}

for _, piece in layout.pieces do
    local pos, angles = vec3(piece.x, 0, piece.z), vec3(0, piece.turn, 0)
    scene.spawn({ model = `{piece.name}.glb`, pos = pos, angles = angles, body = { kind = "static", shape = "mesh" } })
end
for at, trip in layout.trips do
    trips[at] = { vec3(trip[1], 0, trip[2]), vec3(trip[3], 0, trip[4]) }
end

local orders = {}

function orders.build()
    nav.build()
end

function orders.paths()
    local length = 0
    for _, trip in trips do
        local path = nav.path(trip[1], trip[2])
        for at = 2, #path do
            length += path[at]:distance(path[at - 1])
        end
    end
    print(length)
end

function orders.crowd()
    for at = 1, layout.agents do
        agents[at] = scene.spawn({ pos = trips[at][1] })
        agents[at]:goTo(trips[at][2])
    end
end

-- How many are on their way, and how many reach into a wall.
function orders.count()
    local late, inWalls = 0, 0
    for _, agent in agents do
        late += if agent.agentStatus == "arrived" then 0 else 1
        inWalls += math.min(#physics.overlap({ shape = "sphere", pos = agent.pos + vec3(0, 1, 0), size = vec3(0.7, 0.7, 0.7) }), 1)
    end
    print(`[{late}, {inWalls}]`)
end

function update()
    local order = orders[input.text()]
    if order then
        order()
    end
end
