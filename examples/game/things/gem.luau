--!strict
local islands = require("../lib/islands")

local home: Vec3

function start(gem: Node)
    home = gem.pos
    gem:setBody({ shape = "sphere", size = vec3(1.1, 1.1, 1.1), trigger = true })
end

function update(gem: Node, dt: number)
    gem.angles += vec3(0, 2 * dt, 0)
    gem.pos = home + vec3(0, math.sin(time.now * 3 + home.z) * 0.1, 0)
end

function onTouch(gem: Node, other: Node)
    if other.name == "hero" then
        audio.play("sound/gem.wav", { pitch = 0.9 + math.random() * 0.2 })
        islands.sparkle(gem.pos, { "#ffffff", "#ff6fb5", "#ff6fb500" }, 28, 4)
        scene.root():send("onGem")
        gem:destroy()
    end
end
