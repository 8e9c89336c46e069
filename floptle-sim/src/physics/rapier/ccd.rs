//! Continuous collision detection: after a step, finds what passed through something during it.
//!
//! rapier's own takes every target as still, and leaves out pairs of fast bodies and fast triggers.
//! This sweeps both bodies of any pair. As there, a body is put back to where it first touched, and
//! the next step's contact stops it.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d_f64::parry::query::sweep_toi::{
    Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact,
};
use rapier3d_f64::prelude::*;

use super::convex::{Cloud, Piece, pieces_of};
use super::{Rapier, node_of};
use crate::NodeId;
use crate::physics::spec::THINNEST;

/// Putting one body back can leave it in another's way, so this many rounds are tried.
const ROUNDS: usize = 3;

/// The deepest that a fast body may graze something, in metres, and not count as hitting it.
const GRAZE: f64 = 0.02;

/// What a sweep needs to know of a collider, in the collider's own space.
pub(super) struct Core {
    center: Vector,
    /// Half its least width, or its thinnest piece's. It is 0 for a mesh.
    thickness: f64,
    /// How far from the centre a turn can move its surface.
    reach: f64,
    /// The shape less its margin, as points and a radius. Only a convex one has any.
    points: Vec<Vector>,
    radius: f64,
    /// Those of a compound's pieces.
    pieces: Vec<Core>,
}

impl Core {
    pub(super) fn of(shape: &dyn Shape) -> Self {
        let bounds = shape.compute_local_aabb();
        let Some(cloud) = Cloud::of(shape) else {
            let (center, reach) = (bounds.center(), bounds.half_extents().length());
            let pieces = shape.as_compound().map_or(&[][..], Compound::shapes).iter();
            // A piece swings about the middle of the whole.
            let pieces: Vec<_> =
                pieces.map(|(_, piece)| Self { reach, ..Self::of(&**piece) }).collect();
            let thickness = pieces.iter().map(|it| it.thickness).reduce(f64::min).unwrap_or(0.0);
            return Self { center, thickness, reach, points: Vec::new(), radius: 0.0, pieces };
        };
        let proxy = cloud.proxy();
        let center = proxy.points().iter().sum::<Vector>() / proxy.points().len() as f64;
        let half = bounds.half_extents().max(Vector::splat(THINNEST / 2.0));
        // A hull may be thin along none of its axes.
        let to_faces = shape.as_convex_polyhedron().into_iter().flat_map(|hull| {
            hull.faces().iter().map(move |face| {
                let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                (hull.points()[corner as usize] - center).dot(face.normal)
            })
        });
        let thickness = to_faces.fold(half.min_element(), f64::min).max(THINNEST / 2.0);
        let margin = margin(thickness);
        let (scale, radius) = match proxy.radius > 0.0 {
            true => (Vector::ONE, proxy.radius - margin),
            false => ((half - margin) / half, 0.0),
        };
        let arms = proxy.points().iter().map(|point| *point - center);
        let reach = arms.clone().map(Vector::length).fold(0.0, f64::max);
        let points = arms.map(|arm| center + arm * scale).collect();
        Self { center, thickness, reach, points, radius, pieces: Vec::new() }
    }

    /// The furthest that the turn of a sweep moves any of its surface.
    fn turn(&self, sweep: &Sweep) -> f64 {
        2.0 * (sweep.q1.inverse() * sweep.q2).xyz().length() * self.reach
    }
}

fn margin(thickness: f64) -> f64 {
    GRAZE.min(thickness / 4.0)
}

/// A collider's way through the step.
#[derive(Clone, Copy)]
struct Flight<'a> {
    node: NodeId,
    handle: ColliderHandle,
    shape: &'a dyn Shape,
    is_sensor: bool,
    is_dynamic: bool,
    core: &'a Core,
    sweep: Sweep,
}

/// The way of what is at `pose` within something that goes this way.
fn carried(sweep: &Sweep, pose: &Pose) -> Sweep {
    let (q1, q2) = (sweep.q1 * pose.rotation, sweep.q2 * pose.rotation);
    Sweep { local_center: pose.inverse_transform_point(sweep.local_center), q1, q2, ..*sweep }
}

