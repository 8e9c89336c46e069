//! Lowers the resolution while frames come too slowly, and raises it again when they allow.
//!
//! A page is not told how long the GPU took, and a slow frame may have another cause, such as a
//! phone that saves power. So each change is a trial, which is undone if it does not help.

use std::time::Duration;

/// Each has about seven tenths of the pixels of the one before.
const SCALES: [f32; 9] = [1.0, 0.84, 0.71, 0.6, 0.5, 0.42, 0.35, 0.3, 0.25];

/// Frames that take longer than this, in seconds, are too slow.
const SLOWEST: f32 = 1.0 / 54.0;

/// A verdict takes at least this many frames, and this long.
const WINDOW: (usize, Duration) = (8, Duration::from_millis(500));

/// A longer gap between frames is a pause.
const PAUSE: Duration = Duration::from_secs(1);

/// How long it waits before a trial: at first, and at most. Each that fails doubles the wait.
const PATIENCE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(256)];

#[derive(Default)]
pub(crate) struct Governor {
    /// An index into [`SCALES`].
    step: usize,
    last_frame: Option<Duration>,
    /// The frames since the last verdict: how many, their seconds, the longest, and their CPU time.
    frames: usize,
    seconds: f32,
    longest: f32,
    busy: f32,
    /// The step from which it began to go down, and the time that a frame took there.
    descent: Option<(usize, f32)>,
    has_just_risen: bool,
    down: Wait,
    up: Wait,
}

#[derive(Default)]
struct Wait {
    until: Duration,
    failures: u32,
}

impl Wait {
    fn begin(&mut self, now: Duration) {
        self.until = now + (PATIENCE[0] * (1 << self.failures.min(16))).min(PATIENCE[1]);
    }
}

impl Governor {
    /// The share of the width and height to draw at, which is at least `least`.
    pub(crate) fn scale(&self, least: f32) -> f32 {
        SCALES[self.step].max(least)
    }

    /// For a frame that says nothing of the GPU's speed, as one that is left out or loading.
    pub(crate) fn pass(&mut self) {
        self.last_frame = None;
    }

    /// Notes a frame that began at `now`, and took `busy` of the CPU.
    pub(crate) fn note(&mut self, now: Duration, busy: Duration, least: f32) {
        let gap = self.last_frame.replace(now).map(|last| now.saturating_sub(last));
        let Some(gap) = gap.filter(|gap| *gap < PAUSE).map(|gap| gap.as_secs_f32()) else { return };
        self.frames += 1;
        self.seconds += gap;
        self.longest = self.longest.max(gap);
        self.busy += busy.as_secs_f32();
        if self.frames >= WINDOW.0 && self.seconds >= WINDOW.1.as_secs_f32() {
            // One hitch is no reason to change.
            let interval = (self.seconds - self.longest) / (self.frames - 1) as f32;
            self.judge(now, interval, self.busy > self.seconds * 0.8, least);
            (self.frames, self.seconds, self.longest, self.busy) = (0, 0.0, 0.0, 0.0);
        }
    }

    fn judge(&mut self, now: Duration, interval: f32, is_cpu_bound: bool, least: f32) {
        let has_just_risen = std::mem::take(&mut self.has_just_risen);
        if interval <= SLOWEST {
            if self.descent.take().is_some() {
                self.up.begin(now);
            } else if self.step > 0 && now >= self.up.until {
                (self.step, self.has_just_risen) = (self.step - 1, true);
            }
            if has_just_risen {
                self.up.failures = 0;
            }
        } else if has_just_risen {
            self.step += 1;
            self.up.failures += 1;
            self.up.begin(now);
        } else if is_cpu_bound || now < self.down.until {
        } else if SCALES[self.step] > least.max(SCALES[SCALES.len() - 1]) {
            self.descent.get_or_insert((self.step, interval));
            self.step += 1;
        } else if let Some((step, before)) = self.descent.take()
            && interval > before * 0.9
        {
            self.step = step;
            self.down.failures += 3;
            self.down.begin(now);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays on a 60 Hz display, where `cost` gives the GPU's milliseconds at a second and a scale.
    /// Gives each frame's scale, and whether it was late.
    fn play(
        seconds: f32,
        cpu: f32,
        least: f32,
        cost: impl Fn(f32, f32) -> f32,
    ) -> Vec<(f32, bool)> {
        let (mut governor, mut now, mut frames) = (Governor::default(), 0.0, Vec::new());
        while now < seconds {
            let scale = governor.scale(least);
            governor.note(Duration::from_secs_f32(now), Duration::from_secs_f32(cpu / 1e3), least);
            let refreshes = (cost(now, scale).max(cpu) * 0.06).ceil();
            now += refreshes / 60.0;
            frames.push((scale, refreshes > 1.0));
        }
        frames
    }

    fn share(frames: &[(f32, bool)], test: impl Fn(&(f32, bool)) -> bool) -> f32 {
        frames.iter().filter(|it| test(it)).count() as f32 / frames.len() as f32
    }

    #[test]
    fn it_settles_on_the_sharpest_picture_that_holds_the_rate() {
        let frames = play(300.0, 2.0, 0.5, |_, scale| 30.0 * scale * scale);
        assert!(share(&frames, |it| it.0 == 0.71) > 0.98 && share(&frames, |it| it.1) < 0.01);
        assert!(frames[60..120].iter().all(|it| !it.1));
    }

    #[test]
    fn it_goes_back_up_when_the_load_has_passed() {
        let frames =
            play(30.0, 2.0, 0.5, |now, scale| if now < 9.0 { 60.0 } else { 9.0 } * scale * scale);
        assert_eq!((frames[200].0, frames[frames.len() - 1].0), (0.5, 1.0));
    }

    #[test]
    fn it_leaves_alone_what_it_cannot_help() {
        let is_full = |it: &(f32, bool)| it.0 == 1.0;
        let hitches = |now: f32, _| if now % 2.0 < 0.017 { 200.0 } else { 9.0 };
        assert_eq!(share(&play(60.0, 2.0, 0.5, hitches), is_full), 1.0);
        assert_eq!(share(&play(60.0, 30.0, 0.5, |_, _| 5.0), is_full), 1.0);
        assert_eq!(share(&play(60.0, 2.0, 1.0, |_, scale| 60.0 * scale), is_full), 1.0);
        // As on a phone that holds every page to 30 frames a second.
        assert!(share(&play(600.0, 2.0, 0.5, |_, _| 30.0), is_full) > 0.98);
    }
}
