//! Turns a glTF file into nodes of the game.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::{Fault, FaultKind, Location};
use floptle_render::{Light, LightKind, Model, ModelData, Playing, Projection, Track};
use floptle_sim::suggestion::choose;
use floptle_sim::{ComponentId, Error, Kind, NodeModel, Value};
use glam::{DVec3, DVec4, Quat, Vec3, Vec4};
use serde_json::{Map, Value as Json};

use super::{NodeId, Params, WantedScript, World, values};
use crate::json;

/// The short names of a body's fields.
const ALIASES: [(&str, &str); 3] =
    [("collider", "body.shape"), ("body", "body.kind"), ("trigger", "body.trigger")];

/// What a node with custom properties costs to make, where a plain one costs 1. It may have a collider.
const COST_WITH_EXTRAS: usize = 8;

/// A level that is being made into nodes.
#[derive(Clone)]
pub(crate) struct Unpacking {
    path: GamePath,
    level: Arc<Model>,
    /// Of each of the file's nodes, and last of its root.
    children: Rc<[Vec<usize>]>,
    parts: Vec<Option<Arc<Model>>>,
    /// Nodes of the file, each with its parent.
    pub(super) to_make: Vec<(usize, NodeId)>,
    /// What each of the file's nodes has become, and last the top.
    pub(super) made: Vec<NodeId>,
    /// If it is made in steps, the nodes whose scripts or moving bodies wait for all the others.
    held_back: Option<Vec<(usize, NodeId)>>,
}

impl Unpacking {
    pub(crate) fn new(top: NodeId, path: &GamePath, level: &Arc<Model>, has_steps: bool) -> Self {
        let ModelData { nodes, meshes, .. } = level.data();
        let mut children = vec![Vec::new(); nodes.len() + 1];
        for (index, node) in nodes.iter().enumerate().rev() {
            children[node.parent.unwrap_or(nodes.len())].push(index);
        }
        Self {
            path: path.clone(),
            level: Arc::clone(level),
            parts: vec![None; meshes.len()],
            to_make: children[nodes.len()].iter().map(|&index| (index, top)).collect(),
            made: vec![NodeId::default(); nodes.len()].into_iter().chain([top]).collect(),
            children: children.into(),
            held_back: has_steps.then(Vec::new),
        }
    }
}

impl World {
    /// Gives `top` a child for each node of `level`, with its name, mesh, light and camera, and
    /// does what its custom properties say.
    pub(super) fn unpack(
        &mut self,
        top: NodeId,
        path: &GamePath,
        level: &Arc<Model>,
        asked_at: &Location,
    ) -> Result<(), Error> {
        let mut unpacking = Unpacking::new(top, path, level, false);
        self.unpack_some(&mut unpacking, &mut { usize::MAX }, asked_at).map(drop)
    }

    /// Makes nodes until `budget` is spent, and gives whether the level is whole.
    pub(crate) fn unpack_some(
        &mut self,
        Unpacking { path, level, children, parts, to_make, made, held_back }: &mut Unpacking,
        budget: &mut usize,
        asked_at: &Location,
    ) -> Result<bool, Error> {
        let nodes = &level.data().nodes;
        while let Some((index, parent)) = to_make.pop_if(|_| *budget > 0) {
            if self.state.tree.get(parent).is_none() {
                continue;
            }
            let source = &nodes[index];
            let (id, tick) = (self.state.spawn(&source.name, parent)?, self.state.tick);
            made[index] = id;
            to_make.extend(children[index].iter().map(|&child| (child, id)));

            self.state.tree[id].is_visible = !source.is_hidden;
            let (motion, at) = (&mut self.state.tree[id].motion, source.transform);
            motion.set_pos(Vec3::from(at.translation).as_dvec3(), tick);
            motion.set_rotation(Quat::from_array(at.rotation).as_dquat().normalize(), tick);
            motion.set_scale(Vec3::from(at.scale).as_dvec3(), tick);
            // Nodes that leave a mesh as it is share one model, and so one draw.
            let is_plain = source.skin.is_none() && source.weights.iter().all(|it| *it == 0.0);
            let shared = source.mesh.filter(|_| is_plain).map(|mesh| &mut parts[mesh]);
            let mut own = None;
            let part = shared.unwrap_or(&mut own);
            if part.is_none() {
                *part = level.node_alone(index).map(Arc::new);
            }
            let model = part.clone().map(|it| NodeModel::of_file(it, path));
            self.state.set_model(id, model);

            self.give_light_and_lens(id, (source.light, source.camera), asked_at);
            let extras = source.extras.as_deref();
            *budget = budget.saturating_sub(if extras.is_some() { COST_WITH_EXTRAS } else { 1 });
            match held_back.as_mut().filter(|_| extras.is_some_and(may_act)) {
                Some(held_back) => held_back.push((index, id)),
                None => self.apply_text_of_extras(id, extras, asked_at),
            }
        }
        if !to_make.is_empty() {
            return Ok(false);
        }
        for (index, id) in held_back.take().unwrap_or_default() {
            if self.state.tree.get(id).is_some() {
                self.apply_text_of_extras(id, nodes[index].extras.as_deref(), asked_at);
            }
        }
        let top = made.pop().filter(|&top| self.state.tree.get(top).is_some());
        if let Some(top) = top.filter(|_| !level.clips().is_empty()) {
            self.state.add_level_clips(top, level, path, made.clone());
            for (index, &id) in made.iter().enumerate() {
                if let Some(Err(error)) =
                    self.state.tree.get(id).is_some().then(|| self.autoplay(id, index, level))
                {
                    self.blame_node(&nodes[index].name, &error, asked_at);
                }
            }
        }
        let (levels, made) = (Rc::make_mut(&mut self.models.levels), std::mem::take(made));
        levels.retain(|it| Some(it.top) != top && self.state.tree.get(it.top).is_some());
        levels.extend(top.map(|top| super::models::Unpacked { top, path: path.clone(), made }));
        Ok(true)
    }

