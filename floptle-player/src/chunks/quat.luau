--!strict
-- The metatable of a rotation.
local quat = quat
return table.freeze({
    __index = quat,
    __mul = function(a: Quat, b: any): any return if type(b) == "table" then quat.combine(a, b) else quat.turn(a, b) end,
    __eq = function(a: Quat, b: Quat) return a.x == b.x and a.y == b.y and a.z == b.z and a.w == b.w end,
    __tostring = function(q: Quat) return `{q.x}, {q.y}, {q.z}, {q.w}` end,
})
