//! What scripts cannot reach or change.

use floptle_luau::{VectorMode, mlua};

use super::game::{Game, MODES, assert_outputs};

pub(super) fn nothing_leads_outside() {
    let absent = "io, package, load, loadstring, loadfile, dofile, \
                  collectgarbage, gcinfo, os.execute, os.time, os.date, os.getenv";
    assert_outputs(&[
        (&format!("print(next({{ {absent} }}))"), "nil"),
        ("_G.math = 1 print(_G.math, math.pi > 3, _G.string == string)", "1\ttrue\ttrue"),
        (
            "print(getfenv(0) == getfenv(1), getfenv(print) == _G, (pcall(setfenv, print, {})))",
            "true\ttrue\tfalse",
        ),
        ("print(debug.info(1, 'f') == start, debug.info(2, 'f'))", "true\tnil"),
    ]);
}

pub(super) fn shared_libraries_cannot_be_changed() {
    for body in [
        "math.sin = print",
        "rawset(string, 'rep', print)",
        "getmetatable('').__index = {}",
        "setmetatable(table, {})",
        "table.clear(scene)",
        "os.clock = print",
    ] {
        let fault = Game::new(VectorMode::Fast).fault(body);
        assert!(fault.message.contains("readonly"), "{fault}");
    }
    assert_outputs(&[("print(getmetatable(vec3()), getmetatable(node))", "vector\tNode")]);
}

pub(super) fn a_scripts_globals_are_its_own() {
    let mut game = Game::new(VectorMode::Fast);
    game.add("a.luau", "math = { pi = 3 } camera = 1 secret = 2 print(math.pi, camera)");
    assert_eq!(
        game.output("print(math.pi, camera.name, secret)"),
        "3\t1\n3.141592653589793\tcamera\tnil"
    );
}

pub(super) fn a_field_of_a_host_global_is_never_stale() {
    for mode in MODES {
        let mut game = Game::new(mode);
        let table = |game: &Game, level| {
            let config = game.host.lua().create_table_from([("level", level)]).expect("made");
            game.host.lua().globals().set("config", &config).expect("set");
            config
        };
        let config: mlua::Table = table(&game, 1);
        game.host.set_global("frame", 1).expect("set");
        let source = "function update()
            print(config.level, camera.pos.x, frame)
            config.level += 1
            camera.pos += vec3(1, 0, 0)
            print(config.level, camera.pos.x)
        end";
        let first = game.add("a.luau", source).expect("runs");
        game.host.call_all("update", ());
        config.set("level", 10).expect("set");
        game.host.set_global("frame", 2).expect("set");
        game.host.call_all("update", ());
        assert_eq!(game.printed(), "1\t0\t1\n2\t1\n10\t1\t2\n11\t2");

        game.host.remove_instance(first);
        game.add("a.luau", source);
        table(&game, 20);
        game.host.call_all("update", ());
        assert_eq!(game.printed(), "20\t2\t2\n21\t3");
    }
}

pub(super) fn the_engine_can_replace_a_library_before_loading() {
    let mut game = Game::new(VectorMode::Fast);
    let os = game.host.lua().create_table_from([("name", "toy")]).expect("made");
    game.host.lua().globals().set("os", os).expect("set");
    assert_eq!(game.output("print(os.name, os.clock)"), "toy\tnil");
}

pub(super) fn pcall_behaves_as_luaus_own() {
    assert_outputs(&[
        ("print(pcall(function(...) return ... end, 1, nil, 3))", "true\t1\tnil\t3"),
        ("print(pcall(error, 'no', 0))", "false\tno"),
        ("print(select(2, pcall(error, { code = 4 })).code, (pcall(nil)))", "4\tfalse"),
        ("print(xpcall(error, function(e) return e .. '!' end, 'no', 0))", "false\tno!"),
        ("print(xpcall(math.max, print, 1, 2))", "true\t2"),
        ("print(xpcall(error, error))", "false\terror in error handling"),
        (
            "print(pcall(function() error('stack overflow') end))",
            "false\tmain.luau:1: stack overflow",
        ),
        (
            "local step = coroutine.wrap(function()
                print(pcall(function() error(coroutine.yield(), 0) end))
                print(xpcall(function() return coroutine.yield() end, print))
            end)
            step() step('a') step('b')",
            "false\ta\ntrue\tb",
        ),
    ]);
}
