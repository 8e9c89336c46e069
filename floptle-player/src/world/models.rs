//! Gives nodes their models, which may arrive later, and runs their animations.

use std::collections::HashMap;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::Location;
use floptle_render::{Material, Model, Shape};
use slotmap::SparseSecondaryMap;

use super::{NodeId, Playing, World};
use crate::Asset;
use crate::assets::Arrival;
use crate::suggestion::suggest;

#[derive(Default)]
pub(crate) struct Models {
    shapes: HashMap<Shape, Arc<Model>>,
    /// The nodes that wait for each model.
    waiting: HashMap<GamePath, Vec<NodeId>>,
    /// For each waiting node, the clip that it has been told to play.
    cues: SparseSecondaryMap<NodeId, Option<Cue>>,
    /// The nodes whose pose changes during this tick.
    pub(crate) animated: Vec<NodeId>,
}

struct Cue {
    clip: String,
    how: Playing,
    asked_at: Location,
}

impl World {
    pub(crate) fn give_shape(&mut self, id: NodeId, shape: Shape) {
        let make = || Arc::new(Model::shape(shape, Material::default()));
        let model = Arc::clone(self.models.shapes.entry(shape).or_insert_with(make));
        self.dress(id, model);
    }

    pub(crate) fn give_model(&mut self, id: NodeId, path: GamePath, asked_at: &Location) {
        match self.assets.request(&path, || asked_at.clone()).cloned() {
            Some(Ok(Asset::Model(model))) => self.dress(id, model),
            Some(Ok(_)) => {}
            Some(Err(error)) => self.blame(asked_at.clone(), error),
            None => {
                self.models.waiting.entry(path).or_default().push(id);
                self.models.cues.insert(id, None);
            }
        }
    }

    pub(crate) fn receive_model(&mut self, Arrival { path, asked_at, asset }: &Arrival) {
        let model = if let Ok(Asset::Model(model)) = asset { Some(model) } else { None };
        for problem in model.iter().flat_map(|model| model.problems()) {
            self.blame(asked_at.clone(), format!("{path}: {problem}"));
        }
        for id in self.models.waiting.remove(path).unwrap_or_default() {
            let cue = self.models.cues.remove(id).flatten();
            let Some(model) = model.filter(|_| self.tree.get(id).is_some()) else { continue };
            self.dress(id, Arc::clone(model));
            if let Some(Cue { clip, how, asked_at }) = cue
                && let Err(error) = self.play(id, &clip, how, Location::default)
            {
                self.blame(asked_at, error);
            }
        }
    }

    fn dress(&mut self, id: NodeId, model: Arc<Model>) {
        if let Some(node) = self.restyling(id) {
            node.model = Some(model);
        }
    }

    /// Plays a clip now, or as soon as the node's model arrives.
    pub(crate) fn play(
        &mut self,
        id: NodeId,
        clip: &str,
        how: Playing,
        asked_at: impl FnOnce() -> Location,
    ) -> Result<(), String> {
        if let Some(cue) = self.models.cues.get_mut(id) {
            *cue = Some(Cue { clip: clip.into(), how, asked_at: asked_at() });
            return Ok(());
        }
        let model = self.tree[id].model.clone().ok_or("this node has no model to animate")?;
        let index = model.find_clip(clip).ok_or_else(|| match model.clips() {
            [] => format!("the model has no clip `{clip}`, nor any other"),
            clips => {
                let hint = suggest(clip, clips.iter().map(|clip| clip.name()));
                format!("the model has no clip `{clip}`{hint}")
            }
        })?;
        let animator = self.tree[id].animator.get_or_insert_default();
        animator.play(&model, index, how);
        if !std::mem::replace(&mut animator.is_listed, true) {
            self.models.animated.push(id);
        }
        Ok(())
    }

    pub(crate) fn stop(&mut self, id: NodeId) {
        if let Some(cue) = self.models.cues.get_mut(id) {
            *cue = None;
        }
        if let Some(animator) = self.restyling(id).and_then(|node| node.animator.as_mut()) {
            animator.stop();
        }
    }

    /// Moves every clip on by one tick.
    pub(crate) fn animate(&mut self) {
        let mut animated = std::mem::take(&mut self.models.animated);
        animated.retain(|&id| {
            let animator = self.tree.get_mut(id).and_then(|node| node.animator.as_mut());
            let Some(animator) = animator else { return false };
            animator.is_listed = animator.is_active();
            animator.advance();
            let is_listed = animator.is_listed;
            if !is_listed {
                // Its last pose may not have been drawn yet.
                self.restyling(id);
            }
            is_listed
        });
        self.models.animated = animated;
    }
}
