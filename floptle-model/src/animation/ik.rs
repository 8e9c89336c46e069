//! Bends a pose to look at, reach or stand on something. All places are in the model's space.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::rotation::{about, angle_between, arc, of_matrix};
use crate::{Limb, Model, Pose};

/// How a joint turns to face a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// The way that it faces at rest. The joint's own axes do not matter.
    pub forward: DVec3,
    /// The furthest that it turns from where the pose has it, in radians. Well past that it gives up, so that
    /// it does not snap round as its target passes behind it.
    pub limit: f64,
    /// How many joints share the turn: itself, and those above it.
    pub chain: usize,
}

impl Default for Aim {
    fn default() -> Self {
        Self { forward: DVec3::Z, limit: 1.4, chain: 1 }
    }
}

/// The ground under one foot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// How far it is above the floor that the clips were made on.
    pub height: f64,
    /// Out of it, and of unit length.
    pub normal: DVec3,
}

impl Default for Ground {
    fn default() -> Self {
        Self { height: 0.0, normal: DVec3::Y }
    }
}

impl Model {
    /// Turns a joint `weight` of the way to facing `target`.
    pub fn aim(&self, pose: &mut Pose, joint: usize, target: DVec3, aim: &Aim, weight: f64) {
        let Some(rest) = self.rest_matrices().get(joint) else { return };
        let own_forward = rest.inverse().transform_vector3(aim.forward);
        let sight = |pose: &Pose| {
            let matrix = self.node_matrix(pose, joint).unwrap_or_default();
            (matrix.transform_vector3(own_forward), target - matrix.translation)
        };
        let (forward, wanted) = sight(pose);
        let angle = angle_between(forward, wanted);
        let interest =
            if aim.limit < PI { (2.0 * (PI - angle) / (PI - aim.limit)).min(1.0) } else { 1.0 };
        let share = (aim.limit / angle).min(1.0) * interest * weight;

        let chain: Vec<_> = self.lineage(joint).take(aim.chain.max(1)).collect();
        for (below, &turning) in chain.iter().enumerate().rev() {
            // A joint above moves the eye, and so the way to the target.
            let (facing, wanted) = sight(pose);
            let goal = arc(forward, wanted, share) * forward;
            self.turn_joint(pose, turning, arc(facing, goal, 1.0 / (below + 1) as f64));
        }
    }

    /// Two-bone IK: bends a limb so that its end goes `weight` of the way to `target`, or as near as it can. The
    /// elbow or knee points at `pole`, or else stays as the pose has it.
    pub fn reach(
        &self,
        pose: &mut Pose,
        limb: Limb,
        target: DVec3,
        pole: Option<DVec3>,
        weight: f64,
    ) {
        let places = |pose: &Pose| {
            [limb.upper, limb.lower, limb.end].map(|it| self.joint_position(pose, it))
        };
        let [top, middle, end] = places(pose);
        let (upper, lower, way) = (middle - top, end - middle, end.lerp(target, weight) - top);
        let (a, b) = (upper.length(), lower.length());
        if a * b == 0.0 || !way.is_finite() {
            return;
        }
        // A straight limb has no plane to bend in. A leg's knee then goes forwards, and any other backwards.
        let is_leg = lower.y < -0.7 * b;
        let usual = pole.map_or(if is_leg { DVec3::Z } else { DVec3::NEG_Z }, |pole| pole - top);
        let hinge = upper.cross(lower) / (a * b) + usual.cross(lower).normalize_or_zero() * 1e-3;
        let hinge = hinge.try_normalize().unwrap_or_else(|| (lower / b).any_orthonormal_vector());
        let cosine = (way.length_squared() - a * a - b * b) / (2.0 * a * b);
        let bend = libm::acos(cosine.clamp(-1.0, 1.0)) - angle_between(upper, lower);
        self.turn_joint(pose, limb.lower, about(hinge, bend));
        self.turn_joint(pose, limb.upper, arc(places(pose)[2] - top, way, 1.0));

        if let Some((pole, axis)) = pole.zip(way.try_normalize()) {
            let [from, to] =
                [places(pose)[1], pole].map(|it| (it - top).reject_from_normalized(axis));
            let twist = libm::atan2(from.cross(to).dot(axis), from.dot(to));
            self.turn_joint(pose, limb.upper, about(axis, twist * weight));
        }
    }

    /// Lifts or lowers each foot by the height of the ground under it, and tilts those that are down. The hips sink
    /// as far as the lowest needs.
    pub fn plant_feet(&self, pose: &mut Pose, feet: &[(Limb, Ground)]) {
        let placed: Vec<_> = feet
            .iter()
            .map(|(leg, _)| self.node_matrix(pose, leg.end).unwrap_or_default())
            .collect();
        let tops = feet.iter().map(|(leg, _)| self.lineage(leg.upper).nth(1));
        let hips = tops.reduce(|a, b| self.common_ancestor(a?, b?)).flatten();
        if let Some(hips) = hips {
            let drop = feet.iter().map(|it| it.1.height).fold(0.0, f64::min);
            self.move_joint(pose, hips, self.joint_position(pose, hips) + DVec3::Y * drop);
        }
        for (&(leg, ground), before) in feet.iter().zip(placed) {
            let Some(rest) = self.rest_matrices().get(leg.end) else { continue };
            self.reach(pose, leg, before.translation + DVec3::Y * ground.height, None, 1.0);
            let lift = (before.translation.y - rest.translation.y) / (leg.length(self) / 4.0);
            let tilt: DQuat = arc(DVec3::Y, ground.normal, (1.0 - lift).clamp(0.0, 1.0));
            let now = of_matrix(&self.node_matrix(pose, leg.end).unwrap_or_default());
            self.turn_joint(pose, leg.end, tilt * of_matrix(&before) * now.inverse());
        }
    }
}
