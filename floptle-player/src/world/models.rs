//! Gives nodes their models, which may arrive later.

use std::collections::HashMap;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::{Location, mlua};
use floptle_render::{Material, Model, Shape};
use slotmap::SparseSecondaryMap;

use super::animation::Cue;
use super::physics::ColliderShape;
use super::{NodeId, World};
use crate::Asset;
use crate::assets::Arrival;
use crate::suggestion::suggest;

#[derive(Default)]
pub(super) struct Models {
    shapes: HashMap<Shape, Arc<Model>>,
    /// The nodes that wait for each model.
    queues: HashMap<GamePath, Vec<NodeId>>,
    /// What each of them wants, and the clip that it has since been told to play.
    pub(super) waiting: SparseSecondaryMap<NodeId, (WantedModel, Option<Cue>)>,
}

pub(crate) struct WantedModel {
    pub(crate) node: NodeId,
    /// Whether the file's nodes are to become the game's.
    pub(crate) is_level: bool,
    pub(crate) loaded: Option<mlua::Function>,
    pub(crate) asked_at: Location,
    /// Where parts of it were hidden while it was on its way.
    pub(crate) hidden_at: Option<Location>,
}

impl Models {
    pub(super) fn forget(&mut self, id: NodeId) {
        self.waiting.remove(id);
    }
}

impl World {
    pub(crate) fn give_shape(&mut self, id: NodeId, shape: Shape) {
        let make = || Arc::new(Model::shape(shape, Material::default()));
        let model = Arc::clone(self.models.shapes.entry(shape).or_insert_with(make));
        self.dress(id, model);
    }

    /// The collider that suits a node if none is named.
    pub(crate) fn natural_collider(&self, id: NodeId) -> ColliderShape {
        let own = self.tree[id].model.as_ref().map(Arc::as_ptr);
        match self.models.shapes.iter().find(|(_, model)| Some(Arc::as_ptr(model)) == own) {
            Some((Shape::Sphere, _)) => ColliderShape::Sphere,
            Some((Shape::Cylinder, _)) => ColliderShape::Hull,
            _ => ColliderShape::Box,
        }
    }

    pub(crate) fn give_model(&mut self, path: &GamePath, wanted: WantedModel) {
        self.assets.request(path, &wanted.asked_at);
        match self.assets.outcome(path).cloned() {
            Some(Ok(Asset::Model(model))) => self.fit(wanted, model),
            Some(Ok(_)) => {}
            Some(Err(error)) => self.blame(wanted.asked_at, error),
            None => {
                self.models.queues.entry(path.clone()).or_default().push(wanted.node);
                self.models.waiting.insert(wanted.node, (wanted, None));
            }
        }
    }

    pub(crate) fn is_awaiting_model(&self, id: NodeId) -> bool {
        self.models.waiting.contains_key(id)
    }

    pub(crate) fn receive_model(&mut self, Arrival { path, asked_at, asset }: &Arrival) {
        let model = if let Ok(Asset::Model(model)) = asset { Some(model) } else { None };
        for problem in model.iter().flat_map(|model| model.problems()) {
            self.blame(asked_at.clone(), format!("{path}: {problem}"));
        }
        for id in self.models.queues.remove(path).unwrap_or_default() {
            let Some(((wanted, cue), model)) = self.models.waiting.remove(id).zip(model) else {
                continue;
            };
            self.fit(wanted, Arc::clone(model));
            if let Some(Cue { clip, how, asked_at }) = cue
                && let Err(error) = self.play(id, &clip, how, Location::default())
            {
                self.blame(asked_at, error);
            }
        }
    }

    /// Has each node whose material shows a picture that has just arrived drawn again.
    pub(crate) fn receive_picture(&mut self, path: &GamePath) {
        let shows_it = |&id: &NodeId| {
            self.tree[id]
                .rare
                .as_ref()
                .is_some_and(|rare| rare.surface.picture.as_ref() == Some(path))
        };
        for id in self.tree.family(self.tree.root()).filter(shows_it).collect::<Vec<_>>() {
            self.redressing(id);
        }
    }

    fn fit(
        &mut self,
        WantedModel { node, is_level, loaded, asked_at, hidden_at }: WantedModel,
        model: Arc<Model>,
    ) {
        if !is_level {
            self.dress(node, model);
        } else if let Err(error) = self.unpack(node, &model, &asked_at) {
            self.blame(asked_at.clone(), error);
        }
        if let Some((hidden_at, rare)) = hidden_at.zip(self.tree[node].rare.as_ref())
            && let Err(error) = self.check_parts(node, &rare.surface.hidden_parts)
        {
            self.blame(hidden_at, error);
        }
        self.build_waiting_body(node, &asked_at);
        self.pending.calls.extend(loaded.map(|loaded| (loaded, node)));
    }

    /// Stops drawing these parts of a node's model, which may not have arrived yet.
    pub(crate) fn hide_parts(
        &mut self,
        id: NodeId,
        parts: Vec<String>,
        asked_at: Location,
    ) -> Result<(), String> {
        match self.models.waiting.get_mut(id) {
            Some((wanted, _)) => wanted.hidden_at = Some(asked_at),
            None => self.check_parts(id, &parts)?,
        }
        self.redressing(id).rare_mut().surface.hidden_parts = parts;
        Ok(())
    }

    fn check_parts(&self, id: NodeId, parts: &[String]) -> Result<(), String> {
        let nodes = self.tree[id].model.iter().flat_map(|model| &model.data().nodes);
        let names = nodes.filter(|node| node.mesh.is_some()).map(|node| &node.name[..]);
        match parts.iter().find(|part| !names.clone().any(|name| name == *part)) {
            Some(part) => Err(format!("the model has no part `{part}`{}", suggest(part, names))),
            None => Ok(()),
        }
    }

    pub(crate) fn dress(&mut self, id: NodeId, model: Arc<Model>) {
        self.models.forget(id);
        let node = self.redressing(id);
        node.model = Some(model);
        node.animator.iter_mut().for_each(|animator| animator.stop());
    }
}
