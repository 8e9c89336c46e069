//! The errors that a window shows over its game.

use floptle_player::Runtime;

const MOST_SHOWN: usize = 3;

#[derive(Default)]
pub(super) struct Errors {
    /// How often each fault had happened at the last reload. One that has not since is mended.
    forgiven: Vec<u64>,
}

impl Errors {
    /// Stops showing the errors that have happened to `runtime` so far, until they happen again.
    pub(super) fn forgive(&mut self, runtime: &Runtime) {
        self.forgiven = runtime.faults().iter().map(|fault| fault.count).collect();
    }

    pub(super) fn show(&self, runtime: &mut Runtime) {
        if runtime.has_failed() {
            let faults = runtime.faults().into_iter().enumerate();
            let current = faults.filter(|(index, fault)| {
                !fault.is_warning() && self.forgiven.get(*index) != Some(&fault.count)
            });
            let lines: Vec<_> =
                current.rev().take(MOST_SHOWN).map(|(_, fault)| fault.to_string()).collect();
            runtime.overlay.errors = lines.join("\n");
        }
    }
}
