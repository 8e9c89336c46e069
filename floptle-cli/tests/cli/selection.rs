//! Which of a folder's files are its game's, and how they are named.

use crate::pipeline::{grain, names, write_wall};
use crate::support::{BOX, Desk, Ran, checkout};
use crate::visit::Visit;

/// In two parts, so that no scanner takes this file for a leak.
const PEM: &str = concat!("-----BEGIN PRIV", "ATE KEY-----\nbm90IGEga2V5\n");
const RANDOM: &str = "q7Wn2Lx9Rb4Tz8Kd1Vm6Hs3Jp5Yc0Fg7Ue2A";

fn write_all(desk: &Desk, names: &[&str], text: &str) {
    for name in names {
        desk.write(&format!("game/{name}"), text);
    }
}

/// What an export holds beside its main script and settings.
fn exported(desk: &Desk) -> Vec<String> {
    desk.export().passes();
    let mut names = names(desk);
    names.retain(|name| name != "main.luau" && name != "floptle-settings.json");
    names
}

#[test]
fn only_kinds_of_file_that_a_game_uses_ship() {
    let desk = Desk::with_game(BOX);
    let strays = [
        "privkey.pem",
        "secrets.env",
        "id_rsa",
        "credentials.json",
        "README.md",
        "deploy.sh",
        "site.zip",
        "users.sqlite",
        "docker-compose.yml",
        "package.json",
        "node_modules/a/index.json",
        "art/hero.fbx",
        "main.luau.old",
        "Backups/level.json",
        "level - Copy (2).json",
        "level copy.json",
        "level.backup.json",
    ];
    write_all(&desk, &strays, "x");
    write_all(&desk, &["level.json", "text/en.csv", "photocopy.txt"], "1");
    desk.write("game/node_modules/a/logo.png", "not even a picture")
        .write("game/main_backup.luau", "if");
    for name in ["bug.replay", "bug.json"] {
        desk.floptle(&format!("run game --headless --ticks 1 --record game/{name}")).passes();
    }
    assert_eq!(exported(&desk), ["level.json", "photocopy.txt", "text/en.csv"]);
    desk.export().says(&["privkey.pem: it looks like a key", "bug.json: it is a replay"]);
    desk.floptle("check game").passes();
}

