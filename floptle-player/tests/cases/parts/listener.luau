local heard
function start(_, list) heard = list end
function onTouch(_, other) table.insert(heard, `+{other.name}`) end
function onLeave(_, other) table.insert(heard, `-{other.name}`) end
function onJointBreak(_, other) table.insert(heard, `!{other.name}`) end
function onArrive() table.insert(heard, "arrived") end
