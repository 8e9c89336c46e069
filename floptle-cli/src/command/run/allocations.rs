//! The table of `floptle run --alloc`.

use std::collections::BTreeMap;
use std::fmt;

use floptle_player::Runtime;

/// What each script allocated in the frames that took a tick.
#[derive(Default)]
pub(crate) struct AllocationReport {
    scripts: BTreeMap<String, Tally>,
    frames: u64,
    last_tick: u64,
}

#[derive(Default)]
struct Tally {
    bytes: u64,
    count: u64,
    worst_bytes: u64,
    worst_tick: u64,
}

impl AllocationReport {
    pub(crate) fn observe(&mut self, runtime: &mut Runtime) {
        let (allocations, tick) = (runtime.take_allocations(), runtime.ticks());
        self.frames += u64::from(std::mem::replace(&mut self.last_tick, tick) != tick);
        for allocation in allocations {
            let tally = self.scripts.entry(allocation.file).or_default();
            tally.bytes += allocation.bytes;
            tally.count += allocation.count;
            if allocation.bytes > tally.worst_bytes {
                (tally.worst_bytes, tally.worst_tick) = (allocation.bytes, tick);
            }
        }
    }
}

impl fmt::Display for AllocationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.frames;
        if self.scripts.is_empty() {
            return writeln!(f, "No script allocated anything in {frames} frames.");
        }
        writeln!(f, "Allocation by scripts, over {frames} frames:")?;
        writeln!(f, "  bytes a frame  allocations a frame  worst frame  at tick  script")?;
        let mut scripts: Vec<_> = self.scripts.iter().collect();
        scripts.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.bytes));
        for (file, Tally { bytes, count, worst_bytes, worst_tick }) in scripts {
            let [bytes, count] = [bytes, count].map(|&sum| sum as f64 / frames.max(1) as f64);
            writeln!(f, "{bytes:15.0}{count:21.1}{worst_bytes:13}{worst_tick:9}  {file}")?;
        }
        Ok(())
    }
}
