use glam::{DQuat, DVec3};

use super::SHARE;
use crate::{Component, Edit, Error, NodeId, State, component};

component! {
    /// Drives a dynamic body on those of its children that are wheels. See [Vehicles](physics.md#vehicles).
    pub struct Vehicle("vehicle") {
        /// Forward along +Z, or backward if negative.
        throttle: f64 = 0.0 => -1.0..=1.0,
        /// To the right, or the left if negative.
        steer: f64 = 0.0 => -1.0..=1.0,
        /// The share of its grip that it brakes with.
        brake: f64 = 0.0 => SHARE,
        /// Locks the wheels that do not steer.
        handbrake: bool = false,
        /// From rest, in metres a second each second.
        acceleration: f64 = 8.0 => 0.0..=1e3,
        /// Where the engine gives out. Backward it is a third of this.
        top_speed: f64 = 40.0 => 0.1..=1e4,
        /// How often it bounces on its springs, in a second.
        springs: f64 = 1.6 => 0.2..=10.0,
        /// At 1 it settles without a bounce.
        damping: f64 = 0.5 => 0.0..=4.0,
        /// How far it leans in turns. At 1 it tips over as a real one would.
        lean: f64 = 0.3 => SHARE,
    }
}

impl Component for Vehicle {
    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        state.add_vehicle(node)
    }
}

component! {
    /// A wheel of its parent's vehicle, which lifts, steers and rolls the node.
    pub struct Wheel("wheel") {
        /// In metres.
        radius: f64 = 0.35 => 0.01..=100.0,
        /// How far it can rise.
        travel: f64 = 0.2 => 0.0..=100.0,
        /// How far it turns at full steer, in radians.
        steering: f64 = 0.0 => -1.5..=1.5,
        /// Whether the engine turns it.
        driven: bool = true,
        /// Its friction, on ground whose own is 0.5.
        grip: f64 = 1.2 => 0.0..=20.0,
        /// Its `pos` while the vehicle stands still. Unless told, the one it has now.
        rest: Option<DVec3> = None,
        /// Its `rotation`, likewise.
        rest_rotation: Option<DQuat> = None,
    }
}

impl Component for Wheel {
    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        let now = edit.state.tree[edit.node].motion.get();
        self.rest.get_or_insert(now.pos);
        self.rest_rotation.get_or_insert(now.rotation);
        Ok(())
    }
}
