//! What an export does to what is already there.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::pipeline::write_wall;
use crate::support::{BOX, Desk, checkout};
use crate::visit::Visit;

fn text(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.path(name)).unwrap()
}

#[test]
fn an_edited_file_is_neither_overwritten_nor_deleted() {
    let desk = Desk::with_game(BOX);
    desk.configure("[page]\noffline = true").export().passes();
    let page = text(&desk, "site/index.html");
    desk.write("site/index.html", page.replace("<body", "<meta name=mine><body"))
        .write("site/offline.js", "mine");
    let before = desk.configure("").contents("site");
    desk.export().fails(&["index.html has been edited", "[page]"]);
    assert!(desk.contents("site") == before);

    // Git's change of line endings is no edit.
    desk.write("site/index.html", page.replace('\n', "\r\n"))
        .export()
        .says(&["offline.js", "so it stays"]);
    assert_eq!(text(&desk, "site/offline.js"), "mine");
    desk.configure("[page]\noffline = true").export().fails(&["offline.js is not from an export"]);
}

#[test]
fn another_games_export_is_left_alone() {
    let desk = Desk::with_game(BOX);
    desk.write("other/floptle.toml", "id = 'other'\n[page]\nposter = 'p.png'")
        .write("other/main.luau", "");
    desk.write("other/p.png", crate::pipeline::grain(2, 2, 1)).export().passes();
    let before = desk.contents("site");
    for command in ["export other --target web", "export other --target html", "site other"] {
        desk.floptle(&format!("{command} --out site")).fails(&["another game (test-1)"]);
    }
    assert!(desk.contents("site") == before);

    desk.floptle("site game other --out site").passes();
    desk.export().fails(&["another game (other, test-1)"]);
    desk.floptle("site other --out site").passes();
}

/// With an export by release 0.1.0 in `site`, less its player, as a checkout would leave it.
fn with_version_1() -> Desk {
    let desk = Desk::with_game(BOX);
    let stored = fs::read_dir(checkout().join("floptle-cli/tests/cli/version-1-accents")).unwrap();
    let now = SystemTime::now();
    for file in stored.flatten() {
        let name = format!("site/{}", file.file_name().display());
        let is_record = name.ends_with("export.json");
        set_time(
            desk.write(&name, fs::read(file.path()).unwrap()),
            &name,
            now + Duration::from_millis(if is_record { 0 } else { 9 }),
        );
    }
    desk
}

fn set_time(desk: &Desk, name: &str, time: SystemTime) {
    fs::File::options().write(true).open(desk.path(name)).unwrap().set_modified(time).unwrap();
}

#[test]
fn an_export_with_a_record_of_version_1_is_replaced_and_loses_no_edit() {
    let desk = with_version_1();
    let (page, shard) = (text(&desk, "site/index.html"), desk.catalog("site"));
    desk.export().says(&["a copy is in"]);
    assert_eq!(text(&desk, "site/.floptle-replaced/index.html"), page);
    assert!(!desk.path(&shard).exists() && desk.digest("site") == desk.digest("game"));

    for edited in [page.replace("<body", "<script src=a.js></script><body"), format!("{page}mine")]
    {
        with_version_1()
            .write("site/index.html", edited)
            .export()
            .fails(&["index.html has been edited"]);
    }
    let desk = with_version_1();
    set_time(
        desk.write("site/floptle.js", "mine"),
        "site/floptle.js",
        SystemTime::now() + Duration::from_secs(60),
    );
    desk.export().fails(&["floptle.js has been edited"]);
    desk.write("game/floptle.toml", "id = 'other'").export().fails(&["another game (test-1)"]);

    // Where nothing has copied the export, the times tell, and no copy is needed.
    let desk = with_version_1();
    set_time(&desk, "site/floptle-export.json", SystemTime::now() + Duration::from_secs(1));
    desk.export().passes();
    assert!(!desk.path("site/.floptle-replaced").exists());
}

#[test]
fn a_later_record_is_refused_by_its_version() {
    let desk = Desk::with_game(BOX);
    desk.write("site/floptle-export.json", r#"{ "version": 3 }"#)
        .export()
        .fails(&["version 3", "update"]);
}

#[test]
fn the_zip_goes_beside_the_folder_and_replaces_only_this_games_zip() {
    let desk = Desk::with_game(BOX);
    let export =
        |game: &str| desk.floptle(&format!("export {game} --target web --zip --out site/"));
    export("game").says(&["site.zip"]);
    assert!(desk.contents("site").keys().all(|name| !name.ends_with(".zip")));
    let first = fs::read(desk.path("site.zip")).unwrap();

    fs::remove_dir_all(desk.path("site")).unwrap();
    desk.write("other/floptle.toml", "id = 'other'").write("other/main.luau", "");
    export("other").fails(&["site.zip", "would be overwritten"]);
    desk.write("game/main.luau", "print(2)");
    export("game").passes();
    assert!(fs::read(desk.path("site.zip")).unwrap() != first);

    let file = fs::File::options().read(true).write(true).open(desk.path("site.zip")).unwrap();
    let mut edited = zip::ZipWriter::new_append(file).unwrap();
    edited.start_file("mine.txt", zip::write::SimpleFileOptions::default()).unwrap();
    edited.finish().unwrap();
    export("game").fails(&["site.zip", "would be overwritten"]);
}

#[test]
fn exports_at_the_same_time_all_end_whole() {
    let desk = Desk::with_game(BOX);
    desk.export().passes();
    let outs = ["same", "same", "same", "game/one", "game/two"];
    let start = |out| {
        desk.command(&format!("export game --target web --out {out}"))
            .stderr(Stdio::piped())
            .spawn()
    };
    for export in outs.map(start) {
        let output = export.unwrap().wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    for out in outs {
        assert!(desk.contents(out).into_values().eq(desk.contents("site").into_values()), "{out}");
    }
}

/// One site has both in hand at once, as two exports at the same time would.
#[test]
fn two_models_that_differ_only_in_their_buffers_share_no_place_in_the_cache() {
    let desk = Desk::new();
    for (game, side) in [("a", 1.0f32), ("b", 2.0)] {
        write_wall(&desk, game);
        let corners = [0.0, 0.0, 0.0, side, 0.0, 0.0, 0.0, side, 0.0];
        desk.write(&format!("{game}/t.bin"), corners.map(f32::to_le_bytes).concat());
        desk.write(
            &format!("{game}/floptle.toml"),
            format!("id = '{game}'\n[page]\nposter = 'old wall.png'"),
        );
        desk.write(&format!("{game}/main.luau"), "scene.spawn({ model = 'wall.gltf' })");
    }
    desk.floptle("site a b --out site").passes();
    assert_ne!(desk.inspect("site/a")["shards"][0], desk.inspect("site/b")["shards"][0]);
}

#[test]
fn a_page_has_the_html_that_its_settings_give() {
    let desk = Desk::with_game(BOX);
    desk.configure(
        r#"[page]
        head = '<meta name="description" content="{a} & b">'
        body = """
        <a id="mine" href="about.html">About</a>""""#,
    );
    let mut visit = Visit::new(&desk);
    desk.floptle("export game --target html --out page").passes();
    for is_single in [false, true] {
        let state = match is_single {
            true => visit.open_at(&format!("file://{}", desk.path("page/game.html").display())),
            false => visit.open(""),
        };
        assert_eq!(state, "running");
        assert_eq!(
            visit.text("document.querySelector('head > [name=description]').content"),
            "{a} & b"
        );
        assert_eq!(visit.text("document.querySelector('body > #mine').textContent"), "About");
    }
}
