//! Results that must be the same on every platform. Each hash is pinned, so the desktop and the
//! browser prove the same bits by passing.

use floptle_luau::VectorMode::{Exact, Fast};
use floptle_luau::{Code, Data, Host, PORTABLE_MATH, Settings, compile};

use super::game::{Game, assert_messages, assert_outputs};

/// Defines `mix`, which folds a number's bits into the hash, and `sample`, which gives numbers of
/// every size. All NaNs hash alike, since a script cannot tell them apart by arithmetic.
const HASHING: &str = "
    local bits, low, high = buffer.create(8), 1, 1
    local function mix(n)
        buffer.writef64(bits, 0, if n == n then n else 0.5)
        low = (low * 65599 + buffer.readu32(bits, 0)) % 4294967291
        high = (high * 65599 + buffer.readu32(bits, 4)) % 4294967291
    end
    local function mixText(text)
        for _, byte in { text:byte(1, -1) } do low = (low * 65599 + byte) % 4294967291 end
    end
    local function sample()
        local reach = if math.random(16) == 1 then 1080 else 6
        return math.ldexp(math.random() * 2 - 1, math.random(-reach, reach))
    end
";

/// Checks the hash that `body` makes, from source and from bytecode.
#[track_caller]
fn assert_hash(body: &str, expected: &str) {
    let source = format!("{HASHING}{body}\nprint(string.format('%08x%08x', high, low))");
    let bytecode = compile("hash.luau", source.as_bytes(), Fast).expect("valid");
    for code in [Code::from(&*source), Code::Bytecode(bytecode)] {
        let mut game = Game::new(Fast);
        game.add("hash.luau", code);
        assert_eq!((game.host.take_faults(), &*game.printed()), (vec![], expected));
    }
}

pub(super) fn a_million_inputs_give_the_same_bits() {
    let body = "for _ = 1, 1e6 do
        local x, y = sample(), sample()
        local size, unit = math.abs(x), math.fmod(x, 1)
        mix(math.sin(x)) mix(math.cos(x)) mix(math.tan(x))
        mix(math.asin(unit)) mix(math.acos(unit)) mix(math.atan(x)) mix(math.atan2(y, x))
        mix(math.sinh(x)) mix(math.cosh(x)) mix(math.tanh(x)) mix(math.exp(x))
        mix(math.log(size)) mix(math.log10(size)) mix(math.log(size, 2)) mix(math.log(size, 7))
        mix(math.pow(size, y)) mix(math.sqrt(size))
    end";
    assert_hash(body, "88a30b4f5bc54175");
}

