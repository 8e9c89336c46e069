//! Buffers that grow to fit what is written to them.

use std::num::NonZeroU64;

use super::DrawError;
use super::graph::Gpu;

/// Offsets into a buffer are multiples of this, the most that any device asks for.
const ALIGNMENT: u64 = 256;

/// A uniform or storage buffer that is replaced by a larger one when it runs out.
pub(crate) struct GrowingBuffer {
    /// What it holds, in words that suit an error.
    what: &'static str,
    pub(crate) buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub(crate) fn new(device: &wgpu::Device, what: &'static str) -> Self {
        Self { what, buffer: create(device, what, 1 << 12) }
    }

    /// Makes room for `bytes`, and says whether the contents were lost by that.
    pub(crate) fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> Result<bool, DrawError> {
        if bytes <= self.buffer.size() {
            return Ok(false);
        }
        let limit = gpu.max_binding;
        if bytes > limit {
            return Err(DrawError::TooMuch { what: self.what, bytes, limit });
        }
        self.buffer = create(&gpu.device, self.what, bytes.next_power_of_two().min(limit));
        Ok(true)
    }
}

fn create(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    use wgpu::BufferUsages as Usage;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Room for data that lasts one frame.
///
/// Every queued write lands before the frame's commands run, so each gets a place of its own.
pub(crate) struct Scratch {
    storage: GrowingBuffer,
    used: u64,
}

/// A place in the [`Scratch`] buffer.
pub(crate) struct Written {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
}

impl Scratch {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self { storage: GrowingBuffer::new(device, "data for its passes"), used: 0 }
    }

    pub(crate) fn begin_frame(&mut self) {
        self.used = 0;
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.storage.buffer.size()
    }

    pub(crate) fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<Written, DrawError> {
        let size = (bytes.len() as u64).max(1).next_multiple_of(ALIGNMENT);
        // Earlier writes stay in the old buffer, which their bind groups keep alive.
        self.storage.reserve(gpu, self.used + size)?;
        let (buffer, offset) = (self.storage.buffer.clone(), self.used);
        self.used += size;
        // wgpu copies whole words only.
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        if !words.is_empty() {
            gpu.queue.write_buffer(&buffer, offset, words);
        }
        if !rest.is_empty() {
            let last: [u8; 4] = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
            gpu.queue.write_buffer(&buffer, offset + words.len() as u64, &last);
        }
        Ok(Written { buffer, offset, size })
    }
}

impl Written {
    pub(crate) fn binding(&self) -> wgpu::BindingResource<'_> {
        let (offset, size) = (self.offset, NonZeroU64::new(self.size));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset, size })
    }
}
