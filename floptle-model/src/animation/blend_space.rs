//! Clips that are mixed by how near each lies to a point, with their feet in step.

use glam::{DVec2, DVec3};

use super::motion::{Member, Stepped};
use crate::{Clip, Mixer, Model, Motion, Pose};

/// How many moments of a cycle are compared, to find the offset between two clips.
const STEPS: usize = 32;
const MOST_FEET: usize = 32;

impl Motion {
    /// A blend space of `model`'s clips, each at its own point of a plane, or `None` if there are none. For
    /// one dimension, put them on a line. It starts out [steered](Self::steer) to the origin.
    ///
    /// All the clips go round together, each shifted so that it lifts its feet when the others do.
    pub fn blend_space(name: &str, model: &Model, clips: &[(Clip, [f64; 2])]) -> Option<Self> {
        let mut motion = Self::from(&clips.first()?.0).named(name);
        motion.members = clips.iter().map(|(clip, at)| Member::new(clip.clone(), *at)).collect();
        let gaits: Vec<_> = clips.iter().map(|(clip, _)| clip.gait(model)).collect();
        let strides: Vec<_> = gaits.iter().map(|gait| energy(gait).element_sum()).collect();
        let longest = strides.iter().copied().fold(0.0, f64::max);
        // Clips that only stand have no step to keep.
        let mut walking = (0..clips.len()).filter(|&at| strides[at] > longest / 100.0);
        if let Some(first) = walking.next() {
            walking.for_each(|at| motion.members[at].offset = offset(gaits[first], gaits[at]));
        }
        motion.steer([0.0; 2], 0.0);
        Some(motion)
    }

    /// Moves a blend space to a point, over `seconds`. On one of its clips that plays alone, and past the
    /// outermost it goes no further.
    pub fn steer(&mut self, to: [f64; 2], seconds: f64) {
        // Gradient bands: a clip's weight falls to 0 on the way to each other clip.
        let weight = |own: &Member| {
            let from = DVec2::from(own.at);
            let ways = self.members.iter().map(|other| DVec2::from(other.at) - from);
            let left = ways.filter(|way| *way != DVec2::ZERO);
            let left =
                left.map(|way| 1.0 - (DVec2::from(to) - from).dot(way) / way.length_squared());
            left.fold(1.0, f64::min).max(0.0)
        };
        let weights: Vec<_> = self.members.iter().map(weight).collect();
        let total: f64 = weights.iter().sum();
        for (member, weight) in self.members.iter_mut().zip(weights).filter(|_| total > 0.0) {
            if std::mem::replace(&mut member.goal, weight / total) != member.goal {
                self.steering = seconds;
            }
            if seconds <= 0.0 {
                member.weight = Stepped::still(member.goal);
            }
        }
    }
}

impl Mixer {
    /// [Steers](Motion::steer) the blend space of this name, wherever it is playing.
    pub fn steer(&mut self, name: &str, to: [f64; 2], seconds: f64) {
        for entry in self.entries.iter_mut().filter(|it| it.motion.name() == name) {
            // One that has yet to take a step has shown nothing to move away from.
            entry.motion.steer(to, if entry.steps == 0 { 0.0 } else { seconds });
        }
    }
}

impl Clip {
    /// For each foot, [`STEPS`] places through the cycle, with their mean and their drift taken away.
    fn gait(&self, model: &Model) -> &[DVec3] {
        self.0.gait.get_or_init(|| {
            let (feet, mut pose) = (soles(model), Pose::default());
            let mut paths = vec![[DVec3::ZERO; STEPS + 1]; feet.len()];
            for step in 0..=STEPS {
                pose.clone_from(model.rest_pose());
                self.apply_phase(step as f64 / STEPS as f64, &mut pose);
                let matrices = model.node_matrices(&pose);
                for (path, &(foot, sole)) in paths.iter_mut().zip(&feet) {
                    path[step] = matrices[foot].transform_point3(sole);
                }
            }
            let levelled = paths.into_iter().flat_map(|path| {
                let drift = (path[STEPS] - path[0]) / STEPS as f64;
                let path: [_; STEPS] = std::array::from_fn(|step| path[step] - drift * step as f64);
                let mean = path.iter().sum::<DVec3>() / STEPS as f64;
                path.map(|place| place - mean)
            });
            levelled.collect()
        })
    }
}

/// Each node that ends a chain in the lower half of the model, and the point of the floor under it, in its space.
fn soles(model: &Model) -> Vec<(usize, DVec3)> {
    let (rest, children) = (model.rest_matrices(), model.children());
    let heights = rest.iter().map(|matrix| matrix.translation.y);
    let (floor, top) = (heights.clone().fold(0.0, f64::min), heights.fold(0.0, f64::max));
    let is_low = |&node: &usize| rest[node].translation.y <= (floor + top) / 2.0;
    let sole =
        |node: usize| rest[node].inverse().transform_point3(rest[node].translation.with_y(floor));
    let feet = (0..rest.len()).filter(|&node| children[node].is_empty()).filter(is_low);
    feet.map(|node| (node, sole(node))).filter(|it| it.1.is_finite()).take(MOST_FEET).collect()
}

/// The sum of its squares, up and down and then along the ground.
fn energy(gait: &[DVec3]) -> DVec2 {
    gait.iter().map(|&place| agreement(place, place)).sum()
}

fn agreement(a: DVec3, b: DVec3) -> DVec2 {
    DVec2::new(a.y * b.y, a.x * b.x + a.z * b.z)
}

/// The share of a cycle to add to `own`, for its feet to move most like those of `leader`.
fn offset(leader: &[DVec3], own: &[DVec3]) -> f64 {
    let scale =
        (energy(leader) * energy(own)).map(|it| if it > 0.0 { 1.0 / it.sqrt() } else { 0.0 });
    let score = |shift: usize| {
        let feet = leader.chunks(STEPS).zip(own.chunks(STEPS));
        let pairs =
            feet.flat_map(|(a, b)| (0..STEPS).map(move |at| (a[at], b[(at + shift) % STEPS])));
        let likeness = pairs.map(|(a, b)| agreement(a, b)).sum::<DVec2>() * scale;
        // Height counts most, since a walk backwards swings its feet the other way.
        likeness.x + likeness.y / 4.0
    };
    // Clips that were made in step are left so.
    let mut best = (0, score(0) + 0.1);
    for shift in 1..STEPS {
        let score = score(shift);
        if score > best.1 {
            best = (shift, score);
        }
    }
    best.0 as f64 / STEPS as f64
}
