//! Finds the parts of a body in a skeleton, whichever tool named its joints.

use crate::Model;

/// Words that mark a joint as an animator's handle, and no part of the body.
const HANDLES: [&str; 9] =
    ["ik", "control", "ctrl", "pole", "target", "twist", "roll", "mch", "org"];

/// An arm or a leg, as indices of nodes. There may be others between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limb {
    /// The upper arm or the thigh.
    pub upper: usize,
    /// The forearm or the shin.
    pub lower: usize,
    /// The hand or the foot.
    pub end: usize,
}

/// The joints of a body with two arms and two legs. It knows the names that Mixamo, Unreal, Unity, VRM, Biped
/// and Blender give them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Humanoid {
    /// What all four limbs hang from.
    pub hips: usize,
    /// From above the hips to what both arms hang from.
    pub spine: Vec<usize>,
    /// From above that to the head.
    pub neck: Vec<usize>,
    /// The left, and then the right.
    pub arms: [Limb; 2],
    /// Likewise.
    pub legs: [Limb; 2],
}

/// `mixamorig:LeftUpLeg1` has the words mixamorig, left, up, leg and 1.
pub(super) fn words(name: &str) -> Vec<String> {
    let (letters, mut words) = (name.as_bytes(), Vec::<String>::new());
    for (at, &letter) in letters.iter().enumerate().filter(|it| it.1.is_ascii_alphanumeric()) {
        let before = at.checked_sub(1).map_or(b' ', |it| letters[it]);
        let starts_capital = letter.is_ascii_uppercase()
            && (before.is_ascii_lowercase()
                || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        let starts = starts_capital
            || !before.is_ascii_alphanumeric()
            || before.is_ascii_digit() != letter.is_ascii_digit();
        match words.last_mut().filter(|_| !starts) {
            Some(word) => word.push(letter.to_ascii_lowercase().into()),
            None => words.push(char::from(letter.to_ascii_lowercase()).into()),
        }
    }
    words
}

struct Search<'a> {
    model: &'a Model,
    words: Vec<Vec<String>>,
    /// For each node, the child that leads to its longest chain, and the length of that.
    chains: Vec<(Option<usize>, usize)>,
}

impl<'a> Search<'a> {
    fn new(model: &'a Model) -> Self {
        let words: Vec<_> = model.data().nodes.iter().map(|node| words(&node.name)).collect();
        let mut search = Self { model, chains: vec![(None, 0); words.len()], words };
        for &(node, parent) in model.rig.order.iter().rev() {
            let length = search.chains[node].1 + 1;
            if let Some(parent) = parent.filter(|&it| length >= search.chains[it].1)
                && !search.has_word(node, &HANDLES)
            {
                search.chains[parent] = (Some(node), length);
            }
        }
        search
    }

    fn has_word(&self, node: usize, wanted: &[&str]) -> bool {
        self.words[node].iter().any(|word| wanted.contains(&&word[..]))
    }

    /// The same, wherever the words are broken.
    fn has_text(&self, node: usize, wanted: &[&str]) -> bool {
        let joined = self.words[node].concat();
        wanted.iter().any(|text| joined.contains(text))
    }

    /// The first node that passes, with parents before their children.
    fn highest(&self, passes: &dyn Fn(usize) -> bool) -> Option<usize> {
        let nodes = self.model.rig.order.iter().map(|it| it.0);
        nodes.filter(|&node| !self.has_word(node, &HANDLES)).find(|&node| passes(node))
    }

    fn limbs(&self, word: &str, [upper, lower, end]: [&[&str]; 3]) -> Option<[Limb; 2]> {
        let [left, right] = [["l", "left"], ["r", "right"]].map(|side| {
            let upper = self.highest(&|node| {
                (self.has_word(node, &side) || self.has_text(node, &side[1..]))
                    && (self.has_word(node, &[word]) || self.has_text(node, upper))
                    && self.chains[node].1 >= 2
            })?;
            let next = |joint: usize, names: &[&str]| {
                let mut below =
                    std::iter::successors(self.chains[joint].0, |&it| self.chains[it].0);
                below.find(|&it| self.has_text(it, names)).or(self.chains[joint].0)
            };
            let lower = next(upper, lower)?;
            Some(Limb { upper, lower, end: next(lower, end)? })
        });
        Some([left?, right?])
    }
}

impl Humanoid {
    /// `None` unless the model has four limbs of three joints each, which are named as limbs and by their sides.
    pub fn find(model: &Model) -> Option<Self> {
        let search = Search::new(model);
        let arm =
            [&["upperarm", "uparm", "shldr"][..], &["forearm", "lowerarm", "elbow"], &["hand"]];
        let leg = [
            &["thigh", "upleg", "upperleg"][..],
            &["calf", "shin", "knee", "lowerleg"],
            &["foot", "ankle"],
        ];
        let (arms, legs) = (search.limbs("arm", arm)?, search.limbs("leg", leg)?);
        let [chest, pelvis] = [arms, legs].map(|[a, b]| model.common_ancestor(a.upper, b.upper));
        let (chest, hips) = (chest?, model.common_ancestor(chest?, pelvis?)?);

        let above_chest = model.families(&|node| model.data().nodes[node].parent == Some(chest));
        let named =
            |word| search.highest(&|node| above_chest[node] && search.has_word(node, &[word]));
        let head =
            named("head").or_else(|| named("neck").map(|it| search.chains[it].0.unwrap_or(it)));
        let between = |bottom: usize, top: Option<usize>| {
            let mut chain: Vec<_> = top
                .into_iter()
                .flat_map(|top| model.lineage(top))
                .take_while(|&it| it != bottom)
                .collect();
            chain.reverse();
            chain
        };
        Some(Self {
            hips,
            spine: between(hips, Some(chest)),
            neck: between(chest, head),
            arms,
            legs,
        })
    }
}

impl Limb {
    /// The limb that moves a joint: that of a [`Humanoid`] if the joint is at or below its hand or foot, and
    /// otherwise the two joints above it.
    pub fn ending_at(model: &Model, end: usize) -> Option<Self> {
        let limbs =
            Humanoid::find(model).into_iter().flat_map(|it| it.arms.into_iter().chain(it.legs));
        let mut own = limbs.filter(|limb| model.lineage(end).any(|it| it == limb.end));
        own.next().map(|limb| Self { end, ..limb }).or_else(|| {
            let mut above = model.lineage(end).skip(1);
            let lower = above.next()?;
            Some(Self { upper: above.next()?, lower, end })
        })
    }

    /// From its top to its end when it is straight, in the model's space.
    ///
    /// # Panics
    /// If it is another model's.
    pub fn length(&self, model: &Model) -> f64 {
        let [a, b, c] =
            [self.upper, self.lower, self.end].map(|it| model.rest_matrices()[it].translation);
        a.distance(b) + b.distance(c)
    }
}
