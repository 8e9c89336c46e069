//! Vertices and indices, raw and checked.

use std::sync::Arc;

use glam::Vec3;

use crate::{Bounds, ModelError};

/// What a list of indices draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Three indices each, anticlockwise from the front.
    #[default]
    Triangles,
    /// Two indices each, one pixel wide.
    Lines,
    /// One index each, one pixel in size.
    Points,
}

/// Raw vertices. Each list but `positions` is either empty or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// What the indices draw.
    pub topology: Topology,
    /// Which vertices to draw. If empty, all of them in order.
    pub indices: Vec<u32>,
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// If empty, triangles are shaded flat, and lines and points are unlit.
    pub normals: Vec<[f32; 3]>,
    /// With handedness last. If empty, a normal texture follows the texture coordinates.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, from the top left.
    pub uvs: Vec<[f32; 2]>,
    /// More texture coordinates, as for a light map.
    pub second_uvs: Vec<[f32; 2]>,
    /// Vertex paint: linear red, green, blue and alpha, from 0 to 1.
    pub colors: Vec<[f32; 4]>,
    /// Indices into the [`Skin::joints`](crate::Skin::joints) of the node that draws the mesh.
    pub joints: Vec<[u16; 4]>,
    /// How much each joint pulls. They are scaled to add up to 1.
    pub weights: Vec<[f32; 4]>,
    /// Other shapes that a pose's weights mix in.
    pub morph_targets: Vec<MorphTarget>,
    /// Fewer triangles of the same vertices, from fine to coarse. Only drawing uses them.
    pub detail_levels: Vec<DetailLevel>,
    #[doc(hidden)]
    pub _more: crate::More,
}

/// A mesh's triangles as they are drawn from far away.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DetailLevel {
    /// Three for each triangle. With none, the mesh is left out.
    pub indices: Vec<u32>,
    /// About how far it strays from the full mesh, in the mesh's units.
    pub error: f32,
}

/// Offsets that are added to a mesh's vertices in proportion to a weight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// One for each vertex, or none.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, or none.
    pub normals: Vec<[f32; 3]>,
}

/// [`MeshData`] that has been checked and measured, and so is safe to hand to a GPU. Clones share
/// their vertices, on the GPU too.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub(crate) data: Arc<MeshData>,
    /// A copy for drawing alone. It has more vertices, and how many depends on rounding in an
    /// export, so gameplay must not see it.
    pub(super) with_tangents: Option<Arc<MeshData>>,
    bounds: Bounds,
    joint_bounds: Vec<Bounds>,
    /// How far all its morph targets together can move a vertex along each axis.
    pub(crate) morph_reach: Vec3,
}

impl Geometry {
    /// The most bytes that one geometry may take on the GPU: WebGPU's default binding size.
    pub const MAX_BYTES: u64 = 128 << 20;

    /// Checks the data, fills in the indices if there are none, and evens out the skin weights.
    ///
    /// # Errors
    /// If a list has the wrong length, an index is out of range, a position is not finite, or the
    /// whole is past [`Geometry::MAX_BYTES`].
    pub fn new(data: MeshData) -> Result<Self, ModelError> {
        Self::named(data, &|| "the mesh".into())
    }

    pub(crate) fn named(
        mut data: MeshData,
        place: &dyn Fn() -> String,
    ) -> Result<Self, ModelError> {
        data.check().map_err(|cause| ModelError::invalid(place(), cause))?;
        data.complete_indices();
        if data.gpu_bytes() > Self::MAX_BYTES {
            let (what, limit) = ("MiB of vertices in one mesh", Self::MAX_BYTES >> 20);
            return Err(ModelError::TooLarge { what, limit });
        }
        data.even_out_weights();

        let reach = data.morph_reach();
        let grow =
            |bounds: Bounds| Bounds { min: bounds.min + reach.min, max: bounds.max + reach.max };
        let bounds = grow(Bounds::of_positions(&data.positions));
        let joint_bounds = data.joint_bounds().into_iter().map(grow).collect();
        Ok(Self {
            data: data.into(),
            with_tangents: None,
            bounds,
            joint_bounds,
            morph_reach: reach.size(),
        })
    }

    /// The vertices and indices.
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The same, as its clones share them.
    pub fn shared_data(&self) -> &Arc<MeshData> {
        &self.data
    }

    /// What a renderer draws: the same, but with any tangents that were [made](Self::with_tangents).
    pub fn drawn_data(&self) -> &Arc<MeshData> {
        self.with_tangents.as_ref().unwrap_or(&self.data)
    }

