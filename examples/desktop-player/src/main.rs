//! Plays a Floptle bundle in a window.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use floptle_bundle::Bundle;
use floptle_fs::FileBlob;
use floptle_player::desktop::{self, Terminal, WindowOptions};
use floptle_player::{Game, Options, Platform, Runtime};

#[derive(Parser)]
struct Arguments {
    /// The game's .flpk file
    bundle: PathBuf,
    /// Play with no window, as fast as possible
    #[arg(long)]
    headless: bool,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
}

fn main() -> anyhow::Result<ExitCode> {
    let Arguments { bundle, headless, ticks } = Arguments::parse();
    let bundle = Bundle::open(&bundle.to_string_lossy(), FileBlob::open(&bundle)?)?;
    let game = Game::open(Arc::new(bundle))?;
    let window = WindowOptions::of(&game.manifest);

    let mut runtime;
    if headless {
        runtime = Runtime::new(game, Platform::new(Terminal), Options::lockstep(ticks))?;
        desktop::play_headless(&mut runtime, |_| ())?;
    } else {
        let options = Options::real_time(desktop::random_seed()).with_ticks(ticks);
        let platform = desktop::platform(&game.manifest)?;
        runtime = Runtime::new(game, platform, options)?;
        desktop::play(&mut runtime, window, |_, _| ())?;
    }
    Terminal::summarise(&runtime.faults());
    Ok(if runtime.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
