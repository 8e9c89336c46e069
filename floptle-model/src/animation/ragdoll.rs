//! Fits bodies and joints to a skin, for any physics engine to make a ragdoll of.

use glam::{DAffine3, DQuat, DVec3};

use super::rotation::{arc, of_matrix};
use crate::{Humanoid, Limb, Model, Pose};

const MOST_BONES: usize = 20;

/// A joint's flesh must be this share of the model's longest side to get a body of its own.
const SMALLEST: f64 = 0.15;

/// How a [`RagdollBone`] hangs from its parent. Angles are radians from the rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RagdollJoint {
    /// A knee or an elbow.
    Hinge {
        /// In the model's space.
        axis: DVec3,
        /// The least and the most that the bone turns about that.
        limits: [f64; 2],
    },
    /// Any other.
    Ball {
        /// Along the bone, in the model's space.
        axis: DVec3,
        /// How far the bone leans from that.
        swing: f64,
        /// How far it turns about that, either way.
        twist: f64,
    },
}

/// One body of a ragdoll, in the model's space at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollBone {
    /// The node that it moves.
    pub joint: usize,
    /// The bone that it hangs from, which comes earlier in the list. Only the first has none.
    pub parent: Option<usize>,
    /// Where it hangs from that.
    pub pivot: DVec3,
    /// How it does.
    pub kind: RagdollJoint,
    /// The middle of its shape.
    pub center: DVec3,
    /// How that is turned.
    pub rotation: DQuat,
    /// The box that it fits.
    pub size: DVec3,
    /// Whether it is a capsule along its own Y, or the box itself.
    pub is_capsule: bool,
    /// Its share of the mass.
    pub share: f64,
}

impl Model {
    /// At most 20 bodies that fit the skin, or the meshes of a model that has none. Small joints, such as fingers, go
    /// with the one above. It is empty if there are no vertices.
    pub fn ragdoll(&self) -> &[RagdollBone] {
        self.ragdoll.get_or_init(|| fit(self))
    }

    /// Where each of the [ragdoll](Self::ragdoll)'s bodies is for a pose, with no scale.
    ///
    /// # Panics
    /// If the pose is another model's.
    pub fn place_ragdoll(&self, pose: &Pose) -> Vec<DAffine3> {
        let (now, rest) = (self.node_matrices(pose), self.rest_matrices());
        let mut placed = Vec::<DAffine3>::new();
        for bone in self.ragdoll() {
            let turn = of_matrix(&now[bone.joint]) * of_matrix(&rest[bone.joint]).inverse();
            // A pose may stretch its bones, and a ragdoll's joints must not start out pulled apart.
            let hung = |parent: usize| placed[parent] * self.ragdoll()[parent].at_rest().inverse();
            let pivot = bone
                .parent
                .map_or(now[bone.joint].translation, |it| hung(it).transform_point3(bone.pivot));
            let center = pivot + turn * (bone.center - bone.pivot);
            placed.push(DAffine3::from_rotation_translation(turn * bone.rotation, center));
        }
        placed
    }

    /// The opposite: poses each bone's joint as its body is. One whose body is `None` is left.
    pub fn follow_ragdoll(&self, pose: &mut Pose, bodies: &[Option<DAffine3>]) {
        for (bone, body) in self.ragdoll().iter().zip(bodies) {
            let Some(body) = body else { continue };
            let wanted = *body * bone.at_rest().inverse() * self.rest_matrices()[bone.joint];
            let now = self.node_matrix(pose, bone.joint).unwrap_or_default();
            self.turn_joint(pose, bone.joint, of_matrix(&wanted) * of_matrix(&now).inverse());
            self.move_joint(pose, bone.joint, wanted.translation);
        }
    }
}

impl RagdollBone {
    /// From its shape's space to the model's.
    pub fn at_rest(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.center)
    }

    /// Whether the boxes of two bones overlap, when they are [placed](Model::place_ragdoll) so. Two that start out
    /// overlapping should not collide.
    pub fn overlap(bones: [&Self; 2], placed: [&DAffine3; 2]) -> bool {
        let [a, b] = placed.map(|it| [it.x_axis, it.y_axis, it.z_axis]);
        let edges = a.into_iter().flat_map(|a| b.map(|b| a.cross(b)));
        !a.into_iter().chain(b).chain(edges).any(|axis| {
            let reach =
                |at: usize| (placed[at].matrix3.transpose() * axis).abs().dot(bones[at].size) / 2.0;
            (placed[0].translation - placed[1].translation).dot(axis).abs() > reach(0) + reach(1)
        })
    }
}

/// The middle and the size of the box round some points, whose axes are turned by `rotation`.
fn measure(points: &[DVec3], rotation: DQuat) -> (DVec3, DVec3) {
    let turned = points.iter().map(|&point| rotation.inverse() * point);
    let (low, high) =
        turned.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(a, b), it| (a.min(it), b.max(it)));
    (rotation * ((low + high) / 2.0), high - low)
}

