//! One view's schedule, and the textures and buffers that carry it out.

use std::sync::{Arc, OnceLock, Weak};

use super::plan::{Access, Plan, Slot, Use};
use super::resource::{Kind, Life};
use super::schedule::{GraphError, Schedule};
use super::{Gpu, Pass, Resource, level_view, texture_bytes};
use crate::store::{Bin, Retired};

/// How many frames memory is kept for a pass that has stopped, and may soon start again, as
/// shadows and motion blur do.
const IDLE_FRAMES: u32 = 120;

/// A texture or a buffer, as a pass gets it.
pub(super) struct Allocation {
    held: Held,
    /// The draw for which it was made.
    born: u64,
    /// `None` for the host's own.
    bin: Option<Bin>,
}

enum Held {
    /// With a view of each mip level of each layer, unless it has only one.
    Texture(wgpu::TextureView, Vec<OnceLock<wgpu::TextureView>>),
    Buffer(wgpu::Buffer),
}

impl Allocation {
    fn new(gpu: &Gpu, slot: Slot, resource: &Resource, born: u64) -> Self {
        use wgpu::BufferUsages as Usage;
        let held = match &resource.kind {
            Kind::Texture(shape) => {
                let ([width, height], layers) = (shape.size, shape.layers.unwrap_or(1));
                let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                    label: Some(slot.0),
                    size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
                    mip_level_count: shape.mips,
                    sample_count: shape.samples,
                    dimension: wgpu::TextureDimension::D2,
                    format: shape.format,
                    usage: shape.usage(),
                    view_formats: &[],
                    texture_binding_view_dimension: None,
                });
                let dimension = shape.layers.map(|_| wgpu::TextureViewDimension::D2Array);
                let view = texture
                    .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
                let levels =
                    if shape.layers.is_none() && shape.mips == 1 { 0 } else { layers * shape.mips };
                Held::Texture(view, vec![OnceLock::new(); levels as usize])
            }
            Kind::Buffer(bytes) => {
                let drawing = Usage::VERTEX | Usage::INDEX | Usage::INDIRECT;
                let usage =
                    Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST | drawing;
                Held::Buffer(gpu.buffer(slot.0, *bytes, usage))
            }
            Kind::HostTexture(view) => Held::Texture(view.clone(), Vec::new()),
            Kind::HostBuffer(buffer) => Held::Buffer(buffer.clone()),
        };
        Self { held, born, bin: (resource.life != Life::Imported).then(|| gpu.bin.clone()) }
    }

    pub(super) fn view(&self) -> Option<&wgpu::TextureView> {
        if let Held::Texture(view, _) = &self.held { Some(view) } else { None }
    }

    pub(super) fn buffer(&self) -> Option<&wgpu::Buffer> {
        if let Held::Buffer(buffer) = &self.held { Some(buffer) } else { None }
    }

    pub(super) fn level(&self, mip: u32, layer: u32) -> Option<&wgpu::TextureView> {
        let Held::Texture(view, levels) = &self.held else { return None };
        let (texture, mips) = (view.texture(), view.texture().mip_level_count());
        if levels.is_empty() {
            return ((mip, layer) == (0, 0)).then_some(view);
        }
        let level = levels
            .get(layer.checked_mul(mips)? as usize..)?
            .get(mip as usize)
            .filter(|_| mip < mips)?;
        Some(level.get_or_init(|| level_view(texture, mip, layer)))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // A browser would otherwise keep every size that a window is dragged through.
        self.bin.iter().for_each(|bin| {
            bin.add(match &self.held {
                Held::Texture(view, _) => Retired::Texture(view.texture().clone()),
                Held::Buffer(buffer) => Retired::Buffer(buffer.clone()),
            });
        });
    }
}

/// Who has an allocation in common.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// Every view's nth of that shape, as views are drawn one after another.
    All(usize),
    Scene(u64, Slot),
    View(u64, usize, Slot),
}

/// Every allocation that some view holds.
#[derive(Default)]
pub(crate) struct Pool(Vec<(Owner, Resource, Weak<Allocation>)>);

impl Pool {
    pub(crate) fn bytes(&self) -> u64 {
        let bytes = |held: Arc<Allocation>| match &held.held {
            Held::Texture(view, _) => texture_bytes(view.texture()),
            Held::Buffer(buffer) => buffer.size(),
        };
        self.0.iter().filter_map(|it| it.2.upgrade()).filter(|it| it.bin.is_some()).map(bytes).sum()
    }
}

