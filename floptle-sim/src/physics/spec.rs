//! Bodies and joints as scripts describe them, and what is asked of a solver.

use floptle_model::Model;
use glam::{DQuat, DVec3};

use crate::components::{Body, BodyKind, ColliderShape};
use crate::{Error, NodeId, choice};

/// A plane or an empty model still gets a collider with some thickness.
pub(super) const THINNEST: f64 = 0.01;

/// The most that a script may ask of a speed, a spin, gravity or one move. More is a slip of the pen,
/// and would overflow the solver.
pub(super) const FASTEST: f64 = 1e6;

/// Refuses a vector that is too long to be `what` it is.
pub(crate) fn within_speed_limit(what: &str, vector: DVec3) -> Result<DVec3, Error> {
    match vector.length() <= FASTEST {
        true => Ok(vector),
        false => {
            Err(format!("{what} is over 1,000,000, which is the most that physics takes").into())
        }
    }
}

/// What a character can walk on.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct WalkLimits {
    pub(crate) step_height: f64,
    pub(crate) ground_snap: f64,
    /// The least y of a walkable surface's normal.
    pub(crate) least_upness: f64,
}

/// A collider's measurements, with the node's scale applied.
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct Geometry {
    pub(crate) center: DVec3,
    pub(crate) size: DVec3,
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Body {
    fn has_points(&self) -> bool {
        matches!(self.shape, ColliderShape::Hull | ColliderShape::Mesh)
    }

    pub(super) fn needs_model(&self) -> bool {
        self.size.is_none() || self.has_points()
    }

    #[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver calls it"))]
    pub(super) fn walk_limits(&self, height: f64) -> WalkLimits {
        let step_height = self.step_height.unwrap_or(height / 4.0);
        let ground_snap = self.ground_snap.unwrap_or(step_height.max(height / 4.0));
        // A ramp that is built at the limit must not miss it by rounding.
        WalkLimits { step_height, ground_snap, least_upness: libm::cos(self.slope_limit + 1e-3) }
    }

    pub(super) fn geometry(&self, model: Option<&Model>, scale: DVec3) -> Result<Geometry, Error> {
        if self.shape == ColliderShape::Mesh
            && matches!(self.kind, BodyKind::Dynamic | BodyKind::Character)
        {
            return Err(
                "a mesh has no inside, so it must be static or kinematic; try \"hull\"".into()
            );
        }
        let (mut points, triangles) =
            model.filter(|_| self.needs_model()).map(Model::triangles_at_rest).unwrap_or_default();
        if self.has_points() && triangles.is_empty() {
            return Err("a hull or a mesh needs a node with a model that has triangles".into());
        }
        let ends = [DVec3::min, DVec3::max].map(|end| points.iter().copied().reduce(end));
        let (center, size) = match (self.size, ends) {
            (None, [Some(low), Some(high)]) => ((low + high) / 2.0, high - low),
            (size, _) => (DVec3::ZERO, size.unwrap_or(DVec3::ONE)),
        };
        let center = self.offset.unwrap_or(if self.has_points() { DVec3::ZERO } else { center });
        let (center, size) = (center * scale, (size * scale).abs().max(DVec3::splat(THINNEST)));
        if center.abs().max(size).max_element() > 1e9 {
            return Err("the body would be over a million kilometres across".into());
        }
        points.iter_mut().for_each(|point| *point *= scale);
        Ok(Geometry { center, size, points, triangles })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placed {
    pub(crate) pos: DVec3,
    pub(crate) rotation: DQuat,
}

/// How a body gets to where its node has been put.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) enum Placement {
    /// At once, meeting nothing on the way.
    Teleport,
    /// During the next step, carrying what is on it and pushing what is in the way.
    Glide,
    /// At once, for a character, with this much of the way being its ancestors' doing.
    Shift { inherited: DVec3 },
}

choice! {
    /// How a joint lets its two bodies move.
    pub enum JointKind {
        /// Not at all.
        Fixed = "fixed",
        /// Any way about the anchor.
        Ball = "ball",
        /// About the axis.
        Hinge = "hinge",
        /// Along the axis.
        Slider = "slider",
        /// No further apart than its length.
        Rope = "rope",
        /// Pulled toward its length.
        Spring = "spring",
    }
}

/// A joint to be made, at rest with its bodies where they are.
#[derive(Clone, Copy, Debug)]
pub struct JointSpec {
    /// How it lets them move.
    pub kind: JointKind,
    /// In the world.
    pub anchor: DVec3,
    /// In the world, and of unit length.
    pub axis: DVec3,
    /// The least and the most that a hinge turns or a slider slides.
    pub limits: Option<[f64; 2]>,
    /// The speed at which one of those is driven.
    pub motor: Option<f64>,
    /// Of a rope or a spring.
    pub length: f64,
    /// Of a spring or a motor.
    pub stiffness: f64,
}

/// Where a ray met a body.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The body's node.
    pub node: NodeId,
    /// Out of the body.
    pub normal: DVec3,
    /// Along the ray.
    pub distance: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub(crate) pair: [NodeId; 2],
    /// False if the two have parted.
    pub(crate) has_begun: bool,
}

pub(crate) struct Stepped {
    /// The dynamic bodies that are awake, and the characters that were carried or pushed.
    pub(crate) moved: Vec<(NodeId, Placed)>,
    pub(crate) touches: Vec<Touch>,
    /// The bodies that were stopped for going far too fast.
    pub(crate) runaways: Vec<NodeId>,
}

/// A solver. Calls about a node that has no body do nothing.
pub(crate) trait Simulation: Send + Sync {
    fn duplicate(&self) -> Box<dyn Simulation>;
    fn set_gravity(&mut self, gravity: DVec3);
    fn add(
        &mut self,
        node: NodeId,
        spec: &Body,
        geometry: Geometry,
        at: Placed,
    ) -> Result<(), Error>;
    fn remove(&mut self, node: NodeId);
    fn place(&mut self, node: NodeId, at: Placed, how: Placement);
    /// Names the body that moves this one by holding its node. The two do not collide.
    fn set_carrier(&mut self, node: NodeId, carrier: Option<NodeId>);
    fn step(&mut self, seconds: f64) -> Stepped;
    /// In place of a step while time stands still, so that changes do not pile up.
    fn idle(&mut self);

    /// Linear, then angular.
    fn velocities(&self, node: NodeId) -> Option<[DVec3; 2]>;
    fn set_velocities(&mut self, node: NodeId, velocities: [Option<DVec3>; 2]);
    fn push(&mut self, node: NodeId, impulse: DVec3, point: Option<DVec3>) -> Result<(), Error>;
    /// Where a character ends up, and whether that is on the ground. `None` for any other body.
    fn move_character(&mut self, node: NodeId, step: DVec3, seconds: f64)
    -> Option<(Placed, bool)>;

    fn join(&mut self, a: NodeId, b: NodeId, spec: &JointSpec);
    fn unjoin(&mut self, a: NodeId, b: NodeId);
    fn raycast(
        &self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        ignore: Option<NodeId>,
    ) -> Option<Hit>;
    /// Each edge of each collider, and whether that is a trigger.
    fn edges(&self, edge: &mut dyn FnMut([DVec3; 2], bool));
}
