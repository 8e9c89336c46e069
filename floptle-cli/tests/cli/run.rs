use crate::support::{BOX, Desk, generated_art};

#[test]
fn a_new_project_plays_and_has_an_id_of_its_own() {
    let desk = Desk::new();
    desk.floptle("new a/my-game").passes();
    desk.floptle("new b/my-game").passes();
    let manifest = |name| std::fs::read_to_string(desk.path(name).join("floptle.toml")).unwrap();
    assert!(manifest("a/my-game").contains("title = \"My Game\""));
    assert_ne!(manifest("a/my-game"), manifest("b/my-game"));

    desk.floptle("run a/my-game --headless --ticks 30 --screenshot s.png --size 160x90").passes();
    let [r, g, b, _] = desk.picture("s.png").pixel(80, 45);
    assert!(r > 150 && g < 110 && b < 110, "the red box is in the middle: {r} {g} {b}");
    desk.floptle("new a/my-game").fails(&["not empty"]);
}

#[test]
fn a_title_with_quotes_makes_a_valid_manifest() {
    let desk = Desk::new();
    desk.floptle("new it's_❤").passes();
    desk.floptle("run it's_❤ --headless --ticks 1").passes();
}

#[test]
fn only_printed_text_and_the_digest_reach_standard_output() {
    let desk = Desk::with_game("function update(_, dt) print(dt * 60, math.random(1000)) end");
    let run =
        |more| desk.floptle(&format!("run game --headless --ticks 2 --digest{more}")).passes().out;
    let out = run("");
    let lines: Vec<_> = out.lines().collect();
    assert!(
        lines.len() == 3 && lines[0].starts_with("1\t") && lines[2].starts_with("digest: "),
        "{out}"
    );
    assert_eq!(run(" --screenshot s.png --size 32x32 --alloc"), out);
}

#[test]
fn a_lone_script_ends_by_itself_and_a_model_is_framed() {
    let desk = Desk::new();
    desk.write("tool.luau", "print(require('./lib').answer, type(vec3(0, 0, 0)))");
    desk.write("lib.luau", "return { answer = 42 }").write("gem.GLB", generated_art("gem.glb"));
    assert_eq!(desk.floptle("run tool.luau --headless --vec3 fast").passes().out, "42\tvector\n");

    desk.floptle("run gem.GLB --headless --ticks 0 --screenshot s.png --size 64x64").passes();
    let [r, g, ..] = desk.picture("s.png").pixel(32, 32);
    assert!(r > g.saturating_add(40), "the pink gem is in the middle");
}

#[test]
fn a_script_error_names_file_and_line_once_and_the_others_go_on() {
    let desk =
        Desk::with_game("scene.spawn({ script = 'bad.luau' })\nfunction update() print('on') end");
    desk.write("game/bad.luau", "function update(node)\n  print(node.postion.x)\nend");
    let ran =
        desk.floptle("run game --headless --ticks 5").fails(&["bad.luau:2", "`pos`", "5 times"]);
    assert_eq!(ran.out, "on\n".repeat(5));
    assert_eq!(ran.err.matches("is nil").count(), 1);
}

