use std::sync::Arc;

use glam::{BVec3, DVec3};

use super::{POSITIVE, SHARE};
use crate::physics::{DEFAULT_LAYER, within_speed_limit};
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
        /// It only adds its shape to the body that it is inside.
        Attached = "attached",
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
        /// Upright, within its size.
        Cylinder = "cylinder",
        /// The convex hull of its node's model.
        Hull = "hull",
        /// The triangles of its node's model.
        Mesh = "mesh",
        /// Its node's model, cut into convex pieces.
        Concave = "concave",
        /// Only the shapes of the bodies that are attached to it.
        Compound = "compound",
        /// The heights of its node's terrain.
        HeightField = "heightField",
    }
}

choice! {
    /// A way in which a dynamic body can be kept from moving, in the world's axes.
    pub enum Lock {
        /// Along x.
        X = "x",
        /// Along y.
        Y = "y",
        /// Along z.
        Z = "z",
        /// About x.
        SpinX = "spinX",
        /// About y.
        SpinY = "spinY",
        /// About z.
        SpinZ = "spinZ",
    }
}

component! {
    /// Makes the node part of the physics.
    pub struct Body("body") {
        /// A dynamic body falls and is pushed, and a static one stays. A kinematic one goes where its
        /// node is put, and pushes. A character is moved by `move`. An attached one adds its shape
        /// to the body that it is inside. A trigger is kinematic unless told.
        kind: BodyKind = BodyKind::Dynamic,
        /// Unless told, a capsule for a character, and otherwise what fits the node's own `shape`. A
        /// mesh must be static or kinematic. See [Shapes](physics.md#shapes).
        shape: ColliderShape = ColliderShape::Box,
        /// The box that the shape fits, if not that of the model, times the scale that the node has now.
        size: Option<DVec3> = None,
        /// The middle of that box, likewise.
        offset: Option<DVec3> = None,
        /// Notices bodies and stops none.
        trigger: bool = false,
        /// The [layer](physics.md#layers) that it is on.
        layer: Arc<str> = DEFAULT_LAYER.into(),
        /// The layers that it meets. Unless told, all.
        mask: Option<Vec<Arc<str>>> = None,
        /// Layers that it does not meet.
        ignores: Vec<Arc<str>> = Vec::new(),
        /// In kilograms. A character pushes with it.
        mass: f64 = 1.0 => 1e-6..=1e9,
        /// In the node's space. Unless told, the middle of its shape.
        center_of_mass: Option<DVec3> = None,
        /// Multiplies how hard it is to turn. More steadies a chain of thin bodies.
        inertia_scale: f64 = 1.0 => 0.01..=1000.0,
        /// Multiplies its gravity.
        gravity_scale: f64 = 1.0 => -100.0..=100.0,
        /// The mean of two bodies' frictions holds between them.
        friction: f64 = 0.5 => 0.0..=10.0,
        /// The share of its speed that it keeps. The greater of two bodies' holds.
        bounce: f64 = 0.0 => SHARE,
        /// How quickly it slows.
        drag: f64 = 0.0 => POSITIVE,
        /// Keeps it from turning.
        upright: bool = false,
        /// The world's axes along or about which a dynamic body does not move.
        lock: Vec<Lock> = Vec::new(),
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

impl Body {
    /// The fields that [`State::update_body`] can change.
    pub const UPDATABLE: &[&str] = &[
        "layer",
        "mask",
        "ignores",
        "mass",
        "centerOfMass",
        "inertiaScale",
        "gravityScale",
        "friction",
        "bounce",
        "drag",
        "upright",
        "lock",
    ];

    /// A velocity and a spin, less what its locks forbid.
    pub(crate) fn unlocked(&self, [linear, angular]: [DVec3; 2]) -> [DVec3; 2] {
        let keep = |vector, locks: [Lock; 3]| {
            DVec3::select(BVec3::from(locks.map(|it| self.lock.contains(&it))), DVec3::ZERO, vector)
        };
        [
            keep(linear, [Lock::X, Lock::Y, Lock::Z]),
            keep(angular, [Lock::SpinX, Lock::SpinY, Lock::SpinZ]),
        ]
    }

    /// Refuses fields that do not go together.
    pub(crate) fn check(&self) -> Result<(), Error> {
        use {BodyKind as Kind, ColliderShape as Shape};
        Err(match (self.kind, self.shape) {
            (Kind::Dynamic | Kind::Character | Kind::Attached, Shape::Mesh | Shape::HeightField) => {
                "a mesh has no inside, so it must be static or kinematic; try \"hull\" or \"concave\""
            }
            (Kind::Character | Kind::Attached, Shape::Compound) | (Kind::Character, Shape::Concave) => {
                "this kind of body needs a simpler shape; try \"capsule\" or \"hull\""
            }
            (Kind::Attached, _) if self.trigger => "an attached body cannot be a trigger; make it kinematic",
            _ if self.center_of_mass.is_some_and(|it| it.length() > 1e6) => "the centre of mass is over 1,000 km away",
            _ => return within_speed_limit("the velocity", self.velocity).map(drop),
        }
        .into())
    }
}

impl Component for Body {
    const SETTER: Setter = Setter::Replace;

    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        // A trigger that fell through the floor would surprise everyone.
        if self.trigger && !edit.names("kind") {
            self.kind = BodyKind::Kinematic;
        }
        let is_terrain = edit.state.tree[edit.node].component::<super::Terrain>().is_some();
        if is_terrain && !edit.names("kind") {
            self.kind = BodyKind::Static;
        }
        if !edit.names("shape") {
            self.shape = match &edit.state.tree[edit.node].model {
                _ if is_terrain => ColliderShape::HeightField,
                _ if self.kind == BodyKind::Character => ColliderShape::Capsule,
                Some(model) => model.collider,
                None => ColliderShape::Box,
            };
        }
        edit.state.layers_of(self).and_then(|_| self.check())
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        state.add_body(node, self)
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        state.remove_body(node);
    }
}
