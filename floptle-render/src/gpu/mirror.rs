//! Keeps GPU copies of CPU arrays, writing only what has changed.

use bytemuck::Pod;

use super::DrawError;
use super::buffer::GrowingBuffer;
use super::graph::Gpu;
use crate::Scene;
use crate::scene::tracked::Tracked;

/// The GPU's copy of a scene's objects and poses.
pub(crate) struct SceneMirror {
    pub(crate) records: TrackedMirror,
    pub(crate) palettes: TrackedMirror,
}

impl SceneMirror {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let mirror = |what| TrackedMirror {
            storage: GrowingBuffer::new(device, what),
            source: None,
            seen: 0,
        };
        Self { records: mirror("objects"), palettes: mirror("poses") }
    }

    /// Catches up with the scene, and says how many bytes that took.
    pub(crate) fn update(&mut self, gpu: &Gpu, scene: &Scene) -> Result<u64, DrawError> {
        Ok(self.records.update(gpu, &scene.records)?
            + self.palettes.update(gpu, &scene.palettes)?)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.records.storage.buffer.size() + self.palettes.storage.buffer.size()
    }
}

/// The copy of an array that tracks its own changes.
pub(crate) struct TrackedMirror {
    pub(crate) storage: GrowingBuffer,
    source: Option<u32>,
    seen: u64,
}

impl TrackedMirror {
    fn update<T: Pod>(&mut self, gpu: &Gpu, source: &Tracked<T>) -> Result<u64, DrawError> {
        let lost = self.storage.reserve(gpu, size_of_val(source.items()) as u64)?;
        if self.source.replace(source.identity()) != Some(source.identity()) || lost {
            self.seen = 0;
        }
        let mut written = 0;
        for run in source.changed_since(self.seen) {
            let offset = (run.start * size_of::<T>()) as u64;
            let bytes: &[u8] = bytemuck::cast_slice(&source.items()[run]);
            gpu.queue.write_buffer(&self.storage.buffer, offset, bytes);
            written += bytes.len() as u64;
        }
        self.seen = source.revision();
        Ok(written)
    }
}

/// The copy of an array that is built afresh each frame, and often comes out the same.
pub(crate) struct ComparedMirror {
    pub(crate) storage: GrowingBuffer,
    sent: Vec<u8>,
}

impl ComparedMirror {
    pub(crate) fn new(device: &wgpu::Device, what: &'static str) -> Self {
        Self { storage: GrowingBuffer::new(device, what), sent: Vec::new() }
    }

    /// Catches up with `bytes`, and says how many were written.
    pub(crate) fn update(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<u64, DrawError> {
        if self.sent.starts_with(bytes) {
            return Ok(0);
        }
        self.storage.reserve(gpu, bytes.len() as u64)?;
        gpu.queue.write_buffer(&self.storage.buffer, 0, bytes);
        self.sent.clear();
        self.sent.extend_from_slice(bytes);
        Ok(bytes.len() as u64)
    }
}
