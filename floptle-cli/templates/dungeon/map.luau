--!strict
-- Builds the dungeon from a picture of it. Redraw it as you like: the navmesh follows.

local TILE = 2

-- # is a wall, ! a torch, = a step, @ the knight and g a goblin.
local ROWS = {
    "###################",
    "#g.g.g#g.g.g#g.g.g#",
    "#..!.....!.....!..#",
    "#g...g#g...g#g...g#",
    "###.#####.#####.###",
    "#g.g#.........#g.g#",
    "#...#.#!...!#.#...#",
    "#.!.....===.....!.#",
    "#.......=@=.......#",
    "#...#.#.....#.#...#",
    "#g.g#.........#g.g#",
    "###.#####.#####.###",
    "#g.!..#.g...#..!.g#",
    "#g...g...!...g...g#",
    "###################",
}

local map = { rows = ROWS, tile = TILE }

local function block(pos: Vec3, height: number, color: Vec3)
    scene.spawn({ shape = "box", pos = pos, scale = vec3(TILE, height, TILE), color = color, body = { kind = "static" } })
end

local function torch(pos: Vec3)
    scene.spawn({ shape = "cylinder", pos = pos:withY(0.6), scale = vec3(0.3, 1.2, 0.3), color = "#3a3030", body = { kind = "static" } })
    scene.spawn({
        pos = pos:withY(1.5),
        light = { color = "#ff9c48", intensity = 7, range = 9 },
        particles = { rate = 25, additive = true, speed = 0.8, life = 0.5, sizes = { 0.6, 0.1 }, colors = { "#ffd070", "#ff400000" } },
    })
end

-- Gives where the knight starts, and where each goblin does.
function map.build(): (Vec3, { Vec3 })
    graphics.set({ sky = "#07070c", ambient = "#46506e", bloom = true, vignette = 0.4 })
    scene.spawn({ light = { kind = "sun", color = "#9db4ff", intensity = 0.35, direction = vec3(0.4, -1, -0.3) } })

    local hero, goblins = vec3(0, 0, 0), {}
    for z, row in ROWS do
        for x = 1, #row do
            local mark, pos = string.sub(row, x, x), vec3(x * TILE, 0, z * TILE)
            local shade = 0.85 + 0.15 * math.random()
            if mark == "#" then
                block(pos:withY(0.8), 1.6, vec3(0.42, 0.42, 0.5) * shade)
            else
                block(pos:withY(if mark == "=" then -0.3 else -0.5), 1, vec3(0.66, 0.6, 0.54) * shade)
            end
            if mark == "!" then
                torch(pos)
            elseif mark == "g" then
                table.insert(goblins, pos)
            elseif mark == "@" then
                hero = pos
            end
        end
    end
    return hero, goblins
end

return map
