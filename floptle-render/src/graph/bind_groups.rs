//! Keeps one frame's bind groups for the next, which nearly always asks for the same ones.

use wgpu::{BindGroup, BindGroupLayout, BindingResource};

use super::Gpu;

/// The groups in the order that a frame asks for them, each under what it binds.
#[derive(Default)]
pub(crate) struct BindGroups {
    kept: Vec<(BindGroupLayout, Vec<Held>, BindGroup)>,
    asked: usize,
}

enum Held {
    Buffer(wgpu::Buffer, u64, Option<wgpu::BufferSize>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    /// Something that is not compared, and so is bound anew each time.
    Other,
}

impl Held {
    fn new(resource: &BindingResource) -> Self {
        match *resource {
            BindingResource::Buffer(ref it) => Self::Buffer(it.buffer.clone(), it.offset, it.size),
            BindingResource::TextureView(view) => Self::View(view.clone()),
            BindingResource::Sampler(sampler) => Self::Sampler(sampler.clone()),
            _ => Self::Other,
        }
    }

    fn is(&self, resource: &BindingResource) -> bool {
        match (self, resource) {
            (Self::Buffer(buffer, offset, size), BindingResource::Buffer(it)) => {
                (buffer, *offset, *size) == (it.buffer, it.offset, it.size)
            }
            (Self::View(view), BindingResource::TextureView(other)) => view == *other,
            (Self::Sampler(sampler), BindingResource::Sampler(other)) => sampler == *other,
            _ => false,
        }
    }
}

impl BindGroups {
    /// A group whose bindings are numbered from `first`.
    pub(crate) fn next(
        &mut self,
        gpu: &Gpu,
        layout: &BindGroupLayout,
        first: u32,
        resources: &[BindingResource],
    ) -> BindGroup {
        let at = self.asked;
        self.asked += 1;
        let is_it = |(own, held, _): &(BindGroupLayout, Vec<Held>, _)| {
            own == layout
                && held.len() == resources.len()
                && held.iter().zip(resources).all(|(a, b)| a.is(b))
        };
        if !self.kept.get(at).is_some_and(is_it) {
            let fresh = (
                layout.clone(),
                resources.iter().map(Held::new).collect(),
                gpu.bind(layout, first, resources),
            );
            match self.kept.get_mut(at) {
                Some(old) => *old = fresh,
                None => self.kept.push(fresh),
            }
        }
        self.kept[at].2.clone()
    }

    /// Lets go of those that this frame did not use, and so of their textures.
    pub(crate) fn end_frame(&mut self) {
        self.kept.truncate(std::mem::take(&mut self.asked));
    }
}
