//! Textures: a picture, texels of any format, a view's target, or the host's own.

#[cfg(feature = "gpu")]
mod texels;

use std::sync::Arc;

#[cfg(feature = "gpu")]
pub(crate) use self::texels::Texels;
#[cfg(feature = "gpu")]
pub use self::texels::{TextureError, TextureLayout};
use super::{Shared, compared_by_address};
use crate::Picture;

/// A texture for materials, shaders, sprites and the interface. It can be changed in place.
#[derive(Clone)]
pub struct TextureHandle(pub(crate) Arc<Shared<TextureState>>);

compared_by_address!(TextureHandle);

pub(crate) struct TextureState {
    pub(crate) name: Arc<str>,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    Picture(Arc<Picture>),
    Target([u32; 2]),
    #[cfg(feature = "gpu")]
    Texels(Texels),
    #[cfg(feature = "gpu")]
    Host(wgpu::TextureView, wgpu::TextureViewDimension),
}

impl TextureHandle {
    fn of(name: &str, source: Source) -> Self {
        Self(Arc::new(Shared::new(TextureState { name: name.into(), source })))
    }

    /// A picture, with mipmaps. It is loaded as a model's pictures are, over as many frames as it needs.
    pub fn from_picture(picture: impl Into<Arc<Picture>>) -> Self {
        Self::of("a picture", Source::Picture(picture.into()))
    }

    /// A texture that a view draws to, with mipmaps. `Renderer::target` gives what the view needs.
    /// Errors call it `name`.
    pub fn target(name: &str, size: [u32; 2]) -> Self {
        Self::of(name, Source::Target(size))
    }

    /// Makes it a target of another size, wherever it is in use.
    pub fn resize_target(&self, size: [u32; 2]) {
        if !matches!(self.0.read().source, Source::Target(old) if old == size) {
            self.0.write().source = Source::Target(size);
        }
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        match &self.0.read().source {
            Source::Picture(picture) => [picture.width(), picture.height()],
            Source::Target(size) => *size,
            #[cfg(feature = "gpu")]
            Source::Texels(texels) => [texels.layout.size[0], texels.layout.size[1]],
            #[cfg(feature = "gpu")]
            Source::Host(view, _) => [view.texture().width(), view.texture().height()],
        }
    }
}

#[cfg(feature = "gpu")]
impl TextureHandle {
    /// The format of a [`target`](Self::target).
    pub const TARGET_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// The host's own texture, which must have the usage `TEXTURE_BINDING` and be on the renderer's
    /// device. Whatever the host writes to it shows with no further call.
    pub fn from_view(
        name: &str,
        view: &wgpu::TextureView,
        dimension: wgpu::TextureViewDimension,
    ) -> Self {
        Self::of(name, Source::Host(view.clone(), dimension))
    }

    /// Makes it another of the host's textures, wherever it is in use.
    pub fn set_view(&self, view: &wgpu::TextureView, dimension: wgpu::TextureViewDimension) {
        self.0.write().source = Source::Host(view.clone(), dimension);
    }
}

/// What a sprite, a particle or the interface shows.
#[derive(Clone, Debug)]
pub enum Image {
    /// A picture with straight alpha.
    Picture(Arc<Picture>),
    /// A 2D texture. Unless it was made from a picture, its alpha is taken as premultiplied.
    Texture(TextureHandle),
}

impl Image {
    /// The texture if there is one, and otherwise the picture.
    pub(crate) fn either(
        texture: &Option<TextureHandle>,
        picture: &Option<Arc<Picture>>,
    ) -> Option<Self> {
        texture.clone().map(Self::Texture).or_else(|| picture.clone().map(Self::Picture))
    }

    /// A number that only its clones have, for as long as one lives.
    pub fn address(&self) -> usize {
        match self {
            Self::Picture(picture) => Arc::as_ptr(picture).addr(),
            Self::Texture(texture) => texture.address(),
        }
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}
