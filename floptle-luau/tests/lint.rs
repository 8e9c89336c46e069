//! The lint is part of the tool and never of a player, so these run on the desktop alone.

use floptle_luau::{Finding, Host, Settings, VectorMode, lint_vectors};

#[track_caller]
fn lint(source: &str) -> Vec<Finding> {
    lint_vectors("a.luau", source.as_bytes(), &["pos", "scale"]).unwrap_or_else(|f| panic!("{f}"))
}

/// Checks that the lines with findings are exactly those that end in `--!`.
#[track_caller]
fn assert_marked(source: &str) {
    let marked = source.lines().zip(1..).filter(|(text, _)| text.ends_with("--!"));
    let found: Vec<_> = lint(source).iter().map(|finding| finding.line).collect();
    assert_eq!(found, marked.map(|(_, line)| line).collect::<Vec<u32>>());
}

#[test]
fn each_finding_has_a_replacement() {
    for (source, replacement) in [
        ("node.pos.x = 5", "node.pos = node.pos:withX(5)"),
        ("(node.pos :: any).x = 5", "node.pos = node.pos:withX(5)"),
        ("node.pos.y += 2", "node.pos = node.pos:withY(node.pos.y + 2)"),
        ("node.scale['z'] *= a + b", "node.scale = node.scale:withZ(node.scale['z'] * (a + b))"),
        ("local p = node.pos p.x, n, p.y = p.y, 1, p.x", "p, n = p:withX(p.y):withY(p.x), 1"),
        ("local p = node.pos p.x, p.y = f()", "p = p:withX(...):withY(...)"),
        ("node.pos[ [[y]] ], node.pos[`z`] = 1, 2", "node.pos = node.pos:withY(1):withZ(2)"),
        (
            "f(part1)[g()].pos.x += 1",
            "do local part2 = f(part1); local part3 = g(); \
             part2[part3].pos = part2[part3].pos:withX(part2[part3].pos.x + 1) end",
        ),
        ("repeat local v = vec3() until type(v) == `vector`", "typeof(v) == \"vector\""),
        ("if type(it) ~= 'userdata' then end", "typeof(it) ~= \"vector\""),
        ("print(type(vec3()))", "typeof(vec3())"),
    ] {
        let found: Vec<_> = lint(source).into_iter().map(|finding| finding.replacement).collect();
        assert_eq!(found, [replacement]);
    }
    let expected = "a.luau:2: `n.pos` is a vector, and a `fast` one cannot be changed\n    \
                    - n.pos.x = 1\n    + n.pos = n.pos:withX(1)";
    assert_eq!(lint("\u{feff}\r\n  n.pos.x = 1\r\n")[0].to_string(), expected);
}

#[test]
fn a_finding_says_what_its_replacement_leaves_to_do() {
    for (source, advice) in [
        ("local v = vec3() v.x = 1", "cannot be changed"),
        ("const v = vec3() v.x = 1", "; declare it `local`"),
        ("function f(v: vector) v.x = 1 end", "if the caller needs it"),
        ("for _, v in { vec3() } do v.x = 1 end", "where the old one came from"),
        ("vec3().x = 1", "where the old one came from"),
    ] {
        let message = lint(source).remove(0).message;
        assert!(message.ends_with(advice), "{source}: {message}");
    }
}

#[test]
fn a_test_for_another_type_is_left_alone() {
    assert_marked(
        "local v = vec3()\nprint(type(v) == 'number', type(v) ~= 'table')\nprint(type(v) == 'vector') --!",
    );
}

#[test]
fn a_script_with_the_replacements_does_the_same_with_fast_vectors() {
    let exact = "local v, t = vec3(1, 2, 3), { at = vec3(8, 4, 2) }
        v.x, v.y = v.y, v.x
        v.z -= 1 - 3
        t.at.x /= if v.x > 1 then 2 else 4
        t.at.y //= 3
        local calls = 0
        local function get() calls += 1 return t end
        get().at.z += 1
        print(v, t.at, calls, type(v) == 'userdata')";
    let fast =
        lint(exact).iter().fold(exact.to_owned(), |s, f| s.replace(&f.found, &f.replacement));
    assert_eq!(lint(&fast), []);
    for (vectors, source) in [(VectorMode::Exact, exact), (VectorMode::Fast, &fast)] {
        let mut host =
            Host::new(String::new(), Settings { vectors, ..Settings::default() }).unwrap();
        host.on_print(|printed, line| printed.push_str(line));
        let script = host.load("a.luau", source).unwrap();
        host.add_instance(script, ());
        assert_eq!(host.world(), "2, 1, 5\t4, 1, 3\t1\ttrue", "{source}");
    }
}

