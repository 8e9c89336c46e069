//! What an author is told when a script is wrong.

use floptle_luau::{Code, FaultKind, VectorMode, compile};

use super::game::{Game, assert_messages};

pub(super) fn a_nil_field_is_named_with_its_line() {
    let fault = Game::new(VectorMode::Fast).fault("\n\t  local x = node.postion.x -- oops");
    let expected = "main.luau:2: `node.postion` is nil, and `.x` was read from it; did you mean \
                    `pos`?\n    2 | local x = node.postion.x -- oops";
    assert_eq!(fault.to_string(), expected);
}

pub(super) fn indexing_nil_is_explained() {
    assert_messages(&[
        ("node.parent.name = 'a'", "`node.parent` is nil, and `.name` was written to it"),
        ("local target\ntarget:moveBy(1)", "`target` is nil, and `:moveBy()` was called on it"),
        ("print(camra.pos)", "`camra` is nil, and `.pos` was read from it; did you mean `camera`?"),
        (
            "local enemy = {}\nprint(enemey.hp)",
            "`enemey` is nil, and `.hp` was read from it; did you mean `enemy`?",
        ),
        (
            "local t = { items = {} }\nprint(t.itmes[1])",
            "`t.itmes` is nil, and it was indexed; did you mean `items`?",
        ),
        ("local list = {}\nprint(list[1].hp)", "`list[1]` is nil, and `.hp` was read from it"),
        (
            "local function find(_) end\nprint(find('a').pos)",
            "`find('a')` is nil, and `.pos` was read from it",
        ),
        (
            "print(`at {node.pso.x}`)",
            "`node.pso` is nil, and `.x` was read from it; did you mean `pos`?",
        ),
        ("print('a.x', node.parent.x) -- b.x", "`node.parent` is nil, and `.x` was read from it"),
        ("print(node.pos.x - node.parent.x)", "`node.parent` is nil, and `.x` was read from it"),
        ("local x = node.parent\n.x", "`node.parent` is nil, and `.x` was read from it"),
    ]);
}

pub(super) fn calls_and_arithmetic_on_nil_are_explained() {
    assert_messages(&[
        ("print(math.flor(1))", "`math.flor` is nil, and it was called; did you mean `floor`?"),
        ("scene.spwan({})", "`scene.spwan` is nil, and it was called; did you mean `spawn`?"),
        (
            "local it = setmetatable({}, { __index = { jump = print } })\nit:jmup()",
            "`it` has no method `jmup`; did you mean `jump`?",
        ),
        (
            "local speed = 1\nprint(2 * sped * speed)",
            "`sped` is nil, and it was used in arithmetic with `*`; did you mean `speed`?",
        ),
        ("total += 1", "`total` is nil, and it was used in arithmetic with `+=`"),
        (
            "node.pos = node.pos + node.velocity",
            "`node.velocity` is nil, and it was used in arithmetic with `+`",
        ),
        ("local n\nprint(-n)", "`n` is nil, and it was used in arithmetic with `-`"),
        (
            "print('a' .. node.name .. node.nmae)",
            "`node.nmae` is nil, and it was joined to a string; did you mean `name`?",
        ),
        (
            "if node.speed > node.limit then end",
            "`node.limit` is nil, and it was compared with `>`",
        ),
        ("print(#node.parent)", "`node.parent` is nil, and its length was taken"),
        ("for _ in node.parent do end", "`node.parent` is nil, and a `for` loop was run over it"),
        (
            "node:moveBy(camera.postion)",
            "Node.moveBy: argument 1 (step): expected a vector, got nil; \
             `camera.postion` is nil; did you mean `pos`?",
        ),
    ]);
}

pub(super) fn an_ambiguous_line_is_quoted_and_nothing_is_named() {
    let prelude = "local a, b, list = nil, nil, { { x = 1 } }\n";
    for line in ["print(a.x + b.x)", "print(list[1].x + list[2].x)"] {
        let fault = Game::new(VectorMode::Fast).fault(&format!("{prelude}{line}"));
        assert_eq!(fault.message, "attempt to index nil with 'x'");
        assert_eq!(fault.quote.as_deref(), Some(line));
    }
}

pub(super) fn explaining_runs_none_of_the_script() {
    let mut game = Game::new(VectorMode::Fast);
    game.fault(
        "local t = setmetatable({}, { __index = function() print('ran') end })\nlocal _ = t.a.x",
    );
    assert_eq!(game.printed(), "ran");
}

pub(super) fn habits_from_other_luas_get_a_cure() {
    for (body, cure) in [
        ("for _ = 1, 2 do\ngoto continue end", "`continue`"),
        ("\n::top::", "no labels"),
        ("\nprint(bit.band(1, 2))", "`bit32`"),
        ("\nloadstring('return 1')()", "`require`"),
        ("\nprint(os.time())", "`clock`"),
        ("\ncoroutine.yield()", "`coroutine.wrap`"),
    ] {
        let fault = Game::new(VectorMode::Fast).fault(body);
        assert!(fault.line == 2 && fault.message.contains(cure), "{fault}");
    }
}

