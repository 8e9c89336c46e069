//! The solver of a player that was built without one.

use super::Simulation;
use crate::Error;

pub(super) fn start() -> Result<Box<dyn Simulation>, Error> {
    Err("this program was built without the `physics` feature".into())
}
