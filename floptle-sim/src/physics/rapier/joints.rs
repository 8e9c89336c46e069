//! Joints, by the ids that scripts know them by.

use std::hint::black_box;
use std::sync::Arc;

use rapier3d_f64::prelude::*;

use super::{Rapier, loads, theirs};
use crate::NodeId;
use crate::physics::{JointId, JointKind, JointSettings, JointSpec, JointState};

/// Steps rapier, and gives the two ends of each joint that broke in that step.
type StepAndBreak = fn(&mut Rapier, f64) -> Vec<[NodeId; 2]>;

static FLOPTLE_PART_BREAKAGE: Option<StepAndBreak> = Some(loads::step_and_break);

/// Damping so strong that only a motor's most force limits it.
const RIGID: f64 = 1e6;

/// What never changes of a joint, and what seldom does.
#[derive(Clone)]
pub(super) struct Design {
    pub(super) nodes: [NodeId; 2],
    pub(super) bodies: [RigidBodyHandle; 2],
    /// In each body, with the axis along x.
    pub(super) frames: [Pose; 2],
    kind: JointKind,
    collide: bool,
    /// How many times harder its bodies are to turn about a hinge than about their own middles.
    /// rapier's motors allow only for the second.
    leverage: f64,
    pub(super) settings: JointSettings,
}

#[derive(Clone)]
pub(super) struct Link {
    pub(super) id: JointId,
    /// `None` once it has been removed, until the list is tidied.
    pub(super) design: Option<Arc<Design>>,
    /// `None` until time passes, since until then rapier keeps a note of each joint that it loses.
    pub(super) handle: Option<ImpulseJointHandle>,
    /// The force and the torque that it last bore.
    pub(super) load: [f64; 2],
}

#[derive(Clone, Default)]
pub(super) struct Joints {
    /// In the order of their ids.
    pub(super) links: Vec<Link>,
    /// Whether one has been made, changed or removed since the list was tidied.
    has_changed: bool,
    any_can_break: bool,
}

impl Design {
    pub(super) fn can_break(&self) -> bool {
        self.settings.break_force.or(self.settings.break_torque).is_some()
    }

    fn build(&self, id: JointId) -> GenericJoint {
        let JointSettings {
            min,
            max,
            swing,
            motor,
            target,
            max_force,
            friction,
            length,
            stiffness,
            damping,
            ..
        } = self.settings;
        let (length, stiffness) = (length.unwrap_or_default(), stiffness.unwrap_or(50.0));
        let (mut joint, free): (GenericJoint, _) = match self.kind {
            JointKind::Rope => (RopeJoint::new(length).into(), None),
            JointKind::Spring => (
                SpringJoint::new(length, stiffness, damping.unwrap_or(stiffness.sqrt() * 0.3))
                    .into(),
                None,
            ),
            JointKind::Fixed => (GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES), None),
            JointKind::Ball => {
                (GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES), Some(JointAxis::AngX))
            }
            JointKind::Hinge => {
                (GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES), Some(JointAxis::AngX))
            }
            JointKind::Slider => {
                (GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES), Some(JointAxis::LinX))
            }
        };
        joint
            .set_local_frame1(self.frames[0])
            .set_local_frame2(self.frames[1])
            .set_contacts_enabled(self.collide);
        joint.user_data = id.0.into();
        let Some(axis) = free else { return joint };
        if min.or(max).is_some() {
            // rapier drops both limits of an angle if they are a whole turn apart.
            let far = if self.kind == JointKind::Slider { 1e7 } else { 6.2 };
            let least = min.unwrap_or(max.unwrap_or_default() - far);
            joint.set_limits(axis, [least, max.unwrap_or(least + far)]);
        }
        if self.kind == JointKind::Ball {
            if let Some(swing) = swing {
                joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                joint.set_limits(JointAxis::AngY, [-1.0, swing]);
            }
            return joint;
        }
        match (target, motor, friction) {
            (Some(target), ..) => {
                let damping = damping.unwrap_or(2.0 * stiffness.sqrt());
                let [stiffness, damping] = [stiffness, damping].map(|it| it * self.leverage);
                joint.set_motor(axis, target, motor.unwrap_or_default(), stiffness, damping)
            }
            (_, Some(speed), _) => joint.set_motor_velocity(axis, speed, stiffness * self.leverage),
            (.., Some(most)) => {
                return *joint.set_motor_velocity(axis, 0.0, RIGID).set_motor_max_force(axis, most);
            }
            _ => return joint,
        };
        *joint.set_motor_max_force(axis, max_force.unwrap_or(f64::MAX))
    }
}

fn leverage(bodies: [&RigidBody; 2], anchor: Vector, axis: Vector) -> f64 {
    let (mut about_middles, mut about_anchor) = (0.0, 0.0);
    for body in bodies.into_iter().filter(|body| body.is_dynamic()) {
        let ease = body.mass_properties().effective_world_inv_inertia.mul_vec(axis).dot(axis);
        let orbit = body.mass() * (body.center_of_mass() - anchor).cross(axis).length_squared();
        (about_middles, about_anchor) =
            (about_middles + ease, about_anchor + ease / (1.0 + ease * orbit));
    }
    if about_anchor > 0.0 { about_middles / about_anchor } else { 1.0 }
}

