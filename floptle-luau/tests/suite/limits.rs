//! A script that runs away is stopped, however it tries to carry on.

use std::time::Duration;

use floptle_luau::{Code, Fault, FaultKind, Limits, PORTABLE_MATH, VectorMode, compile};

use super::game::Game;

/// Ways to run `trouble` that could swallow its error. Each is on line 3.
const GUARDS: &[&str] = &[
    "trouble()",
    "pcall(trouble)",
    "while true do pcall(trouble) end",
    "xpcall(trouble, function() while true do end end)",
    "coroutine.resume(coroutine.create(trouble))",
    "coroutine.wrap(function() pcall(trouble) end)()",
    "coroutine.wrap(function() pcall(function() table.sort({ 1, 2 }, trouble) end) end)()",
    "pcall(function() return setmetatable({}, { __index = trouble }).x end)",
];

const PATIENT: Limits =
    Limits { call_time: Duration::MAX, heap_bytes: 64 << 20, call_depth: 20_000 };

/// Checks that `trouble` stops its script at line 1 under each guard, and that others go on.
#[track_caller]
fn assert_stops(limits: Limits, kind: FaultKind, trouble: &str) {
    for guard in GUARDS {
        let mut game = Game::new(VectorMode::Exact);
        let source = format!(
            "local function trouble() {trouble} end\nfunction update()\n\
             {guard}\nprint('survived') end"
        );
        let bad = game.add("bad.luau", &*source).expect("loads");
        game.add("good.luau", "function update() print('on') end");
        game.host.set_limits(limits);
        game.host.call_all("update", ());
        game.host.call_all("update", ());
        assert_eq!(game.printed(), "on\non", "{source}");
        let fault = game.only_fault();
        assert_eq!((fault.kind, &*fault.file, fault.count), (kind, "bad.luau", 1), "{source}");
        assert_eq!(fault.line, 1, "{fault}\n{source}");
        assert!(!game.host.is_running(bad));
    }
}

fn hasty() -> Limits {
    Limits { call_time: Duration::from_millis(10), ..PATIENT }
}

pub(super) fn an_endless_call_is_stopped() {
    assert_stops(hasty(), FaultKind::Timeout, "while true do end");
    assert_stops(hasty(), FaultKind::Timeout, "('a'):rep(60):find(('a*'):rep(30) .. 'b')");
}

pub(super) fn a_timeout_stops_every_copy() {
    let mut game = Game::new(VectorMode::Fast)
        .with_module("spin.luau", "return function()\nrepeat until false end");
    let source = "local spin = require('spin') function update() print('entered') spin() end";
    let script = game.host.load("bad.luau", source).expect("valid");
    let copies = [(); 3].map(|()| game.host.add_instance(script, ()).expect("runs"));
    game.host.set_limits(hasty());
    game.host.call_all("update", ());
    assert_eq!(game.printed(), "entered");
    let expected =
        "spin.luau:2: one call ran for more than 10ms, so every copy of bad.luau was stopped";
    assert!(game.only_fault().to_string().starts_with(expected));
    assert!(!copies.iter().any(|&copy| game.host.is_running(copy)));
    assert_eq!(game.host.add_instance(script, ()), None);
}

pub(super) fn every_way_into_a_script_is_timed() {
    for body in [
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
        "end while true do end do",
        "require('spin')",
        "scene.later(function() while true do end end)",
    ] {
        let mut game = Game::new(VectorMode::Fast).with_module("spin.luau", "while true do end");
        game.host.set_limits(hasty());
        game.play(body);
        if let Some(timer) = game.host.world_mut().timers.pop() {
            game.host.call_function(&timer, ());
            game.host.call_function(&timer, ());
        }
        let fault = game.only_fault();
        assert_eq!((fault.kind, fault.count), (FaultKind::Timeout, 1), "{body}");
    }
    let mut game = Game::new(VectorMode::Fast);
    game.host.set_limits(hasty());
    assert!(game.host.with_lua(|lua| lua.load("while true do end").exec()).is_err());
    assert_eq!(game.output("print('on')"), "on");
}

pub(super) fn a_full_heap_stops_the_script() {
    let small = Limits { heap_bytes: 1 << 20, ..PATIENT };
    for trouble in [
        "local list while true do list = { list, 1, 2, 3, 4, 5, 6, 7, 8 } end",
        "local list = table.create(30000) for i = 1, 30000 do list[i] = vec3(i, i, i) end",
        "local _ = string.rep('x', 1e9)",
    ] {
        assert_stops(small, FaultKind::Memory, trouble);
    }
}

