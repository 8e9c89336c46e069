//! Textures on the GPU. Identical pictures share one, and a handle's follows its changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

use wgpu::{TextureFormat as Format, TextureUsages as Usage, TextureViewDimension as Dimension};

use super::mipmaps::{Halving, Mipmaps};
use super::pictures::size_on;
use super::retired::{Bin, Retired};
use super::streaming::{self, FLOPTLE_PART_TEXTURES, Stream, Streaming, lock};
use super::uploads::Uploads;
use crate::graph::Gpu;
use crate::resources::Shared;
use crate::resources::texture::{Source, TextureState};
use crate::{Filter, Image, Picture, Sampler, TextureError, TextureHandle, TextureLayout};

/// A material's picture with no more pixels than this is loaded whole, and stays exact.
const SMALL: u32 = 1 << 16;

/// What a texture makes of a picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Data,
    /// Data whose blue may be dropped, since it follows from the red and green.
    Normals,
    Color,
    /// Colour times opacity, so that filtering finds no dark fringe around a shape.
    Premultiplied,
    /// Colour whose mipmaps keep the share of it that reaches an alpha, in tenths.
    Cutout(u8),
}

impl Reading {
    /// It is rounded, so that a cutoff that is animated needs few textures.
    pub(super) fn cut_at(alpha: f32) -> Self {
        Self::Cutout(((alpha * 10.0).round() as u8).clamp(1, 9))
    }

    pub(super) fn is_color(self) -> bool {
        !matches!(self, Self::Data | Self::Normals)
    }

    pub(super) fn format(self) -> Format {
        if self.is_color() { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm }
    }

    pub(super) fn cutoff(self) -> Option<f32> {
        if let Self::Cutout(tenths) = self { Some(f32::from(tenths) / 10.0) } else { None }
    }
}

/// A texture that is freed with its last user.
pub(crate) struct GpuTexture {
    pub(crate) view: wgpu::TextureView,
    pub(super) dimension: Dimension,
    pub(super) reading: Reading,
    /// It can be read once this many uploads have finished.
    pub(super) ready_after: u64,
    /// The name of its handle, unless it is a picture's.
    pub(crate) name: Option<Arc<str>>,
    pub(super) halvings: OnceLock<Vec<Halving>>,
    /// If it has this, `view` is only its preview.
    pub(super) stream: Option<Mutex<Stream>>,
    /// `None` for the host's own.
    bin: Option<Bin>,
}

impl GpuTexture {
    /// Whether it can change, and so may be a view's target.
    pub(crate) fn is_live(&self) -> bool {
        self.name.is_some()
    }

    fn of_view(view: wgpu::TextureView, dimension: Dimension, bin: Option<Bin>) -> Self {
        let (reading, halvings) = (Reading::Data, OnceLock::new());
        Self { view, dimension, reading, ready_after: 0, name: None, halvings, stream: None, bin }
    }

    /// How often streaming has changed it.
    pub(crate) fn revision(&self) -> u32 {
        self.stream().map_or(0, |stream| stream.revision)
    }

    pub(super) fn stream(&self) -> Option<MutexGuard<'_, Stream>> {
        self.stream.as_ref().map(lock)
    }

    /// Whether it is streamed, and has nothing to show yet.
    pub(super) fn is_blank(&self) -> bool {
        self.ready_after > 0 && self.stream().is_some_and(|stream| stream.current.is_none())
    }

    pub(super) fn new(gpu: &Gpu, layout: TextureLayout) -> Self {
        let drawn = if layout.generates_mips { Usage::RENDER_ATTACHMENT } else { Usage::empty() };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: layout.extent(),
            mip_level_count: layout.mips(),
            sample_count: 1,
            dimension: layout.texture_dimension(),
            format: layout.format,
            usage: Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST | drawn,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let dimension = Some(layout.dimension);
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        Self::of_view(view, layout.dimension, Some(gpu.bin.clone()))
    }

    pub(super) fn bytes(&self) -> u64 {
        let is_held = self.bin.is_some() && self.stream().is_none_or(|it| it.current.is_none());
        if is_held { crate::graph::texture_bytes(self.view.texture()) } else { 0 }
    }
}

impl Drop for GpuTexture {
    fn drop(&mut self) {
        self.bin.iter().for_each(|bin| bin.add(Retired::Texture(self.view.texture().clone())));
    }
}

/// A handle that is not a picture.
struct Live {
    source: Weak<Shared<TextureState>>,
    revision: u32,
    texture: Result<Arc<GpuTexture>, TextureError>,
    /// The revision of each mip level that has been written.
    levels: Vec<u32>,
    needs_mips: bool,
    /// The first level of a target.
    target: Option<wgpu::TextureView>,
}

