local rules = require("rules")

-- Each instance of a script has its own top-level locals.
local launched: number = 0

function update(pad: Rocket, dt: number)
    if launched < rules.rockets then
        launched += 1
        sky.launch({ name = `rocket {launched}`, pos = pad.pos + vec3(launched, 0, 0) })
    end
end
