//! The player that `floptle export --target desktop` puts a game in.
#![windows_subsystem = "windows"]

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;
use floptle_player::desktop::{self, FailureLog, Terminal, WindowOptions};
use floptle_player::{Game, Options, Runtime};

static MARK: &[u8] = &desktop::PLAYER_MARK;

/// Plays the game that this program holds.
#[derive(Parser)]
struct Arguments {
    /// Play with no window, as fast as possible
    #[arg(long)]
    headless: bool,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Print a hash of the game's state at the end
    #[arg(long)]
    digest: bool,
}

fn main() -> ExitCode {
    std::hint::black_box(MARK);
    FailureLog::run(|log| match Arguments::try_parse() {
        Ok(arguments) => play(arguments, log),
        Err(mistake) if mistake.use_stderr() => {
            log.fail(mistake.to_string().trim_start_matches("error: ").trim_end());
            Ok(ExitCode::from(2))
        }
        Err(help) => help.exit(),
    })
}

fn play(
    Arguments { headless, ticks, digest }: Arguments,
    log: &FailureLog,
) -> anyhow::Result<ExitCode> {
    if headless {
        log.set_unattended();
    }
    let bundle = desktop::stamped_bundle(&std::env::current_exe()?)?;
    let bundle = bundle
        .context("this program holds no game, or is cut short; export or download it again")?;
    let game = Game::of_export(Arc::new(bundle))?;
    log.set_game(&game.manifest);
    let window = WindowOptions::of(&game.manifest);

    let mut runtime;
    if headless {
        runtime = Runtime::new(game, desktop::headless_platform(), Options::lockstep(ticks))?;
        desktop::play_headless(&mut runtime, |_| ())?;
    } else {
        let options = Options::real_time(desktop::random_seed()).with_ticks(ticks);
        let mut platform = desktop::platform(&game.manifest)?;
        platform.console = Box::new(log.clone());
        runtime = Runtime::new(game, platform, options)?;
        desktop::play(&mut runtime, window, |_, _| ())?;
    }
    Terminal::summarise(&runtime.faults());
    if digest {
        println!("digest: {}", runtime.digest());
    }
    Ok(if runtime.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
