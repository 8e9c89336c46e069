//! Turns a scene file into nodes of the game, with its prefabs and their overrides.

mod fields;

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::{Data, Fault, FaultKind, Location};
use floptle_sim::Error;
use serde_json::Value as Json;

use self::fields::{Merged, untyped};
use super::{NodeId, World};
use crate::{SceneFile, Section};

const DEEPEST: usize = 32;

/// Puts a scene's nodes under a node, and gives its options for `graphics.set`.
type PlaceScene = fn(&mut World, NodeId, &GamePath) -> Result<Option<Data>, Error>;

struct ScenesPart {
    place: PlaceScene,
    override_level: fn(&mut World, NodeId),
}

static FLOPTLE_PART_SCENES: Option<&ScenesPart> =
    Some(&ScenesPart { place: World::place_file, override_level: World::apply_overrides });

/// A section, and the file that it is in.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The scene.
    pub file: GamePath,
    /// What that says of a node.
    pub section: Arc<Section>,
}

/// Which node of which scene file a game's node is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Origin {
    /// The outermost scene.
    pub file: GamePath,
    /// Its id there: empty for the top, and with a slash before each step into a prefab or a level.
    pub id: Arc<str>,
    /// All that is said of it, with what overrides the rest last.
    pub layers: Vec<Layer>,
}

/// Each is for a node inside a prefab or a level, by its id from there.
type Overrides = Vec<(String, Layer)>;

#[derive(Clone, Default)]
pub(crate) struct Placing {
    /// For each level that has yet to arrive.
    waiting: Rc<BTreeMap<NodeId, (Option<Origin>, Overrides)>>,
    /// Kept only for an editor.
    pub(crate) origins: Option<Rc<HashMap<NodeId, Arc<Origin>>>>,
}

impl Placing {
    pub(super) fn forget(&mut self, id: NodeId) {
        if self.waiting.contains_key(&id) {
            Rc::make_mut(&mut self.waiting).remove(&id);
        }
        if let Some(origins) = self.origins.as_mut().filter(|it| it.contains_key(&id)) {
            Rc::make_mut(origins).remove(&id);
        }
    }
}

impl Origin {
    fn inner(&self, id: &str) -> Self {
        let id = if self.id.is_empty() { id.into() } else { format!("{}/{id}", self.id).into() };
        Self { file: self.file.clone(), id, layers: Vec::new() }
    }
}

impl World {
    pub(crate) fn place_scene(
        &mut self,
        top: NodeId,
        path: &GamePath,
    ) -> Result<Option<Data>, Error> {
        (black_box(&FLOPTLE_PART_SCENES).ok_or_else(|| format!("{path}: no such file"))?.place)(
            self, top, path,
        )
    }

    pub(super) fn override_level(&mut self, top: NodeId) {
        black_box(&FLOPTLE_PART_SCENES).inspect(|part| (part.override_level)(self, top));
    }

    fn read_scene(&mut self, path: &GamePath) -> Result<Rc<SceneFile>, Error> {
        let known = self.tools.scenes.borrow().get(path).cloned();
        let file = match known {
            Some(file) => file,
            None if SceneFile::is_at(path) => {
                Rc::new(SceneFile::parse(&self.assets.read_now(path).map_err(Error::new)?))
            }
            None => return Err(format!("{path} is not a .scene file").into()),
        };
        self.tools.scenes.borrow_mut().insert(path.clone(), Rc::clone(&file));
        for (line, why) in &file.problems {
            self.blame(Location { file: path.to_string(), line: *line }, why.clone());
        }
        Ok(file)
    }

    fn place_file(&mut self, top: NodeId, path: &GamePath) -> Result<Option<Data>, Error> {
        let file = self.read_scene(path)?;
        let layer =
            |title| Some(Layer { file: path.clone(), section: Arc::clone(file.section(title)?) });
        let origin = Origin {
            file: path.clone(),
            id: "".into(),
            layers: Vec::from_iter(layer(Section::ROOT)),
        };
        self.dress(top, &origin, Vec::new());
        self.place_nodes(top, (path, &file), &origin, Vec::new(), &mut vec![path.clone()]);
        Ok(layer(Section::GRAPHICS).map(graphics_of))
    }

