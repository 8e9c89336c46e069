//! Keeps GPU copies of CPU arrays, writing only what has changed.

use bytemuck::Pod;

use crate::graph::{Gpu, GrowingBuffer};
use crate::scene::tracked::Tracked;
use crate::visibility::Lists;
use crate::{DrawError, Scene};

/// The GPU's copy of a scene's objects and poses.
pub(crate) struct SceneMirror {
    pub(crate) places: TrackedMirror,
    pub(crate) records: TrackedMirror,
    pub(crate) palettes: TrackedMirror,
    pub(crate) params: TrackedMirror,
}

impl SceneMirror {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let mirror = |what| TrackedMirror { storage: GrowingBuffer::new(device, what), seen: 0 };
        Self {
            places: mirror("positions"),
            records: mirror("objects"),
            palettes: mirror("poses"),
            params: mirror("parameters"),
        }
    }

    /// Catches up with the scene, and says how many bytes that took.
    pub(crate) fn update(&mut self, gpu: &Gpu, scene: &Scene) -> Result<u64, DrawError> {
        if scene.objects.len() > Lists::SLOT_MASK as usize {
            let [bytes, limit] = [scene.objects.len(), Lists::SLOT_MASK as usize]
                .map(|count| (count * size_of_val(&scene.records.items()[0])) as u64);
            return Err(DrawError::TooMuch { what: "objects", bytes, limit });
        }
        Ok(self.places.update(gpu, &scene.places)?
            + self.records.update(gpu, &scene.records)?
            + self.palettes.update(gpu, &scene.palettes)?
            + self.params.update(gpu, &scene.params.entries)?)
    }

    pub(crate) fn bytes(&self) -> u64 {
        let mirrors = [&self.places, &self.records, &self.palettes, &self.params];
        mirrors.iter().map(|mirror| mirror.storage.buffer.size()).sum()
    }
}

/// The copy of an array that tracks its own changes.
pub(crate) struct TrackedMirror {
    pub(crate) storage: GrowingBuffer,
    seen: u64,
}

impl TrackedMirror {
    fn update<T: Pod>(&mut self, gpu: &Gpu, source: &Tracked<T>) -> Result<u64, DrawError> {
        if self.storage.reserve(gpu, size_of_val(source.items()) as u64)? {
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
    sent: Vec<u32>,
}

impl ComparedMirror {
    pub(crate) fn new(device: &wgpu::Device, what: &'static str) -> Self {
        Self { storage: GrowingBuffer::new(device, what), sent: Vec::new() }
    }

    /// Catches up with `words`, and says how many bytes were written.
    pub(crate) fn update(&mut self, gpu: &Gpu, words: &[u32]) -> Result<u64, DrawError> {
        // With no early exit this is vectorised, while `memcmp` in a page takes a byte at a time.
        let differences = self.sent.iter().zip(words).fold(0, |all, (old, new)| all | (old ^ new));
        if differences == 0 && self.sent.len() >= words.len() {
            return Ok(0);
        }
        let bytes: &[u8] = bytemuck::cast_slice(words);
        self.storage.reserve(gpu, bytes.len() as u64)?;
        gpu.queue.write_buffer(&self.storage.buffer, 0, bytes);
        self.sent.clear();
        self.sent.extend_from_slice(words);
        Ok(bytes.len() as u64)
    }
}
