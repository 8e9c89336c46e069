-- Builds the scene that scene.json describes, and moves its boxes as race.js moves the others.
local boxes, velocities, glows = {}, {}, false

function start()
    local layout = assets.json("scene.json")
    graphics.set({ sky = "#000", ambient = vec3(0.665, 0.701, 0.761), ambientBelow = vec3(0.506, 0.485, 0.461), msaa = false, shadows = false, toneMapping = "none" })
    -- The peer poses every model in every frame.
    graphics.set({ animationLod = false })
    if layout.stage then
        graphics.set({ msaa = true, shadows = { distance = 30 }, toneMapping = "neutral", lodThreshold = 0 })
        scene.spawn({ shape = "plane", color = "#888", scale = vec3(1, 1, 1) * layout.stage.floor })
        scene.spawn({ light = { kind = "sun", direction = vec3(-0.45, -0.75, -0.48), color = vec3(1, 0.982, 0.945), intensity = 0.8 } })
        for _, lamp in layout.stage.lamps do
            scene.spawn({ pos = vec3(table.unpack(lamp)), light = { color = "#f80", intensity = 0.5, range = 3 } })
        end
    end
    camera:teleport(vec3(table.unpack(layout.eye)))
    camera:lookAt(vec3(0, 0, 0))
    glows = layout.twist == "glowing"
    local material = if glows then { shader = "glow.wgsl" } else nil
    for index, object in layout.objects do
        local pos, angles = vec3(object.x, 0, object.z), vec3(0, object.heading, 0)
        if layout.kind == "foxes" then
            local scale = vec3(1, 1, 1) * layout.foxScale
            local fox = scene.spawn({ model = "Fox.glb", pos = pos, angles = angles, scale = scale })
            fox:play("Run", { speed = object.speed })
        elseif layout.kind == "knights" then
            local knight = scene.spawn({ model = "Knight.glb", pos = pos, angles = angles })
            knight:addBlend("move", { Walking_A = 0, Running_A = 1 })
            knight:setBlend("move", object.speed - 0.5)
            knight:play("move")
            knight:play("1H_Melee_Attack_Chop", { layer = 2, mask = "spine", speed = object.speed })
        else
            boxes[index] = scene.spawn({ shape = "box", pos = pos, angles = angles, material = material })
            velocities[index] = vec3(0, object.speed, 0)
        end
    end
end

local ticks = 0

function update(_, dt)
    local step = if ticks % 40 < 20 then dt else -dt
    ticks += 1
    for index, box in boxes do
        box.pos += velocities[index] * step
    end
    if glows then
        for index, box in boxes do
            box:setParam("glow", (index + ticks) % 40 / 40)
        end
    end
end