pub(super) fn anything_can_be_raised() {
    assert_messages(&[
        ("error('plain')", "plain"),
        ("error('placeless', 0)", "placeless"),
        ("error(42)", "42"),
        ("error()", "`error` was called with nil in place of a message"),
        ("error({})", "`error` was called with table in place of a message"),
        ("error(setmetatable({}, { __tostring = function() return 'shown' end }))", "shown"),
        ("local function check() error('blame the caller', 2) end\ncheck()", "blame the caller"),
    ]);
    let body = "coroutine.wrap(function()\nlocal it\nprint(it.x)\nend)()";
    let fault = Game::new(VectorMode::Fast).fault(body);
    assert_eq!((fault.line, &*fault.message), (3, "`it` is nil, and `.x` was read from it"));
    assert!(Game::new(VectorMode::Fast).fault("error(('x'):rep(1e6))").message.len() <= 2_000);
}

pub(super) fn a_repeating_fault_is_reported_once_with_a_count() {
    let mut game = Game::new(VectorMode::Fast);
    game.add("bad.luau", "local n = 0\nfunction update() n -= 1.5 error(`hp is {n}`) end");
    game.add("noisy.luau", "local s = ''\nfunction update() s ..= 'a' error(s) end");
    game.add("good.luau", "function update() print('on') end");
    for _ in 0..60 {
        assert!(!game.host.call_all("update", ()));
    }
    assert_eq!(game.printed().lines().count(), 60);
    let faults = game.host.take_faults();
    assert!(faults[0].to_string().starts_with("bad.luau:2: hp is -1.5 (60 times)\n"));
    assert_eq!(faults.len(), 9);
    game.host.call_all("update", ());
    assert_eq!(game.host.take_faults(), []);
    assert_eq!(game.host.faults().iter().map(|fault| fault.count).sum::<u64>(), 122);
}

pub(super) fn without_source_the_file_and_line_remain() {
    let source = b"function start(node)\n  print(node.postion.x)\nend";
    let mut game = Game::new(VectorMode::Fast);
    game.add("a/b.luau", Code::Bytecode(compile("b", source, VectorMode::Fast).expect("valid")));
    game.host.call_all("start", ());
    assert_eq!(game.only_fault().to_string(), "a/b.luau:2: attempt to index nil with 'x'");
}

pub(super) fn a_syntax_error_has_line_and_column() {
    for (source, line, column) in [
        ("local = 1", 1, 7),
        ("print(1)\r\n\tprint('é', f(1), ))", 2, 19),
        ("local s = `a {1} b` + * 2", 1, 23),
        ("if true then\n", 2, 1),
        ("local x = 1 local s = 'open", 1, 23),
    ] {
        let fault = compile("a.luau", source.as_bytes(), VectorMode::Exact).expect_err(source);
        assert_eq!(
            (fault.kind, fault.line, fault.column),
            (FaultKind::Load, line, Some(column)),
            "{fault}"
        );
        assert!(fault.to_string().starts_with(&format!("a.luau:{line}:{column}: ")));
    }
}

pub(super) fn a_local_is_not_taken_for_a_missing_library() {
    assert_messages(&[(
        "local package = camera.parent\nprint(package.weight)",
        "`package` is nil, and `.weight` was read from it",
    )]);
}

pub(super) fn a_script_hears_the_same_from_source_and_from_bytecode() {
    let source = "local function deep(node) return node.postion.x end
        function update(node, turn)
            print(pcall(deep, node))
            print(xpcall(deep, debug.traceback, node))
            print(coroutine.resume(coroutine.create(deep), node))
            local names = { hp = 1, 'a', 'b' }
            if turn < 3 then return deep(node) elseif turn < 5 then return names[names[turn - 2]].x end
            math.floor(names.hpp)
        end";
    let bytecode = compile("a.luau", source.as_bytes(), VectorMode::Exact).expect("valid");
    let [(printed, faults), (printed_by_bytecode, faults_of_bytecode)] =
        [source.into(), Code::Bytecode(bytecode)].map(|code| {
            let mut game = Game::new(VectorMode::Exact);
            game.add("a.luau", code);
            (1..=6).for_each(|turn| _ = game.host.call_all("update", turn));
            (game.printed(), game.host.faults())
        });
    assert_eq!(printed, printed_by_bytecode);
    assert!(printed.contains("a.luau:1 function deep"), "{printed}");
    assert!(faults[0].message.contains("did you mean `pos`"), "{faults:?}");
    for faults in [faults, faults_of_bytecode] {
        let heard: Vec<_> = faults.iter().map(|it| (it.line, &*it.raised, it.count)).collect();
        let expected = [
            (1, "attempt to index nil with 'x'", 2),
            (7, "attempt to index nil with 'x'", 2),
            (8, "invalid argument #1 to 'floor' (number expected, got nil)", 2),
        ];
        assert_eq!(heard, expected);
    }
}
