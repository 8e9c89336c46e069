--!strict
local GEMS = 9
local TREES = 7

local hero: Node

function start(root: Node)
    scene.spawn({ model = "art/island.glb" })
    hero = scene.spawn({ name = "hero", model = "art/hero.glb", script = "hero.luau" })

    for index = 1, GEMS do
        local angle = index / GEMS * 2 * math.pi
        local pos = vec3(math.sin(angle) * 4, 0.9, math.cos(angle) * 4)
        scene.spawn({ model = "art/gem.glb", script = "gem.luau", pos = pos })
    end
    for index = 1, TREES do
        local angle = (index / TREES * 0.5 + 0.22) * 2 * math.pi
        local pos = vec3(math.sin(angle) * 6.6, 0, math.cos(angle) * 6.6)
        scene.spawn({ model = "art/tree.glb", pos = pos, scale = vec3(1, 1, 1) * (0.8 + math.random() * 0.5) })
    end
    camera.pos = vec3(0, 5, 12)
end

function lateUpdate(root: Node, dt: number)
    camera.pos = camera.pos:lerp(hero.pos + vec3(0, 3.5, 7.5), 3 * dt)
    camera:lookAt(hero.pos + vec3(0, 1, 0))
end