    /// The box around the vertices, for any morph weights from 0 to 1.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles it has, which is none if it draws lines or points.
    pub fn triangles(&self) -> usize {
        if self.data.topology == Topology::Triangles { self.data.indices.len() / 3 } else { 0 }
    }

    /// For each joint up to the last one used, the box around the vertices that it pulls.
    pub(crate) fn joint_bounds(&self) -> &[Bounds] {
        &self.joint_bounds
    }
}

impl MeshData {
    /// The most detail levels that a mesh may have.
    pub const MAX_DETAIL_LEVELS: usize = 15;

    /// Its own indices, and then those of each detail level.
    pub fn index_lists(&self) -> impl Iterator<Item = &[u32]> {
        let levels = self.detail_levels.iter().map(|level| &level.indices[..]);
        std::iter::once(&self.indices[..]).chain(levels)
    }

    /// What it takes on a GPU, where each morph target has both its lists.
    pub(super) fn gpu_bytes(&self) -> u64 {
        let words = (self.positions.len() + self.normals.len()) * 3
            + (self.uvs.len() + self.second_uvs.len() + self.joints.len()) * 2
            + (self.tangents.len() + self.colors.len() + self.weights.len()) * 4
            + self.index_lists().map(<[u32]>::len).sum::<usize>();
        (words as u64 + self.positions.len() as u64 * self.morph_targets.len() as u64 * 6) * 4
    }

    fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        let offsets = || self.morph_targets.iter().flat_map(|t| [&t.positions, &t.normals]);
        let lists = [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("texture coordinates", self.uvs.len()),
            ("second texture coordinates", self.second_uvs.len()),
            ("colours", self.colors.len()),
            ("sets of joints", self.joints.len()),
            ("sets of weights", self.weights.len()),
        ];
        let mut lists =
            lists.into_iter().chain(offsets().map(|list| ("morph offsets", list.len())));
        if let Some((name, length)) = lists.find(|&(_, length)| length != 0 && length != count) {
            return Err(format!("it has {count} positions but {length} {name}"));
        }
        if self.joints.len() != self.weights.len() {
            return Err("it has joints without weights, or weights without joints".into());
        }
        let is_level = |it: &DetailLevel| it.indices.len().is_multiple_of(3) && it.error >= 0.0;
        let room = if self.topology == Topology::Triangles { Self::MAX_DETAIL_LEVELS } else { 0 };
        if self.detail_levels.len() > room || !self.detail_levels.iter().all(is_level) {
            return Err(
                "it may have 15 detail levels, of whole triangles and with errors from 0".into()
            );
        }
        if let Some(index) = self.index_lists().flatten().find(|&&index| index as usize >= count) {
            return Err(format!("index {index} is out of range, as it has {count} vertices"));
        }
        let mut places = offsets().chain([&self.positions]).flat_map(|list| list.as_flattened());
        if !places.all(|number| number.is_finite()) {
            return Err("a position is not a finite number".into());
        }
        Ok(())
    }

    fn complete_indices(&mut self) {
        if self.indices.is_empty() {
            self.indices.extend(0..self.positions.len() as u32);
        }
        let corners = match self.topology {
            Topology::Triangles => 3,
            Topology::Lines => 2,
            Topology::Points => 1,
        };
        self.indices.truncate(self.indices.len() / corners * corners);
    }

    fn even_out_weights(&mut self) {
        for (weights, joints) in self.weights.iter_mut().zip(&mut self.joints) {
            *weights = weights.map(|weight| if weight > 0.0 { weight } else { 0.0 });
            let sum: f32 = weights.iter().sum();
            *weights =
                if sum.is_normal() { weights.map(|w| w / sum) } else { [1.0, 0.0, 0.0, 0.0] };
            // Exporters leave any number in a joint that has no pull.
            *joints = std::array::from_fn(|i| if weights[i] > 0.0 { joints[i] } else { 0 });
        }
    }

    /// How far all the morph targets together can move a vertex each way.
    fn morph_reach(&self) -> Bounds {
        let still = Bounds { min: Vec3::ZERO, max: Vec3::ZERO };
        self.morph_targets.iter().fold(still, |sum, target| {
            let own =
                target.positions.iter().copied().map(Vec3::from).fold(still, Bounds::including);
            Bounds { min: sum.min + own.min, max: sum.max + own.max }
        })
    }

    fn joint_bounds(&self) -> Vec<Bounds> {
        let used = self.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
        let mut bounds = vec![Bounds::EMPTY; used];
        for ((joints, weights), &position) in
            self.joints.iter().zip(&self.weights).zip(&self.positions)
        {
            for (&joint, _) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                let own = &mut bounds[usize::from(joint)];
                *own = own.including(position.into());
            }
        }
        bounds
    }
}
