//! What is done to the selection. In play it changes the game, and otherwise the scene.

use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_player::sim::transform::to_angles;
use floptle_player::sim::{ComponentId, NodeId, Setter, Value};
use floptle_player::{FileKind, SceneFile};
use glam::{DAffine3, DVec3};
use serde_json::Value as Json;

use super::Editor;
use crate::document::title_of;
use crate::picking::{self, Ray};
use crate::{Error, values};

/// A component, and one of its fields by number.
pub(crate) type Key = (ComponentId, usize);

impl Editor {
    /// As a scene file spells it.
    pub(crate) fn key_name(&self, (component, field): Key) -> String {
        let description = &self.state().schema()[component];
        match description.setter {
            _ if component == ComponentId::NODE => description.fields[field].name.clone(),
            Setter::Single => description.name.into(),
            _ => format!("{}.{}", description.name, description.fields[field].name),
        }
    }

    pub(crate) fn set_field(&mut self, node: NodeId, key: Key, value: Value) {
        let (watched, name) = (self.selection.last().copied(), self.key_name(key));
        let Some(play) = &mut self.play else {
            return self.write(node, &name, Some(values::to_json(&value)));
        };
        let tuned =
            play.session.tune((node, key.0, key.1), value, watched.filter(|_| !play.is_running));
        self.attempt(tuned);
    }

    pub(crate) fn set_own(&mut self, node: NodeId, name: &str, value: DVec3) {
        if let Ok(field) = self.state().schema()[ComponentId::NODE].find(name) {
            self.set_field(node, (ComponentId::NODE, field), Value::Vector(value));
        }
    }

    /// Gives a node of the scene a field, or with `None` takes it away.
    pub(crate) fn write(&mut self, node: NodeId, key: &str, value: Option<Json>) {
        if let Some(id) = self.stage.id_of(node) {
            self.write_as(
                if ["pos", "angles", "scale"].contains(&key) { "Move" } else { key },
                &id,
                key,
                value,
            );
        }
    }

    pub(crate) fn write_as(&mut self, label: &str, id: &str, key: &str, value: Option<Json>) {
        self.document.edit(label, &title_of(id), |section| {
            let owner = key.split('.').next().unwrap_or(key);
            // TOML has no room for both `light = true` and `light.range`.
            let rival = if key == "angles" { "rotation" } else { owner };
            section.entries.retain(|it| rival == key || &*it.key != rival);
            match value {
                Some(Json::Object(fields)) => fields
                    .into_iter()
                    .for_each(|(name, value)| section.set(&format!("{key}.{name}"), value)),
                Some(value) => section.set(key, value),
                None => section.remove(key),
            }
            let is_component =
                !["attributes", "params"].contains(&owner) && owner != key && !id.contains('/');
            if is_component && !section.entries.iter().any(|it| it.is_within(owner)) {
                section.set(owner, true.into());
            }
        });
    }

    /// The last that any of its scenes says of a node.
    pub(crate) fn written(&self, node: NodeId, key: &str) -> Option<Json> {
        self.runtime()
            .origin_of(node)?
            .layers
            .iter()
            .rev()
            .find_map(|layer| layer.section.get(key))
            .cloned()
    }

    /// Takes a component or a file from a node, overriding any prefab or level that gives it one.
    pub(crate) fn take_away(&mut self, node: NodeId, key: &str) {
        let Some(origin) = self.stage.runtime.origin_of(node).cloned() else { return };
        let mut inherited = origin
            .layers
            .iter()
            .filter(|it| it.file != *self.document.path())
            .flat_map(|it| &it.section.entries);
        let is_inherited = inherited.any(|it| it.is_within(key)) || origin.id.contains('/');
        self.write_as(key, &origin.id, key, None);
        self.write_as(key, &origin.id, key, is_inherited.then(|| false.into()));
    }

    /// The nearest node from this one up that the scene's own nodes can go in.
    fn own_node_at(&self, node: NodeId) -> (NodeId, Arc<str>) {
        let own = |it| Some((it, self.stage.id_of(it).filter(|id| !id.contains('/'))?));
        self.state().tree.lineage(node).find_map(own).unwrap_or((self.state().root(), "".into()))
    }

