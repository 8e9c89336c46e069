local log = require("./check").log

function start(node, params) table.insert(log, `start:{params.word}`) end
function say(node, word) table.insert(log, `{node.name}:{word}`) end
function onTouch(node, other) table.insert(log, `{node.name}+{other.name}`) end
function onLeave(node, other) table.insert(log, `{node.name}-{other.name}`) end
