--!strict
-- Each coin has its own copy of this script, and so of these locals.

local player = scene.find("player")

function start(coin: Node)
    local upright = vec3(math.pi / 2, 0, 0)
    scene.spawn({ parent = coin, shape = "cylinder", angles = upright, scale = vec3(0.8, 0.15, 0.8), color = "#ffc933" })
end

function update(coin: Node, dt: number)
    coin.angles += vec3(0, 3 * dt, 0)
    if player and coin.pos:distance(player.pos) < 1 then
        print("Got one!")
        coin:destroy()
    end
end
