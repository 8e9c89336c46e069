//! Gives nodes bodies, and keeps the two in step. The solver is behind [`Simulation`].

#[cfg_attr(feature = "physics", path = "rapier/mod.rs")]
#[cfg_attr(not(feature = "physics"), path = "absent.rs")]
mod solver;
mod spec;
mod touching;

use std::collections::BTreeMap;

use floptle_luau::Location;
use glam::{DAffine3, DQuat, DVec3};

pub(crate) use spec::{BODY_KINDS, OUTLINES};
pub(crate) use spec::{BodyKind, BodySpec, JointKind, JointSpec, Outline, Placed, Simulation};

use touching::Touching;

use super::{Message, NodeId, Params, World};
use crate::digest::Hasher;

/// Past this the solver's sums lose all meaning.
const FURTHEST: f64 = 1e12;

#[derive(Default)]
pub(crate) struct Physics {
    is_allowed: bool,
    /// Started by the first call that needs it.
    simulation: Option<Box<dyn Simulation>>,
    /// By their nodes' serial numbers, so that every platform takes them in one order.
    bodies: BTreeMap<u64, Body>,
    /// Watched nodes that have moved since the last step or query.
    pub(super) moved: Vec<NodeId>,
    pub(crate) touching: Touching,
}

struct Body {
    node: NodeId,
    spec: BodySpec,
    /// Where the solver last knew it to be, or `None` while it waits for its model.
    placed: Option<Placed>,
    is_grounded: bool,
}

impl Physics {
    pub(crate) fn new(is_allowed: bool) -> Self {
        Self { is_allowed, ..Self::default() }
    }

    pub(crate) fn simulation(&mut self) -> Result<&mut dyn Simulation, String> {
        if self.simulation.is_none() && self.is_allowed {
            self.simulation = Some(solver::start()?);
        }
        let simulation = self.simulation.as_deref_mut();
        Ok(simulation.ok_or("physics is off; add the line `physics = true` to floptle.toml")?)
    }

    pub(super) fn reset(&mut self) {
        *self = Self::new(self.is_allowed);
    }

    pub(crate) fn running(&self) -> Option<&dyn Simulation> {
        self.simulation.as_deref()
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        let Some(simulation) = self.running() else { return };
        for body in self.bodies.values() {
            hasher.count(body.spec.kind as u64);
            hasher.numbers(
                simulation.velocities(body.node).iter().flatten().flat_map(DVec3::to_array),
            );
        }
    }
}

impl World {
    /// Replaces a node's body. One that takes its form from a model waits for that to load.
    pub(crate) fn set_body(&mut self, id: NodeId, spec: Option<BodySpec>) -> Result<(), String> {
        self.physics.simulation()?;
        self.remove_body(id);
        for (listener, other) in self.physics.touching.pairs_with(id) {
            self.tell_of_touch(listener, other, false);
        }
        let Some(spec) = spec else { return Ok(()) };
        self.tree[id].is_watched = true;
        self.watch_parents(id);
        let body = Body { node: id, spec, placed: None, is_grounded: false };
        self.physics.bodies.insert(self.tree[id].serial, body);
        if self.is_awaiting_model(id) && spec.needs_model() { Ok(()) } else { self.build_body(id) }
    }

    /// Has the solver hear when anything that holds this node moves.
    pub(crate) fn watch_parents(&mut self, id: NodeId) {
        if self.physics.running().is_some() {
            for parent in self.tree.lineage(id).skip(1).collect::<Vec<_>>() {
                self.tree[parent].is_watched = true;
            }
        }
    }

    /// The solver, once it has been told where every body is now.
    pub(crate) fn settled_solver(&mut self) -> Result<&mut dyn Simulation, String> {
        for top in self.rewatch() {
            let serials = self.tree.family(top).map(|id| self.tree[id].serial);
            for serial in serials.collect::<Vec<_>>() {
                self.follow_node(serial, false);
            }
        }
        self.physics.simulation()
    }

    /// Takes the living nodes that have moved, and watches them again.
    fn rewatch(&mut self) -> Vec<NodeId> {
        let mut moved = std::mem::take(&mut self.physics.moved);
        moved.retain(|&id| self.tree.get_mut(id).map(|node| node.is_watched = true).is_some());
        moved
    }

    pub(super) fn give_level_body(
        &mut self,
        id: NodeId,
        shape: &str,
        kind: &str,
        is_trigger: bool,
    ) -> Result<(), String> {
        let outline = crate::suggestion::choose(shape, "collider", OUTLINES)?;
        let kind = crate::suggestion::choose(kind, "body", BODY_KINDS)?;
        self.set_body(id, Some(BodySpec { kind, outline, is_trigger, ..BodySpec::default() }))
    }

    /// Makes the body that was waiting for this node's model, if there is one.
    pub(super) fn build_waiting_body(&mut self, id: NodeId, asked_at: &Location) {
        let is_waiting =
            self.physics.bodies.get(&self.tree[id].serial).is_some_and(|b| b.placed.is_none());
        if let Some(Err(error)) = is_waiting.then(|| self.build_body(id)) {
            self.blame(asked_at.clone(), error);
        }
    }

    fn build_body(&mut self, id: NodeId) -> Result<(), String> {
        let (serial, (placed, scale)) = (self.tree[id].serial, self.placed(id));
        let Some(mut body) = self.physics.bodies.remove(&serial) else { return Ok(()) };
        let placed = placed.ok_or("the node is too far away, or flat, to have a body")?;
        let form = body.spec.form(self.tree[id].model.as_deref(), scale)?;
        self.physics.simulation()?.add(id, &body.spec, form, placed)?;
        body.placed = Some(placed);
        self.physics.bodies.insert(serial, body);
        Ok(())
    }

