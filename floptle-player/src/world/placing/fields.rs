//! Gives one node what a scene file says of it.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_fs::GamePath;
use floptle_luau::{Data, Fault, FaultKind, Location};
use floptle_sim::suggestion::{choose, suggest};
use floptle_sim::{Buffer, ComponentId, Description, Error, Field, Kind, Setter, Value};
use glam::{DQuat, DVec3};
use serde_json::{Map, Value as Json};

use super::Layer;
use crate::FileKind;
use crate::world::{NodeId, Params, SHAPES, WantedModel, WantedScript, World, values};

/// Besides a node's own fields, and the components.
const KEYS: [&str; 11] = [
    "#",
    "attributes",
    "camera",
    "level",
    "model",
    "params",
    "parent",
    "removed",
    "scene",
    "script",
    "shape",
];

/// A node's fields from all its layers, with dotted keys as tables inside tables.
pub(super) struct Merged<'a> {
    layers: &'a [Layer],
    pub(super) fields: Map<String, Json>,
}

impl<'a> Merged<'a> {
    pub(super) fn new(layers: &'a [Layer]) -> Self {
        let mut all = Json::Object(Map::new());
        for entry in layers.iter().flat_map(|it| &it.section.entries).filter(|it| &*it.key != "#") {
            let slot = entry.key.splitn(8, '.').fold(&mut all, |table, word| {
                if !table.is_object() {
                    *table = Json::Null;
                }
                &mut table[word]
            });
            if !(slot.is_object() && entry.value == true) {
                slot.clone_from(&entry.value);
            }
        }
        Self { layers, fields: all.as_object_mut().map(std::mem::take).unwrap_or_default() }
    }

    /// Where a field was last given.
    pub(super) fn place_of(&self, key: &str) -> Location {
        let within = |layer: &'a Layer| {
            Some((layer, layer.section.entries.iter().find(|it| it.is_within(key))?.line))
        };
        let heading = || self.layers.last().map(|layer| (layer, layer.section.line));
        let found = self.layers.iter().rev().find_map(within).or_else(heading);
        found
            .map(|(layer, line)| Location { file: layer.file.to_string(), line })
            .unwrap_or_default()
    }

    /// `false` takes away a file that a prefab names.
    pub(super) fn file(&self, key: &str) -> Result<Option<GamePath>, Error> {
        match self.fields.get(key) {
            None | Some(Json::Bool(false)) => Ok(None),
            Some(Json::String(path)) => path.parse().map(Some).map_err(Error::new),
            Some(_) => Err("expected a file's name, in quotes".into()),
        }
    }
}

/// Where nothing says what kind a value is, three numbers are a vector.
pub(super) fn untyped(json: &Json) -> Data {
    match json {
        Json::Array(_) if let Some(vector) = numbers(json) => {
            Data::Vector(DVec3::from_array(vector))
        }
        Json::Array(items) => Data::list(items.iter().map(untyped)),
        Json::Object(fields) => {
            Data::record(fields.iter().map(|(name, value)| (&name[..], untyped(value))))
        }
        plain => crate::json::to_data(plain),
    }
}

fn numbers<const N: usize>(json: &Json) -> Option<[f64; N]> {
    let items: &[Json; N] = json.as_array()?[..].try_into().ok()?;
    items.iter().all(Json::is_number).then(|| items.each_ref().map(|it| it.as_f64().unwrap_or(0.0)))
}

fn typed(kind: Kind, json: &Json) -> Result<Value, Error> {
    Ok(match (kind, json) {
        (Kind::Rotation, _) if let Some(parts) = numbers(json) => {
            Value::Rotation(DQuat::from_array(parts).normalize())
        }
        (Kind::Buffer | Kind::Heights, Json::Array(rows)) => {
            let mut bytes = Vec::new();
            for row in rows {
                BASE64_STANDARD
                    .decode_vec(row.as_str().unwrap_or("?"), &mut bytes)
                    .or(Err("expected rows of Base64"))?;
            }
            Value::Buffer(Buffer::new(bytes).into())
        }
        (Kind::OneOrMore(Kind::Rgb | Kind::Rgba), _) if let Some(color) = numbers(json) => {
            Value::Vector(DVec3::from_array(color))
        }
        (Kind::List(item) | Kind::OneOrMore(item), Json::Array(items)) => {
            Value::List(items.iter().map(|each| typed(*item, each)).collect::<Result<_, _>>()?)
        }
        _ => values::from_data(untyped(json))?,
    })
}