pub(super) fn the_script_that_filled_the_heap_is_the_one_stopped() {
    let mut game = Game::new(VectorMode::Fast);
    game.host.set_limits(Limits { heap_bytes: 8 << 20, ..PATIENT });
    let hoarder = game.add("hoarder.luau", "kept = buffer.create(6.5e6)").expect("fits");
    game.add("modest.luau", "function update() print(buffer.len(buffer.create(2e6))) end");
    game.host.call_all("update", ());
    game.host.call_all("update", ());
    assert!(
        game.only_fault().to_string().ends_with("8 MiB, so every copy of hoarder.luau was stopped")
    );
    assert!(!game.host.is_running(hoarder));
    assert_eq!(game.printed(), "2000000");
}

pub(super) fn garbage_does_not_count_against_the_heap() {
    let mut game = Game::new(VectorMode::Fast);
    game.host.set_limits(Limits { heap_bytes: 8 << 20, ..PATIENT });
    let body = "local kept = {}
        for i = 1, 4400 do kept[i] = table.create(60, i) end
        for i = 1, 30000 do kept[i % 4400 + 1] = table.create(60, i) end";
    game.output(body);
}

pub(super) fn runaway_recursion_is_stopped() {
    for trouble in [
        "trouble()",
        "pcall(trouble)",
        "local t = setmetatable({}, { __index = function(t, k) return t[k] end }) return t.x",
        "coroutine.resume(coroutine.create(trouble))",
        "string.gsub('a', 'a', trouble)",
    ] {
        assert_stops(PATIENT, FaultKind::Recursion, trouble);
    }
}

pub(super) fn the_depth_limit_is_settable() {
    let dive =
        |depth: u32| format!("local function f(n) if n > 0 then f(n - 1) end end f({depth})");
    let mut game = Game::new(VectorMode::Fast);
    game.output(&dive(19_000));
    game.host.set_limits(Limits { call_depth: 100, ..PATIENT });
    game.output(&dive(90));
    assert_eq!(game.fault(&dive(101)).kind, FaultKind::Recursion);
}

pub(super) fn a_timeout_across_scripts_stops_the_one_that_ran_on() {
    for (caller, callee, culprit, printed) in [
        ("scene.tellAll()", "while true do end", "callee.luau", "on\non"),
        ("while true do scene.tellAll() end", "for _ = 1, 600 do end", "caller.luau", ""),
    ] {
        let mut game = Game::new(VectorMode::Fast);
        game.add("callee.luau", &*format!("scene.later(function() {callee} end)").repeat(3));
        game.add("caller.luau", &*format!("function update() {caller} print('on') end"));
        game.host.set_limits(hasty());
        game.host.call_all("update", ());
        game.host.call_all("update", ());
        let fault = game.only_fault();
        assert!(fault.message.ends_with(&format!("copy of {culprit} was stopped")), "{fault}");
        assert_eq!((fault.count, &*game.printed()), (1, printed));
    }
}

pub(super) fn a_function_that_the_engine_keeps_is_stopped_with_its_own_file() {
    for (kept, effect, goes_on) in [
        ("require('spin')", "the engine will call no function of spin.luau again", true),
        (
            "require('wrap')(function() require('spin')() end)",
            "every copy of a.luau was stopped",
            false,
        ),
    ] {
        let mut game = Game::new(VectorMode::Fast)
            .with_module("spin.luau", "return function() while true do end end")
            .with_module(
                "wrap.luau",
                "return function(f) return function() coroutine.wrap(f)() end end",
            );
        let script = game.add("a.luau", &*format!("scene.later({kept})")).expect("loads");
        game.host.set_limits(hasty());
        let timer = game.host.world_mut().timers.remove(0);
        game.host.call_function(&timer, ());
        let fault = game.only_fault();
        assert!(fault.message.ends_with(effect), "{fault}");
        assert_eq!(game.host.is_running(script), goes_on);
    }

    let mut game = Game::new(VectorMode::Fast);
    let script = game.add("a.luau", "local function f() f() end scene.later(f)").expect("loads");
    let timer = game.host.world_mut().timers.remove(0);
    game.host.call_function(&timer, ());
    assert!(
        game.only_fault().message.ends_with("the call was stopped") && game.host.is_running(script)
    );
}

pub(super) fn a_scripts_own_error_is_no_breach_and_its_text_has_a_bound() {
    let mut game = Game::new(VectorMode::Fast);
    let body = "print(pcall(error, 'not enough memory'), (pcall(error, 'NPC stack overflow')))";
    assert_eq!(game.output(body), "false\tfalse");
    assert_eq!(game.output("print((pcall(assert, false, 'C stack overflow')))"), "false");
    let fault = game.fault("print(table.unpack(table.create(4000, string.rep('a', 2e6))))");
    assert!(fault.message.ends_with("over 64 MiB"), "{fault}");
}