    pub(super) fn give_light_and_lens(
        &mut self,
        id: NodeId,
        (light, lens): (Option<Light>, Option<Projection>),
        asked_at: &Location,
    ) {
        let light = light.map(|it| self.state.set_named(id, "light", light_fields(it)));
        let lens = lens.map(|it| self.state.set_named(id, "lens", [lens_field(it)]));
        for error in [light, lens].into_iter().flatten().filter_map(Result::err) {
            self.blame_node(&self.state.tree[id].name.clone(), &error, asked_at);
        }
    }

    fn blame_node(&mut self, name: &str, error: &Error, asked_at: &Location) {
        self.blame(asked_at.clone(), format!("the level's node {name:?}: {error}"));
    }

    pub(super) fn apply_text_of_extras(
        &mut self,
        id: NodeId,
        extras: Option<&str>,
        asked_at: &Location,
    ) {
        let extras = extras.and_then(|text| serde_json::from_str(text).ok());
        if let Some(Err(error)) = extras.map(|extras| self.apply_extras(id, extras, asked_at)) {
            self.blame_node(&self.state.tree[id].name.clone(), &error, asked_at);
        }
    }

    /// Loops the clip that a node's `autoplay` names, or for a flag the first that drives it or something inside it.
    fn autoplay(&mut self, id: NodeId, index: usize, level: &Model) -> Result<(), Error> {
        let mut attributes = self.state.tree[id].attributes();
        let asked = attributes
            .find(|it| it.0.trim().eq_ignore_ascii_case("autoplay"))
            .map(|it| it.1.clone());
        drop(attributes);
        let clip = match &asked {
            None | Some(Value::Bool(false) | Value::Number(0.0)) => return Ok(()),
            Some(Value::Text(name)) => name.trim(),
            Some(_) => {
                let is_inside = |track: &Track| level.lineage(track.node).any(|it| it == index);
                let own = level.clips().iter().find(|clip| clip.tracks().iter().any(is_inside));
                own.ok_or("it has `autoplay`, and no clip moves it")?.name()
            }
        };
        self.state.play(id, clip, Playing { fade: Some(0.0), ..Playing::default() })
    }

    /// Names and values are read in any letter case, as they are typed into a modelling tool.
    fn apply_extras(
        &mut self,
        id: NodeId,
        extras: Map<String, Json>,
        asked_at: &Location,
    ) -> Result<(), Error> {
        let find =
            |name: &str| extras.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        let text = |name: &str| {
            let text = find(name).map(|(_, value)| value.as_str().map(str::trim));
            text.map(|text| text.ok_or(format!("`{name}` must be a string"))).transpose()
        };

        let node = &mut self.state.tree[id];
        for (name, value) in &extras {
            node.set_attribute(name, values::from_data(json::to_data(value))?);
        }
        node.is_visible &= find("visible").is_none_or(|(_, value)| is_true(value));
        let tags = text("tags")?.into_iter().flat_map(|tags| tags.split(',')).map(str::trim);
        tags.filter(|tag| !tag.is_empty()).for_each(|tag| node.set_tag(tag, true));

        let has_collider =
            find("collider").is_some() || extras.keys().any(|key| is_body_field(key));
        for (component, fields) in self.fields_in(&extras, has_collider, asked_at)? {
            self.state.set(id, component, fields)?;
        }
        if let Some(script) = text("script")? {
            let (path, asked_at) = (script.parse().map_err(Error::new)?, asked_at.clone());
            let params = Params::Data(json::to_data(&Json::Object(extras.clone())).into());
            self.give_script(WantedScript { node: id, path, params, asked_at });
        }
        Ok(())
    }

