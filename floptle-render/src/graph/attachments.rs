//! What a render pass draws to.

use wgpu::{LoadOp, TextureFormat};

use super::plan::Access;
use super::{Depth, Frame, Slot, Style};
use crate::{Color, DrawError};

/// As many colour attachments as every device allows.
const MAX_COLORS: usize = 8;

/// The formats of a render pass, which its pipelines must be made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetFormats {
    colors: [Option<TextureFormat>; MAX_COLORS],
    pub(super) depth: Option<TextureFormat>,
    pub(super) samples: u32,
}

impl TargetFormats {
    /// Up to eight colours and a depth, with one sample.
    pub fn new(colors: &[TextureFormat], depth: Option<TextureFormat>) -> Self {
        Self { colors: std::array::from_fn(|at| colors.get(at).copied()), depth, samples: 1 }
    }

    /// The same with this many samples.
    #[must_use]
    pub const fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    pub(super) fn colors(&self) -> impl Iterator<Item = TextureFormat> {
        self.colors.iter().flatten().copied()
    }
}

/// One mip level of one layer of a slot, to draw to.
///
/// One that the pass creates or filters is cleared the first time, unless it is kept or imported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    slot: Slot,
    level: [u32; 2],
    resolve: Option<Slot>,
    start: Start,
    store: wgpu::StoreOp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    Usual,
    Load,
    Clear(Color),
}

impl Attachment {
    /// The first level of a slot's first layer.
    pub const fn new(slot: Slot) -> Self {
        Self {
            slot,
            level: [0, 0],
            resolve: None,
            start: Start::Usual,
            store: wgpu::StoreOp::Store,
        }
    }

    /// The same slot at another mip level and layer.
    #[must_use]
    pub const fn at(self, mip: u32, layer: u32) -> Self {
        Self { level: [mip, layer], ..self }
    }

    /// The same, with its samples averaged into another slot at the end.
    #[must_use]
    pub const fn resolved_to(self, slot: Slot) -> Self {
        Self { resolve: Some(slot), ..self }
    }

    /// The same, cleared whatever it held. Depth takes the colour's red.
    #[must_use]
    pub const fn cleared_to(self, color: Color) -> Self {
        Self { start: Start::Clear(color), ..self }
    }

    /// The same, thrown away at the end. On a phone's GPU it then never reaches memory.
    #[must_use]
    pub const fn discarded(self) -> Self {
        Self { store: wgpu::StoreOp::Discard, ..self }
    }

    /// The same, starting from whatever it holds.
    #[must_use]
    pub const fn loaded(self) -> Self {
        Self { start: Start::Load, ..self }
    }
}