/// One view's schedule and memory. They are made anew only when a pass declares something else.
#[derive(Default)]
pub(crate) struct Targets {
    uses: Vec<Use>,
    schedule: Schedule,
    allocations: Vec<Arc<Allocation>>,
    spare: Vec<Arc<Allocation>>,
    spare_frames_left: u32,
    size: [u32; 2],
    draw: u64,
}

/// How one pass sees one slot.
#[derive(Clone, Copy)]
pub(super) struct Wired<'a> {
    pub(super) slot: Slot,
    pub(super) access: &'a Access,
    pub(super) input: Option<&'a Allocation>,
    pub(super) output: Option<&'a Allocation>,
}

impl<'a> Wired<'a> {
    pub(super) fn side(self, is_written: bool) -> Option<&'a Allocation> {
        if is_written { self.output } else { self.input }
    }

    pub(super) fn either(self) -> Option<&'a Allocation> {
        self.output.or(self.input)
    }
}

impl Targets {
    /// `draw` counts the renderer's draws, and `scene` and `view` tell this view from every other.
    pub(crate) fn plan(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        passes: &[Box<dyn Pass>],
        plan: &mut Plan,
        (draw, scene, view): (u64, u64, usize),
    ) -> Result<(), GraphError> {
        self.draw = draw;
        plan.uses.clear();
        // Backwards, so that a pass can see what those after it want.
        for (pass, own) in passes.iter().enumerate().rev() {
            (plan.pass, plan.stage) = (pass, own.stage());
            own.declare(plan);
        }
        plan.uses.reverse();
        if *plan.uses == self.uses {
            self.spare_frames_left = self.spare_frames_left.saturating_sub(1);
            self.spare.retain(|_| self.spare_frames_left > 0);
            return Ok(());
        }
        let name = |pass: usize| passes[pass].name().to_owned();
        for own in &*plan.uses {
            if let Access::Create(resource) = &own.access {
                let misuse =
                    |cause| GraphError::Misuse { pass: name(own.pass), slot: own.slot.0, cause };
                resource.check(gpu).map_err(misuse)?;
            }
        }
        self.schedule = Schedule::new(plan.uses, &name)?;
        self.uses.clone_from(plan.uses);

        let (resources, old) = (&self.schedule.resources, std::mem::take(&mut self.allocations));
        pool.0.retain(|it| it.2.strong_count() > 0);
        for (at, (slot, resource)) in resources.iter().enumerate() {
            let owner = match resource.life {
                Life::Transient => {
                    Owner::All(resources[..at].iter().filter(|it| it.1 == *resource).count())
                }
                Life::Shared => Owner::Scene(scene, *slot),
                Life::Kept | Life::Imported => Owner::View(scene, view, *slot),
            };
            let held = pool
                .0
                .iter()
                .find(|it| it.0 == owner && it.1 == *resource)
                .and_then(|it| it.2.upgrade());
            self.allocations.push(held.unwrap_or_else(|| {
                let fresh = Arc::new(Allocation::new(gpu, *slot, resource, draw));
                pool.0.push((owner, resource.clone(), Arc::downgrade(&fresh)));
                fresh
            }));
        }
        self.spare.extend(old);
        self.spare.retain(|old| {
            old.bin.is_some() && !self.allocations.iter().any(|it| Arc::ptr_eq(it, old))
        });
        if std::mem::replace(&mut self.size, plan.view.scene_size()) != plan.view.scene_size() {
            self.spare.clear();
        }
        // The oldest go first, so that a setting which keeps changing cannot pile them up.
        self.spare.drain(..self.spare.len().saturating_sub(4));
        self.spare_frames_left = IDLE_FRAMES;
        Ok(())
    }

    /// The passes to run.
    pub(super) fn order(&self) -> &[usize] {
        &self.schedule.order
    }

    pub(super) fn is_new(&self, allocation: &Allocation) -> bool {
        allocation.born == self.draw
    }

    pub(super) fn wired(&self, pass: usize) -> impl Iterator<Item = Wired<'_>> {
        let own = self.uses.iter().zip(&self.schedule.wiring).filter(move |it| it.0.pass == pass);
        own.map(|(Use { slot, access, .. }, wiring)| {
            let [input, output] =
                [wiring.input, wiring.output].map(|at| at.map(|at| &*self.allocations[at]));
            Wired { slot: *slot, access, input, output }
        })
    }
}