    /// Adds a node inside `parent`, at a place of the world or else where that is, and selects it.
    pub(crate) fn add_node(
        &mut self,
        parent: Option<NodeId>,
        at: Option<DVec3>,
        name: &str,
        fields: &[(&str, Json)],
    ) {
        let (node, parent) = self.own_node_at(parent.unwrap_or(self.state().root()));
        let pos = at.map(|at| self.state().tree.world_matrix(node).inverse().transform_point3(at));
        let mut fields = fields.to_vec();
        fields.splice(
            ..0,
            pos.filter(|pos| pos.length() > 1e-5).map(|pos| ("pos", values::vector(pos))),
        );
        self.document.seal();
        let id = self.document.add(&parent, name, &fields);
        self.select(vec![id.into()]);
    }

    /// Places a model or a prefab, or gives `parent` a script or a picture.
    pub(crate) fn add_file(&mut self, path: &GamePath, parent: Option<NodeId>, at: Option<DVec3>) {
        let name = path
            .as_str()
            .rsplit('/')
            .next()
            .and_then(|name| name.split('.').next())
            .unwrap_or_default();
        let file = Json::from(path.as_str());
        match (FileKind::of(path), parent) {
            _ if self.play.is_some() => self.note("Stop the game to add to the scene."),
            _ if path == self.document.path() => {
                _ = self.attempt::<()>(Err(Error("a scene cannot go inside itself".into())))
            }
            _ if SceneFile::is_at(path) => self.add_node(parent, at, name, &[("scene", file)]),
            (FileKind::Model, _) => self.add_node(parent, at, name, &[("model", file)]),
            (FileKind::Script, Some(node)) => self.write(node, "script", Some(file)),
            (FileKind::Picture, Some(node)) => self.write(node, "material.image", Some(file)),
            (FileKind::Shader, Some(node)) => self.write(node, "material.shader", Some(file)),
            (FileKind::Picture, None) => self.add_node(None, at, name, &[("sprite.image", file)]),
            _ => self.note(format!("{path} cannot be placed there.")),
        }
    }

    /// Each stays where it is in the world.
    pub(crate) fn move_selection_into(&mut self, parent: NodeId) {
        let (parent, parent_id) = self.own_node_at(parent);
        for node in self.selected_tops() {
            let tree = &self.stage.runtime.state().tree;
            let can_go =
                tree[node].parent() != Some(parent) && !tree.lineage(parent).any(|it| it == node);
            let Some(id) = self.stage.id_of(node).filter(|id| can_go && !id.contains('/')) else {
                continue;
            };
            let (old, new): (DAffine3, _) = (
                tree[node].motion.get().matrix(),
                tree.world_matrix(parent).inverse() * tree.world_matrix(node),
            );
            self.document.move_into("Move into", &id, &parent_id);
            let parts = |matrix: DAffine3| {
                let (scale, rotation, pos) = matrix.to_scale_rotation_translation();
                [("pos", pos), ("angles", to_angles(rotation.normalize())), ("scale", scale)]
            };
            for ((key, value), before) in
                parts(new).into_iter().zip(parts(old)).filter(|it| it.0.1.is_finite())
            {
                if !value.abs_diff_eq(before.1, 1e-6) {
                    self.write_as("Move into", &id, key, Some(values::vector(value)));
                }
            }
        }
        self.tree.reveals = true;
    }

    /// Rests each selected node on what is under its middle.
    pub(crate) fn drop_selection(&mut self) {
        for node in self.selected_tops() {
            let state = self.state();
            let Some(extent) = picking::extent(state, &[node]) else { continue };
            let (down, is_other) = (Ray { from: extent.center(), way: DVec3::NEG_Y }, |it| {
                !state.tree.lineage(it).any(|own| own == node)
            });
            let floor = picking::cast(state, down, is_other).map_or(0.0, |hit| hit.1.y);
            let pos = state.tree.world_matrix(node).translation + DVec3::Y * (floor - extent.min.y);
            self.set_own(
                node,
                "pos",
                state.tree.parent_matrix(node).inverse().transform_point3(pos),
            );
        }
    }

    /// Writes to the scene the fields of a node that have been tuned in play.
    pub(crate) fn keep_tuned(&mut self, node: NodeId) {
        let Some((play, origin)) = self.play.as_ref().zip(self.runtime().origin_of(node).cloned())
        else {
            return;
        };
        if origin.file != *self.document.path() {
            return self.note(format!(
                "This node is from {}. Open that scene to keep its values.",
                origin.file
            ));
        }
        self.document.seal();
        for (component, field, value) in play.session.tuned(node) {
            self.write_as(
                "Keep tuned values",
                &origin.id,
                &self.key_name((component, field)),
                Some(values::to_json(&value)),
            );
        }
        self.note(format!("The values are kept in {}.", origin.file));
    }
}
