use std::path::Path;
use std::sync::Arc;

use floptle_fs::DiskStore;
use floptle_player::{Game, Options, Transcript, decode_save};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Play, project};

const VALUE: &str = r#"{ 1, "two\0\255", false, nested = { [2.5] = vec3(0.1, 1e300, -0), [true] = {} }, big = 2 ^ 53, endless = math.huge }"#;

const SAME: &str = "local function same(a, b)
    if type(a) ~= 'table' or type(b) ~= 'table' then return a == b end
    for key, value in a do if not same(value, b[key]) then return false end end
    for key in b do if a[key] == nil then return false end end
    return true
end ";

pub(crate) fn run_with(saves: &Path, main: &str, options: Options) -> Play {
    let game = Game::open(Arc::new(project(main))).unwrap();
    Play::open_on(game, options, |platform| platform.with_store(DiskStore::new(saves)))
}

fn run(saves: &Path, main: &str) -> Transcript {
    run_with(saves, main, Options::lockstep(0)).transcript
}

#[test]
fn values_come_back_exactly_in_the_next_run_until_they_are_cleared() {
    let saves = tempfile::tempdir().unwrap();
    let run = |main: &str| run(saves.path(), main).printed();
    assert_eq!(
        run(&format!("print(save.set('Slot/1', {VALUE})) save.set('nan', 0 / 0)")),
        ["true\tnil"]
    );
    assert_eq!(
        run(&format!(
            "{SAME} print(same(save.get('Slot/1'), {VALUE}), save.get('nan'), save.get('slot/1'))"
        )),
        ["true\tnan\tnil"]
    );
    run("save.set('nan', nil)");
    assert_eq!(run("print(save.get('nan'), #save.get('Slot/1')) save.clear()"), ["nil\t3"]);
    assert_eq!(std::fs::read_dir(&saves).unwrap().count(), 0);
}

#[test]
fn a_save_of_each_released_version_opens_whole() {
    let saves = tempfile::tempdir().unwrap();
    std::fs::write(saves.path().join("v-save-old"), include_bytes!("version-1.save")).unwrap();
    assert_eq!(
        run(saves.path(), &format!("{SAME} print(same(save.get('old'), {VALUE}))")).printed(),
        ["true"]
    );
}

#[test]
fn a_damaged_save_is_set_aside_and_never_overwritten() {
    let saves = tempfile::tempdir().unwrap();
    for (round, junk) in [(1, "first"), (2, "second")] {
        std::fs::write(saves.path().join("v-save-best"), junk).unwrap();
        let transcript =
            run(saves.path(), "print(save.get('best')) save.set('best', 5) save.clear()");
        assert_eq!(transcript.printed(), ["nil"]);
        assert!(
            transcript.faults()[0].message.contains(&format!("set aside as `damaged{round}-best`"))
        );
    }
    let aside = |name| std::fs::read_to_string(saves.path().join(name)).unwrap();
    assert_eq!([aside("v-damaged1-best"), aside("v-damaged2-best")], ["first", "second"]);
}

#[test]
fn a_write_that_cannot_last_says_why_and_holds_for_the_run() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let transcript = run(
        &file.path().join("under a file"),
        "for _ = 1, 2 do print(save.set('a', 1)) end print(save.get('a'))",
    );
    let printed = transcript.printed();
    assert!(
        printed[0].starts_with("false\tthis was not saved") && printed[1] == printed[0],
        "{printed:?}"
    );
    assert!(printed[2] == "1" && transcript.faults()[0].is_warning());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_bytes_under_a_right_checksum_decode_or_are_refused(body in r"[{}tfnsv\x00\x01]{0,80}") {
        let checksum = xxhash_rust::xxh64::xxh64(body.as_bytes(), 0).to_le_bytes();
        let whole = [&[1], &checksum[..], body.as_bytes()].concat();
        prop_assert!(decode_save(&whole).is_none() || decode_save(&whole[..whole.len() - 1]).is_none());
        let has_tag = body.starts_with(['{', 't', 'f', 'n', 's', 'v']);
        prop_assert!(has_tag || decode_save(&whole).is_none());
    }
}
