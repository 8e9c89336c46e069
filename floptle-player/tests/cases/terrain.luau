local check = require("parts/check")
local near, refuses = check.near, check.refuses

local function floats(numbers)
    local bytes = buffer.create(#numbers * 4)
    for at, number in numbers do
        buffer.writef32(bytes, at * 4 - 4, number)
    end
    return bytes
end

update = check.story(function()
    -- Heights from a buffer run along x and then z, and a place between them is on a triangle.
    local land = scene.spawn({ pos = vec3(10, 1, 0), terrain = { size = vec3(4, 2, 2), columns = 3, heights = floats({ 0, 1, 2, 3, 4, 9 }) } })
    near(land:heightAt(vec3(8, 99, -1)), 1)
    near(land:heightAt(vec3(12, -5, 1)), 19)
    near(land:heightAt(vec3(11, 0, 0)), 7)
    near(select(2, land:heightAt(vec3(8.5, 0, -0.5))), vec3(-1, 1, -3):normalize())
    assert(land:heightAt(vec3(12.1, 0, 0)) == nil and land:getTerrain().heights == nil)
    assert(buffer.tostring(land:getHeights()) == buffer.tostring(floats({ 0, 1, 2, 3, 4, 9 })))
    land:setTerrain({ heights = floats({ 5, 5, 5, 5 }) })
    assert(land:getTerrain().columns == 2)
    land:destroy()

    -- A function works in the world, however the node is turned or scaled, and may call the engine.
    land = scene.spawn({ pos = vec3(100, 5, 0), angles = vec3(0, 1, 0), scale = vec3(2, 3, 2), terrain = { size = vec3(32, 4, 32), columns = 65 } })
    land:setHeights(function(x, z, y) return y + (x - land.pos.x) / 4 + z / 8 end)
    near(land:heightAt(vec3(104, 0, 8)), 7)
    local twin = land:clone()
    twin.pos += vec3(0, 0, 500)
    land:setHeights(function() return 2 end)
    near(twin:heightAt(vec3(104, 0, 508)), 7)
    twin:destroy()

    local spot = vec3(100, 0, 0)
    land:sculpt(spot, 8, { raise = -3 })
    near(land:heightAt(spot), -1)
    near(land:heightAt(spot + vec3(10, 0, 0)), 2)
    land:sculpt(spot, 8, { smooth = 1 })
    assert(land:heightAt(spot) > -0.99)
    land:sculpt(spot, 8, { level = 4 })
    near(land:heightAt(spot + vec3(2, 0, 0)), 4)
    land:sculpt(vec3(1e9, 0, 0), 8, { raise = 1 })
    land:sculpt(spot, 0, { raise = 1 })
    land:setHeights(function() return 6 end, spot, 3)
    near(land:heightAt(spot), 6)
    near(land:heightAt(spot + vec3(0, 0, 20)), 2)

    -- What was edited can be read, and given to another terrain.
    assert(land:getPaint() == nil)
    land:paint(spot, 6, 3)
    land:paint(spot, 6, 2, 0.25)
    local middle = (32 * 65 + 32) * 4
    assert(buffer.readstring(land:getPaint(), middle, 4) == "\0\64\191\0" and buffer.readu32(land:getPaint(), 0) == 0)
    local copy = scene.spawn({ pos = vec3(0, 0, 900), terrain = { heights = land:getHeights(), paint = land:getPaint() } })
    assert(buffer.tostring(copy:getPaint()) == buffer.tostring(land:getPaint()))
    copy:setTerrain({ columns = 33 })
    assert(buffer.len(copy:getHeights()) == 33 * 33 * 4 and buffer.readu8(copy:getPaint(), (16 * 33 + 16) * 4 + 2) == 191)
    copy:destroy()
    land:paint(spot, 6, 0)
    assert(buffer.readu32(land:getPaint(), middle) == 0)

    refuses("has no terrain", land.heightAt, scene.root(), spot)
    refuses("would be NaN", land.setHeights, land, function() end)
    refuses("would be inf", land.setHeights, land, function() return math.huge end)
    near(land:heightAt(spot), 6)
    land:setHeights(function() error("no hill") end) -- error: no hill
    refuses("layer from 1 to 4", land.paint, land, spot, 1, 5)
    refuses("take 20 bytes", land.setTerrain, land, { heights = buffer.create(20) })
    refuses("height 2 is not", land.setTerrain, land, { heights = floats({ 0, 0 / 0, 0, 0 }) })
    refuses("4 bytes for each height", land.setTerrain, land, { paint = buffer.create(16) })
    refuses("height map's file, or a buffer", land.setTerrain, land, { heights = 7 })
    refuses("art/gem.png: it has colours", land.setTerrain, land, { heights = "art/gem.png" })
    refuses("give 1 as its y", land.setTerrain, land, { size = vec3(9, 0, 9) })
    refuses("four layers", land.setTerrain, land, { colors = { "#000", "#000", "#000", "#000", "#000" } })

    local grass = scene.spawn({ parent = land, shape = "box", scatter = { points = floats({ 1, 2, 3 }) } })
    refuses("give 20 for each", grass.setScatter, grass, { stride = 5 })
    refuses("3, 5 or 8", grass.setScatter, grass, { stride = 4 })
    refuses("point 2 has", grass.setScatter, grass, { points = floats({ 0, 0, 0, 0, math.huge, 0 }) })
    check.wait(10)
    land:setTerrain(false)
    refuses("has no terrain", land.getHeights, land)
end)
