use glam::DVec3;

use crate::{Component, component};

component! {
    /// Gives a room its own reflections and bounced light, in place of the sky's. It is a box round
    /// the node, and turns with it about Y. See [Light from all around](scripting.md#light-from-all-around).
    pub struct Probe("probe") {
        /// The room's width, height and depth, times the node's scale.
        size: DVec3 = DVec3::new(10.0, 4.0, 10.0),
        /// Looks round the room again and again, which costs six views a frame.
        live: bool = false,
        /// Any change to this has it look once more, as after a lamp is put out.
        version: u32 = 0 => 0.0..=1e9,
    }
}

impl Component for Probe {}
