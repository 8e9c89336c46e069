use glam::DVec3;

use super::{POSITIVE, SHARE};
use crate::physics::within_speed_limit;
use crate::{Component, Edit, Error, NodeId, Setter, State, choice, component};

choice! {
    /// What moves a body.
    pub enum BodyKind {
        /// It stays.
        Static = "static",
        /// It falls and is pushed.
        Dynamic = "dynamic",
        /// It goes where its node is put, and pushes.
        Kinematic = "kinematic",
        /// It is walked.
        Character = "character",
    }
}

choice! {
    /// What a body collides as.
    pub enum ColliderShape {
        /// Its size.
        Box = "box",
        /// As wide as its size's longest side.
        Sphere = "sphere",
        /// Upright, within its size.
        Capsule = "capsule",
        /// The convex hull of its node's model.
        Hull = "hull",
        /// The triangles of its node's model.
        Mesh = "mesh",
    }
}

component! {
    /// Makes the node part of the physics.
    pub struct Body("body") {
        /// A dynamic body falls and is pushed, and a static one stays. A kinematic one goes where its
        /// node is put, and pushes. A character is moved by `move`. A trigger is kinematic unless told.
        kind: BodyKind = BodyKind::Dynamic,
        /// Unless told, a capsule for a character, and otherwise what fits the node's own `shape`. A
        /// mesh must be static or kinematic.
        shape: ColliderShape = ColliderShape::Box,
        /// The box that the shape fits, if not that of the model, times the scale that the node has now.
        size: Option<DVec3> = None,
        /// The middle of that box, likewise.
        offset: Option<DVec3> = None,
        /// Notices bodies and stops none.
        trigger: bool = false,
        /// In kilograms. A character pushes with it.
        mass: f64 = 1.0 => 1e-6..=1e9,
        /// The mean of two bodies' frictions holds between them.
        friction: f64 = 0.5 => 0.0..=10.0,
        /// The share of its speed that it keeps. The greater of two bodies' holds.
        bounce: f64 = 0.0 => SHARE,
        /// How quickly it slows.
        drag: f64 = 0.0 => POSITIVE,
        /// Keeps it from turning.
        upright: bool = false,
        /// What it starts with.
        velocity: DVec3 = DVec3::ZERO,
        /// The highest step that a character walks up. Unless told, a quarter of its height.
        step_height: Option<f64> = None => POSITIVE,
        /// The steepest ground that a character climbs and stands still on: 45 degrees, in radians.
        slope_limit: f64 = std::f64::consts::FRAC_PI_4 => 0.0..=1.55,
        /// The furthest that a character follows the ground down, unless its step goes up. Unless
        /// told, a quarter of its height, or `stepHeight` if that is more.
        ground_snap: Option<f64> = None => POSITIVE,
    }
}

impl Component for Body {
    const SETTER: Setter = Setter::Replace;

    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        // A trigger that fell through the floor would surprise everyone.
        if self.trigger && !edit.names("kind") {
            self.kind = BodyKind::Kinematic;
        }
        if !edit.names("shape") {
            self.shape = match &edit.state.tree[edit.node].model {
                _ if self.kind == BodyKind::Character => ColliderShape::Capsule,
                Some(model) => model.collider,
                None => ColliderShape::Box,
            };
        }
        within_speed_limit("the velocity", self.velocity).map(drop)
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        state.add_body(node, self)
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        state.remove_body(node);
    }
}
