//! What a window has for the person making the game: errors, and F2, F3 and F4.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use floptle_player::desktop::{self, Frame};
use floptle_player::{Event, Runtime};
use indicatif::DecimalBytes;

const MOST_ERRORS_SHOWN: usize = 3;
const STATISTICS_PERIOD: Duration = Duration::from_millis(500);

/// Hidden, so that a screenshot taken in a project's folder is not exported with it.
const SCREENSHOTS: &str = ".screenshots";

pub(super) struct Tools {
    /// How often each fault had happened at the last reload. One that has not since is mended.
    forgiven: Vec<u64>,
    is_shift_down: bool,
    statistics: Option<Tally>,
}

struct Tally {
    since: Instant,
    frames: u32,
    ticking: Duration,
}

impl Tools {
    pub(super) fn new() -> Self {
        Self { forgiven: Vec::new(), is_shift_down: false, statistics: None }
    }

    /// Stops showing the errors that have happened to `runtime` so far, until they happen again.
    pub(super) fn forgive(&mut self, runtime: &Runtime) {
        self.forgiven = runtime.faults().iter().map(|fault| fault.count).collect();
    }

    pub(super) fn after_frame(&mut self, runtime: &mut Runtime, mut frame: Frame) {
        for event in frame.events {
            if let Event::Key { key, down } = *event {
                self.key(runtime, key.code(), down, frame.size);
            }
        }
        if runtime.has_failed() {
            let faults = runtime.faults().into_iter().enumerate();
            let current = faults.filter(|(index, fault)| {
                !fault.is_warning() && self.forgiven.get(*index) != Some(&fault.count)
            });
            let lines: Vec<_> =
                current.rev().take(MOST_ERRORS_SHOWN).map(|(_, fault)| fault.to_string()).collect();
            runtime.overlay.errors = lines.join("\n");
        }
        self.count(runtime, &mut frame);
    }

    fn key(&mut self, runtime: &mut Runtime, code: &str, down: bool, size: [u32; 2]) {
        match code {
            "ShiftLeft" | "ShiftRight" => self.is_shift_down = down,
            "F2" if down => {
                runtime.overlay.hides_interface = self.is_shift_down;
                match screenshot(runtime, size) {
                    Ok(file) => eprintln!("wrote {}", file.display()),
                    Err(error) => eprintln!("error: no screenshot was saved: {error:#}"),
                }
                runtime.overlay.hides_interface = false;
            }
            "F3" if down => {
                self.statistics = self.statistics.is_none().then(Tally::new);
                runtime.overlay.statistics.clear();
            }
            "F4" if down => runtime.overlay.shows_colliders ^= true,
            _ => {}
        }
    }

    fn count(&mut self, runtime: &mut Runtime, frame: &mut Frame) {
        let Some(tally) = &mut self.statistics else { return };
        tally.frames += 1;
        tally.ticking += frame.ticking;
        if tally.since.elapsed() >= STATISTICS_PERIOD {
            let rate = f64::from(tally.frames) / tally.since.elapsed().as_secs_f64();
            let (ticking, stats) =
                ((tally.ticking / tally.frames).as_secs_f64() * 1000.0, frame.renderer.stats());
            let [gpu, scripts] =
                [frame.renderer.memory().total(), runtime.script_bytes() as u64].map(DecimalBytes);
            runtime.overlay.statistics = format!(
                "{rate:.0} frames a second\n{ticking:.2} ms of ticks a frame\n{} objects, {} draws\n{} triangles\n{gpu} on the GPU\n{scripts} in scripts",
                stats.objects, stats.draw_calls, stats.triangles
            );
            *tally = Tally::new();
        }
    }
}

impl Tally {
    fn new() -> Self {
        Self { since: Instant::now(), frames: 0, ticking: Duration::ZERO }
    }
}

fn screenshot(runtime: &mut Runtime, size: [u32; 2]) -> Result<PathBuf> {
    let mut names = (1..).map(|number| PathBuf::from(format!("{SCREENSHOTS}/{number:03}.png")));
    let file = names.find(|file| !file.exists()).unwrap_or_default();
    std::fs::create_dir_all(SCREENSHOTS)?;
    std::fs::write(&file, desktop::screenshot(runtime, size)?.to_png())?;
    Ok(file)
}
