//! The solver of a player that was built without one.

use super::Simulation;

pub(super) fn start() -> Result<Box<dyn Simulation>, String> {
    Err("this player was built without floptle-player's `physics` feature".into())
}
