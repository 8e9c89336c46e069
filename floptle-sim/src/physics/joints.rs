//! Joints between bodies.

use glam::DVec3;

use crate::{Error, NodeId, State, choice};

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

/// Names a joint. No other joint ever has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JointId(pub(crate) u64);

/// A joint to be made, at rest with its bodies where they are.
#[derive(Clone, Copy, Debug)]
pub struct JointSpec {
    /// How it lets them move.
    pub kind: JointKind,
    /// In the world. For a rope or a spring, the first body's end.
    pub anchor: DVec3,
    /// The second body's end of a rope or a spring, if not its node's origin.
    pub other_anchor: Option<DVec3>,
    /// In the world, and of unit length.
    pub axis: DVec3,
    /// Whether the two collide. Unless told, only those on a rope or a spring do.
    pub collide: Option<bool>,
    /// What can be changed later.
    pub settings: JointSettings,
}

impl JointSpec {
    /// With Y for its axis, and the usual settings.
    pub fn new(kind: JointKind, anchor: DVec3) -> Self {
        let settings = JointSettings::default();
        Self { kind, anchor, other_anchor: None, axis: DVec3::Y, collide: None, settings }
    }
}

/// What can be changed of a joint. Angles and distances are the second body's, from where it was made.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointSettings {
    /// The least that a hinge or a ball joint turns about its axis, or a slider slides.
    pub min: Option<f64>,
    /// The most.
    pub max: Option<f64>,
    /// The furthest that a ball joint's axis tilts.
    pub swing: Option<f64>,
    /// The speed at which a hinge or a slider is driven.
    pub motor: Option<f64>,
    /// The angle or the distance toward which one is pulled.
    pub target: Option<f64>,
    /// The most force or torque that those two use.
    pub max_force: Option<f64>,
    /// The force or torque that one with neither resists.
    pub friction: Option<f64>,
    /// Of a rope or a spring. Unless told, the distance between its ends as it is made.
    pub length: Option<f64>,
    /// Of a spring, a motor or a target: 50 unless told.
    pub stiffness: Option<f64>,
    /// Of a spring or a target.
    pub damping: Option<f64>,
    /// The force at which it breaks.
    pub break_force: Option<f64>,
    /// The torque at which it breaks.
    pub break_torque: Option<f64>,
}

impl JointSettings {
    /// Each setting, with its name in scripts.
    pub fn fields(&mut self) -> [(&'static str, &mut Option<f64>); 12] {
        [
            ("min", &mut self.min),
            ("max", &mut self.max),
            ("motor", &mut self.motor),
            ("target", &mut self.target),
            ("swing", &mut self.swing),
            ("maxForce", &mut self.max_force),
            ("friction", &mut self.friction),
            ("length", &mut self.length),
            ("stiffness", &mut self.stiffness),
            ("damping", &mut self.damping),
            ("breakForce", &mut self.break_force),
            ("breakTorque", &mut self.break_torque),
        ]
    }

    /// Checks them, and gives them as numbers for the digest.
    fn checked(mut self) -> Result<[f64; 12], Error> {
        if self.min.zip(self.max).is_some_and(|(least, most)| least > most) {
            return Err("give a min that is no more than the max".into());
        }
        Ok(self.fields().map(|(_, value)| value.unwrap_or(f64::NAN)))
    }
}

/// A joint as it is now.
#[derive(Clone, Copy, Debug)]
pub struct JointState {
    /// As they were last given.
    pub settings: JointSettings,
    /// A slider's distance, the distance between the ends of a rope or a spring, or else the angle
    /// about the axis.
    pub position: f64,
    /// The force and the torque that it bore in the last step, if it can break.
    pub load: Option<[f64; 2]>,
}

impl State {
    /// Joins two bodies. If neither is dynamic, the joint has ended at once.
    ///
    /// # Errors
    /// If physics is off, either has no body, they are one node, or the limits cross.
    pub fn join(&mut self, a: NodeId, b: NodeId, joint: &JointSpec) -> Result<JointId, Error> {
        let JointSpec { kind, anchor, other_anchor, axis, collide, settings } = *joint;
        if a == b {
            return Err("give two different nodes".into());
        }
        let (settings, id) = (settings.checked()?, JointId(self.physics.joints_made));
        self.solver_for(a)?;
        self.solver_for(b)?.join(id, [a, b], joint);
        self.physics.joints_made += 1;
        let numbers =
            [a.slot() as f64, b.slot() as f64, kind as u8 as f64, collide.map_or(2.0, f64::from)];
        let vectors = [anchor, other_anchor.unwrap_or(DVec3::NAN), axis].map(|it| it.to_array());
        self.physics.remember([&numbers[..], vectors.as_flattened(), &settings].concat());
        Ok(id)
    }

    /// `None` once it has broken, been removed or lost a body.
    pub fn joint_state(&self, id: JointId) -> Option<JointState> {
        self.physics.simulation.as_ref()?.joint(id)
    }

    /// Changes a joint, unless it has ended.
    ///
    /// # Errors
    /// If physics is off, or the limits cross.
    pub fn set_joint(&mut self, id: JointId, settings: JointSettings) -> Result<(), Error> {
        let numbers = settings.checked()?;
        self.physics.simulation()?.set_joint(id, Some(settings));
        self.physics.remember([&[id.0 as f64][..], &numbers].concat());
        Ok(())
    }

    /// Removes a joint, unless it has ended.
    pub fn remove_joint(&mut self, id: JointId) {
        self.physics.simulation.iter_mut().for_each(|it| it.set_joint(id, None));
        self.physics.remember([id.0 as f64]);
    }

    /// Removes every joint between two bodies.
    ///
    /// # Errors
    /// If physics is off.
    pub fn unjoin(&mut self, a: NodeId, b: NodeId) -> Result<(), Error> {
        self.physics.simulation()?.unjoin(a, b);
        self.physics.remember([a.slot() as f64, b.slot() as f64]);
        Ok(())
    }
}
