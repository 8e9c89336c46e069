use std::sync::Arc;

use glam::DVec3;

use super::POSITIVE;
use crate::{Component, Error, NodeId, State, component};

component! {
    /// Walks the [navmesh](navigation.md#agents), and steers round other agents.
    pub struct Agent("agent") {
        /// In metres a second.
        speed: f64 = 3.5 => 0.0..=1e3,
        /// How quickly it starts, turns and stops.
        acceleration: f64 = 24.0 => 0.01..=1e6,
        /// The room that it takes among other agents.
        radius: f64 = 0.4 => 0.0..=100.0,
        /// How fast it faces its way, in radians a second. At 0 it is never turned.
        turn_speed: f64 = 10.0 => POSITIVE,
        /// The height of its node above the ground.
        lift: f64 = 0.0 => -1e3..=1e3,
        /// Other agents never push it or squeeze past it.
        anchored: bool = false,
    }
}

component! {
    /// Cuts its box out of the [navmesh](navigation.md#doors-and-crates), wherever the node goes.
    pub struct NavObstacle("navObstacle") {
        /// Times the node's scale. Unless told, the box of its body or else of its model.
        size: Option<DVec3> = None,
    }
}

component! {
    /// Gives the [navmesh](navigation.md#areas) in its box a cost.
    pub struct NavArea("navArea") {
        /// As an obstacle's.
        size: Option<DVec3> = None,
        /// What a metre of it counts as.
        cost: f64 = 1.0 => 0.1..=1e6,
        /// By which a path can give it another cost.
        name: Arc<str> = "".into(),
    }
}

component! {
    /// A [jump or a ladder](navigation.md#links) from the node to another point of the navmesh.
    pub struct NavLink("navLink") {
        /// Its other end, in the node's space.
        to: DVec3 = DVec3::Z,
        /// Whether it can be taken back.
        both_ways: bool = true,
        /// How far an agent rises on it, above the straight line.
        arc: f64 = 0.0 => POSITIVE,
        /// As an area's.
        cost: f64 = 1.0 => 0.1..=1e6,
        /// As an area's.
        name: Arc<str> = "".into(),
    }
}

macro_rules! known_to_navigation {
    ($($component:ty),*) => {$(
        impl Component for $component {
            fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
                state.tell_navigation(node);
                Ok(())
            }

            fn detach(&self, state: &mut State, node: NodeId) {
                state.tell_navigation(node);
            }
        }
    )*};
}

known_to_navigation!(Agent, NavObstacle, NavArea, NavLink);