    pub(super) fn remove_body(&mut self, id: NodeId) {
        if let (Some(_), Some(simulation)) =
            (self.physics.bodies.remove(&self.tree[id].serial), &mut self.physics.simulation)
        {
            simulation.remove(id);
        }
    }

    /// The same, for a node that must have a body.
    pub(crate) fn body_of(&mut self, id: NodeId) -> Result<&mut dyn Simulation, String> {
        self.physics.simulation()?;
        match self.physics.bodies.get(&self.tree[id].serial).map(|body| body.placed) {
            None => Err("this node has no body; give it one with setBody".into()),
            Some(None) => Err(
                "this node's body is waiting for its model; do this in `loaded`, or give the body a size"
                    .into(),
            ),
            Some(Some(_)) => self.settled_solver(),
        }
    }

    /// A node's place in the world, if that is one the solver can take, and its scale.
    fn placed(&self, id: NodeId) -> (Option<Placed>, DVec3) {
        let (outward, own) = (self.tree.parent_matrix(id), self.tree[id].motion.get());
        let (scale, rotation, pos) = match outward == DAffine3::IDENTITY {
            true => (own.scale, own.rotation, own.pos),
            false => decompose(&(outward * own.matrix())),
        };
        let is_sound = pos.abs().cmplt(DVec3::splat(FURTHEST)).all() && rotation.is_finite();
        (is_sound.then_some(Placed { pos, rotation }), scale)
    }

    /// A kinematic body `glides` to its new place during the next step, carrying what is on it.
    fn follow_node(&mut self, serial: u64, glides: bool) {
        let Some(&Body { node, placed: Some(known), spec, .. }) = self.physics.bodies.get(&serial)
        else {
            return;
        };
        let is_gliding =
            spec.kind == BodyKind::Kinematic && !self.tree[node].motion.has_jumped(self.tick);
        let Some(now) = self.placed(node).0.filter(|now| *now != known && (glides || !is_gliding))
        else {
            return;
        };
        if let (Some(simulation), Some(body)) =
            (&mut self.physics.simulation, self.physics.bodies.get_mut(&serial))
        {
            simulation.place(node, now, is_gliding);
            body.placed = Some(now);
        }
    }

    /// Moves a character as far along `step` as it can go, and says whether it ends on the ground.
    pub(crate) fn slide(&mut self, id: NodeId, step: DVec3) -> Result<bool, String> {
        let seconds = self.time.dt;
        let (pos, is_grounded) = self.body_of(id)?.slide(id, step, seconds)?;
        let (local, tick) =
            (self.tree.parent_matrix(id).inverse().transform_point3(pos), self.tick);
        if let Some(node) = self.moving(id).filter(|_| local.is_finite()) {
            node.motion.set_pos(local, tick);
        }
        self.physics
            .bodies
            .entry(self.tree[id].serial)
            .and_modify(|body| body.is_grounded = is_grounded);
        Ok(is_grounded)
    }

    pub(crate) fn is_grounded(&self, id: NodeId) -> bool {
        self.physics.bodies.get(&self.tree[id].serial).is_some_and(|body| body.is_grounded)
    }

    /// Takes one step, moves the nodes after their bodies, and tells scripts what touched.
    pub(crate) fn step_physics(&mut self) {
        for serial in self.physics.bodies.keys().copied().collect::<Vec<_>>() {
            self.follow_node(serial, true);
        }
        let Some(simulation) = self.physics.simulation.as_mut().filter(|_| self.time.dt > 0.0)
        else {
            return;
        };
        let (moved, touches) = simulation.step(self.time.dt);

        for (id, Placed { pos, rotation }) in moved {
            let (outward, tick) = (self.tree.parent_matrix(id), self.tick);
            let (pos, rotation) = match outward == DAffine3::IDENTITY {
                true => (pos, rotation),
                false => (
                    outward.inverse().transform_point3(pos),
                    decompose(&outward).1.inverse() * rotation,
                ),
            };
            let Some(node) = self.moving(id).filter(|_| pos.is_finite() && rotation.is_finite())
            else {
                continue;
            };
            node.motion.set_pos(pos, tick);
            node.motion.set_rotation(rotation, tick);
            let placed = self.placed(id).0;
            self.physics
                .bodies
                .entry(self.tree[id].serial)
                .and_modify(|body| body.placed = placed.or(body.placed));
        }
        self.rewatch();
        for (a, b, has_begun) in touches {
            self.tell_of_touch(a, b, has_begun);
            self.tell_of_touch(b, a, has_begun);
        }
    }

    fn tell_of_touch(&mut self, node: NodeId, other: NodeId, has_begun: bool) {
        if self.tree.get(node).is_some_and(|node| node.script.is_some()) {
            let name = if has_begun { "onTouch" } else { "onLeave" }.into();
            self.pending.messages.push(Message { node, name, argument: Params::Node(other) });
        }
    }
}

/// Scale, rotation and position. The rotation is not finite if the matrix is flat.
fn decompose(matrix: &DAffine3) -> (DVec3, DQuat, DVec3) {
    let (scale, rotation, pos) = matrix.to_scale_rotation_translation();
    (scale, rotation.normalize(), pos)
}