#[test]
fn vectors_are_followed() {
    assert_marked(
        "local later
        local function nudge(v, amount)
            v.x += amount --!
            amount.x = 1
        end
        local function make() return vec3(0, 0, 0) end
        local function typed(a: vector, b: number, c: vec3?): vector
            a.x = 1 --!
            c.x = 1 --!
            return unknown()
        end
        function update(node)
            later.y = 0 --!
            local alias = node.pos
            local again, count = alias, 0
            again.x = 1 --!
            nudge(again, count)
            local sum = -(unknown + alias * 2)
            sum.z = 1 --!
            local made, unit = make(), thing:normalize()
            made.x = 1 --!
            unit.x = 1 --!
            typed().x = 1 --!
            local maybe = if count > 0 then nil else ready and alias or nil
            maybe[axis] = 1 --!
            local cast = unknown :: vector
            cast.x = 1 --!
            print(`{type(alias)}`) --!
        end
        function start()
            later = vec3()
            local path = {}
            table.insert(path, vec3())
            path[1].x = 1 --!
            for _, point in ipairs(path) do
                point.x = 1 --!
            end
        end
        function Ship:steer(by)
            self.velocity.x = 1 --!
            by.y = 1 --!
        end
        function Ship.new() return setmetatable({ velocity = vec3() }, Ship) end
        Ship.new():steer(vec3())",
    );
}

#[test]
fn what_is_not_a_vector_is_left_alone() {
    assert_marked(
        "-- node.pos.x = 1
        --[[ node.pos.x = 1 ]]
        local text = 'node.pos.x = 1' .. [[type(v) == 'userdata']] .. `node.pos.x = {1}`
        local point = { x = 1, pos = { x = 2 } }
        point.x = 3
        point.pos.x += 1
        local inner = point.pos
        inner.y = node.pos.y
        node.pos = vec3(point.x, node.pos.y, 0)
        local p = node.pos
        do
            local p = { x = 0 }
            p.x = 1
        end
        local function shadow(p) p.x = 1 end
        for p = 1, 2 do print(type(p) == 'userdata') end
        p.x = 1 --!
        p = { x = 0 }
        p.x = 1
        print(type(point) == 'userdata', type(unknown) == 'table', typeof(node.pos) == 'vector')",
    );
}

#[test]
fn all_of_luaus_syntax_is_read() {
    assert_marked(
        "--!strict
        export type Pair<K, V = K> = { read key: K, write value: V, [string]: (K, ...V) -> ...any }
        type Shape = 'a' | 'b' | ({ kind: typeof(f(1)) } & Other.Type<number, ...string>)
        type Callback<T...> = <U>(name: U, T...) -> (U?, T...)
        type Leading = | 'a' | 'b'
        type List = { number }
        export type function pick(t) return t end
        @native local function id<T>(value: T, ...: number): T return value end
        @[deprecated { use = 'id' }] function old(): () end
        const limit: number = 0b_1010_1010 // 0x_FF + 1_000.5e-3
        local got = id<<number>>(limit)
        local type, continue, export, read, const = 1, 2, 3, 4, 5
        for i: number, v: string in {} :: { string } do if i > 1 then continue end end
        type, continue = type(got), got
        for i: number = 1, 2 do local same: typeof(i) = (i :: any) :: number + 1 end
        type Methods = { f: (self: Methods) -> number, g: () -> (); h: Array<Array<number>>? }
        local function pack<T, U...>(first: T, ...: U...): U... end
        got:method 'a' got:method { 1 } got:method<<number>>(1)
        repeat local done = true until done
        local s = '\\u{48}\\z
            ' .. `a {got} \\{ {`{1}`}` .. [==[ ]] ]==];
        s ..= 'x'; got ^= 2; got %= 3
        print 'a' print { 1; 2 }
        node.pos.x = 1 --!",
    );
}

#[test]
fn a_bad_script_is_an_error_and_a_deep_one_is_no_crash() {
    let fault = lint_vectors("a.luau", b"\nlocal = 1", &[]).unwrap_err();
    assert_eq!((fault.line, fault.column), (2, Some(7)));
    assert_marked(&format!("local n = 1{}\nnode.pos.x = n --!", " + 1".repeat(900)));
}