pub(super) fn the_rest_of_math_gives_the_same_bits() {
    let body = "for _ = 1, 5e4 do
        local x, y, z = sample(), sample(), sample()
        mix(math.floor(x)) mix(math.ceil(x)) mix(math.round(x)) mix(math.sign(x))
        mix(math.deg(x)) mix(math.rad(x)) mix(math.fmod(x, y)) mix(x % y) mix(x // y)
        mix(math.frexp(x)) mix(select(2, math.modf(x))) mix(math.min(x, y)) mix(math.max(x, y))
        mix(math.clamp(x, -1, 1)) mix(math.lerp(x, y, z)) mix(math.map(x, 0, 3, y, z))
        mix(math.noise(x % 256, y % 256, z % 256)) mix(math.random(-2^53, 2^53))
        local v = vec3(x, y, z)
        mix(v:length()) mix(v:cross(vec3(z, x, y)):normalize().x) mix((v * y + v / z).y)
    end";
    assert_hash(body, "169d21d219c57b73");
    assert_outputs(&[(
        "print(math.noise(0.5, 0.25, 2^40 + 7.5) == math.noise(0.5, 0.25, 7.5))",
        "true",
    )]);
}

pub(super) fn powers_and_large_casts_give_the_same_bits() {
    if !PORTABLE_MATH {
        // Only `math.pow` can be reached from outside Luau's own build.
        return assert_outputs(&[("print(math.pow(1.1, 7.3), 3 ^ 2)", "2.0052411193823754\t9")]);
    }
    let body = "mix(1.1 ^ 7.3)
    for _ = 1, 1e6 do
        local x, y = math.abs(sample()), sample()
        mix(x ^ y) mix(x ^ 1.7) mix(x ^ 3) mix(x ^ 0.5)
    end
    for _ = 1, 1e4 do
        local x, y = sample(), sample()
        mix(vector.angle(vec3(x, y, 1), vec3(1, x, y))) mix(math.ldexp(1, y)) mix(bit32.bxor(x, y))
        mix(bit32.lshift(x, y)) mix(bit32.rshift(x, y)) mix(bit32.arshift(x, y))
        mixText(('abcdef'):sub(x, y)) mixText(string.sub('abcdef', x, y))
    end";
    assert_hash(body, "4c28ae2cf11e0e2f");
    assert_outputs(&[
        ("print(('abc'):sub(2, math.huge))", "bc"),
        (
            "local n = tonumber('4e9') print(bit32.lrotate(1, n), bit32.rrotate(1, n))",
            "2147483648\t2",
        ),
    ]);
}

pub(super) fn numbers_give_the_same_text() {
    let body = "for _ = 1, 2e4 do
        local x = sample()
        mixText(tostring(x)) mixText(tostring(vec3(x, -x, 1 / x)))
        mixText(string.format('%g %.3f %.17g %12.5e %d %x', x, x % 1e15, x, x,
            math.random(2^53), math.random(2^53)))
        mix(tonumber(string.format('%.12g', x)) or 0)
    end";
    assert_hash(body, "c80d1d123a568f03");
    let body = "local nan = 0 / 0 print(string.format('%f %g %% %5.1f %g', nan, -nan, 1 / 0, -0))";
    assert_outputs(&[(body, "nan nan %   inf -0")]);
    let message = "format: argument 3: inf is no whole number that fits; use %g";
    assert_messages(&[("string.format('%g%% %5d', 1e99, 1 / 0)", message)]);
}

pub(super) fn printing_shows_no_address() {
    assert_outputs(&[
        (
            "local t = {} print(t, print, tostring(t), `{t} {print}`)",
            "{}\tfunction: 2\ttable: 1\ttable: 1 function: 2",
        ),
        (
            "local t = { 1, 'two', at = vec3(1, 2, 3), [true] = print } t.own = t print(t)",
            "{ 1, \"two\", at = vec3(1, 2, 3), [true] = function: 1, own = <cycle> }",
        ),
        (
            "print(coroutine.create(print), buffer.create(1), newproxy())",
            "thread: 1\tbuffer: 2\tuserdata: 3",
        ),
        (
            "print(setmetatable({}, { __tostring = function() return 'own' end }), nil, true)",
            "own\tnil\ttrue",
        ),
    ]);
    let mut game = Game::new(Fast);
    game.play("print('a\\nb') print()");
    assert_eq!(game.host.world().printed, ["a", "b", ""]);
}

pub(super) fn random_numbers_follow_the_seed() {
    let roll = |seed| {
        let mut host =
            Host::new(String::new(), Settings { seed, ..Settings::default() }).expect("starts");
        host.on_print(|printed, line| printed.push_str(line));
        let script = host.load("a.luau", "print(math.random(1e9))").expect("valid");
        host.add_instance(script, ());
        let (first, state) = (std::mem::take(host.world_mut()), host.random_state());
        host.add_instance(script, ());
        (first, state, host.world().clone())
    };
    let (first, state, second) = roll(1);
    assert_eq!(roll(1).0, first);
    assert_ne!(roll(2).0, first);
    assert_eq!(roll(state).0, second);

    let body = "local seen = {}
        for _ = 1, 200 do seen[math.random(-1, 1) + 2] = true assert(math.random() < 1) end
        math.randomseed(5) local a = math.random()
        math.randomseed(5) print(#seen, seen[0], a == math.random(), math.random(4, 4))";
    assert_outputs(&[(body, "3\tnil\ttrue\t4")]);
    assert_messages(&[("math.random(0)", "math.random: the interval from 1 to 0 is empty")]);
}

pub(super) fn the_only_clock_is_the_games() {
    let mut game = Game::new(Exact);
    assert_eq!(game.output("print(os.clock())"), "0");
    game.host.set_clock(1.5);
    assert_eq!(game.output("print(os.clock())"), "1.5");
}

pub(super) fn a_table_has_one_order_whatever_its_keys() {
    has_one_order("scene.spawn({})", "2440241539");
    has_one_order("{}", "4003756104");
    has_one_order("function() return i end", "4003756104");
    has_one_order("`key {i}`", "908747935");
}

pub(super) fn a_weak_table_made_strong_holds_no_freed_key() {
    let mut game = Game::new(Fast);
    game.add(
        "weak.luau",
        "local set = setmetatable({}, { __mode = 'kv' })
        for i = 1, 100 do set[`key {i}`] = 1 end
        for key in set do set[key] = nil end
        function strengthen() setmetatable(set, nil) end
        function finish() for i = 1, 100 do set[`key {i}`] = i end print(set['key 7']) end",
    );
    for callback in ["strengthen", "finish"] {
        game.host.lua().gc_collect().expect("collects");
        assert!(game.host.call_all(callback, ()));
    }
    assert_eq!(game.printed(), "7");
}

fn has_one_order(key: &str, expected: &str) {
    let source = format!(
        "{HASHING}
        local nodes, names, set = {{}}, {{}}, {{}}
        for i = 1, 200 do nodes[i] = {key} names[nodes[i]] = tostring(i) end
        function update()
            for _ = 1, 40 do
                local node = nodes[math.random(200)]
                set[node] = if set[node] then nil else true
            end
            for node in set do mixText(names[node]) end
            local node = next(set)
            while node do
                if math.random(8) == 1 then set[node] = nil end
                node = next(set, node)
            end
        end
        function finish() print(low) end"
    );
    // Collections, and with them addresses, fall differently in each of these runs.
    let orders = [1, 7, 1_000].map(|period| {
        let mut game = Game::new(Fast);
        game.add("set.luau", &*source);
        for frame in 1..=100 {
            assert!(game.host.call_all("update", ()));
            if frame % period == 0 {
                game.host.lua().gc_collect().expect("collects");
            }
        }
        game.host.call_all("finish", ());
        game.printed()
    });
    if PORTABLE_MATH {
        assert_eq!(orders, [expected; 3], "{key}");
    }
}

pub(super) fn the_engine_is_given_one_nan() {
    let mut host = Host::new(Vec::new(), Settings::default()).expect("starts");
    let keep = host.add_function("keep", |call| {
        let numbers = match (call.arg::<f64>("number")?, call.arg("number")?, call.arg("vector")?) {
            (plain, Data::Number(data), Data::Vector(vector)) => [plain, data, vector.y],
            _ => [0.0; 3],
        };
        call.world.extend(numbers.map(f64::to_bits));
        Ok(())
    });
    keep.expect("is new");
    let source = "for _, nan in { 0 / 0, (string.unpack('>d', '\\255\\249payload')) } do
        keep(nan, nan, vec3(0, nan, 0))
    end";
    let script = host.load("nan.luau", source).expect("valid");
    host.add_instance(script, ());
    assert_eq!(*host.world(), [0x7ff8_0000_0000_0000_u64; 6]);
}
