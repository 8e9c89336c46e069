//! Turns a scene into sorted lists of instanced draws.
//!
//! Nothing is bound for a single draw. Its number rides in the high bits of the instance index, and
//! from that the vertex shader looks up the part, the object and the pose in storage buffers.

mod build;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::build::{Builder, Inputs};
use super::Stats;
use super::cascades::CASCADES;
use super::graph::Gpu;
use super::store::Store;
use super::variants::{MeshPipelines, Variant};

/// The low bits of an instance index count instances. `mesh.wgsl` has the same number.
const INSTANCE_BITS: u32 = 12;
const MAX_INSTANCES: u32 = 1 << INSTANCE_BITS;
/// The sign bit stays clear, as some drivers hold the index in a signed number.
pub(crate) const MAX_DRAWS: usize = 1 << (31 - INSTANCE_BITS);

/// `Draw` in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawRecord {
    /// Where its objects start in the instance list.
    instances: u32,
    matrix_row: u32,
    skinned: u32,
    base_vertex: u32,
    morphs: u32,
    morph_targets: u32,
    first_weight: u32,
    outline: u32,
}

/// One instanced draw call.
#[derive(Clone, Copy)]
pub(crate) struct Command {
    /// What draws are sorted by, the dearest change of state first.
    order: u64,
    variant: Variant,
    model: u32,
    part: u32,
    draw: u32,
    instances: u32,
}

/// What one view draws.
#[derive(Default)]
pub(crate) struct Lists {
    /// The slots of the objects drawn. Each draw takes a run of them.
    pub(crate) instances: Vec<u32>,
    pub(crate) draws: Vec<DrawRecord>,
    pub(crate) opaque: Vec<Command>,
    /// Far to near.
    pub(crate) blended: Vec<Command>,
    pub(crate) outlined: Vec<Command>,
    pub(crate) shadows: [Vec<Command>; CASCADES],
}

/// What it takes to turn commands into draw calls.
pub(crate) struct Painter<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) store: &'a Store,
    pub(crate) pipelines: &'a mut MeshPipelines,
    pub(crate) stats: &'a mut Stats,
}

impl Painter<'_> {
    /// Draws the commands, each with the pipeline that `adapt` makes of its own.
    pub(crate) fn paint(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        commands: &[Command],
        adapt: fn(Variant) -> Variant,
    ) {
        let (mut bound_variant, mut bound_material, mut bound_page) = (None, None, None);
        for command in commands {
            let part = &self.store.model(command.model as usize).parts[command.part as usize];
            let (variant, block) = (adapt(command.variant), &part.block);
            if bound_variant.replace(variant) != Some(variant) {
                pass.set_pipeline(self.pipelines.get(self.gpu, variant));
            }
            let material = Some(part.material.serial);
            if bound_material.is_none() || (variant.uses_material() && bound_material != material) {
                pass.set_bind_group(2, &part.material.group, &[]);
                bound_material = material;
            }
            if bound_page.replace(block.page) != Some(block.page) {
                let page = self.store.geometry.page(block.page);
                pass.set_bind_group(3, &page.group, &[]);
                pass.set_vertex_buffer(0, page.buffer.slice(..));
                pass.set_index_buffer(page.buffer.slice(..), wgpu::IndexFormat::Uint32);
            }
            let first = command.draw << INSTANCE_BITS;
            let instances = first..first + command.instances;
            pass.draw_indexed(block.indices.clone(), block.base_vertex() as i32, instances);
            if variant.is_triangles() {
                let each = block.indices.len() as u64 / 3;
                self.stats.triangles += each * u64::from(command.instances);
            }
        }
        self.stats.draw_calls += commands.len() as u32;
    }
}
