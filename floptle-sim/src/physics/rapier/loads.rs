//! Finds what each joint bore in a step, and breaks those that bore too much.
//!
//! rapier reports a joint's impulses only for the last quarter of a step, which misses a blow, and
//! in mixed-up axes. So they are found from momentum: whatever gravity, forces and contacts do not
//! explain of a body's change was its joints' doing. A body with one joint thus gives that joint's
//! load exactly, which then is known for the body at its other end. Only a closed loop is left to
//! be estimated.

use std::collections::BTreeMap;

use rapier3d_f64::prelude::*;

use super::Rapier;
use super::contacts::Patch;
use crate::NodeId;

/// A dynamic body with joints.
struct Account {
    /// The impulse, and the angular one about the centre of mass, that is yet to be explained.
    rest: [Vector; 2],
    /// Its joints whose loads are not known, by their places in the list.
    open: Vec<usize>,
}

fn momentum(body: &RigidBody) -> [Vector; 2] {
    let inertia = body.mass_properties().local_mprops.reconstruct_inertia_matrix();
    [
        body.linvel() * body.mass(),
        *body.rotation() * (inertia * (body.rotation().inverse() * body.angvel())),
    ]
}

pub(super) fn step_and_break(solver: &mut Rapier, seconds: f64) -> Vec<[NodeId; 2]> {
    let mut accounts = BTreeMap::new();
    for (at, link) in solver.joints.links.iter().enumerate() {
        for (node, body) in link.design.iter().flat_map(|it| it.nodes.into_iter().zip(it.bodies)) {
            let body = &solver.world.bodies[body];
            if body.is_dynamic() {
                let open = || Account { rest: momentum(body).map(|it| -it), open: Vec::new() };
                accounts.entry(node).or_insert_with(open).open.push(at);
            }
        }
    }
    solver.step_rapier(seconds);
    accounts.retain(|&node, account| solver.explain(node, &mut account.rest));
    solver.settle(accounts);

    let mut broken = Vec::new();
    for link in &solver.joints.links {
        let Some(design) = &link.design else { continue };
        let limits = [design.settings.break_force, design.settings.break_torque];
        if limits.into_iter().zip(link.load).any(|(limit, load)| limit.is_some_and(|it| load > it))
        {
            broken.push((link.id, design.nodes));
        }
    }
    broken.iter().for_each(|&(id, _)| solver.change_joint(id, None));
    broken.into_iter().map(|(_, nodes)| nodes).collect()
}

impl Rapier {
    /// Adds a body's new momentum to `rest`, less all that is not from joints. False if it sleeps.
    fn explain(&self, node: NodeId, rest: &mut [Vector; 2]) -> bool {
        let (member, parameters) = (&self.members[node], &self.world.integration_parameters);
        let (body, seconds) = (&self.world.bodies[member.body], parameters.dt);
        let [linear, angular] =
            momentum(body).map(|it| it * (1.0 + seconds * body.linear_damping()));
        let weight = self.world.gravity * body.mass() * body.gravity_scale();
        rest[0] += linear - (weight + body.user_force()) * seconds;
        rest[1] += angular - body.user_torque() * seconds;
        self.patches(member.collider, &mut |Patch { manifold, side, point, impulse, .. }| {
            let first = manifold
                .data
                .solver_contacts
                .first()
                .and_then(|it| manifold.points.get(it.contact_indices()[0] as usize));
            let friction = first.map_or(Vector::ZERO, |it| it.data.warmstart_tangent_world);
            let on_first =
                friction * parameters.num_solver_iterations as f64 - manifold.data.normal * impulse;
            rest[0] -= on_first * side;
            rest[1] -= (point - body.center_of_mass()).cross(on_first * side);
        });
        // A lock takes whatever is along its axis.
        for bit in (0..6).filter(|bit| body.locked_axes().bits() >> bit & 1 == 1) {
            rest[bit / 3][bit % 3] = 0.0;
        }
        !body.is_sleeping() && rest.iter().all(|it| it.is_finite())
    }

    /// From a body's centre of mass to its end of a joint, and the body at the other end.
    fn lever(&self, joint: usize, node: NodeId) -> (Vector, NodeId) {
        let Some(design) = &self.joints.links[joint].design else { return (Vector::ZERO, node) };
        let end = usize::from(design.nodes[1] == node);
        let body = &self.world.bodies[design.bodies[end]];
        (
            *body.position() * design.frames[end].translation - body.center_of_mass(),
            design.nodes[1 - end],
        )
    }

    fn settle(&mut self, mut accounts: BTreeMap<NodeId, Account>) {
        let seconds = self.world.integration_parameters.dt;
        let mut leaves: Vec<_> = accounts.keys().copied().collect();
        while let Some(node) = leaves.pop() {
            let Some(account) = accounts.get_mut(&node).filter(|it| it.open.len() == 1) else {
                continue;
            };
            let ([impulse, twist], joint) = (account.rest, account.open.remove(0));
            let (arm, other) = self.lever(joint, node);
            let twist = twist - arm.cross(impulse);
            self.joints.links[joint].load = [impulse, twist].map(|it| it.length() / seconds);
            if let Some(account) = accounts.get_mut(&other) {
                account.rest[0] += impulse;
                account.rest[1] += twist + self.lever(joint, other).0.cross(impulse);
                account.open.retain(|&it| it != joint);
                leaves.push(other);
            }
        }

        // In a loop, a joint bears its share of what the less loaded of its bodies needs, or the
        // steady force that rapier reports if that is more.
        let mut shares = BTreeMap::new();
        for Account { rest, open } in accounts.values() {
            for &joint in open {
                let own = rest.map(|it| it.length() / seconds / open.len() as f64);
                let least: &mut [f64; 2] = shares.entry(joint).or_insert(own);
                *least = [0, 1].map(|at| own[at].min(least[at]));
            }
        }
        let substep = seconds / self.world.integration_parameters.num_solver_iterations as f64;
        for (joint, [force, torque]) in shares {
            let link = &mut self.joints.links[joint];
            let steady =
                link.handle.and_then(|it| self.world.impulse_joints.get(it)).map_or(0.0, |it| {
                    let along =
                        it.impulses[0] + it.data.limits[0].impulse + it.data.motors[0].impulse;
                    Vector::new(along, it.impulses[1], it.impulses[2]).length() / substep
                });
            link.load = [force.max(steady), torque];
        }
    }
}
