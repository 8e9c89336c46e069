//! Moves a character's shape along floors, walls, slopes and stairs.
//!
//! A move is cut into strides. Each rises, goes forward, and then either snaps to the ground or
//! falls. Walkable ground changes only the height, so the level distance is the one asked for.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::super::convex::{Contact, EPSILON, Piece, SKIN, SLACK};
use crate::physics::spec::WalkLimits;

const UP: Vector = Vector::Y;

/// A longer move takes longer strides.
const MAX_STRIDES: f64 = 64.0;

/// How many surfaces one part of a stride may meet.
const MAX_SLIDES: usize = 8;

/// What a character stands on.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) contact: Contact,
    /// The height of the tread, from which the next step is measured.
    pub(super) level: f64,
}

pub(super) struct Walker<'a> {
    shape: Piece<'a>,
    limits: WalkLimits,
    colliders: &'a ColliderSet,
    bodies: &'a RigidBodySet,
    /// What the shape may meet.
    pub(super) obstacles: Vec<Piece<'a>>,
    /// From where the shape began.
    pub(super) offset: Vector,
    pub(super) footing: Option<Footing>,
    pub(super) hits: Vec<Contact>,
}

fn level_part(vector: Vector) -> Vector {
    Vector::new(vector.x, 0.0, vector.z)
}

impl<'a> Walker<'a> {
    pub(super) fn new(
        shape: Piece<'a>,
        limits: WalkLimits,
        footing: Option<Footing>,
        PhysicsWorld { colliders, bodies, .. }: &'a PhysicsWorld,
    ) -> Self {
        let (obstacles, offset, hits) = Default::default();
        Self { shape, limits, colliders, bodies, obstacles, offset, footing, hits }
    }

