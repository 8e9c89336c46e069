//! Clips from another model's file.

use std::sync::{Arc, OnceLock};

use floptle_model::{Clip, Humanoid, Matching, Model, Motion, Retarget};

use super::graph::{Graph, check_room};
use super::playing::no_clip;
use crate::{Error, NodeId, State};

/// One model's clips as they play on another. Each is remade when it is first played, so share this among all the nodes
/// that have the second model.
#[derive(Debug)]
pub struct BorrowedClips {
    source: Arc<Model>,
    target: Arc<Model>,
    asked: (Option<Matching>, Vec<[Arc<str>; 2]>),
    retarget: Retarget,
    /// Behind a pointer, so that a page has its code only if it has that of [`Self::new`].
    remake: fn(&Self, &Borrowed) -> Result<Clip, Error>,
    clips: Vec<Borrowed>,
}

#[derive(Debug)]
struct Borrowed {
    name: Arc<str>,
    original: Clip,
    remade: OnceLock<Result<Clip, Error>>,
}

impl BorrowedClips {
    /// `names` has a new name and the source's for each clip to take. With none, all are taken as they are named.
    ///
    /// # Errors
    /// If a clip is unknown, or the skeletons cannot be paired.
    pub fn new(
        source: &Arc<Model>,
        target: &Arc<Model>,
        matching: Option<Matching>,
        names: &[[Arc<str>; 2]],
    ) -> Result<Self, Error> {
        let borrow = |name: &str, clip: &Clip| Borrowed {
            name: name.into(),
            original: clip.clone(),
            remade: OnceLock::new(),
        };
        let mut clips = Vec::new();
        for [name, old] in names {
            let index = source
                .find_clip(old)
                .ok_or_else(|| no_clip(old, source.clips().iter().map(Clip::name)))?;
            clips.push(borrow(name, &source.clips()[index]));
        }
        if names.is_empty() {
            clips.extend(source.clips().iter().map(|clip| borrow(clip.name(), clip)));
        }
        if clips.is_empty() {
            return Err("it has no clips".into());
        }
        let retarget = Retarget::new(source, target, matching).ok_or_else(|| {
            let names = "none of its animated joints has the name of one of this model's";
            let odd = if Humanoid::find(source).is_none() { "it" } else { "this model" };
            let limbs = format!("{odd} is no humanoid: name three joints of each limb as in `upperarm.L` or `LeftUpLeg`");
            match matching {
                Some(Matching::Names) => names.into(),
                Some(Matching::Humanoid) => limbs,
                None => format!("{names}, and {limbs}"),
            }
        })?;
        let (source, target, asked) =
            (Arc::clone(source), Arc::clone(target), (matching, names.to_vec()));
        Ok(Self { source, target, asked, retarget, remake: Self::remade, clips })
    }

    /// Whether [`new`](Self::new) would make its equal from these.
    pub fn is_of(
        &self,
        source: &Arc<Model>,
        target: &Arc<Model>,
        matching: Option<Matching>,
        names: &[[Arc<str>; 2]],
    ) -> bool {
        Arc::ptr_eq(source, &self.source)
            && Arc::ptr_eq(target, &self.target)
            && (matching, names) == (self.asked.0, &self.asked.1[..])
    }

    /// Each clip's name and length.
    pub(super) fn clips(&self) -> impl Iterator<Item = (&str, f64)> {
        self.clips.iter().map(|it| (&*it.name, it.original.length()))
    }

    pub(super) fn find(&self, name: &str) -> Option<Result<Motion, Error>> {
        let own = self.clips.iter().find(|it| *it.name == *name)?;
        let clip = own.remade.get_or_init(|| (self.remake)(self, own));
        Some(clip.as_ref().map(Motion::from).map_err(Error::clone))
    }

    fn remade(&self, Borrowed { name, original, .. }: &Borrowed) -> Result<Clip, Error> {
        let renamed = self.source.bind(Clip::new(&**name, original.tracks().to_vec()));
        renamed
            .and_then(|clip| self.retarget.clip(&self.source, &clip, &self.target))
            .map_err(Error::new)
    }
}

impl State {
    /// Lets a node play these, in place of any that it has by the same names.
    ///
    /// # Errors
    /// If they were made for another model.
    pub fn add_clips(&mut self, id: NodeId, clips: Arc<BorrowedClips>) -> Result<(), Error> {
        if !Arc::ptr_eq(&self.model_of(id)?, &clips.target) {
            return Err("those clips are for another model".into());
        }
        let borrowed = &mut self.extension_mut::<Graph>(id).borrowed;
        let names =
            |it: &BorrowedClips| it.clips.iter().map(|it| Arc::clone(&it.name)).collect::<Vec<_>>();
        borrowed.retain(|old| names(old) != names(&clips));
        check_room(borrowed.len(), "files of clips")?;
        borrowed.push(clips);
        Ok(())
    }

    /// The name and the length of each clip that a node can play, be it its model's, its level's or another's.
    pub fn clips(&self, id: NodeId) -> Vec<(&str, f64)> {
        let own = self.level_model(id).or(self.tree[id].model.as_ref().map(|it| &it.model));
        let own =
            own.into_iter().flat_map(|it| it.clips()).map(|clip| (clip.name(), clip.length()));
        let borrowed = self.extension(id).into_iter().flat_map(|graph: &Graph| &graph.borrowed);
        own.chain(borrowed.flat_map(|it| it.clips())).collect()
    }
}
