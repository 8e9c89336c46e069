//! Textures that a program fills, in any format.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{TextureDimension, TextureFormat, TextureViewDimension};

use super::{Source, TextureHandle};

/// The most bytes in a texture's first mip level.
const MAX_BYTES: u64 = 1 << 30;

/// The format and shape of a texture that a program fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureLayout {
    pub(crate) format: TextureFormat,
    pub(crate) size: [u32; 3],
    pub(crate) dimension: TextureViewDimension,
    mips: u32,
    pub(crate) generates_mips: bool,
}

impl TextureLayout {
    /// One 2D image, with no mipmaps.
    pub const fn new(format: TextureFormat, [width, height]: [u32; 2]) -> Self {
        let (size, dimension) = ([width, height, 1], TextureViewDimension::D2);
        Self { format, size, dimension, mips: 1, generates_mips: false }
    }

    /// The same as a `texture_2d_array`.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        self.deepened(TextureViewDimension::D2Array, layers)
    }

    /// The same as a `texture_cube`, whose faces are +X, -X, +Y, -Y, +Z and -Z.
    #[must_use]
    pub const fn as_cube(self) -> Self {
        self.deepened(TextureViewDimension::Cube, 6)
    }

    /// The same as a `texture_3d`.
    #[must_use]
    pub const fn with_depth(self, depth: u32) -> Self {
        self.deepened(TextureViewDimension::D3, depth)
    }

    /// The same with this many mip levels, each of which the program fills.
    #[must_use]
    pub const fn with_mips(self, mips: u32) -> Self {
        Self { mips, generates_mips: false, ..self }
    }

    /// The same with mipmaps that are made anew whenever the first level changes. The format must
    /// be one that can be drawn to and filtered, and the texture must not be 3D.
    #[must_use]
    pub const fn with_generated_mips(self) -> Self {
        Self { generates_mips: true, ..self }
    }

    const fn deepened(self, dimension: TextureViewDimension, depth: u32) -> Self {
        Self { dimension, size: [self.size[0], self.size[1], depth], ..self }
    }

    pub(crate) fn texture_dimension(&self) -> TextureDimension {
        self.dimension.compatible_texture_dimension()
    }

    pub(crate) fn extent(&self) -> wgpu::Extent3d {
        let [width, height, depth_or_array_layers] = self.size;
        wgpu::Extent3d { width, height, depth_or_array_layers }
    }

    pub(crate) fn mips(&self) -> u32 {
        if self.generates_mips {
            self.extent().max_mips(self.texture_dimension())
        } else {
            self.mips
        }
    }

    /// What it takes, with its mipmaps.
    pub(crate) fn bytes(&self) -> u64 {
        (0..self.mips())
            .map(|mip| self.format.theoretical_memory_footprint(self.level(mip).0))
            .sum()
    }

    /// The size of a mip level in whole blocks, and how its bytes are laid out.
    pub(crate) fn level(&self, mip: u32) -> (wgpu::Extent3d, wgpu::TexelCopyBufferLayout) {
        let size = self.extent().mip_level_size(mip, self.texture_dimension());
        let (size, (across, down)) =
            (size.physical_size(self.format), self.format.block_dimensions());
        let bytes_per_row = self.format.block_copy_size(None).map(|it| size.width / across * it);
        let rows_per_image = Some(size.height / down);
        (size, wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image })
    }

    fn check(&self) -> Result<(), &'static str> {
        use wgpu::{TextureFormatFeatureFlags as Flags, TextureUsages as Usage};
        let ([width, height, depth], format) = (self.size, self.format);
        let (across, down) = format.block_dimensions();
        let features = format.guaranteed_format_features(wgpu::Features::empty());
        let can_halve = features.allowed_usages.contains(Usage::RENDER_ATTACHMENT)
            && features.flags.contains(Flags::FILTERABLE)
            && self.dimension != TextureViewDimension::D3;
        let bytes = || format.theoretical_memory_footprint(self.extent());
        if !format.has_color_aspect() || format.block_copy_size(None).is_none() {
            Err("only a colour format can be filled with bytes")
        } else if self.size.iter().any(|side| !(1..=1 << 16).contains(side)) || bytes() > MAX_BYTES
        {
            Err("keep each side from 1 to 65,536, and the whole within 1 GiB")
        } else if width % across != 0 || height % down != 0 {
            Err("make its width and height whole numbers of the format's blocks")
        } else if self.dimension == TextureViewDimension::Cube && (width, depth) != (height, 6) {
            Err("make a cube's faces square")
        } else if self.generates_mips && !can_halve {
            Err("its mipmaps cannot be generated; give them with `with_mips`")
        } else if !(1..=self.extent().max_mips(self.texture_dimension())).contains(&self.mips()) {
            Err("give it from one mip level to as many as halve it to one texel")
        } else {
            Ok(())
        }
    }
}

