local log = require("./check").log
local count = 0

function start(node) table.insert(log, `start:{node.name}`) end
function update(node) count += 1 table.insert(log, `{node.name}{count}`) end
function lateUpdate(node) table.insert(log, `late:{node.name}`) end
function onDestroy(node) table.insert(log, `gone:{node.name}<{node.parent.name}`) end
