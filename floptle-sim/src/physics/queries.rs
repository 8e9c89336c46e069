//! Asks where bodies are: along a ray, in a shape, in a shape's way, and against each other.

use std::hint::black_box;

use glam::{DQuat, DVec3};

use super::spec::{Simulation, THINNEST};
use super::{Layers, within_speed_limit};
use crate::components::{BodyKind, ColliderShape};
use crate::{Error, NodeId, State};

type AsQueries = fn(&dyn Simulation) -> Option<&dyn Queries>;

static FLOPTLE_PART_QUERIES: Option<AsQueries> = cfg_select! {
    feature = "physics" => Some(super::rapier::as_queries),
    _ => None,
};

/// Which bodies a query meets. The default is all but triggers.
#[derive(Clone, Copy, Debug)]
pub struct Filter<'a> {
    /// Only those on these layers.
    pub layers: Layers,
    /// Only those of these kinds, unless it is empty.
    pub kinds: &'a [BodyKind],
    /// Not those of these nodes.
    pub ignore: &'a [NodeId],
    /// Triggers too.
    pub triggers: bool,
    /// False leaves out the static and kinematic bodies inside a dynamic one or a character.
    pub carried: bool,
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self { layers: Layers::ALL, kinds: &[], ignore: &[], triggers: false, carried: true }
    }
}

/// A shape to look for bodies with.
#[derive(Clone, Copy, Debug)]
pub struct Volume {
    /// A box, a sphere, a capsule or a cylinder.
    pub shape: ColliderShape,
    /// The box that it fits, as for a body.
    pub size: DVec3,
    /// Its middle, in the world.
    pub pos: DVec3,
    /// In the world.
    pub rotation: DQuat,
}

impl Volume {
    fn checked(&self) -> Result<Self, Error> {
        use ColliderShape::{Box, Capsule, Cylinder, Sphere};
        if !matches!(self.shape, Box | Sphere | Capsule | Cylinder) {
            return Err("a query's shape is a box, a sphere, a capsule or a cylinder".into());
        }
        if self.pos.abs().max_element() > 1e12 {
            return Err("the position is too far away for physics".into());
        }
        let size =
            within_speed_limit("the size", self.size)?.abs().max(DVec3::splat(THINNEST / 10.0));
        Ok(Self { size, ..*self })
    }
}

/// Where a ray or a shape met a body.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The body's node.
    pub node: NodeId,
    /// On the body.
    pub point: DVec3,
    /// Out of the body.
    pub normal: DVec3,
    /// How far the ray or the shape went.
    pub distance: f64,
}

/// Where a body touches another.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    /// The other's node.
    pub node: NodeId,
    /// The middle of where they touch.
    pub point: DVec3,
    /// Out of the other.
    pub normal: DVec3,
    /// Along the normal, in the last step: what it takes to stop the two from closing.
    pub impulse: f64,
}

/// A wheel on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Traction {
    /// What it stands on.
    pub ground: NodeId,
    /// Where.
    pub point: DVec3,
    /// Out of the ground.
    pub normal: DVec3,
    /// How fast the tyre slides over it.
    pub slip: f64,
}

/// An arm that holds a camera away from a pivot.
#[derive(Clone, Copy, Debug)]
pub struct SpringArm {
    /// In the world.
    pub pivot: DVec3,
    /// With nothing in its way.
    pub length: f64,
    /// How far it keeps from walls.
    pub radius: f64,
    /// How fast it grows back, in lengths a second. It shortens at once.
    pub speed: f64,
}

/// A solver's queries that only some games make.
pub(crate) trait Queries {
    fn raycast_all(&self, from: DVec3, direction: DVec3, reach: f64, filter: &Filter) -> Vec<Hit>;
    fn overlap(&self, volume: &Volume, filter: &Filter) -> Vec<NodeId>;
    fn shapecast(
        &self,
        volume: &Volume,
        direction: DVec3,
        reach: f64,
        filter: &Filter,
    ) -> Option<Hit>;
    fn contacts(&self, node: NodeId) -> Vec<ContactPoint>;
}