/// Why a texture cannot be made, filled or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("texture `{name}`: {cause}")]
#[non_exhaustive]
pub struct TextureError {
    /// The name that it was given.
    pub name: String,
    /// What is wrong, and what to do instead.
    pub cause: String,
}

impl TextureError {
    /// The fault of the texture `name`.
    pub fn new(name: &str, cause: impl Into<String>) -> Self {
        Self { name: name.into(), cause: cause.into() }
    }
}

pub(crate) struct Texels {
    pub(crate) layout: TextureLayout,
    /// Each mip level that the program fills, and how many times it has been changed.
    pub(crate) levels: Vec<(Vec<u8>, u32)>,
    /// The rows of the first level that its last change was kept to.
    pub(crate) last_rows: Option<Range<u32>>,
}

impl TextureHandle {
    /// A texture of zeros. A change reaches the very next frame, ahead of any load. Errors call it
    /// `name`.
    ///
    /// ```
    /// use floptle_render::{TextureHandle, TextureLayout, wgpu::TextureFormat};
    ///
    /// let layout = TextureLayout::new(TextureFormat::Rgba8UnormSrgb, [1920, 1080]);
    /// let video = TextureHandle::new("video", layout)?;
    /// video.edit(0, |texels| texels.fill(255))?;
    /// # Ok::<(), floptle_render::TextureError>(())
    /// ```
    ///
    /// # Errors
    /// If no device could make such a texture.
    pub fn new(name: &str, layout: TextureLayout) -> Result<Self, TextureError> {
        layout.check().map_err(|cause| TextureError::new(name, cause))?;
        let filled = if layout.generates_mips { 1 } else { layout.mips };
        let bytes = |mip| layout.format.theoretical_memory_footprint(layout.level(mip).0);
        let levels = (0..filled).map(|mip| (vec![0; bytes(mip) as usize], 0)).collect();
        Ok(Self::of(name, Source::Texels(Texels { layout, levels, last_rows: None })))
    }

    /// Changes the bytes of a mip level: row after row with no padding, and then layer after layer.
    /// `edit` must not use this handle.
    ///
    /// # Errors
    /// If [`TextureHandle::new`] did not make it, or it has no such level to fill.
    pub fn edit(&self, mip: u32, edit: impl FnOnce(&mut [u8])) -> Result<(), TextureError> {
        self.edit_level(mip, |bytes| {
            edit(bytes);
            Ok(())
        })
    }

    /// As [`edit`](Self::edit), for the first level of a plain 2D texture, where only `rows` change.
    pub(crate) fn edit_rows(&self, rows: Range<u32>, edit: &mut dyn FnMut(&mut [u8])) {
        if let Source::Texels(Texels { levels, last_rows, .. }) = &mut self.0.write().source {
            edit(&mut levels[0].0);
            (levels[0].1, *last_rows) = (levels[0].1.wrapping_add(1), Some(rows));
        }
    }

    /// Replaces the bytes of a mip level.
    ///
    /// # Errors
    /// As [`edit`](Self::edit), or if the level has another length.
    pub fn write(&self, mip: u32, bytes: &[u8]) -> Result<(), TextureError> {
        self.edit_level(mip, |own| fits(own, bytes, mip).map(|()| own.copy_from_slice(bytes)))
    }

    /// The same with no copy, as for a video's frames: `bytes` is left with what the level held.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn swap(&self, mip: u32, bytes: &mut Vec<u8>) -> Result<(), TextureError> {
        self.edit_level(mip, |own| fits(own, bytes, mip).map(|()| std::mem::swap(own, bytes)))
    }

    fn edit_level(
        &self,
        mip: u32,
        edit: impl FnOnce(&mut Vec<u8>) -> Result<(), String>,
    ) -> Result<(), TextureError> {
        let mut state = self.0.write();
        let name = Arc::clone(&state.name);
        let Source::Texels(texels) = &mut state.source else {
            return Err(TextureError::new(&name, "only one from `TextureHandle::new` has bytes"));
        };
        texels.last_rows = None;
        let outcome = match texels.levels.get_mut(mip as usize) {
            Some((bytes, revision)) => edit(bytes).map(|()| *revision = revision.wrapping_add(1)),
            None => Err(format!("it has no mip level {mip} to fill")),
        };
        outcome.map_err(|cause| TextureError::new(&name, cause))
    }
}

fn fits(own: &[u8], given: &[u8], mip: u32) -> Result<(), String> {
    match own.len() == given.len() {
        true => Ok(()),
        false => Err(format!("mip level {mip} takes {} bytes, not {}", own.len(), given.len())),
    }
}
