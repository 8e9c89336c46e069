//! Samples where scripts spend time and allocate.
//!
//! A page has no thread to keep time, so the clock is read at the interrupt's checks and after each call
//! into the engine. Once scripts have run for a period, the first such place takes a sample of its
//! stack, which stands for all of their time and bytes since the last.

use std::time::Duration;

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::limits::SAMPLED_BYTES;
use super::{Frame, Machine};

const PERIOD: Duration = Duration::from_micros(100);
/// A sample has this many of the innermost calls.
const DEEPEST: usize = 64;

/// Where scripts have spent time and allocated.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// Every function in any sample since profiling began.
    pub functions: Vec<ProfiledFunction>,
    /// In order.
    pub samples: Vec<Sample>,
}

/// A function of a script, or of the engine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ProfiledFunction {
    /// Empty if it has none.
    pub name: String,
    /// Empty if it is no script's.
    pub file: String,
    /// Where it starts.
    pub line: u32,
}

/// The calls that were running at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// When it was taken.
    pub at: Instant,
    /// The time in scripts, and the bytes that they allocated, since the one before.
    pub time: Duration,
    /// See [`Self::time`].
    pub bytes: u64,
    /// Places in [`Profile::functions`], from the outermost call.
    pub stack: Vec<u32>,
}

/// What has just happened.
pub(super) enum Moment<'a> {
    Entered,
    Left,
    /// With the method of the engine's that has just returned, which is on no stack.
    Running(&'a str),
}

pub(super) type Poll = fn(Frame<'_>, Moment<'_>);

struct Recording {
    profile: Profile,
    places: FxHashMap<u64, u32>,
    last_reading: Instant,
    unsampled: Duration,
}

impl Frame<'_> {
    #[inline(always)]
    pub(super) fn poll_profiler(self, method: &str) {
        if let Some(poll) = self.vm.tools.sample.get() {
            poll(self, Moment::Running(method));
        }
    }

    pub(super) fn mark_profile(self, is_entering: bool) {
        if let Some(poll) = self.vm.tools.sample.get() {
            poll(self, if is_entering { Moment::Entered } else { Moment::Left });
        }
    }
}

fn poll(frame: Frame<'_>, moment: Moment<'_>) {
    let (mut recording, now) = (frame.vm.tools.recording.borrow_mut(), Instant::now());
    let Some(recording) = recording.as_mut().and_then(|it| it.downcast_mut::<Recording>()) else {
        return;
    };
    let gap = now - std::mem::replace(&mut recording.last_reading, now);
    if !matches!(moment, Moment::Entered) {
        recording.unsampled += gap;
    }
    let Moment::Running(method) = moment else { return };
    let bytes = frame.vm.watch.unsampled_bytes.get().unwrap_or(0);
    if recording.unsampled >= PERIOD || bytes >= SAMPLED_BYTES {
        frame.vm.watch.unsampled_bytes.set(Some(0));
        let files = frame.vm.files.borrow();
        let mut stack =
            Vec::from_iter((!method.is_empty()).then(|| recording.place(method, "", 0)));
        for caller in frame.callers().take(DEEPEST) {
            let name = str::from_utf8(caller.name).unwrap_or_default();
            match caller.file.filter(|file| files.contains_key(*file)) {
                Some(file) => stack.push(recording.place(name, file, caller.first_line)),
                None if name.is_empty() || name == method => {}
                None => stack.push(recording.place(name, "", 0)),
            }
        }
        stack.reverse();
        let time = std::mem::take(&mut recording.unsampled);
        recording.profile.samples.push(Sample { at: now, time, bytes, stack });
    }
}

impl Recording {
    fn place(&mut self, name: &str, file: &str, line: u32) -> u32 {
        use std::hash::BuildHasher;
        let functions = &mut self.profile.functions;
        let key = rustc_hash::FxBuildHasher.hash_one((name, file, line));
        *self.places.entry(key).or_insert_with(|| {
            functions.push(ProfiledFunction { name: name.into(), file: file.into(), line });
            functions.len() as u32 - 1
        })
    }
}

impl Machine {
    pub(crate) fn set_profiling(&self, on: bool) {
        let tools = &self.vm.tools;
        tools.sample.set(on.then_some(poll));
        self.vm.watch.unsampled_bytes.set(on.then_some(0));
        let (profile, places, unsampled) = Default::default();
        let recording = Recording { profile, places, last_reading: Instant::now(), unsampled };
        tools.recording.replace(if on { Some(Box::new(recording)) } else { None });
        self.track_allocations(tools.counts_allocations.get());
    }

    pub(crate) fn take_profile(&self) -> Profile {
        let mut recording = self.vm.tools.recording.borrow_mut();
        let recording = recording.as_mut().and_then(|it| it.downcast_mut::<Recording>());
        recording.map_or_else(Profile::default, |Recording { profile, .. }| Profile {
            functions: profile.functions.clone(),
            samples: std::mem::take(&mut profile.samples),
        })
    }
}
