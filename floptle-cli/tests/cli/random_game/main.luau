-- A floor and a heap of bodies, and then any call at all from any callback.
local any, game = require("./any"), require("./game")

scene.spawn({ shape = "box", pos = vec3(0, -1, 0), scale = vec3(30, 1, 30), body = { kind = "static", shape = any.of("box", "mesh") } })
for _ = 1, 12 do
    any.keep(scene.spawn({ shape = any.of("box", "sphere", "cylinder"), pos = any.place(), angles = any.place(), body = true, script = "actor.luau" }))
end
any.keep(scene.spawn({ model = "art/hero.glb", body = { kind = "character" }, script = "actor.luau" }))
game.play(10)

function start()
    game.play(10)
end

function update()
    game.play(12)
end

function lateUpdate()
    game.play(3)
end

-- The last tick is drawn, and a software GPU takes minutes to trace solids for several views and a probe.
local LAST_TICK = 240
local function lighten(node)
    node:setView(false)
    node:setProbe(false)
    node:setSolid(false)
    for _, child in node:children() do
        lighten(child)
    end
end

function drawUi()
    game.play(5)
    if time.ticks == LAST_TICK then
        lighten(scene.root())
        lighten(camera.node)
    end
    -- Neither may last, or little else would be played.
    if math.random() < 0.3 then
        time.paused, time.scale = false, 1
    end
    game.endTick()
end
