//! What a slot holds.

use wgpu::{TextureFormat, TextureUsages as Usage};

use super::Gpu;

/// What a slot holds, for [`Plan::provide`](super::Plan::provide). Unless it is kept or imported it
/// lasts for one view of one frame, and shares its memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub(super) kind: Kind,
    pub(super) life: Life,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Texture(Shape),
    Buffer(u64),
    HostTexture(wgpu::TextureView),
    HostBuffer(wgpu::Buffer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) format: TextureFormat,
    pub(super) size: [u32; 2],
    pub(super) mips: u32,
    /// `None` for a plain 2D texture.
    pub(super) layers: Option<u32>,
    pub(super) samples: u32,
    pub(super) is_storage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    Transient,
    Kept,
    Shared,
    Imported,
}

impl Resource {
    /// A 2D texture that can be drawn to, sampled and copied.
    pub fn texture(format: TextureFormat, size: [u32; 2]) -> Self {
        let size = size.map(|side| side.max(1));
        let shape = Shape { format, size, mips: 1, layers: None, samples: 1, is_storage: false };
        Self { kind: Kind::Texture(shape), life: Life::Transient }
    }

    /// A buffer for storage, uniforms, vertices, indices and indirect draws. It starts as zeros.
    pub fn buffer(bytes: u64) -> Self {
        Self {
            kind: Kind::Buffer(bytes.clamp(4, 1 << 48).next_multiple_of(4)),
            life: Life::Transient,
        }
    }

    /// The host's own texture. A pass that imports or changes it always runs.
    pub fn imported_texture(view: &wgpu::TextureView) -> Self {
        Self { kind: Kind::HostTexture(view.clone()), life: Life::Imported }
    }

    /// The host's own buffer. A pass that imports or changes it always runs.
    pub fn imported_buffer(buffer: &wgpu::Buffer) -> Self {
        Self { kind: Kind::HostBuffer(buffer.clone()), life: Life::Imported }
    }

    /// The same texture with up to this many mip levels.
    #[must_use]
    pub fn with_mips(self, mips: u32) -> Self {
        self.reshaped(|it| it.mips = mips.clamp(1, it.size[0].max(it.size[1]).ilog2() + 1))
    }

    /// The same as an array of this many layers.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        self.reshaped(|it| it.layers = Some(layers.max(1)))
    }

    /// The same texture with this many samples, which is 1 or 4.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        self.reshaped(|it| it.samples = samples)
    }

    /// The same texture, which a shader can also write as storage. That does not clear it.
    #[must_use]
    pub fn as_storage(self) -> Self {
        self.reshaped(|it| it.is_storage = true)
    }

    /// The same, keeping its contents from frame to frame. Each view has its own.
    #[must_use]
    pub fn kept(self) -> Self {
        self.living(Life::Kept)
    }

    /// The same, kept, and one for all the views of a scene.
    #[must_use]
    pub fn shared(self) -> Self {
        self.living(Life::Shared)
    }

    fn living(self, life: Life) -> Self {
        if self.life == Life::Imported { self } else { Self { life, ..self } }
    }

    fn reshaped(mut self, change: impl FnOnce(&mut Shape)) -> Self {
        if let Kind::Texture(shape) = &mut self.kind {
            change(shape);
        }
        self
    }

    pub(super) fn is_transient(&self) -> bool {
        self.life == Life::Transient
    }

    /// What takes its place when it is filtered.
    pub(super) fn replacement(&self) -> Self {
        match &self.kind {
            Kind::HostTexture(view) => {
                let texture = view.texture();
                Self::texture(texture.format(), [texture.width(), texture.height()])
            }
            Kind::HostBuffer(buffer) => Self::buffer(buffer.size()),
            kind => Self { kind: kind.clone(), life: Life::Transient },
        }
    }

    /// Says why the device cannot make it, if it cannot.
    pub(super) fn check(&self, gpu: &Gpu) -> Result<(), &'static str> {
        let too_large = Err("the size is past the device's limit; make it smaller");
        let shape = match self.kind {
            Kind::Texture(shape) => shape,
            Kind::Buffer(bytes) if bytes > gpu.max_binding => return too_large,
            _ => return Ok(()),
        };
        let features = shape.format.guaranteed_format_features(gpu.features);
        let is_plain = shape.mips == 1 && shape.layers.is_none() && !shape.is_storage;
        if shape.size[0].max(shape.size[1]) > gpu.max_texture_side || shape.layers > Some(256) {
            too_large
        } else if !gpu.features.contains(shape.format.required_features())
            || !features.allowed_usages.contains(shape.usage())
        {
            Err("the device cannot use that format so; choose another")
        } else if shape.samples != 1
            && !(is_plain && shape.samples == 4 && features.flags.sample_count_supported(4))
        {
            Err("only a plain texture of a format that allows it can have samples, and then 4")
        } else {
            Ok(())
        }
    }
}

impl Shape {
    pub(super) fn usage(&self) -> Usage {
        let usual =
            Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        if self.is_storage { usual | Usage::STORAGE_BINDING } else { usual }
    }
}
