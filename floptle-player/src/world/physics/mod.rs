//! Gives nodes bodies, and keeps the two in step. The solver is behind [`Simulation`].

mod nesting;
#[cfg_attr(feature = "physics", path = "rapier/mod.rs")]
#[cfg_attr(not(feature = "physics"), path = "absent.rs")]
mod solver;
mod spec;
mod touching;

use std::collections::BTreeMap;

use floptle_luau::{Fault, FaultKind, Location};
use glam::DVec3;

pub(crate) use spec::{BODY_KINDS, COLLIDER_SHAPES, within_speed_limit};
pub(crate) use spec::{
    BodyKind, BodySpec, ColliderShape, JointKind, JointSpec, Placed, Simulation,
};

use spec::{Stepped, Touch};
use touching::Touching;

use super::{Message, NodeId, Params, World};
use crate::digest::Hasher;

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
    /// Where the node was then within its parent.
    local: Placed,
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
        self.watch_lineage(id);
        // The bodies inside it may have a new carrier.
        self.moving(id);
        let Some(spec) = spec else { return Ok(()) };
        let local = self.local_place(id);
        let body = Body { node: id, spec, placed: None, local, is_grounded: false };
        self.physics.bodies.insert(self.tree[id].serial, body);
        if self.is_awaiting_model(id) && spec.needs_model() { Ok(()) } else { self.build_body(id) }
    }

    fn body(&self, id: NodeId) -> Option<&Body> {
        self.physics.bodies.get(&self.tree[id].serial)
    }

    /// The solver, once it has been told where every body is now.
    pub(crate) fn synced_solver(&mut self) -> Result<&mut dyn Simulation, String> {
        self.sync_bodies();
        self.physics.simulation()
    }

    pub(super) fn give_level_body(
        &mut self,
        id: NodeId,
        shape: &str,
        kind: &str,
        is_trigger: bool,
    ) -> Result<(), String> {
        let shape = crate::suggestion::choose(shape, "collider", COLLIDER_SHAPES)?;
        let kind = crate::suggestion::choose(kind, "body", BODY_KINDS)?;
        self.set_body(id, Some(BodySpec { kind, shape, is_trigger, ..BodySpec::default() }))
    }

    /// Makes the body that was waiting for this node's model, if there is one.
    pub(super) fn build_waiting_body(&mut self, id: NodeId, asked_at: &Location) {
        let is_waiting = self.body(id).is_some_and(|body| body.placed.is_none());
        if let Some(Err(error)) = is_waiting.then(|| self.build_body(id)) {
            self.blame(asked_at.clone(), error);
        }
    }

    fn build_body(&mut self, id: NodeId) -> Result<(), String> {
        let (serial, (placed, scale)) = (self.tree[id].serial, self.world_place(id));
        let Some(body) = self.physics.bodies.remove(&serial) else { return Ok(()) };
        let placed = placed.ok_or("the node is too far away, or flat, to have a body")?;
        let geometry = body.spec.geometry(self.tree[id].model.as_deref(), scale)?;
        self.physics.simulation()?.add(id, &body.spec, geometry, placed)?;
        self.physics.bodies.insert(serial, body);
        self.note_place(id, Some(placed));
        // It has yet to find its carrier.
        self.moving(id);
        Ok(())
    }

    pub(super) fn remove_body(&mut self, id: NodeId) {
        if let (Some(_), Some(simulation)) =
            (self.physics.bodies.remove(&self.tree[id].serial), &mut self.physics.simulation)
        {
            simulation.remove(id);
        }
    }

    /// The solver, for a node that must have a body.
    pub(crate) fn body_of(&mut self, id: NodeId) -> Result<&mut dyn Simulation, String> {
        self.physics.simulation()?;
        match self.body(id).map(|body| body.placed) {
            None => Err("this node has no body; give it one with setBody".into()),
            Some(None) => Err(
                "this node's body is waiting for its model; do this in `loaded`, or give the body a size"
                    .into(),
            ),
            Some(Some(_)) => self.synced_solver(),
        }
    }

    /// Moves a character as far along `step` as it can go, and says whether it ends on the ground.
    pub(crate) fn move_character(&mut self, id: NodeId, step: DVec3) -> Result<bool, String> {
        let seconds = self.time.dt;
        let (placed, is_grounded) = self.body_of(id)?.move_character(id, step, seconds).ok_or(
            "only a body whose kind is \"character\" can move; set this one's pos or velocity",
        )?;
        self.put_node(id, placed);
        self.physics
            .bodies
            .entry(self.tree[id].serial)
            .and_modify(|body| body.is_grounded = is_grounded);
        Ok(is_grounded)
    }

    pub(crate) fn is_grounded(&self, id: NodeId) -> bool {
        self.body(id).is_some_and(|body| body.is_grounded)
    }

    /// Takes one step, moves the nodes after their bodies, and tells scripts what touched.
    pub(crate) fn step_physics(&mut self) {
        if self.time.dt == 0.0 {
            return self.idle_physics();
        }
        self.sync_bodies();
        let Some(simulation) = &mut self.physics.simulation else { return };
        let Stepped { moved, touches, runaways } = simulation.step(self.time.dt);
        self.sync_nodes(moved);
        for id in runaways {
            let message = format!(
                "the body of the node {:?} passed a speed of 1,000,000 and was stopped; look at its joints and its mass",
                self.tree[id].name
            );
            self.pending.faults.push(Fault::new(FaultKind::Warning, Location::default(), message));
        }
        for Touch { pair: [a, b], has_begun } in touches {
            self.tell_of_touch(a, b, has_begun);
            self.tell_of_touch(b, a, has_begun);
        }
    }

    pub(super) fn idle_physics(&mut self) {
        self.sync_bodies();
        self.physics.simulation.iter_mut().for_each(|simulation| simulation.idle());
    }

    fn tell_of_touch(&mut self, node: NodeId, other: NodeId, has_begun: bool) {
        if self.tree.get(node).is_some_and(|node| node.script.is_some()) {
            let name = if has_begun { "onTouch" } else { "onLeave" }.into();
            self.pending.messages.push(Message { node, name, argument: Params::Node(other) });
        }
    }
}
