//! Buffers that grow to fit what is written to them.

use std::num::NonZeroU64;

use super::Gpu;
use crate::DrawError;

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

    pub(crate) fn whole(&self) -> Span {
        Span { buffer: self.buffer.clone(), offset: 0, size: self.buffer.size() }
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
    super::context::buffer(device, label, size, Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST)
}

/// Room for data that lasts one frame.
///
/// Every queued write lands before the frame's commands run, so each gets a place of its own. They
/// are gathered and sent as one, since a browser charges more for a call than for its bytes.
pub(crate) struct Scratch {
    storage: GrowingBuffer,
    /// What goes after the bytes that have been sent.
    unsent: Vec<u8>,
    sent: u64,
}

/// Bytes that have been [written](super::Frame::write) for this frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
}

impl Scratch {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let storage = GrowingBuffer::new(device, "data for its passes");
        Self { storage, unsent: Vec::new(), sent: 0 }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.storage.buffer.size()
    }

    pub(crate) fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<Span, DrawError> {
        if bytes.is_empty() {
            return Ok(Span { buffer: gpu.zeros.clone(), offset: 0, size: ALIGNMENT });
        }
        let size = (bytes.len() as u64).next_multiple_of(ALIGNMENT);
        let offset = self.sent + self.unsent.len() as u64;
        if offset + size > self.bytes() {
            // Earlier writes stay in the old buffer, which their bind groups keep alive.
            self.send(gpu);
            self.storage.reserve(gpu, offset + size)?;
        }
        let end = self.unsent.len() + size as usize;
        self.unsent.extend_from_slice(bytes);
        self.unsent.resize(end, 0);
        Ok(Span { buffer: self.storage.buffer.clone(), offset, size })
    }

    pub(crate) fn end_frame(&mut self, gpu: &Gpu) {
        self.send(gpu);
        self.sent = 0;
    }

    fn send(&mut self, gpu: &Gpu) {
        if !self.unsent.is_empty() {
            gpu.queue.write_buffer(&self.storage.buffer, self.sent, &self.unsent);
        }
        self.sent += self.unsent.len() as u64;
        self.unsent.clear();
    }
}

impl Span {
    /// As a uniform or a read-only storage buffer. It is padded with zeros.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let (offset, size) = (self.offset, NonZeroU64::new(self.size));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset, size })
    }
}
