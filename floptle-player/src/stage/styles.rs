//! Gives each node's object its model or mesh, its materials and its own parameters.

use std::rc::Rc;
use std::sync::Arc;

use floptle_render::{MaterialHandle, Model, ObjectId, Scene};
use floptle_sim::components::{Material, Mesh};
use floptle_sim::{Node, NodeId, State};

use super::library::Library;
use super::materials::{Look, Looks};
use super::meshes::{Meshes, SharedMesh};
use crate::assets::Assets;
use crate::world::shaders::param_value;

/// What one node's object was made from.
#[derive(Clone, Default)]
struct Style {
    model: Option<Arc<Model>>,
    mesh: Option<Rc<SharedMesh>>,
    look: Option<Rc<Look>>,
}

#[derive(Default)]
pub(super) struct Styles {
    /// By the nodes' slots.
    all: Vec<Style>,
    pub(super) looks: Looks,
    meshes: Meshes,
    /// What a script's mesh has, until it is given a material.
    plain: MaterialHandle,
}

impl Styles {
    pub(super) fn clear(&mut self, slot: usize) {
        self.all.resize(self.all.len().max(slot + 1), Style::default());
        self.all[slot] = Style::default();
    }

    /// Takes up a change of model, components or parts. It replaces `object` if it must.
    pub(super) fn renew(
        &mut self,
        scene: &mut Scene,
        object: &mut Option<ObjectId>,
        (state, id): (&State, NodeId),
        library: &mut Library,
        assets: &Assets,
    ) {
        let (node, style) = (&state.tree[id], &mut self.all[id.slot()]);
        let model = node.model.as_ref().map(|own| &own.model);
        if model.map(Arc::as_ptr) != style.model.as_ref().map(Arc::as_ptr) {
            let own_mesh = model.filter(|_| node.component::<Mesh>().is_some());
            let primitive =
                own_mesh.and_then(|model| model.data().meshes.first()?.primitives.first());
            let mesh = primitive.map(|it| self.meshes.of(&it.geometry, style.mesh.as_ref()));
            if mesh.is_none()
                || mesh.as_ref().map(Rc::as_ptr) != style.mesh.as_ref().map(Rc::as_ptr)
            {
                let new = match &mesh {
                    Some(mesh) => Some(scene.add_mesh(&mesh.handle, &self.plain)),
                    None => model.map(|model| scene.add(model)),
                };
                std::mem::replace(object, new).inspect(|&old| scene.remove(old));
            }
            (style.model, style.mesh) = (model.cloned(), mesh);
        }
        let Some(object) = *object else { return style.look = None };
        let look = self.looks.of(state, id, style.mesh.is_some(), library, assets);
        match &look {
            Some(look) => scene.set_parts(object, &look.overrides),
            None if style.mesh.is_some() => scene.set_material(object, 0, Some(&self.plain)),
            None => scene.set_parts(object, &[]),
        }
        style.look = look;
        scene.clear_params(object);
    }

    /// Whether a node's parameters are held by its materials, which any change must then renew.
    #[inline]
    pub(super) fn has_params_in_materials(&self, id: NodeId) -> bool {
        let look = self.all[id.slot()].look.as_ref();
        look.is_some_and(|look| look.params.is_none() && look.animated.is_some())
    }

    /// Gives an object those of its node's numbers and vectors that its materials do not have.
    #[inline]
    pub(super) fn set_params(&self, scene: &mut Scene, object: ObjectId, id: NodeId, node: &Node) {
        let Some(shared) = self.all[id.slot()].look.as_ref().and_then(|look| look.params.as_ref())
        else {
            return;
        };
        let Some(own) = node.component::<Material>() else { return };
        // A look is made for one set of names, so the two lists match.
        for ((name, value), (_, usual)) in own.params.iter().zip(shared.iter()) {
            if (value != usual || scene.has_param(object, name))
                && let Some(value) = param_value(value, &mut |_| None)
            {
                // A value that does not fit has been reported to the script that gave it.
                drop(scene.set_param(object, name, value));
            }
        }
    }
}
