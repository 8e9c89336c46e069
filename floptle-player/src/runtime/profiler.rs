//! Gathers time and allocation by system, script and function, for an overlay and for a trace.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Write;
use std::rc::Rc;
use std::time::Duration;

use floptle_luau::{Profile, ProfiledFunction, Sample};
use serde_json::json;
use web_time::Instant;

use super::Runtime;

/// A trace keeps this many of the latest spans of systems, which is some minutes of play, and as many samples.
const MOST_KEPT: usize = 400_000;
/// Marks and samples are gathered once there are this many marks.
const BATCH: usize = 4096;
/// A summary has this many rows of each kind.
const ROWS: usize = 6;

/// When a system began. With no name, the last one ended.
type Mark = (&'static str, Instant);

/// Profiles a game until it is [stopped](Self::stop).
#[derive(Debug)]
pub struct Profiler {
    began: Instant,
    fresh: Rc<RefCell<Vec<Mark>>>,
    marks: VecDeque<Mark>,
    samples: VecDeque<Sample>,
    functions: Vec<ProfiledFunction>,
    /// The GPU's passes, each time that they have been measured.
    passes: VecDeque<(Instant, Vec<(String, Duration)>)>,
    summarised: Instant,
    frames: u32,
}

/// Time and bytes by name.
#[derive(Default)]
struct Tally(Vec<(String, Duration, u64)>);

impl Tally {
    fn add(&mut self, name: &str, time: Duration, bytes: u64) {
        let at = self.0.iter().position(|row| row.0 == name).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push((name.into(), Duration::ZERO, 0));
        }
        (self.0[at].1, self.0[at].2) = (self.0[at].1 + time, self.0[at].2 + bytes);
    }

    fn write(mut self, title: &str, frames: u32, text: &mut String) {
        let (frames, count) = (f64::from(frames.max(1)), self.0.len());
        text.extend([title, "\n"].into_iter().filter(|_| count > 0));
        for _ in 0..count.min(ROWS) {
            let longest = (0..self.0.len()).max_by_key(|&at| self.0[at].1).unwrap_or(0);
            let (name, time, bytes) = self.0.swap_remove(longest);
            let (milliseconds, kilobytes) =
                (time.as_secs_f64() * 1e3 / frames, bytes as f64 / 1e3 / frames);
            _ = writeln!(text, "{milliseconds:7.3} ms {kilobytes:7.1} kB  {name}");
        }
    }
}

impl Profiler {
    /// Starts to profile `runtime`.
    pub fn start(runtime: &mut Runtime) -> Self {
        let (fresh, began) = (Rc::<RefCell<Vec<Mark>>>::default(), Instant::now());
        let marks = Rc::clone(&fresh);
        runtime.game.marker =
            Some(Box::new(move |name| marks.borrow_mut().push((name, Instant::now()))));
        runtime.game.host.set_profiling(true);
        let (marks, samples, functions, passes) = Default::default();
        Self { began, fresh, marks, samples, functions, passes, summarised: began, frames: 0 }
    }

    /// Leaves `runtime` as fast as it was.
    pub fn stop(self, runtime: &mut Runtime) {
        runtime.game.marker = None;
        runtime.game.host.set_profiling(false);
    }

    /// Call it once each frame has been drawn, with the GPU's time in each pass if that is known.
    pub fn after_frame(&mut self, runtime: &mut Runtime, passes: Vec<(String, Duration)>) {
        runtime.game.mark("");
        self.frames += 1;
        if !passes.is_empty() && self.passes.back().is_none_or(|last| last.1 != passes) {
            self.passes.push_back((Instant::now(), passes));
        }
        if self.fresh.borrow().len() >= BATCH {
            self.gather(runtime);
        }
    }

    fn gather(&mut self, runtime: &mut Runtime) {
        let Profile { functions, samples, .. } = runtime.game.host.take_profile();
        self.functions = functions;
        self.samples.extend(samples);
        self.marks.extend(self.fresh.borrow_mut().drain(..));
        self.samples.drain(..self.samples.len().saturating_sub(MOST_KEPT));
        self.marks.drain(..self.marks.len().saturating_sub(MOST_KEPT));
        self.passes.drain(..self.passes.len().saturating_sub(MOST_KEPT / 64));
    }

    /// Each system's name, start and length, and the samples that fell in it.
    fn spans(
        &self,
        since: Instant,
    ) -> impl Iterator<Item = (&str, Instant, Duration, impl Iterator<Item = &Sample>)> {
        let marks = self.marks.range(self.marks.partition_point(|mark| mark.1 < since)..);
        let spans = marks.clone().zip(marks.skip(1)).filter(|(mark, _)| !mark.0.is_empty());
        let mut next = self.samples.partition_point(|sample| sample.at < since);
        spans.map(move |(&(name, start), &(_, end))| {
            let first = next;
            next += self.samples.range(first..).take_while(|sample| sample.at < end).count();
            (name, start, end - start, self.samples.range(first..next))
        })
    }

