//! What a game's maker has while it plays: F2, F3 and F4, or taps of three fingers.

use std::time::Duration;

use floptle_render::Renderer;
use web_time::Instant;

use crate::{Event, Profiler, Runtime};

const PERIOD: Duration = Duration::from_millis(500);

/// What a host is to save.
pub(crate) enum Wish {
    Screenshot { hides_interface: bool },
    Trace(String),
}

#[derive(Debug, Default)]
pub(crate) struct DebugKeys {
    is_shift_down: bool,
    fingers: Vec<u32>,
    statistics: Option<Tally>,
    profiler: Option<Profiler>,
}

#[derive(Debug)]
struct Tally {
    since: Instant,
    frames: u32,
    ticking: Duration,
}

impl Tally {
    fn new() -> Self {
        Self { since: Instant::now(), frames: 0, ticking: Duration::ZERO }
    }
}

/// The GPU's time in each pass of a recent frame. The first call starts the timing.
pub(crate) fn pass_times(renderer: &mut Renderer) -> Vec<(String, Duration)> {
    renderer.set_times_passes(true);
    let seconds =
        |milliseconds: f32| Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default();
    renderer
        .gpu_timings()
        .iter()
        .map(|pass| (pass.name.clone(), seconds(pass.milliseconds)))
        .collect()
}

impl DebugKeys {
    pub(crate) fn hear(&mut self, runtime: &mut Runtime, event: &Event) -> Option<Wish> {
        let (code, is_down) = match *event {
            Event::Key { key, down } => (key.code(), down),
            Event::Touch { finger, down, .. } => {
                let count = self.fingers.len();
                self.fingers.retain(|&other| other != finger);
                self.fingers.extend(down.then_some(finger));
                ("F3", count == 2 && self.fingers.len() == 3)
            }
            _ => return None,
        };
        match code {
            "ShiftLeft" | "ShiftRight" => self.is_shift_down = is_down,
            "F2" if is_down => {
                return Some(Wish::Screenshot { hides_interface: self.is_shift_down });
            }
            "F3" if is_down => return self.show_next(runtime),
            "F4" if is_down => runtime.overlay.shows_colliders ^= true,
            _ => {}
        }
        None
    }

    /// From nothing to statistics, to a profile as well, and back, which saves its trace.
    fn show_next(&mut self, runtime: &mut Runtime) -> Option<Wish> {
        runtime.overlay.statistics.clear();
        let Some(mut profiler) = self.profiler.take() else {
            self.profiler = self.statistics.replace(Tally::new()).map(|_| Profiler::start(runtime));
            return None;
        };
        let trace = profiler.trace(runtime);
        profiler.stop(runtime);
        self.statistics = None;
        Some(Wish::Trace(trace))
    }

    pub(crate) fn after_frame(
        &mut self,
        runtime: &mut Runtime,
        renderer: &mut Renderer,
        ticking: Duration,
    ) {
        let Some(tally) = &mut self.statistics else { return };
        if let Some(profiler) = &mut self.profiler {
            profiler.after_frame(runtime, pass_times(renderer));
        }
        tally.frames += 1;
        tally.ticking += ticking;
        if tally.since.elapsed() >= PERIOD {
            let rate = f64::from(tally.frames) / tally.since.elapsed().as_secs_f64();
            let (ticking, stats) =
                ((tally.ticking / tally.frames).as_secs_f64() * 1e3, renderer.stats());
            let [gpu, scripts] = [renderer.memory().total(), runtime.script_bytes() as u64]
                .map(|it| it as f64 / 1e6);
            let profile = self.profiler.as_mut().map(|it| "\n".to_owned() + &it.summary(runtime));
            runtime.overlay.statistics = format!(
                "{rate:.0} frames a second\n{ticking:.2} ms of ticks a frame\n{} objects, {} draws\n{} triangles\n{gpu:.1} MB on the GPU\n{scripts:.1} MB in scripts{}",
                stats.objects,
                stats.draw_calls,
                stats.triangles,
                profile.unwrap_or_default(),
            );
            *tally = Tally::new();
        }
    }
}
