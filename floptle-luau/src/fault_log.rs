//! Keeps each fault once, and counts its repeats.

use rustc_hash::FxHashMap;

use crate::{Fault, FaultKind, Location};

/// A message may hold something new on each frame. Past this many, a line's faults count as one.
const MESSAGES_A_LINE: usize = 8;
/// One line often loads every file of a level, and each that fails needs its own cure.
const FILES_A_LINE: usize = 500;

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
        let most = if kind == FaultKind::Load { FILES_A_LINE } else { MESSAGES_A_LINE };
        let Some(&(_, index)) = same.or(seen.get(most - 1)) else { return false };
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

/// A message less its numbers, so that "hp is 3" and "hp is -2.5" are one fault. Digits in a name,
/// such as `room2.glb`, stay.
fn wording(message: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    let is_number = |word: &str| word.chars().all(|c| matches!(c, '0'..='9' | '.' | '-' | 'e'));
    message.split(|c| !is_in_word(c)).filter(|word| !is_number(word)).collect()
}
