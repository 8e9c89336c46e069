--!strict
function start(beacon: Node)
    scene.spawn({
        parent = beacon,
        pos = vec3(0, 2.4, 0),
        particles = { rate = 25, radius = 0.6, spread = 0.1, speed = { 1.5, 3 }, life = 2, colors = { "#7df3ff", "#7df3ff00" }, sizes = { 0.25, 0.1 }, additive = true },
    })
end

function onTouch(beacon: Node, other: Node)
    if other.name == "hero" then
        scene.root():send("onBeacon")
    end
end