/// The tick on which `source` is stopped, the fault, and the value of a module's `turns` by then.
/// None may change when the script is compiled beforehand, or the collector runs at other times.
#[track_caller]
fn breach_of(limits: Limits, source: &str) -> String {
    let source = format!("local count = require('count') {source}");
    let bytecode = compile("bad.luau", source.as_bytes(), VectorMode::Exact).expect("valid");
    let play = |code: Code, collects: bool| {
        let mut game =
            Game::new(VectorMode::Exact).with_module("count.luau", "return { turns = 0 }");
        game.add("busy.luau", "function update() for _ = 1, 20 do table.create(500) end end");
        let bad = game.add("bad.luau", code).expect("loads");
        game.host.set_limits(limits);
        let mut tick = 0;
        while game.host.is_running(bad) && tick < 100 {
            tick += 1;
            game.host.set_clock(tick.into());
            game.host.call_all("update", tick);
            if collects {
                game.host.lua().gc_collect().expect("collects");
            }
        }
        let Fault { file, line, raised, .. } = game.only_fault();
        format!("{tick} {file}:{line}: {raised}; {}", game.output("print(require('count').turns)"))
    };
    let found = play((*source).into(), false);
    assert_eq!(play(Code::Bytecode(bytecode), true), found);
    found
}

pub(super) fn work_runs_out_at_the_same_step_everywhere() {
    let limits = Limits { call_time: Duration::from_millis(1), ..PATIENT };
    let stopped = "one call ran for more than 1ms, so every copy of bad.luau was stopped";
    let endless = "function update() while true do count.turns += 1 end end";
    assert_eq!(breach_of(limits, endless), format!("1 bad.luau:1: {stopped}; 200001"));
    if !PORTABLE_MATH {
        return;
    }
    // The first four fall back from their fast calls whenever the collector is due.
    let growing = "function update(node, tick) for i = 1, tick * 100 do
            local text = tostring(i) .. string.char(65, 66) .. string.sub('abcdef', 2, 4)
            local list = { table.unpack(table.create(i % 90, text)) }
            table.sort(list) table.insert(list, 1, (text:find('c', 1, true))) table.find(list, 0)
            node:moveBy(vec3(1, 0, 0)) count.turns += 1
        end end";
    assert_eq!(breach_of(limits, growing), format!("5 bad.luau:4: {stopped}; 1433"));
}

pub(super) fn the_heap_fills_on_the_same_tick_everywhere() {
    if !PORTABLE_MATH {
        return;
    }
    let limits = Limits { heap_bytes: 2 << 20, ..PATIENT };
    let leak = "local kept = {} function update(_, tick) for i = 1, 40 do
            count.turns += 1
            kept[`{tick} {i}`] = { function() return i end, vec3(i, 0, 0), coroutine.create(print) }
        end end";
    let expected = "36 bad.luau:1: the scripts ran out of memory at their limit of 2 MiB, so every \
                    copy of bad.luau was stopped; 1425";
    assert_eq!(breach_of(limits, leak), expected);
}

pub(super) fn another_hosts_work_does_not_count() {
    let mut game = Game::new(VectorMode::Fast);
    let nest = game.host.add_function("nest", |_| {
        let mut inner = Game::new(VectorMode::Fast);
        inner.host.set_limits(Limits { call_time: Duration::from_millis(1), ..PATIENT });
        Ok(inner.fault("while true do end").kind == FaultKind::Timeout)
    });
    nest.expect("is new");
    assert_eq!(game.output("print(nest())"), "true");
}

pub(super) fn a_call_that_is_held_up_goes_on() {
    let mut game = Game::new(VectorMode::Fast);
    // As when the process is suspended, for longer than even the stopwatch would allow.
    let stall = game.host.add_function("stall", |_| {
        let began = web_time::Instant::now();
        while began.elapsed() < Duration::from_millis(1100) {}
        Ok(())
    });
    stall.expect("is new");
    game.host.set_limits(hasty());
    assert_eq!(game.output("for i = 1, 2e4 do if i == 1e4 then stall() end end print('on')"), "on");
}

pub(super) fn an_endless_loop_over_slow_calls_is_stopped() {
    let mut game = Game::new(VectorMode::Fast);
    game.host.set_limits(Limits { call_time: Duration::from_millis(100), ..PATIENT });
    // Comparing counts as no work, so the steps alone would allow this hours.
    let body = "local a, b = ('a'):rep(1e7), ('a'):rep(1e7 + 1) while a < b do end";
    assert_eq!(game.fault(body).kind, FaultKind::Timeout);
}