/// A picture that is held for as long as its `Arc` is, and not by a material.
struct Loose {
    source: Weak<Picture>,
    /// One for each way that it has been read.
    textures: Vec<Arc<GpuTexture>>,
    /// Whether it was only loaded ahead, in case a sprite or the interface shows it.
    is_a_guess: bool,
}

#[derive(Default)]
pub(crate) struct Textures {
    /// By fingerprint, reading, and whether it is streamed.
    pictures: HashMap<(u64, Reading, bool), Weak<GpuTexture>>,
    pub(super) streaming: Option<Box<dyn Streaming>>,
    pub(crate) settings: streaming::Settings,
    /// Both by address, which a `Weak` keeps from being reused.
    loose: HashMap<usize, Loose>,
    live: HashMap<usize, Live>,
    /// What a shader reads where it is given nothing.
    blanks: Vec<Arc<GpuTexture>>,
    pub(super) mipmaps: Mipmaps,
    /// How many times a handle has needed a new texture, and so its materials new bind groups.
    pub(super) replacements: u32,
    /// The bytes of handles that have been sent, and not yet told of.
    written: u64,
}

impl Textures {
    pub(super) fn bytes(&self) -> u64 {
        let live = self.live.values().filter_map(|live| live.texture.clone().ok());
        let all = self.pictures.values().filter_map(Weak::upgrade).chain(live);
        all.map(|it| it.bytes()).chain(self.streaming.as_ref().map(|it| it.bytes())).sum()
    }

    /// Lets go of what nobody holds, and of the textures whose handles have changed shape.
    pub(crate) fn sweep(&mut self) {
        self.loose.retain(|_, loose| loose.source.strong_count() > 0);
        self.live.retain(|_, live| {
            let Some(shared) = live.source.upgrade() else { return false };
            let is_same = live.revision == shared.revision()
                || matches!(shared.read().source, Source::Texels(_));
            self.replacements += u32::from(!is_same);
            is_same
        });
    }

    pub(super) fn forget_unused(&mut self) {
        self.pictures.retain(|_, texture| texture.strong_count() > 0);
    }

    /// The texture of a material's picture. A large one that is filtered smoothly is streamed.
    pub(super) fn of_map(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        (picture, sampler): (&Arc<Picture>, Sampler),
        reading: Reading,
    ) -> Arc<GpuTexture> {
        let is_large = picture.width() * picture.height() > SMALL;
        let address = Arc::as_ptr(picture).addr();
        if is_large && self.loose.get(&address).is_some_and(|loose| loose.is_a_guess) {
            self.loose.remove(&address);
        }
        let new = std::hint::black_box(&FLOPTLE_PART_TEXTURES);
        let Some(new) = new.filter(|_| is_large && sampler.magnify == Filter::Linear) else {
            return self.of_picture(gpu, uploads, picture, reading);
        };
        let held = self.pictures.entry((picture.fingerprint(), reading, true)).or_default();
        let texture = held.upgrade().unwrap_or_else(|| {
            let streaming = self.streaming.get_or_insert_with(new);
            let texture = streaming.add(gpu, picture, reading, uploads.next_number());
            if texture.is_blank() {
                uploads.add_wait(picture, &texture);
            }
            *held = Arc::downgrade(&texture);
            texture
        });
        if let Some(mut stream) = texture.stream() {
            stream.owners.retain(|it| it.strong_count() > 0 && it.as_ptr() != Arc::as_ptr(picture));
            stream.owners.push(Arc::downgrade(picture));
        }
        texture
    }

    /// Loads a picture as a sprite would show it, until a material turns out to be what wants it.
    pub(super) fn preload(&mut self, gpu: &Gpu, uploads: &mut Uploads, picture: &Arc<Picture>) {
        let address = Arc::as_ptr(picture).addr();
        if !self.loose.contains_key(&address) {
            drop(self.of_image(
                gpu,
                uploads,
                &Image::Picture(Arc::clone(picture)),
                Reading::Premultiplied,
                None,
            ));
            self.loose.entry(address).and_modify(|loose| loose.is_a_guess = true);
        }
    }