impl<'a> Frame<'a> {
    /// Begins a render pass with the view bound as group 0. Drop it before beginning another.
    ///
    /// A `depth` that this pass only reads can be tested against, and sampled too.
    ///
    /// # Errors
    /// If the pass did not declare those slots.
    pub fn begin(
        &mut self,
        color: Option<Slot>,
        depth: Option<Slot>,
    ) -> Result<wgpu::RenderPass<'static>, DrawError> {
        self.begin_with(color.map(Attachment::new).as_slice(), depth.map(Attachment::new))
    }

    /// The same, with any number of colours, and at any mip level or layer.
    ///
    /// # Errors
    /// If the pass did not declare those slots, or they lack those levels or differ in size.
    pub fn begin_with(
        &mut self,
        colors: &[Attachment],
        depth: Option<Attachment>,
    ) -> Result<wgpu::RenderPass<'static>, DrawError> {
        let (mut formats, mut shape) = (TargetFormats::new(&[], None), None);
        let mut color_attachments: [_; MAX_COLORS] = Default::default();
        for (at, color) in colors.iter().enumerate() {
            let too_many = || self.misuse(color.slot, "a render pass has at most eight colours");
            *formats.colors.get_mut(at).ok_or_else(too_many)? = self.format(color.slot);
            let view = self.attached(color, true, &mut shape)?;
            let resolve =
                color.resolve.map(|slot| self.attached(&Attachment::new(slot), true, &mut None));
            let (resolve_target, clear) = (resolve.transpose()?, self.clear_value(color));
            let clear = clear.map(|Color { r, g, b, a }| {
                let [r, g, b, a] = [r, g, b, a].map(f64::from);
                wgpu::Color { r, g, b, a }
            });
            let (depth_slice, ops) = (None, operations(clear, color.store));
            color_attachments[at] =
                Some(wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target, ops });
        }
        let mut depth_stencil_attachment = None;
        if let Some(depth) = depth {
            let is_written = self.output(depth.slot).is_some();
            let view = self.attached(&depth, is_written, &mut shape)?;
            let depth_ops = is_written
                .then(|| operations(self.clear_value(&depth).map(|it| it.r), depth.store));
            formats.depth = Some(view.texture().format());
            depth_stencil_attachment =
                Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
        }
        (self.formats, self.own_layout) = (formats.with_samples(shape.map_or(1, |it| it[2])), None);

        let descriptor = wgpu::RenderPassDescriptor {
            // A browser decodes a label anew for each pass of each frame.
            label: cfg!(debug_assertions).then_some(self.shared.name),
            color_attachments: &color_attachments[..colors.len()],
            depth_stencil_attachment,
            timestamp_writes: self
                .shared
                .timer
                .as_mut()
                .and_then(|timer| timer.time(self.shared.name)),
            ..Default::default()
        };
        let mut pass = self.encoder.begin_render_pass(&descriptor).forget_lifetime();
        if self.view.viewport.is_some() && colors.iter().any(|color| color.slot == Slot::TARGET) {
            self.view.area().confine(&mut pass);
        }
        pass.set_bind_group(0, self.view_group(), &[]);
        Ok(pass)
    }

    /// Begins on a colour, with the scene's depth if the style needs it, or on a depth alone.
    pub(super) fn begin_for(
        &mut self,
        output: Slot,
        style: Style,
    ) -> Result<wgpu::RenderPass<'static>, DrawError> {
        match self.format(output).is_some_and(|format| format.has_depth_aspect()) {
            true => self.begin(None, Some(output)),
            false => {
                self.begin(Some(output), (style.depth != Depth::Ignore).then_some(Slot::DEPTH))
            }
        }
    }

    /// `shape` is the size and samples that the render pass's attachments have so far.
    fn attached(
        &self,
        attachment: &Attachment,
        is_written: bool,
        shape: &mut Option<[u32; 3]>,
    ) -> Result<&'a wgpu::TextureView, DrawError> {
        let Attachment { slot, level: [mip, layer], .. } = *attachment;
        let view = match slot {
            Slot::TARGET => self.output(slot),
            _ => self.wired(slot).and_then(|it| it.side(is_written)?.level(mip, layer)),
        };
        let view = view.ok_or_else(|| {
            self.misuse(slot, "it draws to a slot, level or layer without declaring that")
        })?;
        let texture = view.texture();
        let own = [
            (texture.width() >> mip).max(1),
            (texture.height() >> mip).max(1),
            texture.sample_count(),
        ];
        match *shape.get_or_insert(own) == own {
            true => Ok(view),
            false => Err(self.misuse(
                slot,
                "give a render pass's attachments one size and one count of samples",
            )),
        }
    }

    fn clear_value(&mut self, attachment: &Attachment) -> Option<Color> {
        let Attachment { slot, level, start, .. } = *attachment;
        let is_first = !self.shared.begun.contains(&(slot, level));
        if is_first {
            self.shared.begun.push((slot, level));
        }
        let is_empty = self.wired(slot).is_some_and(|wired| match wired.access {
            Access::Create(resource) => resource.is_transient(),
            access => *access == Access::Filter,
        });
        let is_shared = slot == Slot::TARGET && (self.view.overlay || self.view.viewport.is_some());
        match start {
            Start::Usual => {
                (is_first && is_empty && !is_shared).then_some(Color::BLACK.with_alpha(0.0))
            }
            Start::Load => None,
            Start::Clear(color) => Some(color),
        }
    }
}

fn operations<T>(clear: Option<T>, store: wgpu::StoreOp) -> wgpu::Operations<T> {
    wgpu::Operations { load: clear.map_or(LoadOp::Load, LoadOp::Clear), store }
}
