function onDestroy(node)
    node:destroy()
    assert(not pcall(scene.spawn, { parent = node }))
    node.parent:destroy()
end
