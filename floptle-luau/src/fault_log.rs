//! Keeps each fault once, and counts its repeats.

use rustc_hash::FxHashMap;

use crate::{Fault, FaultKind, Location};

/// A message may hold something new on each frame. Past this many, a line's faults count as one.
const MESSAGES_A_LINE: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct FaultLog {
    faults: Vec<Fault>,
    /// For each line, the wordings seen there and their places in `faults`.
    seen: FxHashMap<(FaultKind, Location), Vec<(String, usize)>>,
    /// How many of `faults` the host has been given.
    taken: usize,
}

impl FaultLog {
    /// Counts a repeat, if this is one. `message` is as Luau gave it, before any explaining.
    pub(crate) fn count_repeat(
        &mut self,
        kind: FaultKind,
        place: &Location,
        message: &str,
    ) -> bool {
        let Some(seen) = self.seen.get(&(kind, place.clone())) else { return false };
        let wording = wording(message);
        let same = seen.iter().find(|(known, _)| *known == wording);
        let Some(&(_, index)) = same.or(seen.get(MESSAGES_A_LINE - 1)) else { return false };
        self.faults[index].count += 1;
        true
    }

    /// Adds a fault for which [`Self::count_repeat`] said no.
    pub(crate) fn add(&mut self, fault: Fault) {
        let place = Location { file: fault.file.clone(), line: fault.line };
        let seen = self.seen.entry((fault.kind, place)).or_default();
        seen.push((wording(&fault.raised), self.faults.len()));
        self.faults.push(fault);
    }

    pub(crate) fn has_new(&self) -> bool {
        self.taken < self.faults.len()
    }

    pub(crate) fn take_new(&mut self) -> Vec<Fault> {
        let first_new = std::mem::replace(&mut self.taken, self.faults.len());
        self.faults[first_new..].to_vec()
    }

    pub(crate) fn all(&self) -> &[Fault] {
        &self.faults
    }

    /// Makes the faults of a file news again, because the file has changed.
    pub(crate) fn forget(&mut self, file: &str) {
        self.seen.retain(|(_, place), _| place.file != file);
    }
}

/// A message less its numbers, so that "hp is 3" and "hp is -2.5" are one fault.
fn wording(message: &str) -> String {
    message.chars().filter(|c| !matches!(c, '0'..='9' | '.' | '-')).collect()
}
