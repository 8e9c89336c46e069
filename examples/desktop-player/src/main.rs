//! A player for `floptle export --target desktop --player` to put a game in.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    floptle_player::desktop::standalone(|platform| platform)
}
