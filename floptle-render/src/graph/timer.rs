//! Times each render pass on the GPU, where the device has timestamp queries.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::Gpu;

/// How many render passes of one frame are timed.
const MAX_TIMED: u32 = 128;

/// How long the GPU spent in one pass, over all views.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PassTiming {
    /// The pass's name.
    pub name: String,
    /// The time. Browsers round it coarsely.
    pub milliseconds: f32,
}

/// Measures a frame, waits a few more for the answer, and starts again.
pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// The name of each render pass being timed. Entries past `timed` are kept for their memory.
    names: Vec<String>,
    timed: usize,
    /// Whether mapping worked, once that is known. `None` while a frame is being measured.
    answer: Option<Arc<OnceLock<bool>>>,
    pub(crate) timings: Vec<PassTiming>,
}

impl Timer {
    pub(crate) fn new(device: &wgpu::Device) -> Option<Self> {
        let (label, count) = (Some("timings"), MAX_TIMED * 2);
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let buffer = |usage| super::context::buffer(device, "timings", size, usage);
        let ty = wgpu::QueryType::Timestamp;
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ),
            names: vec![String::new(); MAX_TIMED as usize],
            timed: 0,
            answer: None,
            timings: Vec::new(),
        })
    }

    pub(crate) fn begin_frame(&mut self, gpu: &Gpu) {
        match self.answer.as_ref().map(|answer| answer.get()) {
            Some(None) => return,
            Some(Some(true)) => {
                self.collect(gpu.queue.get_timestamp_period());
                self.readable.unmap();
            }
            Some(Some(false)) | None => {}
        }
        (self.answer, self.timed) = (None, 0);
    }

    /// What times the next render pass, if this frame is being measured.
    pub(crate) fn time(&mut self, name: &str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        name.clone_into(self.names.get_mut(self.timed).filter(|_| self.answer.is_none())?);
        let first = self.timed as u32 * 2;
        self.timed += 1;
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub(crate) fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.answer.is_some() || self.timed == 0 {
            return;
        }
        encoder.resolve_query_set(&self.queries, 0..self.timed as u32 * 2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, self.resolved.size());
        let answer = self.answer.insert(Arc::default()).clone();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| {
            answer.get_or_init(|| result.is_ok());
        });
    }

    fn collect(&mut self, nanoseconds_per_tick: f32) {
        let Ok(bytes) = self.readable.get_mapped_range(..) else { return };
        let stamps = bytes.as_chunks::<8>().0.as_chunks::<2>().0;
        self.timings.clear();
        for (name, pair) in self.names[..self.timed].iter().zip(stamps) {
            let [start, end] = pair.map(u64::from_le_bytes);
            let milliseconds = end.saturating_sub(start) as f32 * nanoseconds_per_tick / 1e6;
            match self.timings.iter_mut().find(|timing| timing.name == *name) {
                Some(timing) => timing.milliseconds += milliseconds,
                None => self.timings.push(PassTiming { name: name.clone(), milliseconds }),
            }
        }
    }
}
