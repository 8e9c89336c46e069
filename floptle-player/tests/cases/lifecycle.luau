local check = require("parts/check")

update = check.story(function()
    local a = scene.spawn({ name = "a", script = "parts/logger.luau" })
    local b = scene.spawn({ name = "b", script = "parts/logger.luau", parent = a })
    check.logged("")
    check.wait(2)
    check.logged("start:a start:b late:a late:b a1 b1 late:a late:b")

    a:destroy()
    check.logged("gone:a<root gone:b<a")
    assert(not a.alive and not b.alive and scene.find("b") == nil)
    check.refuses("destroyed", function() return b.pos end)
    check.refuses("destroyed", scene.spawn, { parent = a })
    assert(scene.spawn({}) ~= b)

    scene.spawn({ script = "parts/logger.luau" }):destroy()
    check.wait(2)
    check.logged("")

    local outer = scene.spawn({ name = "outer", script = "parts/logger.luau" })
    local inner = scene.spawn({ parent = outer, script = "parts/vengeful.luau" })
    check.wait(1)
    inner:destroy()
    check.logged("start:outer late:outer gone:outer<root")
    assert(not outer.alive and not inner.alive)

    scene.spawn({ script = "parts/missing.luau" }) -- error: parts/missing.luau: no such file
    scene.spawn({ script = "Parts/Logger.luau" }) -- error: there is parts/logger.luau
    check.refuses("root node", function() scene.root():destroy() end)
    check.wait(1)
end)
