//! A mesh that can be rewritten.

use std::sync::Arc;

use super::{Shared, compared_by_address};
use crate::{Bounds, Geometry, MeshData, ModelError};

/// A mesh that can be rewritten. A change reaches the very next frame, ahead of any load.
///
/// It has no skeleton, so its joints and morph targets are ignored.
///
/// ```
/// use floptle_render::{MaterialHandle, MeshHandle, Scene, Shape};
///
/// let water = MeshHandle::new(Shape::Plane.mesh())?;
/// let mut scene = Scene::new();
/// scene.add_mesh(&water, &MaterialHandle::default());
/// water.edit_vertices(|vertices| vertices.positions[0][1] = 0.25);
/// assert_eq!(water.bounds().max.y, 0.25);
/// # Ok::<(), floptle_render::ModelError>(())
/// ```
#[derive(Clone)]
pub struct MeshHandle(pub(crate) Arc<Shared<MeshState>>);

compared_by_address!(MeshHandle);

pub(crate) struct MeshState {
    pub(crate) data: Arc<MeshData>,
    pub(crate) bounds: Bounds,
    /// How many times the indices have been replaced.
    pub(crate) index_revision: u32,
}

/// The lists of a mesh's vertices. Those that it lacks are empty.
#[derive(Debug)]
#[non_exhaustive]
pub struct Vertices<'a> {
    /// As [`MeshData::positions`].
    pub positions: &'a mut [[f32; 3]],
    /// As [`MeshData::normals`].
    pub normals: &'a mut [[f32; 3]],
    /// As [`MeshData::tangents`].
    pub tangents: &'a mut [[f32; 4]],
    /// As [`MeshData::uvs`].
    pub uvs: &'a mut [[f32; 2]],
    /// As [`MeshData::second_uvs`].
    pub second_uvs: &'a mut [[f32; 2]],
    /// As [`MeshData::colors`].
    pub colors: &'a mut [[f32; 4]],
}

impl MeshHandle {
    /// Checks a mesh and takes it.
    ///
    /// # Errors
    /// As [`Geometry::new`].
    pub fn new(mesh: MeshData) -> Result<Self, ModelError> {
        Ok(Self::from(&Geometry::new(mesh)?))
    }

    /// Replaces the whole mesh, with one of any size. The vertices are shared, and not copied.
    pub fn set(&self, geometry: &Geometry) {
        let mut state = self.0.write();
        (state.data, state.bounds) = (Arc::clone(geometry.shared_data()), geometry.bounds());
        state.index_revision = state.index_revision.wrapping_add(1);
    }

    /// Changes the vertices, and keeps their number and the indices. `edit` must not use this handle.
    pub fn edit_vertices(&self, edit: impl FnOnce(Vertices)) {
        let mut state = self.0.write();
        let MeshData { positions, normals, tangents, uvs, second_uvs, colors, .. } =
            Arc::make_mut(&mut state.data);
        edit(Vertices { positions, normals, tangents, uvs, second_uvs, colors });
        state.bounds = Bounds::of_positions(positions);
    }

    /// The vertices and indices as they are now.
    pub fn data(&self) -> Arc<MeshData> {
        Arc::clone(&self.0.read().data)
    }

    /// The box around the vertices.
    pub fn bounds(&self) -> Bounds {
        self.0.read().bounds
    }
}

impl From<&Geometry> for MeshHandle {
    fn from(geometry: &Geometry) -> Self {
        let (data, bounds) = (Arc::clone(geometry.shared_data()), geometry.bounds());
        Self(Arc::new(Shared::new(MeshState { data, bounds, index_revision: 0 })))
    }
}
