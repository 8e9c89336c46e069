use std::sync::Arc;

use floptle_model::{MeshData, Model};
use glam::DVec3;

use crate::components::ColliderShape;
use crate::{Component, Edit, Error, NodeId, NodeModel, Rgba, Setter, State, component};

component! {
    /// A mesh of the script's own, in place of the node's model.
    pub struct Mesh("mesh") {
        /// Its corners.
        positions: Vec<DVec3> = Vec::new(),
        /// Three corners for each, counted from 1, anticlockwise. With none, each three positions make one.
        triangles: Vec<u32> = Vec::new() => 0.0..=4e9,
        /// One for each position, or none to have them worked out.
        normals: Vec<DVec3> = Vec::new(),
        /// One for each position, or none.
        colors: Vec<Rgba> = Vec::new(),
        /// One for each position, or none. Their z is unused.
        uvs: Vec<DVec3> = Vec::new(),
    }
}

impl Component for Mesh {
    const SETTER: Setter = Setter::Replace;

    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        let narrow = |all: &[DVec3]| all.iter().map(|each| each.as_vec3().into()).collect();
        let indices = self.triangles.iter().map(|corner| corner.checked_sub(1));
        let mesh = MeshData {
            positions: narrow(&self.positions),
            normals: narrow(&self.normals),
            uvs: self.uvs.iter().map(|uv| uv.as_vec3().truncate().into()).collect(),
            colors: self.colors.iter().map(|color| color.to_linear().to_array()).collect(),
            indices: indices.collect::<Option<_>>().ok_or("triangles count positions from 1")?,
            ..MeshData::default()
        };
        let model = Arc::new(Model::from_mesh(mesh, Default::default()).map_err(Error::new)?);
        edit.state.set_model(edit.node, Some(NodeModel::new(model, "", ColliderShape::Box)));
        Ok(())
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        state.set_model(node, None);
    }
}