    /// A picture's texture. If it is new, its upload is queued.
    fn of_picture(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        picture: &Arc<Picture>,
        reading: Reading,
    ) -> Arc<GpuTexture> {
        let held = self.pictures.entry((picture.fingerprint(), reading, false)).or_default();
        held.upgrade().unwrap_or_else(|| {
            let (size, format) = (size_on(gpu, picture), reading.format());
            let layout = match picture.radiance().filter(|_| reading == Reading::Premultiplied) {
                Some(_) => TextureLayout::new(Format::Rgb9e5Ufloat, size),
                None => TextureLayout::new(format, size).with_generated_mips(),
            };
            let mut texture = GpuTexture::new(gpu, layout);
            (texture.reading, texture.ready_after) = (reading, uploads.next_number());
            let texture = Arc::new(texture);
            uploads.add_picture(picture, &texture);
            *held = Arc::downgrade(&texture);
            texture
        })
    }

    /// `sampler` is that of the material whose map it is, if it is one.
    pub(super) fn of_image(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        image: &Image,
        reading: Reading,
        sampler: Option<Sampler>,
    ) -> Result<Arc<GpuTexture>, TextureError> {
        let picture = match image {
            Image::Picture(picture) => Arc::clone(picture),
            Image::Texture(handle) => {
                let state = handle.0.read();
                let Source::Picture(picture) = &state.source else {
                    return self.of_handle(gpu, handle, &state);
                };
                Arc::clone(picture)
            }
        };
        let address = Arc::as_ptr(&picture).addr();
        if let Some(loose) = self.loose.get_mut(&address).filter(|_| sampler.is_none()) {
            loose.is_a_guess = false;
            let is_it = |it: &&Arc<GpuTexture>| it.reading == reading && it.stream.is_none();
            if let Some(held) = loose.textures.iter().find(is_it) {
                return Ok(Arc::clone(held));
            }
        }
        let texture = match sampler {
            Some(sampler) => self.of_map(gpu, uploads, (&picture, sampler), reading),
            None => self.of_picture(gpu, uploads, &picture, reading),
        };
        let fresh =
            || Loose { source: Arc::downgrade(&picture), textures: Vec::new(), is_a_guess: false };
        let held = &mut self.loose.entry(address).or_insert_with(fresh).textures;
        if !held.iter().any(|it| Arc::ptr_eq(it, &texture)) {
            held.push(Arc::clone(&texture));
        }
        Ok(texture)
    }

    fn of_handle(
        &mut self,
        gpu: &Gpu,
        handle: &TextureHandle,
        state: &TextureState,
    ) -> Result<Arc<GpuTexture>, TextureError> {
        let made = || {
            // A pass may be the first to ask, with the frame's uploads over and its encoder busy.
            let mut live = Live::new(gpu, handle, state);
            self.written += live.write(gpu, state);
            if live.needs_mips {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                live.make_mips(gpu, &mut encoder, &mut self.mipmaps);
                gpu.queue.submit([encoder.finish()]);
            }
            live
        };
        self.live.entry(handle.address()).or_insert_with(made).texture.clone()
    }

    /// One texel of all ones.
    pub(super) fn blank(
        &mut self,
        gpu: &Gpu,
        dimension: Dimension,
        format: Format,
    ) -> Arc<GpuTexture> {
        let is_it = |it: &&Arc<GpuTexture>| {
            (it.dimension, it.view.texture().format()) == (dimension, format)
        };
        self.blanks.iter().find(is_it).cloned().unwrap_or_else(|| {
            let mut layout = TextureLayout::new(format, [1, 1]);
            (layout.dimension, layout.size[2]) =
                (dimension, if dimension == Dimension::Cube { 6 } else { 1 });
            let (texture, (size, bytes)) = (GpuTexture::new(gpu, layout), layout.level(0));
            gpu.queue.write_texture(
                texture.view.texture().as_image_copy(),
                &[255; 24],
                bytes,
                size,
            );
            self.blanks.push_mut(Arc::new(texture)).clone()
        })
    }

