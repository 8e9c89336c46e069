//! Every standard function and operator, on the values at which platforms part. Each hash is
//! pinned, so the desktop and the browser prove the same results by passing.

use floptle_luau::VectorMode::Fast;
use floptle_luau::{Code, PORTABLE_MATH, compile, mlua};

use super::game::{Game, assert_outputs};

/// None is large enough to fill the heap, and yet small enough to be allowed to.
const NUMBERS: &str = "0 -0 1 -1 0.49999999999999994 2 -2.5 8 31 32 255 -1074 5e-324 2^31-1 2^31 \
                       -2^31 2^32+3 2^53 2^63 -2^63 2^64 -1e300 1/0 0/0 -(0/0)";

/// What the libraries' tables do not list.
const GLOBALS: &str = "assert error getmetatable ipairs newproxy next pairs rawequal rawget rawlen \
                       rawset select setmetatable tonumber tostring type typeof unpack vec3";

const OPERATORS: [&str; 9] = ["+", "-", "*", "/", "//", "%", "^", "<", "=="];

fn hash(bytes: impl IntoIterator<Item = u8>) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step))
}

fn functions_of(library: &str) -> Vec<String> {
    let listing = format!(
        "for name, value in {library} do
            if type(value) == 'function' then print('{library}.' .. name) end
        end"
    );
    let mut names: Vec<_> = Game::new(Fast).output(&listing).lines().map(String::from).collect();
    names.sort();
    names
}

/// The hash of what `sweep.luau` records of these functions, and then `more` does.
fn sweep(functions: &[String], more: &str) -> String {
    let subjects = functions.iter().map(|name| {
        // Only a call by name, with its arguments written out, becomes a fast call.
        let calls = ["a", "a, b", "a, b, c", "a, b, c, d", "a, b, c, d, e"]
            .map(|list| format!("function({list}) return {name}({list}) end"));
        format!("{{ name = '{name}', call = {name}, {} }},", calls.join(", "))
    });
    let source = format!(
        "local numbers, subjects = {{ {} }}, {{ {} }} {}{more}",
        NUMBERS.replace(' ', ", "),
        subjects.collect::<String>(),
        include_str!("sweep.luau"),
    );
    let mut game = Game::new(Fast);
    let instance = game.add("sweep.luau", &*source);
    assert_eq!(game.host.take_faults(), []);
    let globals = instance.and_then(|instance| game.host.globals(instance)).expect("it ran");
    let lines: Vec<mlua::LuaString> = globals.get("lines").expect("a list of strings");
    assert!(lines.len() > 500, "only {} calls were made", lines.len());
    hash(lines.iter().flat_map(|line| line.as_bytes().to_vec()))
}

pub(super) fn every_function_gives_the_same_at_its_edges() {
    if !PORTABLE_MATH {
        return;
    }
    let expected = [
        ("bit32", "d135120d7d297b74"),
        ("buffer", "e0edd83e41845bc6"),
        ("math", "655d302a79aed5c4"),
        ("string", "6fcf0758c3843c36"),
        ("table", "afe1eefff2942784"),
        ("utf8", "0e6f1fe889f58cb3"),
        ("vector", "0dc9699f71704b10"),
        ("globals", "bffcb94fb6897fba"),
    ];
    let found = expected.map(|(library, _)| match library {
        "globals" => {
            (library, sweep(&GLOBALS.split(' ').map(String::from).collect::<Vec<_>>(), ""))
        }
        _ => (library, sweep(&functions_of(library), "")),
    });
    assert_eq!(found, expected.map(|(library, hash)| (library, hash.to_owned())));
}

