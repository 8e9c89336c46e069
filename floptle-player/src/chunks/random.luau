--!strict
-- `random`: streams of their own. Each is sfc32, whose state is four 32-bit numbers.
local Random = { __type = "Random" }
Random.__index = Random

local function word(state: any): number
    local a, b, c, count = state[1], state[2], state[3], state[4]
    local result = (a + b + count) % 4294967296
    state[1], state[2] = bit32.bxor(b, bit32.rshift(b, 9)), (c * 9) % 4294967296
    state[3], state[4] = (bit32.lrotate(c, 21) + result) % 4294967296, (count + 1) % 4294967296
    return result
end

local function fraction(state: any): number
    return (word(state) // 32 * 67108864 + word(state) // 64) / 9007199254740992
end

local function check(self: any, name: string, value: any, kind: string)
    if getmetatable(self) ~= Random then error(`{name} takes a colon and not a dot: \`:{name}(...)\``, 3) end
    if type(value) ~= kind then error(`Random.{name}: expected a {kind}, got {typeof(value)}`, 3) end
end

function Random.number(self: any, low: number?, high: number?): number
    if low == nil and high == nil then low, high = 0, 1 elseif high == nil then low, high = 0, low end
    check(self, "number", if type(low) == "number" then high else low, "number")
    return low :: number + (high :: number - low :: number) * fraction(self)
end

function Random.integer(self: any, low: number, high: number?): number
    if high == nil then low, high = 1, low end
    check(self, "integer", if type(low) == "number" then high else low, "number")
    local count = math.floor(high :: number) - math.ceil(low) + 1
    if not (count >= 1 and count <= 2 ^ 53) then error(`Random.integer: there is no whole number from {low} to {high}`, 2) end
    return math.ceil(low) + math.floor(fraction(self) * count)
end

function Random.pick(self: any, list: { any }): any
    check(self, "pick", list, "table")
    return list[math.floor(fraction(self) * #list) + 1]
end

function Random.shuffle(self: any, list: { any }): { any }
    check(self, "shuffle", list, "table")
    for at = #list, 2, -1 do
        local other = math.floor(fraction(self) * at) + 1
        list[at], list[other] = list[other], list[at]
    end
    return list
end

function Random.direction(self: any): Vec3
    check(self, "direction", self, "table")
    local y, angle = fraction(self) * 2 - 1, fraction(self) * 2 * math.pi
    local radius = math.sqrt(1 - y * y)
    return vec3(radius * math.cos(angle), y, radius * math.sin(angle))
end

function Random.clone(self: any): any
    check(self, "clone", self, "table")
    return table.clone(self)
end

function Random.__tostring(): string return "Random" end
table.freeze(Random)

local function new(seed: (number | string)?): any
    local given: any = if seed == nil then math.random(2 ^ 53) else seed
    if type(given) ~= "number" and type(given) ~= "string" then
        error(`random.new: argument 1 (seed): expected a number or a string, got {typeof(given)}`, 2)
    end
    local state, bytes = { 0x9e3779b9, 0x243f6a88, 0xb7e15162, 1 }, if type(given) == "string" then given else string.pack("<d", given + 0)
    for at = 1, #bytes do
        state[1] = bit32.bxor(state[1], string.byte(bytes, at))
        word(state)
        word(state)
    end
    for _ = 1, 12 do word(state) end
    return setmetatable(state, Random)
end

return table.freeze({ new = new })