    /// Sends every handle's changes, and says how many bytes that was.
    pub(super) fn write_changes(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> u64 {
        for live in self.live.values_mut() {
            let Some(shared) = live.source.upgrade() else { continue };
            self.written += live.write(gpu, &shared.read());
            live.make_mips(gpu, encoder, &mut self.mipmaps);
        }
        std::mem::take(&mut self.written)
    }

    /// What a view draws to, for a handle that [`Self::of_image`] has been given.
    pub(crate) fn target(&self, handle: &TextureHandle) -> Option<&wgpu::TextureView> {
        self.live.get(&handle.address())?.target.as_ref()
    }

    pub(crate) fn is_target(&self, view: &wgpu::TextureView) -> bool {
        self.live.values().any(|live| live.target.as_ref() == Some(view))
    }

    /// Makes the mipmaps of a target that has been drawn to, if it is a handle's.
    pub(crate) fn finish_target(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
    ) {
        for live in self.live.values_mut().filter(|live| live.target.as_ref() == Some(view)) {
            live.needs_mips = true;
            live.make_mips(gpu, encoder, &mut self.mipmaps);
        }
    }
}

impl Live {
    /// Sends the levels that have changed, and says how many bytes that was.
    fn write(&mut self, gpu: &Gpu, state: &TextureState) -> u64 {
        let (Source::Texels(texels), Ok(held)) = (&state.source, &self.texture) else { return 0 };
        let mut written = 0;
        for (mip_level, ((bytes, revision), seen)) in
            (0..).zip(texels.levels.iter().zip(&mut self.levels))
        {
            let changes = revision.wrapping_sub(std::mem::replace(seen, *revision));
            if changes != 0 {
                let ((mut size, layout), mut bytes) = (texels.layout.level(mip_level), &bytes[..]);
                let whole = held.view.texture().as_image_copy();
                let mut into = wgpu::TexelCopyTextureInfo { mip_level, ..whole };
                if let (Some(rows), 1, 0) = (&texels.last_rows, changes, mip_level) {
                    let stride = bytes.len() / size.height as usize;
                    bytes = &bytes[rows.start as usize * stride..rows.end as usize * stride];
                    (into.origin.y, size.height) = (rows.start, rows.len() as u32);
                }
                gpu.queue.write_texture(into, bytes, layout, size);
                written += bytes.len() as u64;
                self.needs_mips = texels.layout.generates_mips;
            }
        }
        written
    }

    fn make_mips(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, mipmaps: &mut Mipmaps) {
        self.needs_mips = self.needs_mips
            && self.texture.as_ref().is_ok_and(|held| !mipmaps.make(gpu, encoder, held, &[]));
    }

    fn new(gpu: &Gpu, handle: &TextureHandle, state: &TextureState) -> Self {
        let (texture, levels) = match &state.source {
            Source::Texels(texels) => (made(gpu, texels.layout), texels.levels.len()),
            Source::Host(view, dimension) => (borrowed(view, *dimension), 0),
            Source::Target(size) => {
                let size = size.map(|side| side.clamp(1, gpu.max_texture_side));
                (
                    made(
                        gpu,
                        TextureLayout::new(TextureHandle::TARGET_FORMAT, size)
                            .with_generated_mips(),
                    ),
                    0,
                )
            }
            Source::Picture(_) => (Err("a picture is loaded, and is not written".into()), 0),
        };
        let texture =
            texture.map_err(|cause| TextureError::new(&state.name, cause)).map(|mut texture| {
                texture.name = Some(Arc::clone(&state.name));
                Arc::new(texture)
            });
        let target = texture.as_ref().ok().filter(|_| matches!(state.source, Source::Target(_)));
        Self {
            source: Arc::downgrade(&handle.0),
            revision: handle.0.revision(),
            target: target.map(|held| crate::graph::level_view(held.view.texture(), 0, 0)),
            texture,
            // A new texture is zeros, as is a level that has never been changed.
            levels: vec![0; levels],
            needs_mips: false,
        }
    }
}

fn made(gpu: &Gpu, layout: TextureLayout) -> Result<GpuTexture, String> {
    let ([width, height, depth], limits) = (layout.size, gpu.device.limits());
    let is_volume = layout.dimension == Dimension::D3;
    let (side, deepest) = match is_volume {
        true => (limits.max_texture_dimension_3d, limits.max_texture_dimension_3d),
        false => (limits.max_texture_dimension_2d, limits.max_texture_array_layers),
    };
    if !gpu.device.features().contains(layout.format.required_features()) {
        Err("the device lacks the feature that its format needs; ask for that with the device"
            .into())
    } else if is_volume && layout.format.is_compressed() {
        Err("a 3D texture cannot be compressed on every device; use layers".into())
    } else if width.max(height) > side || depth > deepest {
        Err(format!(
            "the device allows {side} texels a side and a depth of {deepest}; make it smaller"
        ))
    } else {
        Ok(GpuTexture::new(gpu, layout))
    }
}

fn borrowed(view: &wgpu::TextureView, dimension: Dimension) -> Result<GpuTexture, String> {
    let texture = view.texture();
    match texture.usage().contains(Usage::TEXTURE_BINDING) && texture.sample_count() == 1 {
        true => Ok(GpuTexture::of_view(view.clone(), dimension, None)),
        false => Err("it cannot be sampled; give it `TEXTURE_BINDING`, and one sample".into()),
    }
}