    /// The properties that are named as `light.intensity` is, by component.
    fn fields_in(
        &mut self,
        extras: &Map<String, Json>,
        has_collider: bool,
        asked_at: &Location,
    ) -> Result<BTreeMap<ComponentId, Vec<(usize, Value)>>, Error> {
        let (schema, mut found) = (Arc::clone(self.state.schema()), BTreeMap::<_, Vec<_>>::new());
        for (key, json) in extras {
            let alias =
                ALIASES.iter().find(|it| has_collider && key.trim().eq_ignore_ascii_case(it.0));
            let Some((owner, name)) = alias.map_or(&key[..], |it| it.1).split_once('.') else {
                continue;
            };
            let is_owner = |name: &str| name.eq_ignore_ascii_case(owner.trim());
            let Some((component, description)) = schema.components().find(|it| is_owner(it.1.name))
            else {
                continue;
            };
            let fields = &description.fields;
            let at = fields.iter().position(|field| field.name.eq_ignore_ascii_case(name.trim()));
            // It may be the game's own property, so the rest of the node is made all the same.
            let at = match at.map_or_else(|| description.find(name), Ok) {
                Ok(at) => at,
                Err(error) => {
                    let message =
                        format!("the level's property `{key}` is only an attribute: {error}");
                    self.pending.faults.push(Fault::new(
                        FaultKind::Warning,
                        asked_at.clone(),
                        message,
                    ));
                    continue;
                }
            };
            let value = typed_in(alias.map_or(&fields[at].name, |it| it.0), fields[at].kind, json)?;
            let value = self.coerce(fields[at].kind, value, &|| asked_at.clone())?;
            // What a level holds stays where it is, unless told.
            let usual = description.find("kind").ok().filter(|_| description.name == "body");
            let usual = || usual.map(|kind| (kind, "static".into())).into_iter().collect();
            found.entry(component).or_insert_with(usual).push((at, value));
        }
        Ok(found)
    }
}

/// Whether these custom properties may give a node a script, or a body that would fall.
fn may_act(extras: &str) -> bool {
    let extras = extras.to_ascii_lowercase();
    ["script", "dynamic"].iter().any(|word| extras.contains(word))
}

fn is_body_field(key: &str) -> bool {
    key.split_once('.').is_some_and(|(owner, _)| owner.trim().eq_ignore_ascii_case("body"))
}

fn is_true(json: &Json) -> bool {
    json.as_bool().unwrap_or(json.as_f64() != Some(0.0))
}

/// A modelling tool gives a flag as a number, and a vector or a colour as a list.
fn typed_in(name: &str, kind: Kind, json: &Json) -> Result<Value, Error> {
    let numbers =
        json.as_array().and_then(|all| all.iter().map(Json::as_f64).collect::<Option<Vec<_>>>());
    Ok(match (kind, json, numbers.as_deref()) {
        (Kind::Bool, ..) => Value::Bool(is_true(json)),
        (Kind::Vector | Kind::Rgb | Kind::Rgba, _, Some(&[x, y, z])) => {
            Value::Vector(DVec3::new(x, y, z))
        }
        (Kind::Rgba, _, Some(&[r, g, b, a])) => Value::Color(DVec4::new(r, g, b, a)),
        (Kind::Choice(names), Json::String(given), _) => {
            let exact = names.iter().find(|name| name.eq_ignore_ascii_case(given.trim()));
            let choices: Vec<_> = names.iter().map(|&name| (name, name)).collect();
            choose(exact.map_or(given.trim(), |name| name), name, &choices)?.into()
        }
        (Kind::List(&item @ (Kind::Text | Kind::Choice(_))), Json::String(given), _) => {
            let words = given.split(',').map(str::trim).filter(|word| !word.is_empty());
            Value::List(
                words.map(|word| typed_in(name, item, &word.into())).collect::<Result<_, _>>()?,
            )
        }
        _ => values::from_data(json::to_data(json))?,
    })
}

fn light_fields(light: Light) -> [(&'static str, Value); 8] {
    let (kind, range, [inner, outer]) = match light.kind {
        LightKind::Sun => ("sun", 20.0, [0.375, 0.5]),
        LightKind::Point { range } => ("point", range, [0.375, 0.5]),
        LightKind::Spot { range, inner_angle, outer_angle } => {
            ("spot", range, [inner_angle, outer_angle])
        }
    };
    let number = |number: f32, least, most| Value::Number(f64::from(number).max(least).min(most));
    [
        ("kind", kind.into()),
        ("color", Value::Color(Vec4::from(light.color.to_srgb()).as_dvec4())),
        ("intensity", number(light.intensity, 0.0, 1e6)),
        ("range", number(range, 0.0, 1e6)),
        ("angle", number(outer, 0.01, 1.57)),
        ("softness", number(1.0 - inner / outer, 0.0, 1.0)),
        ("direction", Value::Vector(light.direction.as_dvec3())),
        ("shadows", Value::Bool(light.shadows)),
    ]
}

pub(crate) fn lens_field(projection: Projection) -> (&'static str, Value) {
    match projection {
        Projection::Perspective { fov_y } => ("fov", Value::Number(f64::from(fov_y).to_degrees())),
        Projection::Orthographic { height } => {
            ("orthographic", Value::Number(f64::from(height).clamp(1e-3, 1e6)))
        }
    }
}
