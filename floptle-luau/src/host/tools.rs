//! What a host offers to tools: definitions, allocations, a profile, coverage and a debugger.

use super::Host;
use crate::vm::Machine;
use crate::{Allocation, Coverage, Debugger, MaybeSend, Profile};

impl<W: 'static, S, Own> Host<W, S, Own> {
    /// Declares the type of a global from [`Self::add_function`] or [`Self::set_global`], such as
    /// `"(text: string) -> ()"` or `"Camera"`, for [`Self::definitions`].
    pub fn declare(&mut self, global: &str, luau_type: &str) {
        self.locked(|it| it.declare(global, luau_type));
    }

    /// A definitions file for luau-lsp, of all that has been added. Vectors are `Vec3`, and whatever
    /// has declared no type is `any`.
    pub fn definitions(&self) -> String {
        self.locked(Machine::definitions)
    }

    /// Starts or stops counting what each script allocates. Counting slows allocation a little.
    pub fn track_allocations(&mut self, on: bool) {
        self.locked(|it| it.track_allocations(on));
    }

    /// What each script allocated since the last call, in the order they were loaded. Scripts
    /// that allocated nothing are left out.
    pub fn take_allocations(&mut self) -> Vec<Allocation> {
        self.locked_mut(Machine::take_allocations)
    }

    /// Starts or stops sampling where scripts spend time and allocate.
    pub fn set_profiling(&mut self, on: bool) {
        self.locked(|it| it.set_profiling(on));
    }

    /// The samples since the last call.
    pub fn take_profile(&mut self) -> Profile {
        self.locked(Machine::take_profile)
    }

    /// Counts how often each line runs, in every file that is loaded from source from now on.
    pub fn track_coverage(&mut self) {
        self.locked(Machine::track_coverage);
    }

    /// The counts so far.
    pub fn coverage(&self) -> Coverage {
        self.locked(Machine::coverage)
    }

    /// Shows `debugger` each line that runs, in every file that is loaded from now on.
    pub fn attach(&mut self, debugger: impl Debugger + MaybeSend<S> + 'static) {
        self.locked(|it| it.attach(Box::new(debugger)));
    }
}
