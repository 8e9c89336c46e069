//! Puts the next version of a model or a level in a running scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::{Host, Location};
use floptle_render::Model;
use floptle_sim::Error;
use glam::{Quat, Vec3};

use super::models::Unpacked;
use super::{NodeId, Unpacking, World};
use crate::scripts;

/// Gives why it cannot be done, after which the scene must start again.
pub(crate) fn swap_model(
    host: &mut Host<World>,
    path: &GamePath,
    [old, new]: [&Arc<Model>; 2],
) -> Result<(), Error> {
    let world = host.world_mut();
    for id in world.state.nodes_showing(old) {
        world.state.replace_model(id, Arc::clone(new), path)?;
    }
    let levels = Vec::from_iter(world.models.levels.iter().filter(|it| it.path == *path).cloned());
    for level in levels {
        if host.world().state.tree.get(level.top).is_some() {
            swap_level(host, &level, [old, new])?;
        }
    }
    Ok(())
}

/// For each node of `new`, the node of `old` that has the same names from the top down.
fn counterparts(old: &Model, new: &Model) -> Vec<Option<usize>> {
    let names = |model: &Model, index| {
        let nodes = &model.data().nodes;
        model.lineage(index).map(|at| nodes[at].name.clone()).collect::<Vec<_>>()
    };
    let mut namesakes = BTreeMap::<_, Vec<usize>>::new();
    for index in (0..old.data().nodes.len()).rev() {
        namesakes.entry(names(old, index)).or_default().push(index);
    }
    (0..new.data().nodes.len()).map(|index| namesakes.get_mut(&names(new, index))?.pop()).collect()
}

/// A node that is in both versions stays the same node, and takes only what the file has changed.
fn swap_level(
    host: &mut Host<World>,
    Unpacked { top, path, made }: &Unpacked,
    [old, new]: [&Arc<Model>; 2],
) -> Result<(), Error> {
    if !old.clips().is_empty() || !new.clips().is_empty() {
        return Err("it is a level with clips, which are tied to its nodes".into());
    }
    let (counterparts, nodes) = (counterparts(old, new), &new.data().nodes);
    let mut gone: Vec<Option<NodeId>> = made.iter().copied().map(Some).collect();
    let mut unpacking = Unpacking::new(*top, path, new, false);
    unpacking.to_make.clear();
    for (index, counterpart) in counterparts.iter().enumerate() {
        let Some(counterpart) = *counterpart else { continue };
        let (id, before) = (made[counterpart], &old.data().nodes[counterpart]);
        (unpacking.made[index], gone[counterpart]) = (id, None);
        let (world, after) = (host.world_mut(), &nodes[index]);
        if world.state.tree.get(id).is_none() {
            continue;
        }
        let tick = world.state.tick;
        if before.transform != after.transform {
            let (motion, at) = (&mut world.state.tree[id].motion, after.transform);
            motion.set_pos(Vec3::from(at.translation).as_dvec3(), tick);
            motion.set_rotation(Quat::from_array(at.rotation).as_dquat().normalize(), tick);
            motion.set_scale(Vec3::from(at.scale).as_dvec3(), tick);
            motion.jump(tick);
        }
        match new.node_alone(index) {
            Some(part) => world.state.replace_model(id, part.into(), path)?,
            None if before.mesh.is_some() => world.state.set_model(id, None),
            None => {}
        }
        let changed = (
            after.light.filter(|_| before.light != after.light),
            after.camera.filter(|_| before.camera != after.camera),
        );
        world.give_light_and_lens(id, changed, &Location::default());
        let has_lost = before.light.is_some() && after.light.is_none();
        if before.extras != after.extras || has_lost {
            if before.extras.is_some() || has_lost {
                return Err(
                    format!("the properties of its node {:?} have changed", after.name).into()
                );
            }
            world.apply_text_of_extras(id, after.extras.as_deref(), &Location::default());
        }
    }
    for index in (0..nodes.len()).rev().filter(|&index| counterparts[index].is_none()) {
        if nodes[index].parent.is_none_or(|parent| counterparts[parent].is_some()) {
            let parent = nodes[index].parent.map_or(*top, |parent| unpacking.made[parent]);
            unpacking.to_make.push((index, parent));
        }
    }
    gone.into_iter().flatten().for_each(|id| scripts::destroy(host, id));
    host.world_mut()
        .unpack_some(&mut unpacking, &mut { usize::MAX }, &Location::default())
        .map(drop)
}
