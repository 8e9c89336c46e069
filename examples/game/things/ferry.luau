--!strict
local CROSSING, REST = 2.2, 0.9

function start(ferry: Node, params: { travel: number })
    local ends = { ferry.pos + vec3(0, 0, params.travel), ferry.pos }
    ferry:task(function()
        while true do
            for _, pos in ends do
                ferry:tween(CROSSING, { pos = pos })
                wait(CROSSING + REST)
            end
        end
    end)
end
