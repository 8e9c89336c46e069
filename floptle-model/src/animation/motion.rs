//! What a layer plays.

use std::sync::Arc;

use crate::{Clip, Mask};

/// A number that remembers where it began the last step, so that frames can be drawn in between.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stepped {
    pub(super) before: f64,
    pub(super) now: f64,
}

impl Stepped {
    pub(super) fn still(now: f64) -> Self {
        Self { before: now, now }
    }

    /// Its value this share of a step ago.
    #[inline(always)]
    pub(super) fn at(self, steps_ago: f64) -> f64 {
        self.now + (self.before - self.now) * steps_ago
    }

    pub(super) fn step_to(&mut self, now: f64) {
        *self = Self { before: self.now, now };
    }

    pub(super) fn rests_at(self, value: f64) -> bool {
        self.before == value && self.now == value
    }
}

/// One of a motion's clips.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) clip: Clip,
    /// Its place in a blend space.
    pub(super) at: [f64; 2],
    /// Added to the phase, to put its feet in step with the others'.
    pub(super) offset: f64,
    pub(super) weight: Stepped,
    /// The weight that it is on its way to.
    pub(super) goal: f64,
}

impl Member {
    pub(super) fn new(clip: Clip, at: [f64; 2]) -> Self {
        Self { clip, at, offset: 0.0, weight: Stepped::still(1.0), goal: 1.0 }
    }
}

/// A clip or a [blend space](Self::blend_space), and how it is laid over the layers below. Give it to a
/// [`Mixer`](crate::Mixer).
#[derive(Clone, Debug)]
pub struct Motion {
    pub(super) name: Arc<str>,
    /// Never empty. Their weights add up to 1.
    pub(super) members: Vec<Member>,
    /// Seconds until the members reach their goals.
    pub(super) steering: f64,
    pub(super) mask: Option<Mask>,
    /// For an additive motion, the clip whose first pose is taken away from it.
    pub(super) reference: Option<Clip>,
    pub(super) moves_root: bool,
}

impl From<&Clip> for Motion {
    fn from(clip: &Clip) -> Self {
        let (name, members) = (Arc::clone(&clip.0.name), vec![Member::new(clip.clone(), [0.0; 2])]);
        Self { name, members, steering: 0.0, mask: None, reference: None, moves_root: false }
    }
}

impl Motion {
    /// That of its clip or its blend space. A mixer tells motions apart by it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same under another name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same, for some joints only.
    #[must_use]
    pub fn masked(self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// The same, added to the layers below: by how it differs from the first pose of `reference`. With none,
    /// that is its own clip, or a blend space's that is nearest the origin.
    #[must_use]
    pub fn additive(self, reference: Option<&Clip>) -> Self {
        let distance = |it: &Member| it.at[0] * it.at[0] + it.at[1] * it.at[1];
        let central = self.members.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Self { reference: reference.or(central.map(|it| &it.clip)).cloned(), ..self }
    }

    /// The clip that has the most weight.
    pub fn leading_clip(&self) -> &Clip {
        &self.leader().clip
    }

    pub(super) fn leader(&self) -> &Member {
        let heavier = |best: &Member, it: &Member| it.weight.now > best.weight.now;
        self.members
            .iter()
            .fold(&self.members[0], |best, it| if heavier(best, it) { it } else { best })
    }

    /// Seconds to play it once: for a blend space, the mean of its clips' lengths by their weights.
    pub fn length(&self) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        // A single pose has no pace to lend.
        for member in self.members.iter().filter(|it| it.clip.length() > 0.0) {
            sum += member.clip.length() * member.weight.now;
            weights += member.weight.now;
        }
        if weights > 0.0 { sum / weights } else { 0.0 }
    }

    /// Whether the two differ in nothing but where they are steered to.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.is_made_like(other) && self.mask == other.mask
    }

    pub(super) fn is_made_like(&self, other: &Self) -> bool {
        let same_clip = |a: &Member, b: &Member| a.at == b.at && a.clip.name() == b.clip.name();
        self.name == other.name
            && self.reference.as_ref().map(Clip::name) == other.reference.as_ref().map(Clip::name)
            && (self.moves_root, self.members.len()) == (other.moves_root, other.members.len())
            && self.members.iter().zip(&other.members).all(|(a, b)| same_clip(a, b))
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        let has_arrived = seconds + 1e-9 >= self.steering;
        for Member { weight, goal, .. } in &mut self.members {
            let rest = if has_arrived { 0.0 } else { 1.0 - seconds / self.steering };
            weight.step_to(*goal + (weight.now - *goal) * rest);
        }
        self.steering = if has_arrived { 0.0 } else { self.steering - seconds };
    }
}
