-- Builds a course of floors, ramps and stairs from the seed, and walks a character along it.
local lab = require("parts/lab")
local about, DT = lab.about, lab.DT

local function between(least, most)
    return least + (most - least) * math.random()
end

local function oneOf(list)
    return list[math.random(#list)]
end

local width, height = between(0.4, 1), between(1.2, 2.4)
local shape = oneOf({ "capsule", "capsule", "capsule", "box", "sphere", "hull" })
height = if shape == "sphere" then width else height
local stepHeight, speed = height / 4, 0.5 * 40 ^ math.random()
local style = oneOf({ "box", "hull", "mesh", "sheet", "mixed" })
local course = scene.spawn({ pos = vec3(between(-1, 1), between(-1, 1), between(-1, 1)) * oneOf({ 0, 50, 5000 }), angles = vec3(0, oneOf({ 0, between(0, 7) }), 0) })

-- The outline from the side, as the ends of its stretches.
local stretches, x, y = {}, -2, 0
local sheet = { positions = {}, triangles = {} }

local function build(x0, y0, x1, y1, z0, z1)
    local how = if style == "mixed" then oneOf({ "box", "hull", "mesh" }) else style
    local along, middle = vec3(x1 - x0, y1 - y0, 0), vec3(x0 + x1, y0 + y1, z0 + z1) / 2
    if how == "sheet" then
        local first = #sheet.positions
        for _, corner in { vec3(x0, y0, z0), vec3(x0, y0, z1), vec3(x1, y1, z1), vec3(x1, y1, z0) } do
            table.insert(sheet.positions, corner)
        end
        for _, corner in { 1, 2, 3, 1, 3, 4 } do
            table.insert(sheet.triangles, first + corner)
        end
    elseif x1 > x0 and y0 == y1 and how == "box" then
        lab.block(course, middle - vec3(0, 0.5, 0), vec3(x1 - x0, 1, z1 - z0))
    elseif x1 > x0 then
        local prism = { positions = {}, triangles = {} }
        lab.addBlock(prism, middle - vec3(0, 0.5, 0), vec3(x1 - x0, 1, z1 - z0))
        for index, corner in prism.positions do
            prism.positions[index] = corner + vec3(0, (corner.x - middle.x) * along.y / along.x, 0)
        end
        scene.spawn({ parent = course, mesh = prism, body = { kind = "static", shape = if how == "mesh" then "mesh" else "hull" } })
    end
end

local function add(run, rise)
    -- A seam runs along the way too.
    local seam = oneOf({ 0, between(-0.5, 0.5) })
    build(x, y, x + run, y + rise, -4, seam)
    build(x, y, x + run, y + rise, seam, 4)
    table.insert(stretches, { x, y, x + run, y + rise })
    x, y = x + run, y + rise
end

add(3, 0)
while x < math.clamp(speed * 6, 5, 40) do
    local part = oneOf({ "tiles", "ramp", "stairs" })
    if part == "ramp" then
        local run = between(0.5, 4)
        add(run, run * math.tan(math.rad(between(-45, 45))))
    elseif part == "stairs" then
        local rise = between(0.03, stepHeight) * oneOf({ 1, -1 })
        local tread = math.max(between(0.2, 0.5), math.abs(rise) * if shape == "capsule" then 1 else width / stepHeight)
        for _ = 1, math.random(8) do
            add(0, rise)
            add(tread, 0)
        end
    end
    for _ = 1, math.random(3) do
        add(between(width, 1.2), 0)
    end
end
add(1.5, 0)
local finish, top = x, y
-- It ends at something that cannot be climbed.
if math.random() < 0.5 then
    add(0, stepHeight + between(0.01, 0.5))
    add(2, 0)
else
    add(3 / math.tan(math.rad(between(47, 89))), 3)
end
if style == "sheet" then
    scene.spawn({ parent = course, mesh = sheet, body = { kind = "static", shape = "mesh" } })
end

-- The lowest and highest ground beneath the character.
local function groundAt(at)
    local lowest, highest = math.huge, -math.huge
    for _, stretch in stretches do
        local x0, y0, x1, y1 = unpack(stretch)
        local from, to = math.max(x0, at - width * 0.51), math.min(x1, at + width * 0.51)
        if from <= to and x1 > x0 then
            local a, b = y0 + (y1 - y0) * (from - x0) / (x1 - x0), y0 + (y1 - y0) * (to - x0) / (x1 - x0)
            lowest, highest = math.min(lowest, a, b), math.max(highest, a, b)
        end
    end
    return lowest, highest
end

local hero = scene.spawn({ parent = course, pos = vec3(0, 0.01 + height / 2, -1), shape = "cylinder", scale = vec3(width, height, width), body = { kind = "character", shape = shape } })
local sideways = between(0, 2) / finish
print(`a {shape} {width} by {height} at {speed} on {style}`)

local fall, stopped = 0, 0
local function walk()
    local before, step = hero.pos, vec3(1, 0, sideways) * speed * DT
    local isFree = before.x + step.x < finish - width
    step = if isFree then step else step:withZ(0)
    fall -= 20 * DT
    assert(hero:move(course.rotation * step + vec3(0, fall * DT - 0.01, 0)), `left the ground at {hero.pos}`)
    fall = -1
    local feet = hero.pos.y - height / 2
    if isFree then
        about((hero.pos - before):withY(0), step, 1e-6)
        local lowest, highest = groundAt(hero.pos.x)
        assert(feet > lowest and feet < highest + 0.01, `{feet} is not from {lowest} to {highest} at {hero.pos}`)
    else
        about(feet, top, 0.003)
        stopped += if hero.pos.x - before.x < 1e-3 then 1 else 0
        assert(hero.pos.x < finish, "went through the end")
        if stopped == 10 then
            app.quit()
        end
    end
end

function update()
    local ok, message = pcall(walk)
    if not ok then
        local near = {}
        for _, stretch in stretches do
            if stretch[1] < hero.pos.x + width and stretch[3] > hero.pos.x - width then
                table.insert(near, string.format("(%.3f, %.3f) to (%.3f, %.3f)", unpack(stretch)))
            end
        end
        error(`{message}, with the feet at {hero.pos.y - height / 2}, on {table.concat(near, ", ")}`, 0)
    end
end