    pub(super) fn shape(&self) -> &Piece<'a> {
        &self.shape
    }

    /// The middle of the shape's underside.
    pub(super) fn feet(&self) -> Vector {
        self.shape.bounds.center().with_y(self.shape.bounds.mins.y) + self.offset
    }

    fn radius(&self) -> f64 {
        self.shape.bounds.half_extents().min_element()
    }

    /// All that sliding along `path` could reach.
    pub(super) fn reach(&self, path: Vector) -> Aabb {
        self.shape.bounds_at(self.offset).loosened(path.length() + 2.0 * SKIN)
    }

    pub(super) fn is_walkable(&self, normal: Vector) -> bool {
        normal.y >= self.limits.least_upness
    }

    fn is_dynamic(&self, contact: &Contact) -> bool {
        self.colliders[contact.collider].parent().is_some_and(|it| self.bodies[it].is_dynamic())
    }

    /// Takes a whole move. `gather` gives the obstacles in a box.
    pub(super) fn walk(&mut self, step: Vector, gather: impl Fn(&Aabb) -> Vec<Piece<'a>>) {
        let longest = self.radius().min(self.shape.bounds.extents().y / 4.0) / 2.0;
        let strides = (level_part(step).length() / longest).ceil().clamp(1.0, MAX_STRIDES);
        let WalkLimits { step_height, ground_snap, .. } = self.limits;
        let (stride, probe) = (step / strides, step_height.max(ground_snap));
        let margin = Vector::new(step_height, probe, step_height) + self.radius();
        for number in 0..strides as u32 {
            let reach = self.reach(stride);
            self.obstacles = gather(&Aabb::new(reach.mins - margin, reach.maxs + margin));
            if number == 0 {
                self.depenetrate();
            }
            self.stride(stride);
        }
    }

    fn stride(&mut self, stride: Vector) {
        let standing = self.footing.take().filter(|_| stride.y <= 0.0);
        if stride.y > 0.0 {
            self.slide(UP * stride.y);
        }
        let (start, hit_count, forward) = (self.offset, self.hits.len(), level_part(stride));
        let stepped_to = self.advance(forward, standing.map(|footing| footing.level));
        if let Some(Footing { level, .. }) = standing {
            self.snap(start.y, stepped_to.unwrap_or(level), forward);
            // A step that ends on nothing was a wall.
            if self.footing.is_none() && stepped_to.is_some() {
                self.offset = start;
                self.hits.truncate(hit_count);
                self.advance(forward, None);
                self.snap(start.y, level, forward);
            }
        }
        if self.footing.is_none() {
            self.fall(-stride.y.min(0.0));
        }
    }

    /// Goes along `path` until it hits something. Gives the share that is left, and the hit.
    fn sweep(&mut self, path: Vector) -> Option<(f64, Contact)> {
        let hit = self.shape.cast(self.offset, path, &self.obstacles);
        self.offset += path * hit.map_or(1.0, |(share, _)| share);
        self.hits.extend(hit.map(|(_, contact)| contact));
        hit.map(|(share, contact)| (1.0 - share, contact))
    }

    /// Goes `forward`, up slopes and along walls, and up steps if it stands at a `level`. Gives
    /// the height of the last step that it took.
    fn advance(&mut self, forward: Vector, mut level: Option<f64>) -> Option<f64> {
        // The ground rises by `grade.dot(way)` along a level way.
        let (mut rest, mut grade) = (forward, Vector::ZERO);
        let (mut last_wall, mut stepped_to) = (None, None);
        for _ in 0..MAX_SLIDES {
            if rest.dot(forward) <= EPSILON * EPSILON {
                break;
            }
            let Some((left, hit)) = self.sweep(rest + UP * grade.dot(rest)) else { break };
            if rest.length() * (1.0 - left) > SLACK {
                (grade, last_wall) = (Vector::ZERO, None);
            }
            rest *= left;

            if self.is_walkable(hit.normal) {
                (grade, last_wall) = (level_part(hit.normal) / -hit.normal.y, None);
                level = level.map(|level| level.max(hit.point.y));
            } else if let Some(tread) = level.and_then(|level| self.step_up(&hit, level)) {
                (grade, last_wall) = (Vector::ZERO, None);
                (level, stepped_to) = (Some(tread), Some(tread));
            } else {
                // Seen from above, so that a steep slope gives no height.
                let wall = (level_part(hit.normal) + grade * hit.normal.y).normalize_or_zero();
                rest -= wall * rest.dot(wall);
                if last_wall.replace(wall).is_some_and(|last| rest.dot(last) < -EPSILON) {
                    break;
                }
            }
        }
        stepped_to
    }

    /// Lifts the feet to the top of what it hit, if that is a step. Gives that height.
    fn step_up(&mut self, hit: &Contact, level: f64) -> Option<f64> {
        let tread = self.tread(hit, level)?;
        let lift = UP * (tread + SKIN - self.feet().y);
        let share = self.shape.cast(self.offset, lift, &self.obstacles).map_or(1.0, |hit| hit.0);
        if lift.y * share <= SLACK {
            return None;
        }
        self.offset += lift * share;
        Some(tread)
    }

    /// The height of the walkable top of a steep contact, if that is at most a step above `level`.
    ///
    /// A small ball is dropped at the contact and then further in, which finds the top of a
    /// rounded or sloping edge too, and has no room on a mere ledge of a wall.
    fn tread(&self, riser: &Contact, level: f64) -> Option<f64> {
        let highest = level + self.limits.step_height + SLACK;
        if riser.point.y > highest || self.is_dynamic(riser) {
            return None;
        }
        let inward = -level_part(riser.normal).try_normalize()?;
        let ball = Ball::new(self.radius() / 4.0);
        // On the very face of a wall, it could not tell which way is out.
        let start =
            (riser.point - inward * SKIN / 2.0).with_y(highest + SKIN + SLACK + ball.radius);
        let probe = Piece::whole(self.shape.collider, &ball, Pose::from_translation(start))?;
        let drop = UP * (riser.point.y - highest - 2.0 * SKIN);

        let tries = (self.limits.step_height / ball.radius).min(16.0) as u32 + 1;
        for offset in (0..=tries).map(|number| inward * ball.radius * f64::from(number)) {
            // A wall at the side is no hindrance.
            let hinders = |near: Contact| {
                near.distance < SKIN && (near.normal.y > 0.1 || near.normal.dot(inward).abs() > 0.5)
            };
            if probe.contacts(offset, &self.obstacles).any(hinders) {
                return None;
            }
            let (_, top) = probe.cast(offset, drop, &self.obstacles)?;
            if self.is_walkable(top.normal) {
                return Some(top.point.y).filter(|&y| y <= highest && !self.is_dynamic(&top));
            }
        }
        None
    }

    /// Comes down from a stride that began at the height `from`, if there is ground within reach.
    fn snap(&mut self, from: f64, level: f64, forward: Vector) {
        self.footing = self.walkable_footing();
        if self.footing.is_some() {
            return;
        }
        let before = self.offset;
        let drop = -UP * ((before.y - from).max(0.0) + self.limits.ground_snap + SLACK);
        self.offset += drop * self.shape.cast(before, drop, &self.obstacles).map_or(1.0, |it| it.0);
        self.footing = self.walkable_footing().or_else(|| self.edge_footing(level, forward));
        if self.footing.is_none() {
            self.offset = before;
        }
    }

    fn walkable_footing(&self) -> Option<Footing> {
        let contacts = self.shape.contacts(self.offset, &self.obstacles);
        let walkable = contacts.filter(|contact| self.is_walkable(contact.normal));
        let contact = walkable.max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))?;
        Some(Footing { contact, level: contact.point.y })
    }

    /// A round foot meets the edge of a step steeply. That holds it on stairs, and not at a cliff.
    fn edge_footing(&self, level: f64, forward: Vector) -> Option<Footing> {
        let depth = self.limits.step_height.max(self.limits.ground_snap) + 2.0 * SKIN;
        let is_above_ground = |point: Vector| {
            Piece::whole(self.shape.collider, &Ball::new(0.0), Pose::from_translation(point))
                .and_then(|probe| probe.cast(UP * SKIN, -UP * depth, &self.obstacles))
                .is_some_and(|(_, ground)| self.is_walkable(ground.normal))
        };
        let is_step = |edge: &Contact| {
            let outside = edge.point + level_part(edge.normal) * self.radius() / 4.0;
            edge.normal.dot(forward) < 0.0
                || is_above_ground(outside)
                || is_above_ground(self.feet())
        };
        (self.shape.contacts(self.offset, &self.obstacles))
            .filter(|edge| edge.normal.y > 0.0 && is_step(edge))
            .find_map(|contact| Some(Footing { contact, level: self.tread(&contact, level)? }))
    }

    /// Falls until it lands, sliding down what is too steep.
    fn fall(&mut self, distance: f64) {
        let (mut rest, mut last) = (-UP * distance, None);
        for _ in 0..MAX_SLIDES {
            let Some((left, hit)) = self.sweep(rest) else { break };
            self.footing = self.walkable_footing();
            if self.footing.is_some() {
                return;
            }
            let (slid, crease) = deflect(rest * left, hit.normal, last.replace(hit.normal));
            // A gentle crease between steep sides is ground, or there would be no way out of it.
            if crease.is_some_and(|way| level_part(way).length() >= self.limits.least_upness) {
                self.footing = Some(Footing { contact: hit, level: hit.point.y });
                return;
            }
            rest = slid;
        }
        self.footing = self.walkable_footing();
    }

    /// Goes along `path` and along whatever is in the way, be that floor or wall.
    pub(super) fn slide(&mut self, path: Vector) {
        let (mut rest, mut last) = (path, None);
        for _ in 0..MAX_SLIDES {
            if rest.dot(path) <= EPSILON * EPSILON {
                break;
            }
            let Some((left, hit)) = self.sweep(rest) else { break };
            (rest, _) = deflect(rest * left, hit.normal, last.replace(hit.normal));
        }
    }

    /// The way that opens a contact by `depth`. On a floor that is straight up, and not downhill.
    pub(super) fn way_out(&self, normal: Vector, depth: f64) -> Vector {
        if self.is_walkable(normal) { UP * depth / normal.y } else { normal * depth }
    }

    /// Leaves what it overlaps, but never through a wall. A dynamic body is the solver's to move.
    pub(super) fn depenetrate(&mut self) {
        for _ in 0..MAX_SLIDES {
            let contacts = self.shape.contacts(self.offset, &self.obstacles);
            let overlaps = contacts.filter(|it| it.distance < SKIN - SLACK && !self.is_dynamic(it));
            let Some(deepest) = overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance)) else {
                return;
            };
            let before = self.offset;
            self.slide(self.way_out(deepest.normal, SKIN - deepest.distance));
            if self.offset.distance(before) < EPSILON {
                return;
            }
        }
    }
}

/// What is left of `path` along a plane, or along its crease with the `last` one, which is given too.
fn deflect(path: Vector, normal: Vector, last: Option<Vector>) -> (Vector, Option<Vector>) {
    let along = path - normal * path.dot(normal);
    match last.filter(|last| along.dot(*last) < -EPSILON) {
        Some(last) => {
            let crease = normal.cross(last).normalize_or_zero();
            (crease * crease.dot(path), Some(crease))
        }
        None => (along, None),
    }
}
