local check, lab, rooms = require("parts/check"), require("parts/lab"), require("parts/rooms")
local X, UP, Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
local block, length, about = rooms.block, rooms.length, lab.about

local function doors()
    for at, shape in { "box", "mesh", "hull" } do
        local x = at * 40
        local path = nav.path(vec3(x - 5, 0.9, 0), vec3(x + 5, 0, 0))
        about(path[1], vec3(x - 5, 0, 0), 1e-3)
        about(path[#path], vec3(x + 5, 0, 0), 1e-3)
        assert(#path == 4, #path)
        about(length(path), 15.3, 0.3)
        rooms.assertClear(path)
        assert(#nav.path(vec3(x - 9, 0, -9), vec3(x - 1, 0, 9)) == 2)
    end
    assert(not nav.path(X * 35, X * 75) and not nav.path(X * 35, X * 60) and not nav.path(X * 35 + UP * 9, X * 36))
    about(nav.nearest(X * 20), X * 30.4, 1e-3)
    assert(not nav.nearest(X * 20, 9))
    local nearly = nav.path(X * 35, X * 75, { partial = true })
    about(nearly[#nearly], X * 49.6, 1e-3)
end

local function obstacles()
    local from, to = X * 35, X * 45
    local door = block(vec3(40, 1.5, 6), vec3(0.2, 3, 2), { navObstacle = true })
    assert(not nav.path(from, to))
    -- It is no part of what is built, so it leaves no hole behind.
    nav.build()
    assert(not nav.path(from, to))
    door.pos += UP * 2
    assert(nav.path(from, to))
    door.pos -= UP * 2
    door:setNavObstacle(false)
    assert(nav.path(from, to))
    door:setNavObstacle(true)
    assert(not nav.path(from, to))
    door:destroy()
    assert(nav.path(from, to))

    local crate = scene.spawn({ shape = "box", pos = vec3(35, 3, 0), angles = UP * 0.6, body = true, navObstacle = true })
    assert(#nav.path(from - Z * 3, from + Z * 3) == 2)
    check.wait(60)
    assert(#nav.path(from - Z * 3, from + Z * 3) > 2)
    about(nav.nearest(from):distance(from), 1, 0.15)
    crate:destroy()
end

local function areas()
    local from, to = vec3(75, 0, -8), vec3(75, 0, 8)
    local mud = scene.spawn({ pos = X * 76, navArea = { size = vec3(8, 1, 4), cost = 5, name = "mud" } })
    local round = nav.path(from, to)
    assert(#round == 4 and round[2].x < 72.01)
    assert(#nav.path(from, to, { costs = { mud = 1 } }) == 2)
    mud:setNavArea({ size = vec3(20, 1, 4) })
    about(length(nav.path(from, to)), 16, 0.1)
    assert(not nav.path(from, to, { costs = { mud = math.huge } }))
    check.refuses("did you mean `mud`", nav.path, from, to, { costs = { mudd = 2 } })
    mud:destroy()
    -- A road is worth a detour.
    local road = scene.spawn({ pos = X * 72, navArea = { size = vec3(2, 1, 18), cost = 0.1 } })
    assert(nav.path(from, to)[2].x < 73.1)
    road:destroy()
end

local function links()
    local jump = scene.spawn({ pos = X * 49.5, navLink = { to = X * 21, bothWays = false, name = "jump" } })
    local path = nav.path(X * 45, X * 78)
    assert(#path == 4 and not nav.path(X * 78, X * 45) and not nav.path(X * 45, X * 78, { costs = { jump = math.huge } }))
    about(path[3], X * 70.5, 0.11)
    jump:destroy()
    assert(not nav.path(X * 45, X * 78))
end

-- A deck 3 m up over a floor, reached by `ramp`. Gives the path from under it to on it.
local function climb(ramp, options)
    local place = scene.spawn({})
    block(vec3(0, -0.5, 200), vec3(30, 1, 12), { parent = place })
    block(vec3(8, 2.9, 200), vec3(8, 0.2, 4), { parent = place })
    ramp(place)
    nav.build(options)
    local path = nav.path(vec3(8, 0, 200), vec3(8, 3, 200))
    place:destroy()
    return path
end

local function slope(angle)
    return function(place)
        local run = 3 / math.tan(angle)
        block(vec3(4 - run / 2, 1.45, 200), vec3(3 / math.sin(angle), 0.1, 3), { parent = place, angles = Z * angle })
    end
end

local function stairs(rise)
    return function(place)
        for step = 1, 3 / rise do
            block(vec3(4.2 - step * 0.4, 3 - step * rise + rise / 2, 200), vec3(0.4, rise, 3), { parent = place })
        end
    end
end

local function floors()
    local path = climb(slope(0.5))
    about(path[1].y, 0, 0.01)
    about(path[#path].y, 3, 0.01)
    assert(length(path) > 15)
    assert(not climb(slope(0.9)) and climb(slope(0.9), { slopeLimit = 1 }))
    assert(climb(stairs(0.25)) and not climb(stairs(0.6)) and climb(stairs(0.6), { stepHeight = 0.7 }))
    assert(not climb(slope(0.5), { height = 2.9 }) and not climb(slope(0.5), { radius = 1.6 }))
    -- Nothing stands inside a block.
    block(vec3(0, -0.5, 300), vec3(20, 1, 20))
    block(vec3(0, 4, 300), vec3(8, 8, 8))
    nav.build()
    about(nav.nearest(Z * 300):distance(Z * 300), 4.4, 0.01)
end

local function forest()
    local middle = vec3(300, 0, 0)
    block(middle - UP / 2, vec3(44, 1, 44))
    local function anywhere()
        return middle + vec3(math.random() * 40 - 20, 0, math.random() * 40 - 20)
    end
    for at = 1, 60 do
        local body = { kind = "static", shape = ({ "box", "cylinder", "mesh" })[at % 3 + 1] }
        block(anywhere() + UP * 2, vec3(0.6 + math.random(), 4, 0.6 + math.random() * 3), { angles = UP * at, body = body })
    end
    nav.build({ pos = middle, size = vec3(44, 1, 44) })
    assert(not nav.path(X * 35, X * 45))
    local found, walked, straight = 0, 0, 0
    for _ = 1, 60 do
        local from, to = anywhere(), anywhere()
        local path = nav.path(from, to)
        assert((path == nil) == (nav.path(to, from) == nil))
        if path then
            rooms.assertClear(path)
            found, walked, straight = found + 1, walked + length(path), straight + path[1]:distance(path[#path])
        end
    end
    assert(found > 50 and walked < 1.1 * straight, `{found} paths, {walked / straight} times the straight way`)
end

update = check.story(function()
    check.refuses("call nav.build", nav.path, X, Z)
    nav.build()
    assert(not nav.path(X, Z) and not nav.nearest(X))

    -- It is built again when a model that was awaited arrives.
    scene.spawn({ model = "art/gem.glb", pos = Z * -90, scale = vec3(40, 0.1, 40), body = { kind = "static" } })
    nav.build()
    assert(not nav.nearest(X))
    check.wait(2)
    assert(nav.path(Z * -90, Z * -91))

    for at, shape in { "box", "mesh", "hull" } do
        rooms.pair(at * 40, shape)
    end
    nav.build()
    doors()
    obstacles()
    areas()
    links()
    floors()
    forest()

    block(UP * -9, vec3(1e5, 1, 1e5))
    check.refuses("too much ground", nav.build)
    check.refuses("over 16 cells", nav.build, { cell = 0.01 })
    assert(nav.nearest(X * 300, 5))
end)
