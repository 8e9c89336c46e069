//! The player that `floptle export --target desktop` puts a game in. It is built and installed
//! beside the tool, and uses nothing of the tool's library.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    // By this the tool knows a player of its own build.
    std::hint::black_box(env!("FLOPTLE_RECIPE"));
    floptle_player::desktop::standalone(|platform| platform)
}
