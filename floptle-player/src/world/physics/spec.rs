//! Bodies and joints as scripts describe them, and what is asked of a solver.

use floptle_render::Model;
use glam::{DQuat, DVec3};

use crate::world::NodeId;

/// A plane or an empty model still gets a collider with some thickness.
const THINNEST: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BodyKind {
    Static,
    #[default]
    Dynamic,
    Kinematic,
    Character,
}

pub(crate) const BODY_KINDS: &[(&str, BodyKind)] = &[
    ("static", BodyKind::Static),
    ("dynamic", BodyKind::Dynamic),
    ("kinematic", BodyKind::Kinematic),
    ("character", BodyKind::Character),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outline {
    #[default]
    Box,
    Sphere,
    Capsule,
    Hull,
    Mesh,
}

pub(crate) const OUTLINES: &[(&str, Outline)] = &[
    ("box", Outline::Box),
    ("sphere", Outline::Sphere),
    ("capsule", Outline::Capsule),
    ("hull", Outline::Hull),
    ("mesh", Outline::Mesh),
];

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct BodySpec {
    pub(crate) kind: BodyKind,
    pub(crate) outline: Outline,
    /// The box that the outline fits, in the node's space. With none, it is that of the model.
    pub(crate) size: Option<DVec3>,
    pub(crate) offset: Option<DVec3>,
    pub(crate) is_trigger: bool,
    pub(crate) mass: f64,
    pub(crate) friction: f64,
    pub(crate) bounce: f64,
    pub(crate) drag: f64,
    pub(crate) is_upright: bool,
    pub(crate) velocity: DVec3,
}

impl Default for BodySpec {
    fn default() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            outline: Outline::Box,
            size: None,
            offset: None,
            is_trigger: false,
            mass: 1.0,
            friction: 0.5,
            bounce: 0.0,
            drag: 0.0,
            is_upright: false,
            velocity: DVec3::ZERO,
        }
    }
}

/// A collider's measurements, with the node's scale applied.
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct Form {
    pub(crate) center: DVec3,
    pub(crate) size: DVec3,
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl BodySpec {
    fn has_points(&self) -> bool {
        matches!(self.outline, Outline::Hull | Outline::Mesh)
    }

    pub(super) fn needs_model(&self) -> bool {
        self.size.is_none() || self.has_points()
    }

    pub(super) fn form(&self, model: Option<&Model>, scale: DVec3) -> Result<Form, String> {
        if self.outline == Outline::Mesh
            && matches!(self.kind, BodyKind::Dynamic | BodyKind::Character)
        {
            return Err(
                "a mesh has no inside, so it must be static or kinematic; try \"hull\"".into()
            );
        }
        let (mut points, mut triangles) =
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
        unmirror(&mut triangles, scale.element_product());
        Ok(Form { center, size, points, triangles })
    }
}

/// A mirror turns triangles inside out, and the solver stops only what meets their fronts.
fn unmirror(triangles: &mut [[u32; 3]], determinant: f64) {
    if determinant < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placed {
    pub(crate) pos: DVec3,
    pub(crate) rotation: DQuat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JointKind {
    Fixed,
    Ball,
    Hinge,
    Slider,
    Rope,
    Spring,
}

/// The anchor and the axis are in the world's space.
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "the solver reads these"))]
pub(crate) struct JointSpec {
    pub(crate) kind: JointKind,
    pub(crate) anchor: DVec3,
    pub(crate) axis: DVec3,
    pub(crate) limits: Option<[f64; 2]>,
    pub(crate) motor: Option<f64>,
    pub(crate) length: f64,
    pub(crate) stiffness: f64,
}

pub(crate) struct Hit {
    pub(crate) node: NodeId,
    pub(crate) normal: DVec3,
    pub(crate) distance: f64,
}

/// The dynamic bodies that moved, and the pairs that began or ceased to touch.
pub(crate) type Stepped = (Vec<(NodeId, Placed)>, Vec<(NodeId, NodeId, bool)>);

/// A solver. Calls about a node that has no body do nothing.
pub(crate) trait Simulation {
    fn set_gravity(&mut self, gravity: DVec3);
    fn add(&mut self, node: NodeId, spec: &BodySpec, form: Form, at: Placed) -> Result<(), String>;
    fn remove(&mut self, node: NodeId);
    fn place(&mut self, node: NodeId, at: Placed, glides: bool);
    fn step(&mut self, seconds: f64) -> Stepped;

    /// Linear, then angular.
    fn velocities(&self, node: NodeId) -> Option<[DVec3; 2]>;
    fn set_velocities(&mut self, node: NodeId, velocities: [Option<DVec3>; 2]);
    fn push(&mut self, node: NodeId, impulse: DVec3);
    /// Where a character ends up, and whether that is on the ground.
    fn slide(&mut self, node: NodeId, step: DVec3, seconds: f64) -> Result<(DVec3, bool), String>;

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