/// Queries. Each fails if physics is off, or a shape is absurd. A `direction` is of unit length.
#[expect(clippy::missing_errors_doc, reason = "the line above says it for all")]
impl State {
    fn queries(&mut self) -> Result<&dyn Queries, Error> {
        let solver = self.synced_solver()?;
        let queries = black_box(&FLOPTLE_PART_QUERIES).and_then(|as_queries| as_queries(solver));
        Ok(queries.ok_or("this player was made without physics queries")?)
    }

    /// The first body along a ray, other than a trigger or that of `ignore`.
    pub fn raycast(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        ignore: Option<NodeId>,
    ) -> Result<Option<Hit>, Error> {
        self.raycast_with(
            from,
            direction,
            reach,
            &Filter { ignore: ignore.as_slice(), ..Filter::default() },
        )
    }

    /// The first body along a ray.
    pub fn raycast_with(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        filter: &Filter,
    ) -> Result<Option<Hit>, Error> {
        Ok(self.synced_solver()?.raycast(from, direction, reach, filter))
    }

    /// Where a ray enters each body, the nearest first.
    pub fn raycast_all(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        filter: &Filter,
    ) -> Result<Vec<Hit>, Error> {
        let mut hits = self.queries()?.raycast_all(from, direction, reach, filter);
        hits.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.node.cmp(&b.node)));
        Ok(hits)
    }

    /// The bodies that reach into a shape, in the order that their nodes were made.
    pub fn overlap(&mut self, volume: &Volume, filter: &Filter) -> Result<Vec<NodeId>, Error> {
        let mut nodes = self.queries()?.overlap(&volume.checked()?, filter);
        nodes.sort_unstable_by_key(|&id| self.tree[id].serial);
        Ok(nodes)
    }

    /// The first body in a shape's way. One that it starts in counts only if it would go deeper.
    pub fn shapecast(
        &mut self,
        volume: &Volume,
        direction: DVec3,
        reach: f64,
        filter: &Filter,
    ) -> Result<Option<Hit>, Error> {
        Ok(self.queries()?.shapecast(&volume.checked()?, direction, reach.min(1e9), filter))
    }

    /// What a body touched in the last step, or a character in its last move. The hardest is first.
    pub fn contacts(&mut self, id: NodeId) -> Result<Vec<ContactPoint>, Error> {
        let mut contacts = self.queries()?.contacts(id);
        contacts.retain(|it| self.body(it.node).is_some());
        contacts.sort_by(|a, b| b.impulse.total_cmp(&a.impulse));
        Ok(contacts)
    }

    /// Puts a node behind a pivot, so that it looks at that along its -Z, and no further than it can
    /// see it from. Gives that distance.
    pub fn spring_arm(
        &mut self,
        id: NodeId,
        arm: &SpringArm,
        filter: &Filter,
    ) -> Result<f64, Error> {
        let (back, tick) = (self.eye_of(id).rotation * DVec3::Z, self.tick);
        let (size, rotation) = (DVec3::splat(2.0 * arm.radius), DQuat::IDENTITY);
        let ball = Volume { shape: ColliderShape::Sphere, size, pos: arm.pivot, rotation };
        let room =
            self.shapecast(&ball, back, arm.length, filter)?.map_or(arm.length, |hit| hit.distance);
        let length = match self.physics.arms.get(id) {
            Some(&(last, when)) if when + 1 >= tick => {
                room.min(last + arm.speed * arm.length * self.time.dt * (tick - when) as f64)
            }
            _ => room,
        };
        self.physics.arms.insert(id, (length, tick));
        let pos = self.tree.parent_matrix(id).inverse().transform_point3(arm.pivot + back * length);
        if let Some(node) = self.moving(id).filter(|_| pos.is_finite()) {
            node.motion.set_pos(pos, tick);
        }
        Ok(length)
    }
}
