//! Bodies as scripts describe them, and what is asked of a solver.

use std::any::Any;

use floptle_model::{HeightField, Model};
use glam::{DQuat, DVec3};

use super::{Filter, Hit, JointId, JointSettings, JointSpec, JointState, Layers, Traction};
use crate::components::{Body, ColliderShape};
use crate::{Error, NodeId};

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
    /// What the points and the heights have yet to be multiplied by.
    pub(crate) scale: DVec3,
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) field: Option<HeightField>,
}

/// A body's settings, with its layers found and the node's scale applied.
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct Tuning<'a> {
    pub(crate) spec: &'a Body,
    /// Its own, and those that it meets.
    pub(crate) layers: [Layers; 2],
    pub(crate) center_of_mass: Option<DVec3>,
}

impl Body {
    fn has_points(&self) -> bool {
        matches!(self.shape, ColliderShape::Hull | ColliderShape::Mesh | ColliderShape::Concave)
    }

    pub(crate) fn needs_model(&self) -> bool {
        let is_own = matches!(self.shape, ColliderShape::Compound | ColliderShape::HeightField);
        !is_own && (self.size.is_none() || self.has_points())
    }

    #[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver calls it"))]
    pub(super) fn walk_limits(&self, height: f64) -> WalkLimits {
        let step_height = self.step_height.unwrap_or(height / 4.0);
        let ground_snap = self.ground_snap.unwrap_or(step_height.max(height / 4.0));
        // A ramp that is built at the limit must not miss it by rounding.
        WalkLimits { step_height, ground_snap, least_upness: libm::cos(self.slope_limit + 1e-3) }
    }

    pub(super) fn geometry(
        &self,
        model: Option<&Model>,
        field: Option<&HeightField>,
        scale: DVec3,
    ) -> Result<Geometry, Error> {
        let (points, triangles) =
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
        Ok(Geometry { center, size, scale, points, triangles, field: field.cloned() })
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
    /// The two ends of each joint that broke.
    pub(crate) broken: Vec<[NodeId; 2]>,
}

/// A solver. Calls about a node that has no body do nothing.
pub(crate) trait Simulation: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Simulation>;
    fn set_gravity(&mut self, gravity: DVec3);
    fn add(
        &mut self,
        node: NodeId,
        tuning: &Tuning,
        geometry: Geometry,
        at: Placed,
    ) -> Result<(), Error>;
    /// Changes all of a body that is not its shape.
    fn tune(&mut self, node: NodeId, tuning: &Tuning);
    /// Says which attached bodies are part of this one, and where in it they are.
    fn reshape(&mut self, node: NodeId, tuning: &Tuning, pieces: &[(NodeId, Placed)]);
    /// Gives the bodies that the new heights have lifted.
    fn replace_heights(
        &mut self,
        node: NodeId,
        geometry: &Geometry,
    ) -> Result<Vec<(NodeId, Placed)>, Error>;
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
    /// For the next step only.
    fn add_force(
        &mut self,
        node: NodeId,
        force: DVec3,
        point: Option<DVec3>,
        torque: DVec3,
    ) -> Result<(), Error>;
    /// Where a character ends up, and whether that is on the ground. `None` for any other body.
    fn move_character(&mut self, node: NodeId, step: DVec3, seconds: f64)
    -> Option<(Placed, bool)>;

    fn join(&mut self, id: JointId, nodes: [NodeId; 2], spec: &JointSpec);
    fn joint(&self, id: JointId) -> Option<JointState>;
    /// `None` removes it.
    fn set_joint(&mut self, id: JointId, settings: Option<JointSettings>);
    fn unjoin(&mut self, a: NodeId, b: NodeId);

    fn raycast(&self, from: DVec3, direction: DVec3, reach: f64, filter: &Filter) -> Option<Hit>;
    fn traction(&self, wheel: NodeId) -> Option<Traction>;
    /// Each edge of each collider, and whether that is a trigger.
    fn edges(&self, edge: &mut dyn FnMut([DVec3; 2], bool));
}
