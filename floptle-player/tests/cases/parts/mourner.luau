local check = require("parts/check")
local lastWish
function start(_, wish) lastWish = wish end
function onLeave(node, other) table.insert(check.log, `{node.name}-{other.name}`) end
function onDestroy(node)
    table.insert(check.log, node.name)
    if lastWish then lastWish(node) end
end
