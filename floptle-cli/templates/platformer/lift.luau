--!strict
-- Goes to and fro from where it was placed.

type Params = {
    way: Vec3, -- How far it goes
    seconds: number, -- There and back
}

local home: Vec3, own: Params

function start(lift: Node, params: Params)
    home, own = lift.pos, params
end

function update(lift: Node)
    lift.pos = home + own.way * (1 - math.cos(time.now / own.seconds * 2 * math.pi)) / 2
end