pub(super) fn operators_formats_and_numerals_give_the_same_at_their_edges() {
    if !PORTABLE_MATH {
        return;
    }
    let operators = OPERATORS.map(|sign| format!("function(a, b) return a {sign} b end,")).concat();
    let operators = format!(
        "for _, operator in {{ {operators}
            function(a, b) return a .. b end,
            function(a, b) return {{ 1, 2, [a] = 3, [b] = 4 }} end,
            function(a, b) for i = a, b, b do return i end end,
            function(a, b) return ipairs({{}})(a, b) end,
            function(a, b) return utf8.codes('')(a, b) end,
        }} do
            for a = 1, count do for b = 1, count do record(pcall(operator, make(a, b))) end end
        end"
    );
    let formats = "for letter in ('cdiouxXeEfgGqs*a'):gmatch('.') do
        for _, flags in { '', '-9', '+09', ' #', '#012.4', '.0', '#.0', '-#+ 03.20', '99.99' } do
            for a = 1, count do record(pcall(string.format, `%{flags}{letter}`, make(a))) end
        end
    end";
    let packing =
        "for option in ('b B h H l L j J T f d n i3 I7 i9 I16 s1 s8 s16 c2 z'):gmatch('%S+') do
        for _, form in { `<{option}`, `>!xX{option}{option}`, `!4 x{option}` } do
            record(pcall(string.packsize, form))
            for a = 1, count do record(pcall(string.pack, form, make(a))) end
            for _, data in { '\\1\\0\\0\\0\\1', '\\255', '\\0' } do
                record(pcall(string.unpack, form, data .. data:sub(2, 2):rep(40)))
                record(pcall(string.unpack, form, data:rep(40)))
            end
        end
    end";
    let numerals = "local parts = { '', ' ', '-', '+', '0x', '0X', '0b', '0', '1', '9', 'f', 'Z', '.', ',',
        'e', 'p', 'e-400', 'p1023', 'p-1074', 'inf', 'INFINITY', 'nan', '(a_1)', '\\0', '\\v', '\\160',
        'ffffffffffffffffff', '80000000000000000001', '9007199254740993' }
    for _ = 1, 2e4 do
        local text = ''
        for _ = 1, math.random(4) do text ..= parts[math.random(#parts)] end
        record(tonumber(text), tonumber(text, 2), tonumber(text, 16), tonumber(text, 36))
    end";
    let characters = "for code = 0, 255 do
        local text = string.char(code)
        record(text:upper(), text:lower(), text < 'a', text:rep(2):split(text:rep(1e6)))
        for class in ('acdglpsuwxzAW'):gmatch('.') do record(text:find('%' .. class)) end
    end";
    let found = [&operators, formats, packing, numerals, characters].map(|more| sweep(&[], more));
    assert_eq!(
        found,
        [
            "88484031d7296c21",
            "51d6eccdbfc79ffe",
            "c910147cd38e13d7",
            "ddf2f3068f979d5a",
            "219a93a5f2042dd0"
        ]
    );
}

/// The compiler works out calls and operators on constants, maybe on another platform.
pub(super) fn the_compiler_folds_edges_as_a_run_would() {
    if !PORTABLE_MATH {
        return;
    }
    let numbers: Vec<_> = NUMBERS.split(' ').collect();
    let mut functions = [functions_of("bit32"), functions_of("math")].concat();
    functions.retain(|name| !name.contains("random"));
    let mut source = String::from(
        "local function check(text, run, worked, folded)
            local same = select(2, run())
            assert(run() == worked and (not worked or string.pack('d', tonumber(same) or 0) ==
                string.pack('d', tonumber(folded) or 0)), text)
        end\n",
    );
    let mut add = |function: &str, arguments: &str| {
        source += &format!(
            "check([[{function} {arguments}]], function() return pcall({function}, {arguments}) end,
                pcall(function() return ({function}({arguments})) end))\n"
        );
    };
    for (index, a) in numbers.iter().enumerate() {
        let [b, c] = [7, 11].map(|stride| numbers[(index * stride + 3) % numbers.len()]);
        for function in &functions {
            add(function, &format!("{a}, {b}"));
        }
        for function in ["bit32.extract", "bit32.replace", "math.ldexp", "bit32.lrotate"] {
            add(function, &format!("5, {a}, {c}"));
        }
        add("string.char", a);
        add("string.byte", &format!("'123', {a}"));
        add("string.sub", &format!("'123', {a}, {b}"));
    }
    source += "print(0xffffffffffffffffff, 0b11, 1e400, 0.1e-3_2, vec3(0 / 0, -(0 / 0), 1e99))";
    let bytecode = compile("fold.luau", source.as_bytes(), Fast).expect("valid");
    let mut game = Game::new(Fast);
    game.add("fold.luau", Code::Bytecode(bytecode.clone()));
    assert_eq!(game.host.take_faults(), []);
    assert_eq!(game.printed(), "18446744073709552000\t3\tinf\t1e-33\tnan, nan, inf");
    assert_eq!(hash(bytecode), "fb72c696672d9996");
}

pub(super) fn edges_have_the_documented_results() {
    if !PORTABLE_MATH {
        return;
    }
    assert_outputs(&[
        ("print(tonumber('ffffffffffffffffff', 16) == 2 ^ 64, tonumber('0b1', 2))", "true\tnil"),
        ("print(tonumber('0x1.8p1'), tonumber(' -.5e1\\n'), tonumber('1,5'))", "3\t-5\tnil"),
        ("print(tonumber('0x1p-1075'), tonumber('0x1.00000000000000001p-1075'))", "0\t5e-324"),
        ("print(tonumber('0x20000000000001') - 2 ^ 53, tonumber('0x20000000000003') % 8)", "0\t4"),
        ("print(pcall(bit32.extract, 0, 2 ^ 32))", "false\ttrying to access non-existent bits"),
        ("print(string.unpack('I8', string.pack('I8', 2 ^ 63 + 2 ^ 11)) - 2 ^ 63)", "2048"),
        (
            "print((pcall(string.pack, 'i8', 2 ^ 63)), (pcall(string.pack, 'I8', 0 / 0)))",
            "false\tfalse",
        ),
        ("print((pcall(string.unpack, 's8', '\\1\\0\\0\\0\\1\\0\\0\\0x')))", "false"),
        ("print((pcall(string.format, '%d', '1e30')))", "false"),
        (
            "print(('%05s|%-4d|%+.2e|%#x|%#o|%5.3d|%g|%G|%#.0f|%.0f|%06.1f'):format(
                'a', 7, 1234.5, 255, 8, -4, 1e5, 1e-5, 1, 2.5, -0.25))",
            "    a|7   |+1.23e+03|0xff|010| -004|100000|1E-05|1.|2|-000.2",
        ),
        (
            "local bytes, nan = buffer.create(8), tonumber('0') / 0
            for _, number in { nan, -nan } do
                buffer.writef64(bytes, 0, number)
                print(buffer.readu32(bytes, 4) == 0x7ff80000, string.pack('>f', number):byte(1, 2))
            end",
            "true\t127\t192\ntrue\t127\t192",
        ),
    ]);
}

pub(super) fn a_number_survives_being_written_and_read() {
    let body = "for _ = 1, 5000 do
        local whole, power = math.random(2 ^ 53), math.random(-1130, 970)
        local number = math.ldexp(whole, power)
        assert(tonumber(('%.17g'):format(number)) == number)
        assert(tonumber(('%.16e'):format(-number)) == -number)
        assert(tonumber(('0x%xp%d'):format(whole, power)) == number)
        assert(tonumber(('0X0.%014XP%+d'):format(whole, power + 56)) == number)
        assert(tonumber(('%o'):format(whole), 8) == whole)
    end
    print('all')";
    assert_eq!(Game::new(Fast).output(body), "all");
}
