--!strict

function update(coin: Node, dt: number)
    coin.angles += vec3(0, 3 * dt, 0)
end

function onTouch(coin: Node, other: Node)
    if other:hasTag("hero") then
        scene.spawn({ pos = coin.worldPos, particles = { burst = 16, spread = 3, colors = { "#ffe066", "#ffe06600" } } })
        coin:destroy()
    end
end
