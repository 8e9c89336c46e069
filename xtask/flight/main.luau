--!strict
-- Flies across 8 km of hills at 200 m/s. A million tufts stand within 500 m of the camera.
local SIZE, WIDTH, SPEED, REACH = 256, 8000, 200, 500
local DENSITY = 1e6 / (math.pi * REACH ^ 2)
local hills = require("./hills")

local tuft = { positions = { vec3(-0.2, 0, 0), vec3(0.2, 0, 0), vec3(0, 1, 0) } }
local waiting = 0

local function furnish(chunk: Node, heights: buffer)
    waiting -= 1
    local middle = vec3(SIZE / 2, 0, SIZE / 2)
    local land = scene.spawn({ parent = chunk, pos = middle, terrain = { heights = heights, size = vec3(SIZE, 1, SIZE) } })
    scene.spawn({ parent = land, mesh = tuft, shadow = false, scatter = { density = DENSITY, far = REACH } })
end

local land = scene.root()
land:stream({
    size = SIZE,
    radius = 1000,
    load = function(chunk, x, z)
        waiting += 1
        chunk:job("heights.luau", { corner = chunk.pos, size = SIZE }, furnish)
    end,
})

local function fly(x: number)
    camera.pos = vec3(x, hills(x, WIDTH / 2) + 25, WIDTH / 2)
    camera:lookAt(camera.pos + vec3(10, -1, 0))
end
fly(0)

function update()
    fly(time.now * SPEED)
    if time.ticks % 60 == 0 then
        local under = land:chunk(camera.pos.x // SIZE, WIDTH / 2 // SIZE)
        assert(under and #under:children() > 0 and waiting < 20, "the ground has fallen behind")
        print(if camera.pos.x < WIDTH - 1 then camera.pos.x else "done")
    end
end
