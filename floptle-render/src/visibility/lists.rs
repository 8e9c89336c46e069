//! What one point of view draws.
//!
//! Nothing is bound for a single draw. Its number rides in the high bits of the instance index, and
//! from that the vertex shader looks up the mesh, the object and the pose in storage buffers.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use crate::Layers;
use crate::store::{ComparedMirror, Variant};

/// One of the camera's lists of draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The solid parts, with those that share state together.
    Opaque,
    /// The parts that blend or read what is behind them, from far to near.
    Translucent,
    /// Every part of the outlined objects. `Fragment.tint` is the outline's colour.
    Outlined,
}

/// A point of view of a pass's own, for [`Frame::cull`](crate::graph::Frame::cull).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Culling {
    /// From positions that are relative to the view's camera.
    pub clip_from_world: Mat4,
    /// What it shows.
    pub layers: Layers,
    /// Whether it takes only what casts a shadow.
    pub casters_only: bool,
    /// How far in front of a perspective matrix it looks, if that is short of the far plane.
    pub reach: Option<f32>,
}

impl Culling {
    /// Every visible part that the matrix shows, but for view models.
    pub const fn new(clip_from_world: Mat4) -> Self {
        Self { clip_from_world, layers: Layers::ALL, casters_only: false, reach: None }
    }

    /// The same, of what is in these layers.
    #[must_use]
    pub const fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// The same, of what is no further than this in front of a perspective matrix.
    #[must_use]
    pub const fn within(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// The same, of what casts a shadow.
    #[must_use]
    pub const fn of_casters(self) -> Self {
        Self { casters_only: true, ..self }
    }
}

/// `Draw` in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawRecord {
    pub(super) instances: u32,
    pub(super) first: u32,
    pub(super) copies: u32,
    pub(super) matrix_row: u32,
    pub(super) vertices: u32,
    pub(super) vertex_count: u32,
    pub(super) lists: u32,
    pub(super) morph_targets: u32,
    pub(super) first_weight: u32,
    pub(super) outline: u32,
    pub(super) scatter: u32,
    pub(super) steps: u32,
    pub(super) sink: f32,
}

/// One instanced draw call.
#[derive(Clone, Copy)]
pub(crate) struct Command {
    /// What draws are sorted by, the dearest change of state first.
    pub(super) order: u64,
    pub(crate) variant: Variant,
    pub(crate) group: u32,
    pub(crate) part: u32,
    /// Its detail level, where 0 is the full mesh.
    pub(crate) level: u8,
    /// How many instances each item is.
    pub(crate) per_item: u32,
    /// Its first record. One that has more instances than a record counts has several in a row.
    pub(crate) draw: u32,
    /// Its objects, as items of the whole list.
    pub(crate) first_item: u32,
    pub(crate) items: u32,
}

pub(crate) struct Lists {
    /// The slots of the objects drawn, or a scatter's batches, each below its step of detail. Each
    /// draw takes a run of them.
    pub(super) instances: Vec<u32>,
    pub(super) draws: Vec<DrawRecord>,
    /// For each [`Phase`].
    pub(crate) phases: [Vec<Command>; 3],
    /// How far in front of the camera each item of the translucent phase is.
    pub(crate) distances: Vec<f32>,
    /// The GPU's copies of `draws` and `instances`.
    pub(crate) mirrors: [ComparedMirror; 2],
}

impl Lists {
    /// The low bits of an instance index count instances. `mesh.wgsl` has the same number.
    pub(crate) const INSTANCE_BITS: u32 = 12;
    /// The low bits of a word of `instances` are a slot. `mesh.wgsl` has the same number.
    pub(crate) const SLOT_BITS: u32 = 22;
    pub(crate) const SLOT_MASK: u32 = (1 << Self::SLOT_BITS) - 1;
    /// The sign bit stays clear, as some drivers hold the index in a signed number.
    pub(crate) const MAX_DRAWS: usize = 1 << (31 - Self::INSTANCE_BITS);

    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let (instances, draws, phases, distances) = Default::default();
        let mirrors = ["draws", "objects in sight"].map(|what| ComparedMirror::new(device, what));
        Self { instances, draws, phases, distances, mirrors }
    }

    /// Sends what differs from the last frame, and says how many bytes that was.
    pub(crate) fn upload(&mut self, gpu: &crate::graph::Gpu) -> Result<u64, crate::DrawError> {
        if self.draws.len() >= Self::MAX_DRAWS {
            return Err(crate::DrawError::TooManyDraws);
        }
        let [draws, instances] = &mut self.mirrors;
        Ok(draws.update(gpu, bytemuck::cast_slice(&self.draws))?
            + instances.update(gpu, &self.instances)?)
    }
}
