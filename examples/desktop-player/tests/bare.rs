//! The player before a game is put in it. The tool's tests stamp this same build.
#![cfg(test)]

use floptle_player::desktop::PlayerMark;

#[test]
fn it_is_known_for_a_player_and_says_that_it_has_no_game() {
    let program = env!("CARGO_BIN_EXE_floptle-desktop-player");
    let mark = PlayerMark::find(&std::fs::read(program).unwrap()).unwrap();
    assert!(mark.has_all_features && mark.system == std::env::consts::OS, "{mark:?}");

    let output = std::process::Command::new(program).arg("--headless").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("holds no game"));
}

/// It runs itself again, since the panic hook belongs to the whole program.
#[cfg(target_os = "linux")]
#[test]
fn a_panic_leaves_a_log() {
    use std::process::{Command, ExitCode};

    if std::env::var_os("PANICS").is_some() {
        let main = |_: &_| -> Result<ExitCode, String> { panic!("on purpose") };
        return assert_eq!(floptle_player::desktop::FailureLog::run(main), ExitCode::from(101));
    }
    let data = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("panic");
    drop(std::fs::remove_dir_all(&data));
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("a_panic_leaves_a_log").env_clear().env("PANICS", "1").env("XDG_DATA_HOME", &data);
    assert!(again.output().unwrap().status.success());
    let log = std::fs::read_to_string(data.join("floptle/player-errors.log")).unwrap();
    assert!(log.contains("a fault in the engine") && log.contains("on purpose"), "{log}");
}