impl Flight<'_> {
    /// The ways of its convex pieces that have moved enough to pass into `other` unseen.
    fn pieces_outrunning(&self, other: &Self) -> impl Iterator<Item = Self> {
        let piece = |(at, (pose, shape))| match self.core.pieces.get(at) {
            Some(core) => Self { shape, core, sweep: carried(&self.sweep, &pose), ..*self },
            None => *self,
        };
        let pieces = pieces_of(self.shape).enumerate().map(piece);
        pieces.filter(|it| !it.core.points.is_empty() && it.outruns(other))
    }

    fn shift(&self) -> Vector {
        self.sweep.c2 - self.sweep.c1
    }

    fn travel(&self) -> f64 {
        self.shift().length() + self.core.turn(&self.sweep)
    }

    /// Whether contacts alone might miss what it hits.
    fn is_fast(&self) -> bool {
        self.travel() > self.core.thickness / 2.0
    }

    fn bounds(&self) -> Aabb {
        swept_bounds(self.shape, self.core, &self.sweep)
    }

    /// Whether it has moved enough to pass into `other` unseen.
    fn outruns(&self, other: &Flight) -> bool {
        let turns = self.core.turn(&self.sweep) + other.core.turn(&other.sweep);
        self.shift().distance(other.shift()) + turns > self.core.thickness / 2.0
    }

    /// The pieces of `other` that its way comes near.
    fn pieces_of<'b>(&self, other: &Flight<'b>) -> Vec<Piece<'b>> {
        let [from, to] = [0.0, 1.0]
            .map(|time| other.sweep.transform_at(time).inv_mul(&self.sweep.transform_at(time)));
        let relative = Sweep::from_poses(&from, &to, self.core.center);
        let bounds = swept_bounds(self.shape, self.core, &relative);
        let mut pieces = Vec::new();
        Piece::gather(other.handle, other.shape, Pose::IDENTITY, &bounds, &mut pieces);
        pieces
    }

    /// When `proxy`, on this way, first touches a piece of `other`.
    fn time_of_impact(&self, proxy: &ToiProxy, other: &Flight, piece: &Piece) -> Option<f64> {
        let slop = margin(self.core.thickness) / 4.0;
        let way = carried(&other.sweep, &piece.pose);
        let found = sweep_time_of_impact(&piece.proxy(), &way, proxy, &self.sweep, 1.0, slop);
        (found.status != SweepToiStatus::Separated).then_some(found.fraction)
    }

    /// Whether it goes deeper than a graze into a piece of `other`.
    fn enters(&self, other: &Flight, piece: &Piece) -> bool {
        let core = ToiProxy::from_points(&self.core.points, self.core.radius);
        self.time_of_impact(&core, other, piece).is_some()
    }

    /// When it must stop so as not to enter `other`.
    fn impact(&self, other: &Flight) -> Option<f64> {
        let cloud = Cloud::of(self.shape)?;
        let whole = cloud.proxy();
        let middle = ToiProxy::point(self.core.center, self.core.thickness / 2.0);
        let pieces = self.pieces_of(other);
        let times = pieces.iter().filter(|piece| self.enters(other, piece)).filter_map(|piece| {
            // What it touched from the start is the solver's to hold, short of its middle.
            let mut times = [&whole, &middle].into_iter();
            times.find_map(|it| self.time_of_impact(it, other, piece).filter(|&time| time > 0.0))
        });
        times.min_by(f64::total_cmp)
    }

    fn overlaps_at_end(&self, other: &Flight, world: &PhysicsWorld) -> bool {
        let relative = self.sweep.final_transform().inv_mul(&other.sweep.final_transform());
        let dispatcher = world.narrow_phase.query_dispatcher();
        let test = dispatcher.intersection_test(&relative, self.shape, other.shape);
        test.is_ok_and(|test| test.intersecting)
    }
}

fn swept_bounds(shape: &dyn Shape, core: &Core, sweep: &Sweep) -> Aabb {
    let [from, to] = [0.0, 1.0].map(|time| shape.compute_aabb(&sweep.transform_at(time)));
    // A turning corner bulges out between its two ends.
    from.merged(&to).loosened(core.turn(sweep) / 2.0)
}

/// Where a collider that hit another is to be put.
struct Stop {
    time: f64,
    poses: Vec<(NodeId, Pose)>,
}

impl Rapier {
    /// Stops those of `moved` that went into something solid, and tells of the triggers crossed.
    pub(super) fn sweep(&mut self, moved: &[NodeId]) {
        let flights = moved.iter().map(|&node| self.flight(node));
        let (fast, bounds): (Vec<_>, Vec<_>) =
            flights.filter(Flight::is_fast).map(|it| (it.node, it.bounds())).unzip();
        if fast.is_empty() {
            return;
        }
        bounds.iter().for_each(|way| self.unpark_near(way, false));
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);

        let mut unchecked = fast.clone();
        for _ in 0..ROUNDS {
            let pairs = self.pairs(&unchecked, &fast, &tree, false);
            let mut stops: Vec<_> = pairs.into_iter().filter_map(|it| self.stop(it)).collect();
            stops.sort_by(|a, b| a.time.total_cmp(&b.time));
            let mut stopped = std::collections::BTreeSet::new();
            for Stop { poses, .. } in stops {
                if poses.iter().all(|(node, _)| !stopped.contains(node)) {
                    stopped.extend(poses.iter().map(|(node, _)| *node));
                    poses.into_iter().for_each(|(node, pose)| self.set_collider_pose(node, pose));
                }
            }
            unchecked = stopped.into_iter().collect();
        }

