//! Turns a glTF file into nodes of the game.

use std::sync::Arc;

use floptle_luau::Location;
use floptle_render::{Model, ModelData};
use glam::{Quat, Vec3};
use serde_json::Value as Json;

use super::{NodeId, Params, WantedScript, World};
use crate::json;

impl World {
    /// Gives `top` a child for each node of `level`, with its name, mesh, light and camera, and
    /// does what its custom properties say.
    pub(super) fn unpack(
        &mut self,
        top: NodeId,
        level: &Model,
        asked_at: &Location,
    ) -> Result<(), String> {
        let ModelData { nodes, meshes, .. } = level.data();
        let mut children = vec![Vec::new(); nodes.len() + 1];
        for (index, node) in nodes.iter().enumerate().rev() {
            children[node.parent.unwrap_or(nodes.len())].push(index);
        }
        let mut parts: Vec<Option<Arc<Model>>> = vec![None; meshes.len()];
        let mut to_make: Vec<_> = children[nodes.len()].iter().map(|&index| (index, top)).collect();

        while let Some((index, parent)) = to_make.pop() {
            let source = &nodes[index];
            let id = self.spawn(&source.name, parent).map_err(|error| error.to_string())?;
            to_make.extend(children[index].iter().map(|&child| (child, id)));

            let (motion, at) = (&mut self.tree[id].motion, source.transform);
            motion.set_pos(Vec3::from(at.translation).as_dvec3(), self.tick);
            motion.set_rotation(Quat::from_array(at.rotation).as_dquat().normalize(), self.tick);
            motion.set_scale(Vec3::from(at.scale).as_dvec3(), self.tick);
            // Nodes that leave a mesh as it is share one model, and so one draw.
            let is_plain = source.skin.is_none() && source.weights.iter().all(|it| *it == 0.0);
            let shared = source.mesh.filter(|_| is_plain).map(|mesh| &mut parts[mesh]);
            let mut own = None;
            let part = shared.unwrap_or(&mut own);
            if part.is_none() {
                *part = level.node_alone(index).map(Arc::new);
            }
            if let Some(part) = part {
                self.dress(id, Arc::clone(part));
            }
            if source.light.is_some() || source.camera.is_some() {
                let attachments = self.attachments_mut(id);
                (attachments.light, attachments.lens) = (source.light, source.camera);
            }
            if let Err(error) = self.obey(id, source.extras.as_deref(), asked_at) {
                self.blame(
                    asked_at.clone(),
                    format!("the level's node {:?}: {error}", source.name),
                );
            }
        }
        Ok(())
    }

    /// Names and values are read in any letter case, as they are typed into a modelling tool.
    fn obey(
        &mut self,
        id: NodeId,
        extras: Option<&str>,
        asked_at: &Location,
    ) -> Result<(), String> {
        let Some(Json::Object(extras)) = extras.and_then(|text| serde_json::from_str(text).ok())
        else {
            return Ok(());
        };
        let find =
            |name: &str| extras.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        let text = |name: &str| {
            let text = find(name).map(|(_, value)| value.as_str().map(str::trim));
            text.map(|text| text.ok_or(format!("`{name}` must be a string"))).transpose()
        };
        let flag = |name| {
            find(name).map(|(_, value)| value.as_bool().unwrap_or(value.as_f64() != Some(0.0)))
        };

        if let Some(is_visible) = flag("visible") {
            self.tree[id].is_visible = is_visible;
        }
        let tags = text("tags")?.into_iter().flat_map(|tags| tags.split(',')).map(str::trim);
        tags.filter(|tag| !tag.is_empty()).for_each(|tag| self.tree[id].set_tag(tag, true));
        if let Some(shape) = text("collider")? {
            let (kind, is_trigger) =
                (text("body")?.unwrap_or("static"), flag("trigger").unwrap_or(false));
            self.give_level_body(id, &shape.to_lowercase(), &kind.to_lowercase(), is_trigger)?;
        }
        if let Some(script) = text("script")? {
            let path = script.parse().map_err(|error: floptle_fs::Error| error.to_string())?;
            let params = json::to_data(&Json::Object(extras));
            let (params, asked_at) = (Params::Data(params), asked_at.clone());
            self.pending.scripts.push(WantedScript { node: id, path, params, asked_at });
        }
        Ok(())
    }
}