impl World {
    pub(super) fn blame_field(&mut self, merged: &Merged, key: &str, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.blame(merged.place_of(key), format!("`{key}`: {error}"));
        }
    }

    /// It may be from a later release, or for a custom player.
    fn pass_over(&mut self, merged: &Merged, key: &str, hint: &str) {
        let message = format!("`{key}` is not known, and is passed over{hint}");
        self.pending.faults.push(Fault::new(FaultKind::Warning, merged.place_of(key), message));
    }

    /// A wrong field is blamed on its line, and costs only itself.
    pub(super) fn apply_fields(&mut self, id: NodeId, merged: &Merged) {
        let (schema, fields) = (Arc::clone(self.state.schema()), &merged.fields);
        let own = &schema[ComponentId::NODE];
        let names = || {
            own.fields
                .iter()
                .map(|it| &it.name[..])
                .chain(schema.components().map(|it| it.1.name))
                .chain(KEYS)
        };
        for key in fields.keys().filter(|key| names().all(|name| name != *key)) {
            self.pass_over(merged, key, &suggest(key, names()));
        }
        let values = self.read_fields(merged, own, "", fields);
        let outcome = self.state.set(id, ComponentId::NODE, values);
        self.blame_field(merged, "name", outcome);
        for (name, value) in
            fields.get("attributes").and_then(Json::as_object).into_iter().flatten()
        {
            self.state.tree[id]
                .set_attribute(name, values::from_data(untyped(value)).unwrap_or_default());
        }
        for key in ["shape", "model", "level"].into_iter().filter(|key| fields.contains_key(*key)) {
            let outcome = self.apply_model(id, merged, key);
            self.blame_field(merged, key, outcome);
        }
        for (component, description) in schema.components() {
            let outcome = fields
                .get(description.name)
                .map(|given| self.apply_component(id, merged, component, given));
            self.blame_field(merged, description.name, outcome.unwrap_or(Ok(())));
        }
        if fields.get("camera") == Some(&Json::Bool(true)) {
            self.start_camera_at(id);
        }
        let outcome = self.apply_script(id, merged);
        self.blame_field(merged, "script", outcome);
    }

    fn apply_model(&mut self, id: NodeId, merged: &Merged, key: &str) -> Result<(), Error> {
        if let ("shape", Some(name)) = (key, merged.fields[key].as_str()) {
            self.give_shape(id, name, choose(name, "shape", SHAPES)?);
        } else if let Some(path) = merged.file(key)? {
            let (path, asked_at) =
                (self.assets.require(FileKind::Model, path)?, merged.place_of(key));
            self.give_model(
                id,
                WantedModel { path, is_level: key == "level", loaded: None, asked_at },
            );
        }
        Ok(())
    }

    fn apply_component(
        &mut self,
        id: NodeId,
        merged: &Merged,
        component: ComponentId,
        given: &Json,
    ) -> Result<(), Error> {
        let schema = Arc::clone(self.state.schema());
        let description = &schema[component];
        let values = match given {
            Json::Bool(false) => {
                self.state.remove(id, component);
                return Ok(());
            }
            Json::Bool(true) => Vec::new(),
            Json::Object(fields) => {
                for (key, error) in
                    fields.keys().filter_map(|key| Some((key, description.find(key).err()?)))
                {
                    self.pass_over(
                        merged,
                        &format!("{}.{key}", description.name),
                        &format!(": {error}"),
                    );
                }
                self.read_fields(merged, description, &format!("{}.", description.name), fields)
            }
            _ if description.setter == Setter::Single => {
                vec![(
                    0,
                    self.read_field(&description.fields[0], given, &|| {
                        merged.place_of(description.name)
                    })?,
                )]
            }
            _ => {
                return Err(
                    format!("write its fields as `{}.name = value`", description.name).into()
                );
            }
        };
        self.state.set(id, component, values)
    }

    fn read_fields(
        &mut self,
        merged: &Merged,
        description: &Description,
        prefix: &str,
        given: &Map<String, Json>,
    ) -> Vec<(usize, Value)> {
        let mut values = Vec::new();
        for (at, field) in description.fields.iter().enumerate() {
            let Some(json) = given.get(&field.name) else { continue };
            let key = || format!("{prefix}{}", field.name);
            match self.read_field(field, json, &|| merged.place_of(&key())) {
                Ok(value) => values.push((at, value)),
                Err(error) => self.blame_field(merged, &key(), Err(error)),
            }
        }
        values
    }

    fn read_field(
        &mut self,
        field: &Field,
        json: &Json,
        asked_at: &dyn Fn() -> Location,
    ) -> Result<Value, Error> {
        if field.is_optional && field.kind != Kind::Bool && json == false {
            return Ok(Value::Nil);
        }
        let value = self.coerce(field.kind, typed(field.kind, json)?, asked_at)?;
        field.check(&value).map(|()| value)
    }

    fn start_camera_at(&mut self, id: NodeId) {
        let (eye, camera, tick) = (self.state.eye_of(id), self.state.camera(), self.state.tick);
        let motion = &mut self.state.tree[camera].motion;
        motion.set_pos(eye.pos, tick);
        motion.set_rotation(eye.rotation, tick);
        motion.jump(tick);
        for field in ["fov", "orthographic", "near"] {
            if let Ok(value) = self.state.get_named(id, "lens", field) {
                drop(self.state.set_named(camera, "lens", [(field, value)]));
            }
        }
    }

    fn apply_script(&mut self, node: NodeId, merged: &Merged) -> Result<(), Error> {
        let Some(path) = merged.file("script")? else { return Ok(()) };
        if self.app.holds_scripts {
            self.assets.files.open(&path).map_err(Error::new)?;
        }
        let params = merged.fields.get("params").map_or(Data::Table(Vec::new()), untyped);
        let (path, params) =
            (self.assets.require(FileKind::Script, path)?, Params::Data(params.into()));
        self.give_script(WantedScript { node, path, params, asked_at: merged.place_of("script") });
        Ok(())
    }
}