#[test]
fn data_of_any_kind_ships_if_a_script_can_compute_its_name() {
    let desk = Desk::with_game(
        r#"local all = assets.text("story.md") .. assets.text(`maps/{string.char(97)}.lvl`)
        all ..= assets.text(("waves/%02d"):format(7)) .. assets.text("rooms/" .. string.char(98))
        for _, name in assets.json("lists/index.json") do all ..= assets.text(name) end
        print(all)"#,
    );
    let used = ["maps/a.lvl", "odd/b.ink", "rooms/b", "story.md", "waves/07"];
    write_all(&desk, &used, "x");
    write_all(&desk, &["README.md", "maps/notes.docx", "odd/c.ink"], "x");
    desk.write("game/lists/index.json", r#"["odd\\b.ink"]"#).write("game/todo.txt", "odd/c.ink");
    let mut expected = [&used[..], &["lists/index.json", "todo.txt"]].concat();
    expected.sort();
    assert_eq!(exported(&desk), expected);
    assert!(
        desk.digest("site").starts_with("xxxxx\n") && desk.digest("site") == desk.digest("game")
    );
}

#[test]
fn what_git_ignores_ships_only_if_it_is_named() {
    let desk = Desk::with_game(
        "require('./made/first') assets.preload({ 'made/art/wall.gltf' })
        for number, name in { 'cave' } do assets.text('made/' .. name .. number .. '.json') end",
    );
    desk.write(".git/info/exclude", "mine.txt").write(".gitignore", "/game/outer.txt\n*.csv\n");
    desk.write("game/.gitignore", "\u{feff}made/\r\n# a comment\r\n!kept.csv\r\nWIP*\r\n");
    desk.write("game/e\u{301}/.gitignore", "/a.txt\n").write("game/made/.gitignore", "!*");
    write_all(
        &desk,
        &[
            "mine.txt",
            "outer.txt",
            "a.csv",
            "kept.csv",
            "wip.json",
            "e\u{301}/a.txt",
            "e\u{301}/b/a.txt",
        ],
        "",
    );
    write_all(
        &desk,
        &["made/cave1.json", "made/private.json", "made/spare.luau", "made/third.luau"],
        "return 1",
    );
    desk.write(
        "game/made/first.luau",
        "for _, name in { 'third' } do require('./' .. name) end return 1",
    );
    write_wall(&desk, "game/made/art");
    desk.write("game/made/art/spare.png", grain(2, 2, 1));
    assert_eq!(
        exported(&desk),
        [
            "kept.csv",
            "made/art/old wall.png",
            "made/art/wall.gltf",
            "made/cave1.json",
            "made/first.luau",
            "made/third.luau",
            "é/b/a.txt"
        ]
    );
    assert_eq!(desk.digest("site"), desk.digest("game"));

    desk.write("game/main.luau", "print(assets.text(string.char(97) .. '.csv'))");
    desk.floptle("run game --headless").fails(&["a.csv", ".gitignore", "`include`"]);
    desk.configure("[export]\ninclude = ['*.csv']").floptle("run game --headless").passes();

    // The rules of a repository that ignores the whole project are not the project's.
    desk.configure("").write(".gitignore", "*").floptle("run game --headless").passes();
}

#[test]
fn a_key_is_refused_unless_include_gives_its_own_name() {
    let wide: Vec<u8> =
        format!("\u{feff}{PEM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let keys = [
        ("data/server.key", b"x".to_vec()),
        ("data/notes.txt", PEM.into()),
        ("data/wide.txt", wide),
        ("data/a.json", format!(r#"{{ "apiKey": "{RANDOM}" }}"#).into()),
        ("data/b.csv", format!("1,{}p_{RANDOM}", "gh").into()),
    ];
    for (name, bytes) in keys {
        let desk = Desk::with_game(BOX);
        desk.write(&format!("game/{name}"), bytes)
            .write("game/data/door.json", r#"{ "password": "open-sesame-please-2" }"#);
        assert_eq!(exported(&desk), ["data/door.json"]);

        desk.write("game/main.luau", format!("assets.preload({{ '{name}' }})"));
        desk.configure("[export]\ninclude = ['data', '**', '*.{txt,json,csv}']");
        for command in ["check game", "run game --headless", "export game --target web --out site"]
        {
            desk.floptle(command).fails(&[name, "looks like a key", "`include`"]);
        }
        desk.configure(&format!("[export]\ninclude = ['{name}']"));
        assert!(exported(&desk).contains(&name.into()));
    }
    let desk = Desk::with_game(BOX);
    desk.write("game/lib.luau", format!("return [[{PEM}]]"))
        .export()
        .fails(&["lib.luau", "looks like a key"]);
}

#[cfg(unix)]
#[test]
fn a_link_among_ignored_files_is_no_fault() {
    let desk = Desk::with_game(BOX);
    desk.write("game/.gitignore", "venv/")
        .write("game/venv/a", "")
        .write("game/node_modules/a", "");
    for link in ["game/venv/python", "game/node_modules/b"] {
        std::os::unix::fs::symlink(desk.path("elsewhere"), desk.path(link)).unwrap();
    }
    desk.floptle("check game").passes();
}

#[test]
fn accents_may_be_encoded_either_way_on_the_disk_in_scripts_and_in_models() {
    let desk = Desk::with_game(
        "scene.spawn({ model = 'e\u{301}t\u{e9}/wall.gltf' })
        print(assets.text('caf\u{e9}.txt') .. assets.text('the\u{301}.txt') .. require('no\u{eb}l'))",
    );
    write_wall(&desk, "game/e\u{301}te\u{301}");
    let model = std::fs::read_to_string(desk.path("game/e\u{301}te\u{301}/wall.gltf")).unwrap();
    let model = model.replace("old%20wall", "../mu%CC%88r").replace("t.bin", "../\u{e5}.bin");
    desk.write("game/e\u{301}te\u{301}/wall.gltf", model)
        .write("game/m\u{fc}r.png", grain(2, 2, 1));
    std::fs::rename(desk.path("game/e\u{301}te\u{301}/t.bin"), desk.path("game/a\u{30a}.bin"))
        .unwrap();
    desk.write("game/cafe\u{301}.txt", "a").write("game/th\u{e9}.txt", "b");
    desk.write("game/noe\u{308}l.luau", "return 'c'").floptle("check game").passes();

    let mut visit = Visit::new(&desk);
    assert_eq!(visit.open(""), "running");
    visit.wait_for_print("abc");
    assert_eq!(visit.logged("error"), [""; 0]);
    desk.floptle("export game --target html --out page").passes();
    assert_eq!(
        [desk.digest("site"), desk.digest("page")],
        [desk.digest("game"), desk.digest("game")]
    );
}

#[test]
fn an_export_of_version_1_finds_its_accented_names_under_either_spelling() {
    let stored = checkout().join("floptle-cli/tests/cli/version-1-accents");
    let ran = Ran::from(Desk::new().command("run --headless").arg(stored)).passes();
    assert_eq!(ran.out, "coffee\tcoffee\tbetween\ttea\n");
}

#[test]
fn a_replay_that_spells_a_load_with_combining_accents_still_delivers_it() {
    let desk = Desk::with_game(
        "function update() assets.preload({ 'e\u{301}.png' }) print(assets.progress()) end",
    );
    desk.write("game/e\u{301}.png", grain(2, 2, 1));
    let played = desk.floptle("run game --headless --ticks 3 --record a").passes().out;
    let recording = std::fs::read_to_string(desk.path("a")).unwrap();
    assert!(recording.contains("\u{e9}.png"));
    desk.write("a", recording.replace('\u{e9}', "e\u{301}"));
    assert_eq!(desk.floptle("run game --headless --replay a").passes().out, played);
}

#[test]
fn a_level_names_its_pictures_and_scripts() {
    let desk = Desk::with_sample_game();
    desk.write("game/.gitignore", "*.png\nthings/").floptle("check game").passes();
    assert_eq!(desk.digest("game"), Desk::with_sample_game().digest("game"));
}
