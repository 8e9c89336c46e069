use serde_json::json;

use crate::support::{BOX, Desk, Ran, checkout};

#[test]
fn a_project_gets_a_line_for_each_file_with_the_place_of_each_fault() {
    let desk = Desk::with_game(BOX);
    desk.floptle("check game").passes();
    desk.write("game/lib/bad.luau", "\u{feff}local a = 1\r\nlocal b = = 2\r\n");
    let lines = desk.floptle("check --json game").fails(&[]).json_lines();
    assert_eq!(lines.iter().map(|line| &line["ok"]).collect::<Vec<_>>(), [true, false, true]);
    let error = &lines[1]["errors"][0];
    assert_eq!([&error["line"], &error["column"]], [&json!(2), &json!(11)]);

    desk.write("game/floptle.toml", "\nvec3 = 'quick'");
    let line = &desk.floptle("check --json game").fails(&[]).json_lines()[0];
    assert!(
        line["file"].as_str().unwrap().ends_with("floptle.toml") && line["errors"][0]["line"] == 2
    );
}

#[test]
fn a_shader_that_a_browser_would_refuse_fails_the_check_and_the_export() {
    let desk = Desk::with_game(BOX);
    let shader = "@fragment fn main(@location(0) x: f32) -> @location(0) vec4f {\r
        if x > 0.5 { return vec4f(); }\r
        return vec4f(dpdx(x));\r
    }";
    desk.write("game/bad.wgsl", format!("\u{feff}{shader}"))
        .write("good.wgsl", shader.replace("dpdx", "abs"));
    let lines = desk.floptle("check --json good.wgsl game/bad.wgsl").fails(&[]).json_lines();
    assert_eq!(lines[0], json!({ "file": "good.wgsl", "ok": true, "errors": [] }));
    assert!(lines[1]["ok"] == false && lines[1]["errors"][0]["line"] == 3, "{}", lines[1]);
    desk.floptle("check game").fails(&["bad.wgsl:3", "dpdx(x)"]);
    desk.export().fails(&["bad.wgsl:3"]);
}

#[test]
fn the_lint_gives_file_line_and_replacement() {
    let desk = Desk::with_game("local t = { x = 1 }\nt.x = 2 -- node.pos.x = 1");
    assert_eq!(desk.floptle("lint --vec3 game").passes().out, "");
    desk.write("game/lib/a.luau", "function update(node)\n  node.scale.y += 2\nend");
    for path in ["game", "game/lib/a.luau"] {
        let out = desk.floptle(&format!("lint --vec3 {path}")).fails(&[]).out;
        assert!(
            out.starts_with("lib/a.luau:2:") && out.contains("node.scale:withY(node.scale.y + 2)"),
            "{out}"
        );
    }
}

#[test]
fn files_that_scripts_name_must_exist() {
    let desk = Desk::with_game(
        "-- 'a.glb'\nlocal a = { 'Art\\\\b.PNG', n .. '1.png', ('%d.png'):format(1) }\naudio.play(\"c.ogg\")\n\
         print('Drop a file such as d.png') require('./main') require 'lib/e'",
    );
    let err = desk
        .write("game/art/b.PNG", "")
        .floptle("check game")
        .fails(&["main.luau:2", "there is art/b.PNG", "main.luau:3: c.ogg", "lib/e.luau"])
        .err;
    assert_eq!(err.matches("no such file").count(), 3, "{err}");
    desk.floptle(&format!("check {}", crate::support::checkout().join("examples/game").display()))
        .passes();
}

#[test]
fn an_address_or_the_ending_of_a_name_is_no_missing_file() {
    let desk = Desk::with_game("local a, b = 'https://example.com/a.png', '_two.luau'");
    desk.write("game/level_two.luau", "").floptle("check game").passes();
}

#[test]
fn an_effect_is_known_through_a_byte_order_mark_and_comments() {
    let effect =
        "\u{feff}fn effect(uv: vec2f) -> vec4f { return source_at(uv); } // no @fragment here";
    Desk::new().write("e.wgsl", effect).floptle("check e.wgsl").passes();
}

#[test]
fn the_check_refuses_what_an_export_would() {
    let desk = Desk::with_game(BOX);
    for path in ["game", "game/floptle.toml"] {
        let check = || desk.floptle(&format!("check {path}"));
        desk.configure("[export]\nsound_quality = 99");
        check().fails(&["-2 to 10"]);
        desk.configure("[page]\nicon = 'nope.png'");
        check().fails(&["nope.png"]);
    }
    desk.configure("").write("game/Floptle-Settings.json", "{}");
    desk.floptle("check game").fails(&["Floptle-Settings.json", "rename"]);
    desk.export().fails(&["Floptle-Settings.json", "rename"]);
}

