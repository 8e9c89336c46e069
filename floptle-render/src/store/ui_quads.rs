//! The GPU's copy of an interface's quads, which is sent again only when they change.

use crate::graph::{Gpu, GrowingBuffer, Span};
use crate::{DrawError, Ui};

#[derive(Default)]
pub(crate) struct UiQuads {
    storage: Option<GrowingBuffer>,
    seen: Option<(u32, u64, usize)>,
}

impl UiQuads {
    /// Gives them, and how many bytes were sent.
    pub(crate) fn update(&mut self, gpu: &Gpu, ui: &Ui) -> Result<(Span, u64), DrawError> {
        let storage =
            self.storage.get_or_insert_with(|| GrowingBuffer::new(&gpu.device, "interface"));
        let (bytes, version) = ui.contents();
        if self.seen == Some(version) {
            return Ok((storage.whole(), 0));
        }
        storage.reserve(gpu, bytes.len() as u64)?;
        gpu.queue.write_buffer(&storage.buffer, 0, bytes);
        self.seen = Some(version);
        Ok((storage.whole(), bytes.len() as u64))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.storage.as_ref().map_or(0, |storage| storage.buffer.size())
    }
}
