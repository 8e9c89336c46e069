local check = require("parts/check")

local function nest(depth)
    return if depth == 0 then 0 else coroutine.wrap(nest)(depth - 1) + 1
end

local function named()
    return debug.info(1, "sln")
end

function start(root)
    assert(math.exp(1) == math.e and nest(190) == 190)
    local file, line, name = named()
    assert(file == "library.luau" and line == 8 and name == "named", `{file} {line} {name}`)
    assert(vector.magnitude(vec3(3, 4, 0)) == 5 and vector.dot(vec3(1, 2, 3), vector.create(1, 1, 1)) == 6)
    check.near(vector.cross(vec3(1, 0, 0), vec3(0, 1, 0)) + vector.one, vec3(1, 1, 2))
    warn("mind", 1) -- error: mind

    local text = '{"empty":{},"list":[1,null,3],"none":[],"text":"é\\n"}'
    assert(json.encode(json.decode(text)) == text, json.encode(json.decode(text)))
    assert(not pcall(json.decode, "{") and not pcall(json.encode, print))

    local one, other = random.new(7), random.new(7)
    local before = one:number()
    math.random()
    assert(other:number() == before and random.new(8):number() ~= before)
    assert(one:clone():integer(1e9) == one:integer(1e9))
    local counts = { 0, 0, 0 }
    for _ = 1, 3000 do counts[one:integer(3)] += 1 end
    assert(math.min(table.unpack(counts)) > 900)
    assert(math.abs(one:direction():length() - 1) < 1e-6 and #one:shuffle({ 1, 2, 3 }) == 3)

    assert(os.date("!%Y-%m-%d %H:%M:%S %a %j", 951782400) == "2000-02-29 00:00:00 Tue 060")
    assert(os.time({ year = 2000, month = 14, day = 1, hour = 0 }) == 980985600)
    assert(os.date("*t").year == 2025)
    local now = os.time()

    local cart = scene.spawn({ pos = vec3(1, 0, 0), angles = vec3(0, math.pi / 2, 0), scale = vec3(2, 2, 2) })
    local rider = scene.spawn({ parent = cart })
    check.near(cart:toWorld(vec3(0, 0, 1)), vec3(3, 0, 0))
    check.near(cart:toLocal(vec3(3, 0, 0)), vec3(0, 0, 1))
    check.near(cart:directionToLocal(cart:directionToWorld(vec3(0, 0, 1))), vec3(0, 0, 1))
    rider.worldPos, rider.worldRotation = vec3(5, 5, 5), quat.fromAngles(vec3(0, 0, 0))
    check.near(rider.worldPos, vec3(5, 5, 5))
    check.near(rider.forward, vec3(0, 0, 1))

    root:setAttribute("turn", { cart.rotation })
    check.near(root:getAttribute("turn")[1] * vec3(0, 0, 1), vec3(1, 0, 0))

    root:after(0, function() return Vector3.new(1, 2, 3) end) -- error: vec3
    root:after(0, function() return CFrame.new() end) -- error: node:lookAt
    root:after(0, function() return game:GetService("Players") end) -- error: no services
    wait(3)
    assert(os.difftime(os.time(), now) == 3)
    app.quit()
end
