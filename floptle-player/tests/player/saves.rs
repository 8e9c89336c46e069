use std::path::Path;
use std::sync::Arc;

use floptle_fs::DiskStore;
use floptle_player::{Event, Game, Options, Phase, Replay, Request, Transcript};
use floptle_player::{decode_save, read_save_file};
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

#[test]
fn a_later_release_s_save_is_refused_by_version_and_left_alone() {
    let (saves, mut later) =
        (tempfile::tempdir().unwrap(), include_bytes!("version-1.save").to_vec());
    later[0] = 2;
    std::fs::write(saves.path().join("v-save-a"), &later).unwrap();
    let transcript = run(saves.path(), "print(save.get('a'), (save.set('a', 1))) save.clear()");
    assert_eq!(transcript.printed(), ["nil\tfalse"]);
    assert!(transcript.faults()[0].message.contains("format version 2"));
    assert_eq!(std::fs::read(saves.path().join("v-save-a")).unwrap(), later);
    assert_eq!(std::fs::read_dir(&saves).unwrap().count(), 1);
}

#[test]
fn of_two_copies_of_a_game_the_last_to_write_wins() {
    let saves = tempfile::tempdir().unwrap();
    let main = "save.set('slot', 'A') function update()
        if time.ticks == 1 then save.set('slot', 'A') save.set('theirs', nil) else save.clear() end
    end";
    let mut first = run_with(saves.path(), main, Options::lockstep(None));
    let look =
        || run(saves.path(), "print(save.get('slot'), save.get('theirs'), save.get('more'))");
    run(saves.path(), "save.set('slot', 'B') save.set('theirs', 1) save.set('more', 2)");
    first.tick([]);
    assert_eq!(look().printed(), ["A\tnil\t2"]);
    first.tick([]);
    assert_eq!(look().printed(), ["nil\tnil\tnil"]);
}

const SAVE_FILE: &str = include_str!("version-1-save.json");

/// Plays live until the game asks for a dialog.
fn ask_for_dialog(saves: &Path, main: &str) -> (Play, Request) {
    let mut options = Options::real_time(1);
    options.records = true;
    let mut play = run_with(saves, main, options);
    play.tick([]);
    let [request] = play.runtime.take_requests().try_into().unwrap();
    (play, request)
}

#[test]
fn a_save_file_replaces_every_value_and_a_replay_repeats_that_with_no_dialog() {
    let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let main = format!("save.set('all', {VALUE}) save.export(print) print(save.import())");
    let (mut play, request) = ask_for_dialog(here.path(), &main);
    assert!(play.transcript.printed()[0].starts_with("false\tthe player has yet to answer"));
    assert_eq!(play.tick([Event::SaveFile(Ok(String::new()))]), ["true\tnil"]);
    let Request::ExportSaves { text, .. } = request else { panic!("{request:?}") };

    let resaved = format!("\u{feff}{}\r\n", SAVE_FILE.replace(',', ",\r\n"));
    for file in [text, resaved] {
        let look = format!("print(same(save.get('all'), {VALUE}), save.get('old'))");
        let main = format!(
            "{SAME} save.set('old', 1) save.import(function(done) assert(done) {look} end)"
        );
        let (mut play, request) = ask_for_dialog(there.path(), &main);
        assert_eq!(request, Request::ImportSaves);
        assert_eq!(play.tick([Event::SaveFile(Ok(file))]), ["true\tnil"]);
        assert_eq!(
            run(there.path(), &format!("{SAME} {look} save.clear()")).printed(),
            ["true\tnil"]
        );

        let mut options = Options::real_time(1);
        options.replay = Some(Arc::new(Replay::parse(&play.runtime.take_recording()).unwrap()));
        let mut again = run_with(there.path(), &main, options);
        while again.frame(1.0, []) != Phase::Still {}
        assert_eq!(again.runtime.digest(), play.runtime.digest());
        assert_eq!(again.runtime.take_requests(), []);
    }
}

#[test]
fn a_wrong_save_file_says_why_and_changes_nothing() {
    let saves = tempfile::tempdir().unwrap();
    let main = "save.set('old', 1) save.import(function(...) print(save.get('old'), save.get('all'), ...) end)";
    for (file, why) in [
        (SAVE_FILE[..60].into(), "cut short"),
        (SAVE_FILE.replace("Saves\":1", "Saves\":2"), "format version 2"),
        (SAVE_FILE.replace("null", "\"other\""), "another game"),
        (SAVE_FILE.replace("}}", ",\"z\":\"AQ==\"}}"), "`z` cannot be read: it is damaged"),
        (
            SAVE_FILE.replace("}}", ",\"z\":\"Ag==\"}}"),
            "`z` cannot be read: it has format version 2",
        ),
    ] {
        let printed = ask_for_dialog(saves.path(), main).0.tick([Event::SaveFile(Ok(file))]);
        assert!(printed[0].starts_with("1\tnil\tfalse") && printed[0].contains(why), "{printed:?}");
    }
    assert_eq!(
        Play::lockstep("save.import(print)").tick([]),
        ["false\tthis run has no player to ask"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_altered_save_file_gives_its_value_or_is_refused(at in 0..SAVE_FILE.len(), put in ".{0,3}") {
        let altered = format!("{}{put}{}", &SAVE_FILE[..at], &SAVE_FILE[at + 1..]);
        let values = |text| read_save_file(text, None).map(|all| Vec::from_iter(all.into_values()));
        prop_assert!(values(&altered).is_err() || values(&altered) == values(SAVE_FILE));
    }

    #[test]
    fn any_bytes_under_a_right_checksum_decode_or_are_refused(body in r"[{}tfnsv\x00\x01]{0,80}") {
        let checksum = xxhash_rust::xxh64::xxh64(body.as_bytes(), 0).to_le_bytes();
        let whole = [&[1], &checksum[..], body.as_bytes()].concat();
        prop_assert!(decode_save(&whole).is_none() || decode_save(&whole[..whole.len() - 1]).is_none());
        let has_tag = body.starts_with(['{', 't', 'f', 'n', 's', 'v']);
        prop_assert!(has_tag || decode_save(&whole).is_none());
    }
}
