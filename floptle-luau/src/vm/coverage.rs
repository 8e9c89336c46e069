//! Counts how often each line runs.

use std::collections::BTreeMap;

use super::sys::*;
use super::{Frame, Machine, luau};

/// For each file, each line that has code, and how often it has run.
pub type Coverage = BTreeMap<String, BTreeMap<u32, u64>>;

pub(super) type OnLoad = fn(Frame<'_>, &str);

impl Machine {
    pub(crate) fn track_coverage(&self) {
        self.vm.tools.covers.set(true);
        self.vm.tools.on_load.set(Some(on_load));
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let (main, mut coverage) = (Frame { state: self.vm.main, vm: &self.vm }, Coverage::new());
        for (file, chunk) in self.vm.tools.covered.borrow().iter() {
            let mut own: BTreeMap<u32, u64> = BTreeMap::new();
            main.push_reference(*chunk);
            // SAFETY: the reference is to a Luau function, and `add_hits` is given what it expects.
            // With no limit on the heap, nothing raises.
            unsafe {
                lua_getcoverage(main.state, -1, (&raw mut own).cast(), add_hits);
                lua_pop(main.state, 1);
            }
            let lines = coverage.entry(file.clone()).or_default();
            own.into_iter().for_each(|(line, hits)| *lines.entry(line).or_default() += hits);
        }
        coverage
    }
}

/// Keeps the top level that has just been loaded, and readies it for any debugger.
pub(super) fn on_load(frame: Frame<'_>, file: &str) {
    if frame.vm.tools.covers.get() {
        // SAFETY: the function is on top, and the heap is not limited.
        let chunk = unsafe { luau::reference(frame.state, -1) };
        frame.vm.tools.covered.borrow_mut().push((file.into(), chunk));
    }
    frame.tell_debugger(|debugger, frame| debugger.on_load(frame, file));
}

unsafe extern "C-unwind" fn add_hits(
    lines: *mut c_void,
    _: *const c_char,
    _: c_int,
    _: c_int,
    hits: *const c_int,
    size: usize,
) {
    // SAFETY: `coverage` passed its map, and Luau passes a count for each line of one function.
    let (lines, hits) = unsafe {
        (&mut *lines.cast::<BTreeMap<u32, u64>>(), std::slice::from_raw_parts(hits, size))
    };
    for (line, hits) in (0..).zip(hits) {
        if let Ok(hits) = u64::try_from(*hits) {
            lines.entry(line).and_modify(|most| *most = hits.max(*most)).or_insert(hits);
        }
    }
}