#[test]
fn each_bad_file_is_named_with_its_cause() {
    let hero = generated_art("hero.glb");
    let spawn = |file| format!("\nscene.spawn({{ model = '{file}' }})");
    let cases: [(String, &str, &[u8], &[&str]); 8] = [
        (spawn("a.glb"), "b.txt", b"", &["main.luau:2", "a.glb", "no such file"]),
        (spawn("hero.glb"), "Hero.glb", &hero, &["main.luau:2", "there is Hero.glb"]),
        (spawn("a.glb"), "a.glb", &hero[..5000], &["a.glb", "damaged"]),
        (spawn("a.glb"), "a.glb", &generated_art("level.glb"), &["a.glb", "grass.png"]),
        (spawn("../a.glb"), "../a.glb", &hero, &["main.luau:2", "leads out"]),
        ("assets.preload({ 'a.png' })".into(), "a.png", b"GIF89a", &["main.luau:1", "a.png"]),
        (BOX.into(), "main.luau", b"\nlocal = 1", &["main.luau:2"]),
        (BOX.into(), "floptle.toml", b"\n\ntitel = 'a'", &["floptle.toml:3", "titel", "`title`"]),
    ];
    for (main, name, bytes, words) in cases {
        let desk = Desk::with_game(&main);
        desk.write(&format!("game/{name}"), bytes);
        desk.floptle("run game --headless --ticks 2").fails(words);
    }
    let desk = Desk::new();
    desk.write("a/main.luau", "").write("b/floptle.toml", "").write("c.flpk", "FLPK");
    for (path, name) in
        [("a", "floptle.toml"), ("b", "main.luau"), ("c.flpk", "c.flpk"), ("nowhere", "nowhere")]
    {
        desk.floptle(&format!("run {path} --headless")).fails(&[name]);
    }
}

#[test]
fn a_wrong_command_line_has_status_two() {
    let desk = Desk::with_game(BOX);
    for arguments in
        ["fly", "run game --size 0x9", "run game --ticks x", "run game --vec3 x", "export game"]
    {
        assert_eq!(desk.floptle(arguments).status, Some(2), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_cure_is_named() {
    Desk::with_game(BOX).floptle("run game").fails(&["--headless"]);
}

#[test]
fn allocation_is_shown_for_each_script() {
    let desk = Desk::with_game(
        "scene.spawn({ script = 'a.luau' })\nfunction update(n) n.pos += vec3(1, 0, 0) end",
    );
    desk.write("game/a.luau", "function update() kept = buffer.create(5000) end");
    let table = |mode| {
        desk.floptle(&format!("run game --headless --ticks 10 --alloc --vec3 {mode}")).passes().err
    };
    let row = table("fast").lines().find(|line| line.ends_with(" a.luau")).unwrap().to_owned();
    let bytes: u32 = row.split_whitespace().next().unwrap().parse().unwrap();
    assert!((5000..5500).contains(&bytes), "{row}");
    assert!(!table("fast").contains("main.luau") && table("exact").contains("main.luau"));
}

#[test]
fn a_game_that_cannot_start_leaves_an_earlier_recording_whole() {
    let desk = Desk::with_game("function update() end");
    let record =
        |ticks: u32| desk.floptle(&format!("run game --headless --ticks {ticks} --record a.txt"));
    let recorded = || std::fs::read_to_string(desk.path("a.txt")).unwrap();
    record(99).passes();
    record(3).passes();
    let earlier = recorded();
    assert_eq!(floptle_player::Replay::parse(&earlier).unwrap().ticks(), 3);
    desk.write("game/main.luau", "if");
    record(3).fails(&["main.luau"]);
    assert_eq!(recorded(), earlier);
}

#[test]
fn a_file_in_a_hidden_folder_of_a_project_opens_alone() {
    let desk = Desk::with_game("");
    desk.write("game/.scratch/a.luau", "print('alone')");
    assert_eq!(desk.floptle("run game/.scratch/a.luau --headless").passes().out, "alone\n");
}

#[test]
fn a_recording_or_a_screenshot_replaces_only_its_own_kind_of_file() {
    let desk = Desk::with_game(BOX);
    let run = |options: &str| {
        desk.floptle(&format!("run game --headless --ticks 1 --size 8x8 {options}"))
    };
    run("--record a.replay --screenshot a.png").passes();
    run("--record a.replay --screenshot a.png").passes();
    let before = desk.write("b.json", "{ \"floptle\": 1 }").contents(".");
    for file in ["game/main.luau", "b.json", "a.png"] {
        run(&format!("--record {file}")).fails(&[file, "is not a replay"]);
    }
    for file in ["game/main.luau", "a.replay"] {
        run(&format!("--screenshot {file}")).fails(&[file, "is not a PNG"]);
    }
    assert!(desk.contents(".") == before);
}
