//! Gives nodes their models, which may arrive later.

use std::collections::HashMap;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::Location;
use floptle_render::{Material, Model, Shape};
use floptle_sim::components::{ColliderShape, Hidden, Material as Settings, Part};
use floptle_sim::timers::ScriptValue;
use floptle_sim::{Error, NodeModel};
use slotmap::SparseSecondaryMap;

use super::{NodeId, World};
use crate::Asset;
use crate::assets::Arrival;

pub(crate) const SHAPES: &[(&str, Shape)] = &[
    ("box", Shape::Box),
    ("sphere", Shape::Sphere),
    ("plane", Shape::Plane),
    ("cylinder", Shape::Cylinder),
];

#[derive(Clone, Default)]
pub(crate) struct Models {
    shapes: HashMap<Shape, NodeModel>,
    /// The nodes that wait for each model.
    queues: HashMap<GamePath, Vec<NodeId>>,
    waiting: SparseSecondaryMap<NodeId, Waiting>,
    /// Where each joint was asked for before its model had arrived.
    pub(super) joints: SparseSecondaryMap<NodeId, Location>,
    /// For the top of each level, its file and what that file's nodes became.
    pub(super) levels: std::rc::Rc<Vec<Unpacked>>,
}

#[derive(Clone)]
pub(super) struct Unpacked {
    pub(super) top: NodeId,
    pub(super) path: GamePath,
    pub(super) made: Vec<NodeId>,
}

#[derive(Clone)]
pub(crate) struct WantedModel {
    pub(crate) path: GamePath,
    /// Whether the file's nodes are to become the game's.
    pub(crate) is_level: bool,
    pub(crate) loaded: Option<ScriptValue>,
    pub(crate) asked_at: Location,
}

/// What has been asked of a node while its model was on its way, and where.
#[derive(Clone)]
struct Waiting {
    wanted: WantedModel,
    hidden_at: Option<Location>,
}

impl Models {
    pub(super) fn forget(&mut self, id: NodeId) {
        self.waiting.remove(id);
        self.joints.remove(id);
    }

    /// Has a clone wait for what its original does. Only the original's `loaded` is called.
    pub(super) fn wait_as(&mut self, original: NodeId, clone: NodeId) {
        if let Some(mut waiting) = self.waiting.get(original).cloned() {
            waiting.wanted.loaded = None;
            self.wait(clone, waiting);
        }
    }

    fn wait(&mut self, id: NodeId, waiting: Waiting) {
        self.queues.entry(waiting.wanted.path.clone()).or_default().push(id);
        self.waiting.insert(id, waiting);
    }

    pub(super) fn name_values(&self, named: &mut Vec<ScriptValue>) {
        named.extend(self.waiting.values().filter_map(|waiting| waiting.wanted.loaded));
    }
}

impl World {
    pub(crate) fn give_shape(&mut self, id: NodeId, name: &str, shape: Shape) {
        let collider = match shape {
            Shape::Sphere => ColliderShape::Sphere,
            Shape::Cylinder => ColliderShape::Hull,
            _ => ColliderShape::Box,
        };
        let make =
            || NodeModel::new(Model::shape(shape, Material::default()).into(), name, collider);
        let model = self.models.shapes.entry(shape).or_insert_with(make).clone();
        self.state.set_model(id, Some(model));
    }

    pub(crate) fn give_model(&mut self, id: NodeId, wanted: WantedModel) {
        self.assets.request(&wanted.path, &wanted.asked_at);
        let (outcome, waiting) =
            (self.assets.outcome(&wanted.path).cloned(), Waiting { wanted, hidden_at: None });
        match outcome {
            Some(Ok(Asset::Model(model))) => self.attach_model(id, waiting, model),
            Some(Ok(_)) => {}
            Some(Err(error)) => self.blame(waiting.wanted.asked_at, error),
            None => {
                self.state.tree[id].awaits_model = true;
                self.remember_of(id, waiting.wanted.path.as_str());
                self.models.wait(id, waiting);
            }
        }
    }