/// The points of each joint that gets a body. `limbs` get one for each of their two bones, and none below.
fn gather(
    model: &Model,
    mut flesh: Vec<Vec<DVec3>>,
    limbs: &[Limb],
    least: f64,
) -> Vec<Vec<DVec3>> {
    let is_limb = |node: usize| limbs.iter().any(|limb| [limb.upper, limb.lower].contains(&node));
    let in_limb = model.families(&is_limb);
    for &(node, parent) in model.rig.order.iter().rev() {
        let is_large = || measure(&flesh[node], DQuat::IDENTITY).1.max_element() >= least;
        if !flesh[node].is_empty() && !if in_limb[node] { is_limb(node) } else { is_large() } {
            let mut own = std::mem::take(&mut flesh[node]);
            parent.into_iter().for_each(|parent| flesh[parent].append(&mut own));
        }
    }
    flesh
}

fn fit(model: &Model) -> Vec<RagdollBone> {
    let (flesh, body, rest) =
        (model.points_by_joint(), Humanoid::find(model), model.rest_matrices());
    let limbs: Vec<_> = body.iter().flat_map(|it| it.arms.into_iter().chain(it.legs)).collect();
    let longest = measure(&flesh.concat(), DQuat::IDENTITY).1.max_element();
    if !longest.is_normal() {
        return Vec::new();
    }
    let sizes = std::iter::successors(Some(longest * SMALLEST), |it| Some(it * 1.3)).take(16);
    let mut tries = sizes.map(|least| gather(model, flesh.clone(), &limbs, least));
    let Some(flesh) = tries.find(|it| it.iter().filter(|it| !it.is_empty()).count() <= MOST_BONES)
    else {
        return Vec::new();
    };

    let mut joints: Vec<_> =
        model.rig.order.iter().map(|it| it.0).filter(|&it| !flesh[it].is_empty()).collect();
    let holder = |joint: usize| model.lineage(joint).skip(1).find(|&it| !flesh[it].is_empty());
    // Where several hang from nothing, the largest holds the rest.
    let bulk = |&at: &usize| measure(&flesh[joints[at]], DQuat::IDENTITY).1.element_product();
    let tops = (0..joints.len()).filter(|&at| holder(joints[at]).is_none());
    if let Some(largest) = tops.max_by(|a, b| bulk(a).total_cmp(&bulk(b))) {
        joints[..=largest].rotate_right(1);
    }

    let mut bones = Vec::new();
    for (at, &joint) in joints.iter().enumerate() {
        let (points, pivot) = (&flesh[joint], rest[joint].translation);
        let upright = measure(points, DQuat::IDENTITY);
        let limb = limbs.iter().position(|limb| [limb.upper, limb.lower].contains(&joint));
        let is_lower = limb.is_some_and(|it| limbs[it].lower == joint);
        let next =
            limb.map(|it| rest[if is_lower { limbs[it].end } else { limbs[it].lower }].translation);
        let axis = (next.unwrap_or(upright.0) - pivot).normalize_or(DVec3::Y);
        let aimed = arc(DVec3::Y, axis, 1.0);
        let along = measure(points, aimed);
        let is_aimed = limb.is_some() || along.1.element_product() < upright.1.element_product();
        let (rotation, (center, size)) =
            if is_aimed { (aimed, along) } else { (DQuat::IDENTITY, upright) };
        let size = (size * 0.9).max(DVec3::splat(longest / 40.0));

        let forward = || {
            (rest[limbs[2].upper].translation - rest[limbs[3].upper].translation).cross(DVec3::Y)
        };
        // The first two limbs are arms.
        let bend = limb
            .filter(|_| is_lower)
            .map(|it| axis.cross(if it < 2 { forward() } else { -forward() }));
        let kind = match (bend.and_then(DVec3::try_normalize), limb) {
            (Some(axis), _) => RagdollJoint::Hinge { axis, limits: [-0.1, 2.2] },
            (None, Some(0 | 1)) => RagdollJoint::Ball { axis, swing: 1.5, twist: 0.8 },
            (None, Some(_)) => RagdollJoint::Ball { axis, swing: 1.1, twist: 0.4 },
            (None, None) => RagdollJoint::Ball { axis, swing: 0.5, twist: 0.4 },
        };
        let parent =
            (at > 0).then(|| joints.iter().position(|&it| Some(it) == holder(joint)).unwrap_or(0));
        let is_capsule = size.y > 1.3 * size.x.max(size.z);
        // By area and not by volume, since a solver shakes when one body far outweighs the next.
        let share = size.dot(DVec3::new(size.y, size.z, size.x));
        bones.push(RagdollBone {
            joint,
            parent,
            pivot,
            kind,
            center,
            rotation,
            size,
            is_capsule,
            share,
        });
    }
    let heaviest = bones.iter().map(|bone| bone.share).fold(0.0, f64::max);
    bones.iter_mut().for_each(|bone| bone.share = bone.share.max(heaviest / 5.0));
    let total: f64 = bones.iter().map(|bone| bone.share).sum();
    bones.iter_mut().for_each(|bone| bone.share /= total);
    bones
}
