//! Reads a node's model.

use std::collections::BTreeSet;
use std::sync::Arc;

use floptle_luau::{Data, ScriptError, ScriptResult};
use floptle_render::Model;

use super::refuse_waiting;
use crate::api::{Call, Class};
use crate::world::NodeId;

fn model(call: &Call, id: NodeId) -> ScriptResult<Arc<Model>> {
    let node = &call.world.state.tree[id];
    if node.awaits_model {
        refuse_waiting(call, id)?;
    }
    let none =
        || ScriptError::new("this node has no model; in a level, ask one of the nodes inside");
    Ok(Arc::clone(&node.model.as_ref().ok_or_else(none)?.model))
}

fn text(text: &str) -> Data {
    Data::Text(text.into())
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("getBounds", |call, id| Ok(<(_, _)>::from(model(call, id)?.extent())))
        .method("getJoints", |call, id| {
            let model = model(call, id)?;
            let nodes = &model.data().nodes;
            let named = nodes.iter().filter(|node| !node.name.is_empty());
            Ok(Data::list(named.map(|node| {
                let parent = node.parent.map(|it| &nodes[it].name).filter(|it| !it.is_empty());
                let fields = [("name", Some(&node.name)), ("parent", parent)].into_iter();
                Data::Table(
                    fields.filter_map(|(key, name)| Some((text(key), text(name?)))).collect(),
                )
            })))
        })
        .method("getClips", |call, id| {
            if call.world.state.tree[id].awaits_model {
                refuse_waiting(call, id)?;
            }
            // A later clip hides an earlier of its name, as it does in the table.
            let clips = call.world.state.clips(id).into_iter();
            Ok(Data::Table(
                clips.map(|(name, length)| (text(name), Data::Number(length))).collect(),
            ))
        })
        .method("getMorphs", |call, id| {
            let (model, mut seen) = (model(call, id)?, BTreeSet::new());
            let all = (0..model.data().nodes.len()).flat_map(|node| model.morphs_of(node));
            Ok(all
                .map(|it| it.0.into_owned())
                .filter(|name| seen.insert(name.clone()))
                .collect::<Vec<_>>())
        })
        .method("getTriangles", |call, id| {
            let (positions, triangles) = model(call, id)?.triangles_at_rest();
            Ok((
                positions,
                triangles.as_flattened().iter().map(|corner| corner + 1).collect::<Vec<_>>(),
            ))
        })
}
