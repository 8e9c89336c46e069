//! Joints that lag, swing and settle, as hair and tails do.

use glam::{DAffine3, DVec3};

use super::rotation::{angle_between, arc};
use crate::{Bounds, Model, Pose};

const MOST_JOINTS: usize = 256;

/// The share of the damping that is against the air, which makes a runner's hair trail. The rest is within the joint.
const AIR: f64 = 0.25;

/// How a [`SpringChain`] moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Springiness {
    /// How hard it is pulled back to the pose, per second squared. It swings at the root of this, in radians a second.
    pub stiffness: f64,
    /// At 0 it swings on and on, and at 1 it settles with no swing.
    pub damping: f64,
    /// An acceleration in the world, as of weight or wind.
    pub gravity: DVec3,
    /// The furthest that each joint bends from the pose, in radians.
    pub limit: f64,
}

impl Default for Springiness {
    fn default() -> Self {
        Self { stiffness: 150.0, damping: 0.3, gravity: DVec3::ZERO, limit: 1.0 }
    }
}

#[derive(Clone, Copy, Debug)]
struct Link {
    joint: usize,
    /// The point that swings, in the joint's space.
    tip: DVec3,
    swing: Option<Swing>,
}

/// In the world.
#[derive(Clone, Copy, Debug)]
struct Swing {
    place: DVec3,
    velocity: DVec3,
    /// Where the pose had it.
    goal: DVec3,
}

/// A joint and all below it, each on a spring. `clone` saves it.
#[derive(Clone, Debug)]
pub struct SpringChain {
    /// Parents first.
    links: Vec<Link>,
}

impl SpringChain {
    /// Of `top` and the joints below it, to a total of 256.
    pub fn new(model: &Model, top: usize) -> Self {
        let (within, children, rest) =
            (model.families(&|node| node == top), model.children(), model.rest_matrices());
        let link = |&(joint, parent): &(usize, Option<usize>)| {
            let own = rest[joint].translation;
            let onward = parent.map(|parent| own * 2.0 - rest[parent].translation);
            let next = children[joint].iter().map(|&child| rest[child].translation);
            let mut tips = next.chain(middle_of_skin(model, joint)).chain(onward);
            let tip =
                rest[joint].inverse().transform_point3(tips.find(|it| it.distance(own) > 1e-6)?);
            tip.is_finite().then_some(Link { joint, tip, swing: None })
        };
        let joints = model.rig.order.iter().filter(|it| within[it.0]).take(MOST_JOINTS);
        Self { links: joints.filter_map(link).collect() }
    }

    /// Has it start again at rest, as after a teleport.
    pub fn reset(&mut self) {
        self.links.iter_mut().for_each(|link| link.swing = None);
    }

    /// Moves it on by `seconds`, and bends `pose` by `weight` of the outcome. `world` places the model.
    pub fn step(
        &mut self,
        model: &Model,
        pose: &mut Pose,
        world: &DAffine3,
        how: &Springiness,
        seconds: f64,
        weight: f64,
    ) {
        let (inward, damping) = (world.inverse(), 2.0 * how.damping * how.stiffness.sqrt());
        for Link { joint, tip, swing } in &mut self.links {
            let matrix = *world * model.node_matrix(pose, *joint).unwrap_or_default();
            let (origin, goal) = (matrix.translation, matrix.transform_point3(*tip));
            let last = swing.unwrap_or(Swing { place: goal, velocity: DVec3::ZERO, goal });
            // An implicit step, which is stable at any stiffness.
            let pull = (goal - last.place) * how.stiffness + how.gravity;
            let impulse = pull * seconds + (goal - last.goal) * (damping * (1.0 - AIR));
            let velocity =
                (last.velocity + impulse) / (1.0 + seconds * (damping + seconds * how.stiffness));

            let (straight, loose) = (goal - origin, last.place + velocity * seconds - origin);
            let bent = arc(straight, loose, (how.limit / angle_between(straight, loose)).min(1.0))
                * straight;
            let place = origin + bent;
            let velocity =
                if seconds > 0.0 { (place - last.place) / seconds } else { last.velocity };
            *swing = Some(Swing { place, velocity, goal }).filter(|_| velocity.is_finite());
            let [from, to] = [straight, bent].map(|it| inward.transform_vector3(it));
            model.turn_joint(pose, *joint, arc(from, to, weight));
        }
    }
}

/// The middle of the vertices that a joint moves, in the model's space at rest.
fn middle_of_skin(model: &Model, joint: usize) -> Option<DVec3> {
    model.rig().parts().iter().find_map(|part| {
        let geometry = &model.primitive(part).geometry;
        let (bounds, inverse_bind): (Bounds, _) = if part.skinned {
            let skin = &model.data().skins[model.data().nodes[part.node].skin?];
            let at = skin.joints.iter().position(|&it| it == joint)?;
            (*geometry.joint_bounds().get(at)?, skin.inverse_binds.get(at).copied())
        } else {
            (Some(geometry.bounds()).filter(|_| part.node == joint)?, None)
        };
        let matrix = model.rest_matrices()[joint] * inverse_bind.unwrap_or_default().as_daffine3();
        (!bounds.is_empty()).then(|| matrix.transform_point3(bounds.center().as_dvec3()))
    })
}
