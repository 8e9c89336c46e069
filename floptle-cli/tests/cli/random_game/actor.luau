local any, game = require("./any"), require("./game")

local function sometimes(name)
    return function(node, other)
        game.note(name, node, if name == "start" then nil else other)
        game.play(if math.random() < 0.3 then 1 else 0)
    end
end

start, onTouch, onLeave, onDestroy, hear = sometimes("start"), sometimes("onTouch"), sometimes("onLeave"), sometimes("onDestroy"), sometimes("hear")

function update(node, dt)
    pcall(node.move, node, (any.place() - vec3(0, 5, 0)) * dt)
    if math.random() < 0.002 then
        return node.postion.x
    end
end
