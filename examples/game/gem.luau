--!strict
local hero = scene.find("hero") :: Node

function update(gem: Node, dt: number)
    gem.angles += vec3(0, 2 * dt, 0)
    if gem.pos:distance(hero.pos + vec3(0, 0.8, 0)) < 0.9 then
        print("A gem!")
        gem:destroy()
    end
end