impl Rapier {
    pub(super) fn add_joint(&mut self, id: JointId, nodes: [NodeId; 2], spec: &JointSpec) {
        nodes.into_iter().for_each(|node| self.unpark(node));
        let [Some(a), Some(b)] = nodes.map(|node| Some(self.members.get(node)?.body)) else {
            return;
        };
        let [first, second] = [a, b].map(|body| &self.world.bodies[body]);
        // Such a joint could move nothing, and rapier's sums for it have no finite answer.
        if !first.is_dynamic() && !second.is_dynamic() {
            return;
        }
        let is_tether = matches!(spec.kind, JointKind::Rope | JointKind::Spring);
        let near = theirs(spec.anchor);
        let far =
            if is_tether { spec.other_anchor.map_or(second.translation(), theirs) } else { near };
        let turn = Rotation::from_rotation_arc(Vector::X, theirs(spec.axis));
        let frames = [(first, near), (second, far)]
            .map(|(body, end)| body.position().inverse() * Pose::from_parts(end, turn));
        let settings = JointSettings {
            length: spec.settings.length.or(Some(near.distance(far))),
            ..spec.settings
        };
        let (kind, collide) = (spec.kind, spec.collide.unwrap_or(is_tether));
        let leverage = if kind == JointKind::Hinge {
            leverage([first, second], near, theirs(spec.axis))
        } else {
            1.0
        };
        let design = Design { nodes, bodies: [a, b], frames, kind, collide, leverage, settings };
        self.joints.links.push(Link {
            id,
            design: Some(design.into()),
            handle: None,
            load: [0.0; 2],
        });
        self.joints.has_changed = true;
    }

    /// Where in the list a joint is, unless it has ended.
    fn find_joint(&self, id: JointId) -> Option<(usize, &Design)> {
        let at = self.joints.links.binary_search_by_key(&id, |link| link.id).ok()?;
        let design = self.joints.links[at].design.as_deref()?;
        design.bodies.iter().all(|&body| self.world.bodies.contains(body)).then_some((at, design))
    }

    pub(super) fn read_joint(&self, id: JointId) -> Option<JointState> {
        let (at, design) = self.find_joint(id)?;
        let [a, b] = [0, 1]
            .map(|end| *self.world.bodies[design.bodies[end]].position() * design.frames[end]);
        let Pose { translation, rotation, .. } = a.inv_mul(&b);
        let position = match design.kind {
            JointKind::Slider => translation.x,
            JointKind::Rope | JointKind::Spring => translation.length(),
            _ => 2.0 * libm::atan2(rotation.x * rotation.w.signum(), rotation.w.abs()),
        };
        let load = design.can_break().then_some(self.joints.links[at].load);
        Some(JointState { settings: design.settings, position, load })
    }

    pub(super) fn change_joint(&mut self, id: JointId, settings: Option<JointSettings>) {
        let Some((at, old)) = self.find_joint(id) else { return };
        let new = settings.map(|new| {
            let settings = JointSettings { length: new.length.or(old.settings.length), ..new };
            Arc::new(Design { settings, ..old.clone() })
        });
        match (self.joints.links[at].handle, &new) {
            (Some(handle), Some(new)) => {
                self.world
                    .impulse_joints
                    .get_mut(handle, true)
                    .into_iter()
                    .for_each(|it| it.data = new.build(id));
            }
            (Some(handle), None) => drop(self.world.remove_impulse_joint(handle)),
            (None, _) => {}
        }
        (self.joints.links[at].design, self.joints.has_changed) = (new, true);
    }

    pub(super) fn remove_joints_between(&mut self, a: NodeId, b: NodeId) {
        let Some((first, second)) = self.members.get(a).zip(self.members.get(b)) else { return };
        let old = self
            .world
            .impulse_joints_with(first.body)
            .filter(|it| [it.0, it.1].contains(&second.body));
        let is_between = |it: &Design| [[a, b], [b, a]].contains(&it.nodes);
        let new = self.joints.links.iter().rev().take_while(|link| link.handle.is_none());
        let new =
            new.filter(|link| link.design.as_deref().is_some_and(is_between)).map(|link| link.id);
        for id in old.map(|it| JointId(it.3.data.user_data as u64)).chain(new).collect::<Vec<_>>() {
            self.change_joint(id, None);
        }
    }

    /// Forgets the joints that have been removed, or have lost a body.
    pub(super) fn tidy_joints(&mut self) {
        if std::mem::take(&mut self.joints.has_changed) || self.changes > 0 {
            let (bodies, Joints { links, any_can_break, .. }) =
                (&self.world.bodies, &mut self.joints);
            links.retain(|link| {
                link.design
                    .as_ref()
                    .is_some_and(|it| it.bodies.iter().all(|&body| bodies.contains(body)))
            });
            *any_can_break = links.iter().flat_map(|link| &link.design).any(|it| it.can_break());
        }
    }

    /// Gives rapier the new joints.
    pub(super) fn insert_joints(&mut self) {
        self.tidy_joints();
        let first_new = self.joints.links.partition_point(|link| link.handle.is_some());
        for link in &mut self.joints.links[first_new..] {
            let insert = |it: &Arc<Design>| {
                self.world.insert_impulse_joint(it.bodies[0], it.bodies[1], it.build(link.id))
            };
            link.handle = link.design.as_ref().map(insert);
        }
    }

    /// Steps rapier, and gives the two ends of each joint that broke.
    pub(super) fn step_with_joints(&mut self, seconds: f64) -> Vec<[NodeId; 2]> {
        if let Some(step) = black_box(&FLOPTLE_PART_BREAKAGE).filter(|_| self.joints.any_can_break)
        {
            return step(self, seconds);
        }
        self.step_rapier(seconds);
        Vec::new()
    }
}
