//! One set of vector behaviour in both modes, and the few ways in which the modes differ.

use floptle_luau::VectorMode::{Exact, Fast};
use floptle_luau::{DVec3, FaultKind};

use super::game::{Game, NodeId, assert_messages, assert_outputs};

pub(super) fn operators_agree() {
    assert_outputs(&[
        (
            "local a, b = vec3(1, 2, 3), vec3(4, 6, 8) print(a + b, b - a, -a)",
            "5, 8, 11\t3, 4, 5\t-1, -2, -3",
        ),
        ("local a = vec3(1, 2, 4) print(a * 2, 2 * a, a * a)", "2, 4, 8\t2, 4, 8\t1, 4, 16"),
        (
            "local a = vec3(1, 2, 4) print(a / 2, 4 / a, a / a, a // 2)",
            "0.5, 1, 2\t4, 2, 1\t1, 1, 1\t0, 1, 2",
        ),
        (
            "print(vec3(1, 2, 3) == vec3(1, 2, 3), vec3(1, 2, 3) == vec3(1, 2, 4), vec3() == 0)",
            "true\tfalse\tfalse",
        ),
        (
            "print(vec3(), vec3(1, 2), vec3(vec3(1, 2, 3)), typeof(vec3()))",
            "0, 0, 0\t1, 2, 0\t1, 2, 3\tvector",
        ),
        ("local v, axis = vec3(1, 2, 3), 'y' print(v.x, v[axis], v.Z)", "1\t2\t3"),
        (
            "print(vec3(0.1, 1e-7, 1e21), `{vec3(0 / 0, 1 / 0, -0.25)}`)",
            "0.1, 1e-07, 1e+21\tnan, inf, -0.25",
        ),
        ("print(vec3(1, 1, 1) + vector.create(1, 2, 3))", "2, 3, 4"),
    ]);
}

pub(super) fn methods_agree() {
    assert_outputs(&[
        ("local v = vec3(3, 4, 0) print(v:length(), v:lengthSquared())", "5\t25"),
        ("print(vec3(3, 4, 0):normalize(), vec3():normalise())", "0.6, 0.8, 0\t0, 0, 0"),
        (
            "print(vec3(1, 2, 3):dot(vec3(4, 5, 6)), vec3(1, 0, 0):cross(vec3(0, 1, 0)))",
            "32\t0, 0, 1",
        ),
        (
            "print(vec3():lerp(vec3(2, 4, 8), 0.25), vec3(1, 1, 1):distance(vec3(4, 5, 1)))",
            "0.5, 1, 2\t5",
        ),
        (
            "local v = vec3(1, 2, 3) print(v:withX(9), v:withY(9), v:withZ(9), v)",
            "9, 2, 3\t1, 9, 3\t1, 2, 9\t1, 2, 3",
        ),
    ]);
}

pub(super) fn mistakes_are_named() {
    assert_messages(&[
        ("vec3():lenght()", "a vector has no `lenght`; did you mean `length`?"),
        ("print(vec3().length)", "`length` is a vector's method; write `v:length(...)`"),
        ("vec3():x()", "`x` is a vector's field and not a method; write `v.x`"),
        ("print(vec3()[1])", "a vector's components are named `x`, `y` and `z`"),
        ("vec3():dot(3)", "vector.dot: argument 1: expected a vector, got a number"),
        ("vec3():lerp(vec3())", "vector.lerp: argument 2: expected a number, got nil"),
        ("vec3(1, '2', 3)", "vec3: argument 2 (y): expected a number, got a string"),
        ("print(vec3() + 1)", "attempt to perform arithmetic (add) on vector and number"),
        ("vec3().w = 1", "only `x`, `y` and `z` of a vector can be assigned to"),
        (
            "node.pos = vec3() / 0",
            "Node.pos: expected a finite vector, got nan, nan, nan; was it divided by zero?",
        ),
    ]);
}

pub(super) fn exact_vectors_keep_64_bits() {
    let mut game = Game::new(Exact);
    let body = "node.pos = vec3(1e9, 0, 0) node.pos += vec3(0.001, 0, 0) print(node.pos.x)";
    assert_eq!(game.output(body), "1000000000.001");
    assert_eq!(game.host.world().nodes[&NodeId(2)].pos, DVec3::new(1e9 + 0.001, 0.0, 0.0));
}

pub(super) fn exact_vectors_show_numbers_as_luau_does() {
    let body = "for power = -30, 30 do
        for _, digits in { 1, -1.5, 1 / 3, 9.999 } do
            local n = digits * tonumber('1e' .. power)
            assert(tostring(vec3(n, 0, 0)) == `{n}, 0, 0`, `{n} shows as {vec3(n, 0, 0)}`)
        end
    end";
    Game::new(Exact).output(body);
}

