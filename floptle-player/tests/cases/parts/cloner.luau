function start(_, name)
    scene.find(name):clone()
end
