//! A game's shaders on the GPU, and the textures that each is bound with.

use std::sync::{Arc, Weak};

use wgpu::{
    TextureFormat as Format, TextureSampleType as Sample, TextureViewDimension as Dimension,
};

use super::Store;
use super::extensions::ExtensionCode;
use super::textures::{GpuTexture, Reading};
use crate::graph::{Gpu, Layouts};
use crate::material::{PictureShape, PictureSlot, ShaderData, Texel};
use crate::{DrawError, Image, Shader, ShaderError, Shading, TextureError};

/// A shader, a material's extensions or both, with the layouts that suit one choice of textures.
pub(crate) struct GpuShader {
    pub(crate) source: Option<Weak<ShaderData>>,
    pub(crate) extensions: Option<ExtensionCode>,
    /// What draws are sorted by.
    pub(crate) serial: u32,
    pictures: Vec<(Dimension, Sample)>,
    /// Group 2, alone and after a material's own bindings.
    pub(crate) layouts: [wgpu::BindGroupLayout; 2],
}

#[derive(Default)]
pub(super) struct Shaders {
    held: Vec<Arc<GpuShader>>,
    refused: Vec<(Weak<ShaderData>, ShaderError)>,
    made: u32,
}

impl Shaders {
    pub(super) fn sweep(&mut self) {
        self.held.retain(|shader| shader.source.as_ref().is_none_or(|it| it.strong_count() > 0));
        self.refused.retain(|(source, _)| source.strong_count() > 0);
    }

    fn get(
        &mut self,
        gpu: &Gpu,
        shader: &Shader,
        pictures: Vec<(Dimension, Sample)>,
    ) -> Result<Arc<GpuShader>, ShaderError> {
        let is_it = |source: &Weak<ShaderData>| source.as_ptr().addr() == shader.address();
        let mut alone = self.held.iter().filter(|it| it.extensions.is_none());
        if let Some(held) =
            alone.find(|it| it.source.as_ref().is_some_and(is_it) && it.pictures == pictures)
        {
            return Ok(Arc::clone(held));
        } else if let Some((_, error)) = self.refused.iter().find(|it| is_it(&it.0)) {
            return Err(error.clone());
        }
        let source = Arc::downgrade(&shader.0);
        #[cfg(feature = "check")]
        if let Err(report) = shader.check() {
            return Err(self.refused.push_mut((source, report.into())).1.clone());
        }
        self.made += 1;
        let layouts = [false, true]
            .map(|in_material| Layouts::of_shader(&gpu.device, in_material, &pictures));
        Ok(self
            .held
            .push_mut(Arc::new(GpuShader {
                source: Some(source),
                extensions: None,
                serial: self.made,
                pictures,
                layouts,
            }))
            .clone())
    }

    /// A material's own shader, if it has one, joined to its extensions and this many `maps` of them.
    pub(super) fn extended(
        &mut self,
        gpu: &Gpu,
        own: Option<&GpuShader>,
        code: ExtensionCode,
        maps: usize,
    ) -> Arc<GpuShader> {
        let (source, pictures) =
            (own.and_then(|it| it.source.clone()), own.map(|it| &it.pictures[..]));
        let is_it = |it: &&Arc<GpuShader>| {
            it.extensions.as_ref().is_some_and(|held| held.own == code.own)
                && it.source.as_ref().map(Weak::as_ptr) == source.as_ref().map(Weak::as_ptr)
                && it.pictures == pictures.unwrap_or_default()
        };
        self.held.iter().find(is_it).cloned().unwrap_or_else(|| {
            self.made += 1;
            let layout = Layouts::of_extended(&gpu.device, pictures, maps);
            let joined = GpuShader {
                source,
                extensions: Some(code),
                serial: self.made,
                pictures: pictures.unwrap_or_default().into(),
                layouts: [layout.clone(), layout],
            };
            self.held.push_mut(Arc::new(joined)).clone()
        })
    }
}

impl Store {
    /// A shading's shader, and a texture for each of its pictures.
    pub(crate) fn shading(
        &mut self,
        gpu: &Gpu,
        shading: &Shading,
    ) -> Result<(Arc<GpuShader>, Vec<Arc<GpuTexture>>), DrawError> {
        let shader = shading.shader();
        let (mut textures, mut kinds) = (Vec::new(), Vec::new());
        for (slot, given) in shader.0.interface.pictures.iter().zip(&shading.pictures) {
            let dimension = match slot.shape {
                PictureShape::Flat => Dimension::D2,
                PictureShape::Layers => Dimension::D2Array,
                PictureShape::Cube => Dimension::Cube,
                PictureShape::Volume => Dimension::D3,
            };
            let (reading, blank) = match slot.texel {
                Texel::Color => (Reading::Color, Format::Rgba8Unorm),
                Texel::Data => (Reading::Data, Format::Rgba8Unorm),
                Texel::Unsigned => (Reading::Data, Format::Rgba8Uint),
                Texel::Signed => (Reading::Data, Format::Rgba8Sint),
            };
            let texture = match given.clone().map(Image::Texture) {
                Some(image) => {
                    self.textures.of_image(gpu, &mut self.uploads, &image, reading, None)?
                }
                None => self.textures.blank(gpu, dimension, blank),
            };
            let sample = texture
                .sample_type(gpu)
                .filter(|sample| texture.dimension == dimension && slot.takes(*sample));
            let misfit = || {
                let PictureSlot { name, ty, .. } = slot;
                texture.refusal(format!(
                    "`{name}` of {} is a {ty}; give it a texture of that shape and kind",
                    shader.name()
                ))
            };
            kinds.push((dimension, sample.ok_or_else(misfit)?));
            textures.push(texture);
        }
        Ok((self.shaders.get(gpu, shader, kinds)?, textures))
    }
}

impl PictureSlot {
    fn takes(&self, sample: Sample) -> bool {
        matches!(
            (self.texel, sample),
            (Texel::Color | Texel::Data, Sample::Float { .. })
                | (Texel::Unsigned, Sample::Uint)
                | (Texel::Signed, Sample::Sint)
        )
    }
}

impl GpuTexture {
    fn sample_type(&self, gpu: &Gpu) -> Option<Sample> {
        match self.view.texture().format().sample_type(None, Some(gpu.features))? {
            Sample::Depth => Some(Sample::Float { filterable: false }),
            other => Some(other),
        }
    }

    fn refusal(&self, cause: String) -> TextureError {
        TextureError::new(self.name.as_deref().unwrap_or("a picture"), cause)
    }

    /// Checks that it can stand where a picture does.
    pub(super) fn check_plain(self: Arc<Self>, gpu: &Gpu) -> Result<Arc<Self>, TextureError> {
        match (self.dimension, self.sample_type(gpu)) {
            (Dimension::D2, Some(Sample::Float { filterable: true })) => Ok(self),
            _ => Err(self.refusal("only a 2D texture that can be filtered stands for a picture; give this one to a shader".into())),
        }
    }
}
