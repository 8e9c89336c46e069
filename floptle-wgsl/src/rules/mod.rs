//! The rules that a browser enforces and naga does not, where the IR has what they need.

mod arguments;
mod interface;
mod types;
mod usage;

pub(super) use usage::Usage;

use super::fault::Faults;
use super::lower::Lowered;

pub(super) fn check(lowered: &Lowered) -> Result<Usage, Faults> {
    let mut faults = Faults::default();
    types::check(lowered, &mut faults);
    arguments::check(lowered, &mut faults);
    let usage = Usage::check(lowered, &mut faults);
    interface::check(lowered, &usage, &mut faults);
    faults.finish().map(|()| usage)
}