    pub(crate) fn receive_model(&mut self, Arrival { path, asked_at, asset }: &Arrival) {
        let model = if let Ok(Asset::Model(model)) = asset { Some(model) } else { None };
        for problem in model.iter().flat_map(|model| model.problems()) {
            self.blame(asked_at.clone(), format!("{path}: {problem}"));
        }
        for id in self.models.queues.remove(path).unwrap_or_default() {
            // It may have been given a mesh meanwhile.
            let waiting =
                self.models.waiting.remove(id).filter(|_| self.state.tree[id].awaits_model);
            match (waiting, model) {
                (Some(waiting), Some(model)) => self.attach_model(id, waiting, Arc::clone(model)),
                (Some(_), None) => {
                    self.state.set_model(id, None);
                    self.animations.forget(id);
                }
                (None, _) => self.animations.drop_stale_cues(id),
            }
        }
        if model.is_some() || asset.is_err() {
            self.take_cues();
        }
    }

    fn attach_model(&mut self, id: NodeId, waiting: Waiting, model: Arc<Model>) {
        let Waiting { wanted: WantedModel { path, is_level, loaded, asked_at }, hidden_at } =
            waiting;
        let own = NodeModel::of_file(Arc::clone(&model), &path);
        self.state.set_model(id, (!is_level).then_some(own));
        if is_level {
            let outcome = self.unpack(id, &path, &model, &asked_at);
            self.blame_for(&asked_at, outcome);
            self.override_level(id);
        } else if model.data().nodes.iter().any(|node| node.is_hidden) {
            self.hide_as_saved(id, &model);
        }
        let node = &self.state.tree[id];
        if let Some((hidden_at, hidden)) = hidden_at.zip(node.component::<Hidden>()) {
            self.blame_for(&hidden_at, hidden.check(node));
        }
        let mut parts =
            self.state.tree.children(id).filter_map(|it| self.state.tree[it].component::<Part>());
        let outcome = parts.try_for_each(|part| part.check(&model));
        drop(parts);
        self.blame_for(&asked_at, outcome);
        let outcome =
            self.state.tree[id].component().map_or(Ok(()), |it: &Settings| it.check(&model));
        self.blame_for(&asked_at, outcome);
        let outcome = self.state.build_waiting_body(id);
        self.blame_for(&asked_at, outcome);
        self.pending.calls.extend(loaded.map(|loaded| (loaded, id)));
    }

    /// Hides the parts that the file hides, unless a script has already chosen which to.
    fn hide_as_saved(&mut self, id: NodeId, model: &Model) {
        if self.state.tree[id].component::<Hidden>().is_none() {
            let nodes = model.data().nodes.iter().zip(model.hidden_nodes());
            let parts = nodes.filter(|(node, is_hidden)| *is_hidden && node.mesh.is_some());
            let names = parts.map(|(node, _)| floptle_sim::Value::Text(node.name[..].into()));
            let names = floptle_sim::Value::List(names.collect());
            drop(self.state.set_named(id, "hidden", [("parts", names)]));
        }
    }

    pub(super) fn blame_for(&mut self, place: &Location, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.blame(place.clone(), error.to_string());
        }
    }

    fn waiting(&mut self, id: NodeId) -> Option<&mut Waiting> {
        self.models.waiting.get_mut(id).filter(|_| self.state.tree[id].awaits_model)
    }

    /// Notes where parts were hidden, to blame if the model on its way lacks one.
    pub(crate) fn note_hidden(&mut self, id: NodeId, asked_at: Location) {
        self.waiting(id).into_iter().for_each(|it| it.hidden_at = Some(asked_at.clone()));
    }

    pub(crate) fn joint(
        &mut self,
        id: NodeId,
        name: &str,
        asked_at: Location,
    ) -> Result<NodeId, Error> {
        let joint = self.state.joint(id, name)?;
        self.models.joints.entry(joint).map(|entry| entry.or_insert(asked_at));
        Ok(joint)
    }
}