pub(super) fn assigning_a_component_of_a_field_moves_the_object() {
    for (body, expected) in [
        ("node.pos.x = 5", "5, 0, 0"),
        ("for _ = 1, 3 do node.pos.y += 2 end", "0, 6, 0"),
        ("node.pos.x, node.pos.z = 1, 2", "1, 0, 2"),
        ("local axis = 'z' node.pos[axis] = 4", "0, 0, 4"),
        ("node['pos'].x = 3", "3, 0, 0"),
        ("(node.pos).x = 3", "3, 0, 0"),
        ("(node.pos :: any).x = 3", "3, 0, 0"),
        ("((node.pos :: any) :: vector).x = 3", "3, 0, 0"),
        ("(node.pos :: typeof(node.pos) & any).x = 3", "3, 0, 0"),
        ("local o = { f = function(t) return t end } node.pos.x, o:f().y = 3, 4", "3, 0, 0"),
        (
            "local function f() return {} end node.pos.x, f'a'.y, f{}.y, f<<number>>().y = 3",
            "3, 0, 0",
        ),
        ("local function f(t) return t[1] end f{\nnode\n}['pos'].x = 3", "3, 0, 0"),
        (&format!("local t = {{ {} }}\n(node\n).pos.x = 3", "1, ".repeat(40)), "3, 0, 0"),
        ("node.pos.x\u{b}\u{c}= 3 -- then\rnode.pos.y = 4", "3, 4, 0"),
        ("node\n.pos\n.x\n= 7", "7, 0, 0"),
        ("camera.parent = node camera.parent.pos.x = 8", "8, 0, 0"),
        ("camera\n.parent = node camera\n.parent\n.pos.y += 1", "0, 1, 0"),
        ("camera.pos.y = 9 node.pos = camera.pos", "0, 9, 0"),
        ("for _, n in { { pos = vec3() }, node } do n.pos.x = 2 end", "2, 0, 0"),
    ] {
        assert_eq!(
            Game::new(Exact).output(&format!("{body}\nprint(node.pos)")),
            expected,
            "{body}"
        );
    }
    assert_eq!(Game::new(Exact).fault("node.forward.x = 1").message, "Node.forward is read-only");
    assert!(Game::new(Exact).fault("node.pos.x = 0 / 0").message.contains("finite"));
}

pub(super) fn a_copy_of_a_field_is_only_a_copy() {
    let body = "local copy, keep = node.pos, { pos = node.pos } node.pos.z = 1
        copy.x = 5
        keep.pos.y = 6
        print(node.pos, copy)";
    assert_eq!(Game::new(Exact).output(body), "0, 0, 1\t5, 0, 0");

    let mut game =
        Game::new(Exact).with_module("lift.luau", "return function(v) v.y = 7 return v end");
    let body = "node.pos.x = require('lift')(node.pos).x + 1\nprint(node.pos)";
    assert_eq!(game.output(body), "1, 0, 0");
    assert_eq!(game.output("print(vector.magnitude(vec3(3, 4, 0)))"), "5");
}

pub(super) fn a_write_to_a_fast_vector_names_the_cure() {
    for (body, cure) in [("node.pos.x = 5", "withX"), ("local v = vec3() v.y += 1", "withY")] {
        let fault = Game::new(Fast).fault(body);
        assert!(fault.line == 1 && fault.message.contains(cure), "{fault}");
    }
}

pub(super) fn a_far_position_warns_once_in_fast_mode() {
    let body = "node.pos = vec3(131072, 0, 0)
        for step = 1, 9 do node.pos = vec3(0, -131072 - step, 0) end
        node.pos = vec3(1e6, 0, 0)";
    let warning = Game::new(Fast).fault(body);
    assert_eq!((warning.kind, warning.line, warning.count), (FaultKind::Warning, 2, 1));
    assert!(warning.message.starts_with("Node \"hero\" is more than 131,072 m"), "{warning}");
    Game::new(Exact).output(body);

    let fleet = "for _ = 1, 50 do scene.spawn({ name = 'ship', pos = vec3(2e5, 0, 0) }) end";
    assert!(Game::new(Fast).fault(fleet).message.starts_with("Node \"ship\""));
}

pub(super) fn fast_vectors_allocate_nothing() {
    let source = "function update(node, dt)
        for _ = 1, 100 do node.pos = node.pos + vec3(dt, 1, 0):normalize() * dt end
    end";
    let counts = [Exact, Fast].map(|mode| {
        let mut game = Game::new(mode);
        game.add("mover.luau", source);
        game.add("idle.luau", "function update() end");
        game.host.call_all("update", 0.5);
        game.host.track_allocations(true);
        game.host.call_all("update", 0.5);
        let counted = game.host.take_allocations();
        assert_eq!(game.host.take_allocations(), []);
        counted.into_iter().map(|script| (script.file, script.count)).collect::<Vec<_>>()
    });
    assert_eq!(counts, [vec![("mover.luau".to_owned(), 500)], vec![]]);
}