        if self.trigger_count > 0 {
            let parted = self.touches.parted();
            for pair in self.pairs(&fast, &fast, &tree, true) {
                if !parted.contains(&pair) && self.crosses(pair) {
                    self.touches.note(pair[0], pair[1], true);
                    self.touches.note(pair[0], pair[1], false);
                }
            }
        }
    }

    fn flight(&self, node: NodeId) -> Flight<'_> {
        let member = &self.members[node];
        let (handle, core) = (member.collider, &member.core);
        let collider = &self.world.colliders[handle];
        let sweep = Sweep::from_poses(&member.swept_from, collider.position(), core.center);
        let is_dynamic = self.world.bodies[member.body].is_dynamic();
        let (shape, is_sensor) = (collider.shape(), collider.is_sensor());
        Flight { node, handle, shape, is_sensor, is_dynamic, core, sweep }
    }

    /// Each of `nodes` with what is near its way: where one is a trigger, or where neither is.
    fn pairs(
        &self,
        nodes: &[NodeId],
        fast: &[NodeId],
        fast_tree: &Bvh,
        with_trigger: bool,
    ) -> Vec<[NodeId; 2]> {
        let mut pairs = Vec::new();
        for own in nodes.iter().map(|&node| self.flight(node)) {
            let bounds = own.bounds();
            let slow = self.near(&bounds).map(|it| node_of(self.world.colliders[it].user_data));
            for other in slow.chain(fast_tree.intersect_aabb(&bounds).map(|it| fast[it as usize])) {
                let collider = &self.world.colliders[self.members[other].collider];
                if other != own.node
                    && (collider.is_sensor() || own.is_sensor) == with_trigger
                    && collider
                        .collision_groups()
                        .test(self.world.colliders[own.handle].collision_groups())
                {
                    pairs.push([own.node.min(other), own.node.max(other)]);
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    fn stop(&self, pair: [NodeId; 2]) -> Option<Stop> {
        let [mut a, mut b] = pair.map(|node| self.flight(node));
        if !a.is_dynamic || (b.is_dynamic && b.is_fast() && !a.is_fast()) {
            (a, b) = (b, a);
        }
        if self.members[b.node].character.is_some() {
            // It has already walked, and stopped short of where the other was.
            b.sweep = Sweep::constant(self.world.colliders[b.handle].position(), b.core.center);
        }
        if !(a.is_dynamic && a.outruns(&b) && self.may_collide(a.node, b.node)) {
            return None;
        }
        let time = a.pieces_outrunning(&b).filter_map(|it| it.impact(&b)).reduce(f64::min)?;
        let (at_a, at_b) = (a.sweep.transform_at(time), b.sweep.transform_at(time));
        let poses = match (b.is_dynamic, b.is_fast()) {
            (true, true) => vec![(a.node, at_a), (b.node, at_b)],
            // Its turn is left out, which a rolling ball's speed says nothing of.
            (true, false) => vec![(a.node, at_a.append_translation(b.shift() * (1.0 - time)))],
            (false, _) if b.travel() == 0.0 => vec![(a.node, at_a)],
            (false, _) => vec![(a.node, b.sweep.final_transform() * at_b.inv_mul(&at_a))],
        };
        Some(Stop { time, poses })
    }

    fn may_collide(&self, a: NodeId, b: NodeId) -> bool {
        let mut joints =
            self.world.impulse_joints.joints_between(self.members[a].body, self.members[b].body);
        self.members.may_collide(a, b) && joints.all(|(_, joint)| joint.data.contacts_enabled)
    }

    /// Whether the two met during the step, and at neither end of it, where the solver looks.
    fn crosses(&self, pair: [NodeId; 2]) -> bool {
        let [mut a, mut b] = pair.map(|node| self.flight(node));
        if a.core.thickness == 0.0
            || (0.0 < b.core.thickness && b.core.thickness < a.core.thickness)
        {
            (a, b) = (b, a);
        }
        let enters = |own: Flight| own.pieces_of(&b).iter().any(|piece| own.enters(&b, piece));
        self.world.intersection_pair(a.handle, b.handle) != Some(true)
            && a.pieces_outrunning(&b).any(enters)
            && !a.overlaps_at_end(&b, &self.world)
    }

    fn set_collider_pose(&mut self, node: NodeId, pose: Pose) {
        let offset = self.world.colliders[self.members[node].collider].position_wrt_parent();
        self.set_pose(node, pose * offset.copied().unwrap_or_default().inverse());
    }
}
