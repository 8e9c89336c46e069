//! Rewinding, from the command and in a page.

use floptle_fs::{Files, FolderFiles};

use crate::support::{Desk, checkout};
use crate::visit::Visit;

#[test]
fn the_option_changes_no_output_and_has_a_limit() {
    let desk = Desk::with_game("local n = 0 function update() n += math.random() print(n) end");
    let run = |rest| desk.floptle(&format!("run game --headless --ticks 30 --digest{rest}"));
    let plain = run("").passes().out;
    assert_eq!((plain.lines().count(), &plain), (31, &run(" --rewind 8").passes().out));
    let refused = desk.command("run game --headless --rewind 121").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("120"));
}

#[test]
fn each_of_the_player_s_cases_rewinds_in_chromium_to_its_native_digest() {
    let desk = Desk::with_sample_game();
    let cases = FolderFiles::new(checkout().join("floptle-player/tests/cases")).unwrap();
    let mut paths = cases.list().unwrap();
    for path in &paths {
        desk.write(&format!("game/{path}"), cases.read(path).unwrap());
    }
    paths.retain(|path| !path.as_str().starts_with("parts/"));
    let switches: String = paths.iter().map(|path| format!("scene.switch('{path}')\n")).collect();
    desk.write("game/main.luau", format!("function makeThemScenes()\n{switches}end"));
    desk.write(
        "game/floptle.toml",
        "id = 'cases'\nphysics = true\nvec3 = 'fast'\npage.rewind = true",
    );

    let mut visit = Visit::new(&desk);
    for path in paths {
        let command =
            format!("run game --headless --ticks 1200 --size 320x180 --digest --scene {path}");
        let native = desk.floptle(&command).out;
        visit.another_tab().go("about:blank").unwrap();
        visit.open(&format!("?still=1200&rewind=8&scene={path}"));
        visit.until("['still', 'failed'].includes(floptle.state)");
        let digest = format!("digest: {}", visit.text("floptle.digest()"));
        assert_eq!(native.lines().last(), Some(&digest[..]), "{path}: {:?}", visit.logged("error"));
    }
}
