--!strict
-- A knight who swings while he runs.

function start()
    local knight = scene.spawn({ model = "art/knight.glb" })
    scene.spawn({ model = "art/sword.glb", parent = knight:socket("hand.R") })
    knight:play("Run")
    knight:play("Swing", { layer = 2, mask = "spine" })
end
