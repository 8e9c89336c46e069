mod allocations;

use std::path::PathBuf;

use anyhow::{Context, Result};
use floptle_fs::Threads;
use floptle_player::desktop::{self, SoundDevice, Terminal, WindowOptions};
use floptle_player::{Options, Platform, Runtime, TICKS_PER_SECOND, VectorMode};

use self::allocations::AllocationReport;
use super::{Verdict, parse_size, project, say};

const SCREENSHOT_SIZE: [u32; 2] = [1280, 720];

/// A headless run for a screenshot ends here if it is given no end and the game never quits.
const SCREENSHOT_TICKS: u64 = 10 * TICKS_PER_SECOND as u64;

/// Play a project, an export, a lone .luau file or a model
#[derive(clap::Args)]
pub(super) struct Run {
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Play with no window, as fast as possible, from a fixed seed
    #[arg(long)]
    headless: bool,
    /// Stop after this many ticks; there are 60 in a second
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The size of the window and the screenshot
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Use these vectors, whatever floptle.toml says
    #[arg(long, value_name = "exact|fast")]
    vec3: Option<VectorMode>,
    /// Show what each script allocates in a frame
    #[arg(long)]
    alloc: bool,
    /// Print a hash of the game's state at the end
    #[arg(long)]
    digest: bool,
}

impl Run {
    pub(super) fn run(self) -> Result<Verdict> {
        let mut game = project::open(&self.path)?;
        game.manifest.vectors = self.vec3.unwrap_or(game.manifest.vectors);
        let window = WindowOptions { title: game.manifest.title.clone(), size: self.size };
        let platform = Platform::new(Terminal);
        let mut allocations = self.alloc.then(AllocationReport::default);
        let after_frame = |runtime: &mut Runtime| {
            allocations.iter_mut().for_each(|report| report.observe(runtime));
        };

        let mut runtime;
        if self.headless {
            let ticks = self.ticks.or(self.screenshot.as_ref().map(|_| SCREENSHOT_TICKS));
            runtime = Runtime::new(game, platform, Options::lockstep(ticks))?;
            desktop::play_headless(&mut runtime, after_frame)?;
        } else {
            let options = Options::real_time(desktop::random_seed()).with_ticks(self.ticks);
            let platform = platform.with_spawn(Threads::new()?).with_sound(SoundDevice::open());
            runtime = Runtime::new(game, platform, options)?;
            desktop::play(&mut runtime, window, after_frame)?;
        }

        Terminal::summarise(&runtime.faults());
        if let Some(report) = allocations {
            eprint!("{report}");
        }
        if let Some(file) = &self.screenshot {
            let picture =
                desktop::screenshot(runtime.stage(), self.size.unwrap_or(SCREENSHOT_SIZE))?;
            std::fs::write(file, picture.to_png())
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        if self.digest {
            say(format_args!("digest: {}", runtime.digest()))?;
        }
        Ok(Verdict::faulty_if(runtime.has_failed()))
    }
}
