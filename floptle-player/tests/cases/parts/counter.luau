local check = require("./check")
local count

function start(_, first)
    count = first
end

function update()
    count += 1
    table.insert(check.log, count)
end