    fn title(&self, function: u32) -> String {
        match &self.functions[function as usize] {
            ProfiledFunction { name, file, .. } if file.is_empty() => name.clone(),
            ProfiledFunction { name, file, line, .. } => {
                format!("{name} {file}:{line}").trim().into()
            }
        }
    }

    /// What a frame has cost on average since the last call, as lines of text. A function's figures leave out
    /// those that it calls, and a script's have the engine's functions that it calls.
    pub fn summary(&mut self, runtime: &mut Runtime) -> String {
        self.gather(runtime);
        let [mut systems, mut scripts, mut functions, mut passes] =
            [(); 4].map(|()| Tally::default());
        let mut by_function = vec![[(Duration::ZERO, 0); 2]; self.functions.len()];
        for (name, _, time, samples) in self.spans(self.summarised) {
            let mut bytes = 0;
            for sample in samples {
                let in_script =
                    sample.stack.iter().rfind(|&&it| !self.functions[it as usize].file.is_empty());
                for (side, function) in [sample.stack.last(), in_script].into_iter().enumerate() {
                    if let Some(sum) = function.map(|&it| &mut by_function[it as usize][side]) {
                        *sum = (sum.0 + sample.time, sum.1 + sample.bytes);
                    }
                }
                bytes += sample.bytes;
            }
            systems.add(name, time, bytes);
        }
        for (function, [own, with_engine]) in (0..).zip(by_function) {
            if own != Default::default() {
                functions.add(&self.title(function), own.0, own.1);
            }
            if with_engine != Default::default() {
                scripts.add(&self.functions[function as usize].file, with_engine.0, with_engine.1);
            }
        }
        self.passes
            .back()
            .iter()
            .flat_map(|it| &it.1)
            .for_each(|(name, time)| passes.add(name, *time, 0));
        let (frames, mut text) = (std::mem::take(&mut self.frames), String::new());
        self.summarised = Instant::now();
        systems.write("Systems, in a frame", frames, &mut text);
        scripts.write("Scripts", frames, &mut text);
        functions.write("Functions", frames, &mut text);
        passes.write("GPU passes", 1, &mut text);
        text.trim_end().into()
    }

    /// All that it has kept, in Chrome's trace format, which Perfetto opens.
    pub fn trace(&mut self, runtime: &mut Runtime) -> String {
        self.gather(runtime);
        let mut text = String::from("{\"traceEvents\":[\n");
        for (track, name) in (1..).zip(["Systems", "Scripts", "GPU passes"]) {
            _ = writeln!(
                text,
                r#"{{"ph":"M","pid":1,"tid":{track},"name":"thread_name","args":{{"name":"{name}"}}}},"#
            );
        }
        let mut slice = |track: u8, name: &str, start: Instant, end: Instant, bytes: u64| {
            // Both ends are rounded alike, so that a slice lies within its caller's.
            let [start, end] = [start, end]
                .map(|at| at.saturating_duration_since(self.began).as_nanos() as u64 / 100);
            let length = end - start;
            _ = write!(
                text,
                r#"{{"ph":"X","pid":1,"tid":{track},"name":{name},"ts":{}.{},"dur":{}.{}"#,
                start / 10,
                start % 10,
                length / 10,
                length % 10
            );
            _ = if bytes == 0 {
                writeln!(text, "}},")
            } else {
                writeln!(text, r#","args":{{"bytes":{bytes}}}}},"#)
            };
        };
        let titles: Vec<_> =
            (0..self.functions.len() as u32).map(|it| json!(self.title(it)).to_string()).collect();
        for (name, start, time, samples) in self.spans(self.began) {
            // Each call that is in the latest sample: its function, its start and its bytes.
            let (mut open, mut reached, mut bytes) = (Vec::<(u32, Instant, u64)>::new(), start, 0);
            for sample in samples.map(Some).chain([None]) {
                let stack = sample.map_or(&[][..], |sample| &sample.stack);
                let shared = open
                    .iter()
                    .zip(stack)
                    .take_while(|(call, function)| call.0 == **function)
                    .count();
                for (function, since, bytes) in open.drain(shared..) {
                    slice(2, &titles[function as usize], since, reached, bytes);
                }
                let Some(sample) = sample else { break };
                open.extend(stack[shared..].iter().map(|&function| (function, reached, 0)));
                open.iter_mut().for_each(|call| call.2 += sample.bytes);
                (reached, bytes) = (sample.at.max(reached), bytes + sample.bytes);
            }
            slice(1, &format!("\"{name}\""), start, start + time, bytes);
        }
        let mut reached = self.began;
        for (at, passes) in &self.passes {
            reached = reached.max(*at);
            for (name, time) in passes {
                slice(3, &json!(name).to_string(), reached, reached + *time, 0);
                reached += *time;
            }
        }
        text.truncate(text.len() - ",\n".len());
        text + "\n]}\n"
    }
}