#[test]
fn the_lint_reads_only_the_game() {
    let desk = Desk::with_game(BOX);
    desk.write("game/types.d.luau", "declare foo: number")
        .write("game/old/a.luau", "node.pos.x = 1");
    desk.configure("[export]\nexclude = ['old']").floptle("lint --vec3 game").passes();
}

#[test]
fn missing_keys_and_letters_that_no_font_has_are_listed() {
    let main = "locale.load('text/ui.csv')\nlocal tr = locale.translate\nprint('犬', tr('coins'), tr('hi'))";
    let table =
        "key;en;pl;ja\nhi;Hi {name};Cześć {nmae};猫 {name}\ncoins.one;a;b\ncoins.other;c;d;e";
    let desk = Desk::with_game(main);
    let err = desk.write("game/text/ui.csv", table).floptle("check game").passes().err;
    let wanted = [
        "warning: text/ui.csv: `pl` lacks coins.few, coins.many",
        "warning: text/ui.csv:2: only one of `en` and `pl` has {name} in `hi`",
        "warning: text/ui.csv: in `ja`, no font has 猫; add one that does",
        "Checked 3 files, and found faults in 0.",
    ];
    assert_eq!(Vec::from_iter(err.lines()), wanted);
    assert_eq!(
        desk.floptle("run game --headless --language ja-JP").passes().out,
        "犬\te\t猫 {name}\n"
    );

    desk.write("game/main.luau", format!("{main}\nui.text(tr('bye') .. '鳥')"));
    desk.floptle("check game")
        .fails(&["main.luau:4: no string table has the key `bye`", "has 鳥;"]);
    desk.write("game/text/ui.csv", "key,en\nhi,\"Hi")
        .floptle("check game")
        .fails(&["ui.csv:2: a quote"]);
}

#[test]
fn names_that_the_engine_or_a_file_lacks_are_found_by_line() {
    let desk = Desk::with_game(
        "function start()
            local knight = scene.spawn({ model = 'knight.glb', colour = '#fff', script = 'knight.luau' })
            knight:play('Runn')
            scene.spwan({})
            undefinedFunction()
            local wall = scene.spawn({ shape = 'box', material = { shader = 'glow.wgsl', params = { amuont = 1 } } })
            wall:setParam('amount', 2) wall:setParam('hue', 2) knight:play('move') mine.go() ours()
        end
        function Update() end",
    );
    let knight = checkout().join("floptle-cli/templates/dungeon/art/knight.glb");
    let glow = "struct Params { amount: f32 } fn surface(input: SurfaceInput, base: Surface) -> Surface { return base; }";
    desk.write("game/knight.glb", std::fs::read(knight).unwrap()).write("game/glow.wgsl", glow);
    desk.write(
        "game/knight.luau",
        "function start(it)\nit:addBlend('move', { Idle = 0, Wakl = 1 })\nit:socket('hand.r') end",
    );
    desk.write("game/data.json", "\u{feff}{\r\n\"a\": 1,\r\n}")
        .write("game/fine.json", "\u{feff}[]");
    desk.write("game/player.d.luau", "declare mine: { go: () -> () }")
        .write("game/.luaurc", r#"{ "globals": ["ours"] }"#);
    let ran = desk.floptle("check game").fails(&[]);
    let wanted = [
        ("data.json:3", "trailing comma"),
        ("knight.luau:2", "no clip `Wakl`; did you mean `Walk`"),
        ("knight.luau:3", "no joint `hand.r`; did you mean `hand.R`"),
        ("main.luau:2", "`colour`; did you mean `color`"),
        ("main.luau:3", "no clip `Runn`; did you mean `Run`"),
        ("main.luau:4", "`spwan`; did you mean `spawn`"),
        ("main.luau:5", "no global `undefinedFunction`"),
        ("main.luau:6", "glow.wgsl has no parameter `amuont`"),
        ("main.luau:7", "no parameter `hue`"),
        ("main.luau:9", "`Update` is never called; did you mean `update`"),
        ("Checked", "faults in 3"),
    ];
    let is_as_wanted = ran
        .err
        .lines()
        .zip(wanted)
        .all(|(line, (place, words))| line.starts_with(place) && line.contains(words));
    assert!(is_as_wanted, "{}", ran.err);
}

/// The analyser is played by a script that answers in its form.
#[cfg(unix)]
#[test]
fn what_an_installed_analyser_finds_is_a_warning() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::with_game("--!strict\nlocal speed: number = 'fast'");
    let script = "#!/bin/sh\n[ \"$1\" = analyze ] && [ -s \"${3#*=}\" ] && echo \"$4(2,23): TypeError: no number\" >&2\nexit 1";
    desk.write("bin/luau-lsp", script);
    std::fs::set_permissions(desk.path("bin/luau-lsp"), PermissionsExt::from_mode(0o755)).unwrap();
    let ran = Ran::from(desk.command("check game").env("PATH", desk.path("bin")));
    ran.says(&["warning: main.luau:2: luau-lsp: TypeError: no number"]);
}
