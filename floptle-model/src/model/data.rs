//! The plain parts from which a model is built.

use glam::Affine3A;

use super::{Geometry, Material, MaterialVariant};
use crate::{Clip, Light, Projection, Transform};

/// Everything in a model, for [`Model::new`](crate::Model::new) to check.
#[derive(Clone, Debug, Default)]
pub struct ModelData {
    /// The tree of nodes, in any order.
    pub nodes: Vec<Node>,
    /// What the nodes draw.
    pub meshes: Vec<Mesh>,
    /// The skeletons that bend meshes.
    pub skins: Vec<Skin>,
    /// The animations.
    pub clips: Vec<Clip>,
    /// For each mesh, the names of its morph targets. Any may be left out.
    pub morph_names: Vec<Vec<String>>,
    /// Other sets of materials to choose from.
    pub variants: Vec<MaterialVariant>,
    #[doc(hidden)]
    pub _more: crate::More,
}

/// A named place in a model, which may draw a mesh or serve as a joint.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The name, which may be empty and need not be unique.
    pub name: String,
    /// An index into [`ModelData::nodes`].
    pub parent: Option<usize>,
    /// Its place within the parent, at rest.
    pub transform: Transform,
    /// An index into [`ModelData::meshes`].
    pub mesh: Option<usize>,
    /// An index into [`ModelData::skins`]. A skinned mesh follows its joints, not this node.
    pub skin: Option<usize>,
    /// The weights of the mesh's morph targets at rest. Any that are left out are 0.
    pub weights: Vec<f32>,
    /// A light in this node's space. See [`Model::lights`](crate::Model::lights).
    pub light: Option<Light>,
    /// The lens of a camera here, which looks along the node's -Z.
    pub camera: Option<Projection>,
    /// Whether it and all below it start out of sight. See [`Model::hidden_nodes`](crate::Model::hidden_nodes).
    pub is_hidden: bool,
    /// Its custom properties, as the text of a JSON object.
    pub extras: Option<String>,
    #[doc(hidden)]
    pub _more: crate::More,
}

/// Surfaces that move together.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// One for each material.
    pub primitives: Vec<Primitive>,
}

impl Mesh {
    /// How many morph weights a node that draws this mesh has.
    pub fn morph_targets(&self) -> usize {
        let counts = self.primitives.iter().map(|each| each.geometry.data().morph_targets.len());
        counts.max().unwrap_or(0)
    }
}

/// A surface of one material.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// Its shape.
    pub geometry: Geometry,
    /// Its look.
    pub material: Material,
}

/// A skeleton.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Indices into [`ModelData::nodes`].
    pub joints: Vec<usize>,
    /// For each joint, the matrix from the mesh's space to the joint's. Any that are left out are
    /// the identity.
    pub inverse_binds: Vec<Affine3A>,
    #[doc(hidden)]
    pub _more: crate::More,
}
