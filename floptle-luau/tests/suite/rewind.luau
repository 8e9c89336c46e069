-- Keeps state of every kind, changes it as the input says, and prints what it can see of it.
local count, text = 0, ""
local byKey, keys, heap = {}, {}, {}
local weak = setmetatable({}, { __mode = "k" })
local bytes = buffer.create(3000)
local friends = {}

local function counter()
    local calls = 0
    return function()
        calls += 1
        return calls
    end
end
local tally = counter()

local function worker()
    local total = 0
    local function add(amount)
        total += amount
    end
    while true do
        pcall(function()
            add(coroutine.yield(total))
            error("caught")
        end)
    end
end
local resume = coroutine.wrap(worker)

local function deep(depth)
    return if depth == 0 then coroutine.yield(0) else deep(depth - 1) + 1
end

local actions = {
    function(node, amount)
        node.pos += vec3(amount % 7, 0, 1)
        node.pos.y = amount
    end,
    function(_, amount)
        local key = ({ {}, counter(), coroutine.create(worker), buffer.create(1) })[amount % 4 + 1]
        byKey[key], weak[key], weak[{}] = amount, true, true
        table.insert(keys, key)
    end,
    function(_, amount)
        local key = table.remove(keys, amount % (#keys + 1))
        byKey[key or false] = nil
    end,
    function(_, amount)
        for index = 1, amount % 900 do
            heap[index] = { index, `{index}:{amount}` }
        end
        text = string.rep(tostring(amount), amount % 3000)
    end,
    function()
        heap, text, tally = {}, "", counter()
    end,
    function(_, amount)
        buffer.writeu8(bytes, amount % 3000, amount % 256)
        math.randomseed(amount)
    end,
    function(_, amount)
        resume = coroutine.wrap(function()
            deep(amount % 300)
            worker()
        end)
    end,
    function(_, amount)
        print(require(`module{amount % 4}`).bump(), {})
    end,
    function(node, amount)
        friends[scene.spawn({ name = `friend{amount}`, parent = node })] = amount
    end,
    function()
        local friend = next(friends)
        if friend and friend.alive then
            friend:destroy()
        elseif friend then
            friends[friend] = nil
            print(friend.name)
        end
    end,
    function(node, amount)
        print(node[`missing{amount % 3}`].x)
    end,
    function(_, amount)
        local _, failure = pcall(halve, amount)
        lastFailure = failure
    end,
    function(node, amount)
        later[amount % 3 + 1] = function()
            print("later", amount, tally(), node)
        end
    end,
    function(node, amount)
        node.pos = vec3(200000 + amount, 0, 0)
    end,
}

function update(node, input)
    count += 1
    local amount = (input + math.random(1000)) % 100003
    actions[amount % #actions + 1](node, amount // #actions)
end

function show(node)
    local order, weakCount = {}, 0
    for _, map in { byKey, friends } do
        for key, value in map do
            table.insert(order, `{key}={value}`)
        end
    end
    for _ in weak do
        weakCount += 1
    end
    print(node, node.pos, count, tally(), resume(count), os.clock(), math.random(), weakCount)
    print(#heap, #text, heap[#heap] and heap[#heap][2], buffer.readu32(bytes, count % 2990))
    print(table.concat(order, " "), (string.match(tostring(lastFailure), "^[^\n]*")))
end

function spin()
    for turn = 1, math.huge do
        later.turns = turn
    end
end

function hoard()
    while true do
        table.insert(heap, buffer.create(50000))
        later.turns = #heap
    end
end

function recurse()
    return recurse() + 1
end
