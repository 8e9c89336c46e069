//! A game's shaders on the GPU, and the textures that each is bound with.

use std::sync::{Arc, Weak};

use wgpu::{
    TextureFormat as Format, TextureSampleType as Sample, TextureViewDimension as Dimension,
};

use super::Store;
use super::textures::{GpuTexture, Reading};
use crate::graph::{Gpu, Layouts};
use crate::material::{PictureShape, PictureSlot, ShaderData, Texel};
use crate::{DrawError, Image, Shader, ShaderError, Shading, TextureError};

/// A shader, with the layouts that suit one choice of its textures' formats.
pub(crate) struct GpuShader {
    pub(crate) source: Weak<ShaderData>,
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
        self.held.retain(|shader| shader.source.strong_count() > 0);
        self.refused.retain(|(source, _)| source.strong_count() > 0);
    }

    fn get(
        &mut self,
        gpu: &Gpu,
        shader: &Shader,
        pictures: Vec<(Dimension, Sample)>,
    ) -> Result<Arc<GpuShader>, ShaderError> {
        let is_it = |source: &Weak<ShaderData>| source.as_ptr().addr() == shader.address();
        if let Some(held) = self.held.iter().find(|it| is_it(&it.source) && it.pictures == pictures)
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
            .push_mut(Arc::new(GpuShader { source, serial: self.made, pictures, layouts }))
            .clone())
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
                Some(image) => self.textures.of_image(gpu, &mut self.uploads, &image, reading)?,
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