    /// Gives a bare node all that `origin` says, with the nodes of any prefab. `within` has the scenes that it is in.
    pub(crate) fn place(
        &mut self,
        id: NodeId,
        mut origin: Origin,
        overrides: Overrides,
        within: &mut Vec<GamePath>,
    ) {
        let named = origin.layers.iter().any(|it| it.section.get("scene").is_some());
        let prefab =
            if named { self.prefab_of(&Merged::new(&origin.layers), within) } else { None };
        let Some((path, file)) = prefab else { return self.dress(id, &origin, overrides) };
        let root = file
            .section(Section::ROOT)
            .map(|it| Layer { file: path.clone(), section: Arc::clone(it) });
        origin.layers.splice(..0, root);
        self.dress(id, &origin, Vec::new());
        within.push(path.clone());
        self.place_nodes(id, (&path, &file), &origin, overrides, within);
        within.pop();
    }

    fn prefab_of(
        &mut self,
        merged: &Merged,
        within: &[GamePath],
    ) -> Option<(GamePath, Rc<SceneFile>)> {
        let mut read = || match merged.file("scene")? {
            Some(path) if within.contains(&path) => {
                Err(format!("{path} would be inside itself").into())
            }
            Some(_) if within.len() == DEEPEST => {
                Err(format!("scenes nest only {DEEPEST} deep").into())
            }
            path => path.map(|path| self.read_scene(&path).map(|file| (path, file))).transpose(),
        };
        read().unwrap_or_else(|error| {
            self.blame_field(merged, "scene", Err(error));
            None
        })
    }

    /// `overrides` are for the nodes of its level.
    fn dress(&mut self, id: NodeId, origin: &Origin, overrides: Overrides) {
        let (merged, is_traced) = (Merged::new(&origin.layers), self.placing.origins.is_some());
        if merged.fields.contains_key("level") && (is_traced || !overrides.is_empty()) {
            Rc::make_mut(&mut self.placing.waiting)
                .insert(id, (is_traced.then(|| origin.clone()), overrides));
        }
        self.note_origin(id, origin);
        self.apply_fields(id, &merged);
    }

    fn note_origin(&mut self, id: NodeId, origin: &Origin) {
        self.placing
            .origins
            .iter_mut()
            .for_each(|all| drop(Rc::make_mut(all).insert(id, Arc::new(origin.clone()))));
    }

    fn place_nodes(
        &mut self,
        top: NodeId,
        (path, file): (&GamePath, &SceneFile),
        outer: &Origin,
        overrides: Overrides,
        within: &mut Vec<GamePath>,
    ) {
        let layer =
            |section: &Arc<Section>| Layer { file: path.clone(), section: Arc::clone(section) };
        let nodes = file.sections.iter().filter_map(|section| Some((section.id()?, section)));
        let (inner, own): (Vec<_>, Vec<_>) = nodes.partition(|it| it.0.contains('/'));
        let mut layers: HashMap<&str, (Vec<Layer>, Overrides)> =
            own.iter().map(|(id, it)| (*id, (vec![layer(it)], Vec::new()))).collect();
        for (id, layer) in
            inner.iter().map(|(id, it)| ((*id).to_owned(), layer(it))).chain(overrides)
        {
            let (first, rest) = id.split_once('/').map_or((&id[..], None), |it| (it.0, Some(it.1)));
            match (layers.get_mut(first), rest) {
                (Some(own), None) => own.0.push(layer),
                (Some(own), Some(rest)) => own.1.push((rest.into(), layer)),
                (None, _) => self.warn_of_stray(&layer),
            }
        }
        let mut made = vec![None; own.len()];
        for (at, parent) in self.parents_first(path, &own) {
            let Some((layers, overrides)) = layers.remove(own[at].0) else { continue };
            let parent = parent.map_or(Some(top), |parent| made[parent]);
            let Some(parent) = parent.filter(|_| !is_removed(&layers)) else { continue };
            match self.state.spawn("", parent) {
                Ok(id) => {
                    made[at] = Some(id);
                    self.place(id, Origin { layers, ..outer.inner(own[at].0) }, overrides, within);
                }
                Err(error) => {
                    return self.blame(
                        Location { file: path.to_string(), line: own[at].1.line },
                        error.to_string(),
                    );
                }
            }
        }
    }

    /// Each node's place in `nodes` and its parent's, as a walk of the tree meets them. One whose parent is
    /// missing, or is inside it, is blamed and goes at the top.
    fn parents_first(
        &mut self,
        path: &GamePath,
        nodes: &[(&str, &Arc<Section>)],
    ) -> Vec<(usize, Option<usize>)> {
        let numbers: HashMap<&str, usize> = nodes.iter().map(|it| it.0).zip(0..).collect();
        let mut children = vec![Vec::<usize>::new(); nodes.len()];
        for (at, (_, section)) in nodes.iter().enumerate().rev() {
            section
                .text("parent")
                .and_then(|id| numbers.get(id))
                .inspect(|&&parent| children[parent].push(at));
        }
        let (mut order, mut is_met) = (Vec::new(), vec![false; nodes.len()]);
        for are_strays in [false, true] {
            for (top, (_, section)) in nodes.iter().enumerate() {
                if is_met[top] || section.get("parent").is_some() != are_strays {
                    continue;
                } else if are_strays {
                    let place = Location { file: path.to_string(), line: section.line };
                    self.blame(place, "its `parent` is not the id of a node outside it");
                }
                let mut due = vec![(top, None)];
                while let Some((at, parent)) = due.pop() {
                    if !std::mem::replace(&mut is_met[at], true) {
                        order.push((at, parent));
                        due.extend(children[at].iter().map(|&child| (child, Some(at))));
                    }
                }
            }
        }
        order
    }

    fn warn_of_stray(&mut self, Layer { file, section }: &Layer) {
        let place = Location { file: file.to_string(), line: section.line };
        let message = format!("[{}] overrides a node that is not there any more", section.title);
        self.pending.faults.push(Fault::new(FaultKind::Warning, place, message));
    }

    /// A level's nodes go by their names.
    fn apply_overrides(&mut self, top: NodeId) {
        let waiting = self
            .placing
            .waiting
            .contains_key(&top)
            .then(|| Rc::make_mut(&mut self.placing.waiting).remove(&top));
        let Some((origin, overrides)) = waiting.flatten() else { return };
        let made = self.models.levels.iter().rfind(|it| it.top == top).map(|it| it.made.clone());
        let mut by_name = HashMap::<&str, Vec<Layer>>::new();
        overrides
            .iter()
            .for_each(|(name, layer)| by_name.entry(name).or_default().push(layer.clone()));
        let mut seen = std::collections::HashSet::new();
        for id in made.unwrap_or_default() {
            let name = self.state.tree.get(id).map(|node| Arc::clone(&node.name));
            let Some(name) = name.filter(|name| seen.insert(Arc::clone(name))) else { continue };
            let layers = by_name.remove(&*name).unwrap_or_default();
            if is_removed(&layers) {
                self.remove_family(id);
                continue;
            }
            let merged = Merged::new(&layers);
            if merged.fields.contains_key("script") {
                self.take_script_back(id);
            }
            self.apply_fields(id, &merged);
            origin.iter().for_each(|outer| {
                self.note_origin(id, &Origin { layers: layers.clone(), ..outer.inner(&name) })
            });
        }
        overrides
            .iter()
            .filter(|it| by_name.contains_key(&it.0[..]))
            .for_each(|it| self.warn_of_stray(&it.1));
    }

    /// Has a node that has just been made start no script, and gives the one that it would have.
    pub(crate) fn take_script_back(&mut self, id: NodeId) -> Option<super::WantedScript> {
        self.given_scripts.remove(id)?;
        let at = self.pending.scripts.iter().rposition(|it| it.node == id)?;
        Some(self.pending.scripts.remove(at))
    }
}

fn is_removed(layers: &[Layer]) -> bool {
    layers.iter().rev().find_map(|it| it.section.get("removed")) == Some(&Json::Bool(true))
}

pub(crate) fn graphics_of(layer: Layer) -> Data {
    untyped(&Json::Object(Merged::new(&[layer]).fields))
}
