//! What a program reads.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BindingResource::TextureView;

use super::{Frame, Slot, Span};
use crate::material::FIRST_BINDING;
use crate::store::{GpuShader, GpuTexture};
use crate::{DrawError, Image, Shading};

/// What a [`Program`](super::Program) reads. Start from [`Bindings::NONE`] or [`Bindings::params`].
#[derive(Clone, Copy)]
pub struct Bindings<'a> {
    /// For a `var<uniform>` of your own at `@group(1) @binding(0)`.
    pub params: &'a [u8],
    /// For a `var<storage>` of your own at `@group(1) @binding(1)`.
    pub items: &'a [u8],
    /// Stands for `items`, where several groups share them.
    pub written_items: Option<&'a Span>,
    /// `source` in WGSL. It is white if absent.
    pub source: Option<&'a wgpu::TextureView>,
    /// `second` in WGSL. It is white if absent.
    pub second: Option<&'a wgpu::TextureView>,
    /// `scene_depth` in WGSL.
    pub depth: Option<&'a wgpu::TextureView>,
    /// What `color_behind` reads.
    pub behind: Option<&'a wgpu::TextureView>,
    /// Group 2, for a program [with bindings](super::Program::with_bindings) of its own.
    pub own: &'a [wgpu::BindingResource<'a>],
    /// The shader for [`Program::fill`](super::Program::fill) to call.
    pub shading: Option<&'a Shading>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl std::fmt::Debug for Bindings<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bindings").finish_non_exhaustive()
    }
}

impl<'a> Bindings<'a> {
    /// Nothing.
    pub const NONE: Self = Self {
        params: &[],
        items: &[],
        written_items: None,
        source: None,
        second: None,
        depth: None,
        behind: None,
        own: &[],
        shading: None,
        _more: crate::More::NONE,
    };

    /// Only parameters.
    pub fn params(params: &'a impl bytemuck::NoUninit) -> Self {
        Self { params: bytemuck::bytes_of(params), ..Self::NONE }
    }
}

impl<'a> Frame<'a> {
    /// Sends bytes that last for this frame.
    ///
    /// # Errors
    /// If the frame's bytes together pass the device's limit for a buffer.
    pub fn write(&mut self, bytes: &[u8]) -> Result<Span, DrawError> {
        self.shared.scratch.write(self.gpu, bytes)
    }

    /// Makes bind group 1 of a [`Program`](super::Program), which lasts for this frame.
    ///
    /// # Errors
    /// As [`Frame::write`].
    pub fn bind(&mut self, bindings: &Bindings) -> Result<wgpu::BindGroup, DrawError> {
        let (params, items) = (self.write(bindings.params)?, self.write(bindings.items)?);
        let [source, depth, shadows, behind] = self.input_textures(bindings).map(TextureView);
        let (items, second) =
            (bindings.written_items.unwrap_or(&items), bindings.second.unwrap_or(&self.gpu.white));
        let resources = [
            params.binding(),
            items.binding(),
            source,
            depth,
            shadows,
            behind,
            TextureView(second),
            self.environment_maps(),
        ];
        Ok(self.shared.bind_groups.next(self.gpu, &self.gpu.layouts.pass, 0, &resources))
    }

    /// Draws `count` instances of a [`Style::quads`](super::Style::quads) with these bindings.
    ///
    /// # Errors
    /// As [`Frame::bind`].
    pub fn draw_quads(
        &mut self,
        pass: &mut wgpu::RenderPass,
        bindings: &Bindings,
        count: usize,
    ) -> Result<(), DrawError> {
        self.draw(pass, bindings, 4, count as u32)
    }

    /// Draws this many instances of this many vertices, with the program that was last set.
    ///
    /// # Errors
    /// As [`Frame::bind`].
    pub fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        bindings: &Bindings,
        vertices: u32,
        instances: u32,
    ) -> Result<(), DrawError> {
        if let Some(own) = self.bind_own(bindings) {
            pass.set_bind_group(2, &own, &[]);
        }
        self.bind(bindings).map(|group| self.draw_bound(pass, &group, vertices, 0..instances))
    }

    /// The same with a group from [`Frame::bind`], which any number of draws can share.
    pub fn draw_bound(
        &mut self,
        pass: &mut wgpu::RenderPass,
        group: &wgpu::BindGroup,
        vertices: u32,
        instances: Range<u32>,
    ) {
        pass.set_bind_group(1, group, &[]);
        pass.draw(0..vertices, instances);
        self.shared.stats.draw_calls += 1;
    }

    /// The texture of a picture or a handle, with premultiplied colour.
    ///
    /// # Errors
    /// [`DrawError::Pending`] while it is on its way, or if it is no plain 2D texture, or is this
    /// view's target.
    pub fn texture(&mut self, image: &Image) -> Result<wgpu::TextureView, DrawError> {
        let texture = self.shared.store.image(self.gpu, image)?;
        self.check_readable(&texture).map(|()| texture.view.clone())
    }

    /// The glyphs that the scene's interface draws from, if it has any.
    pub fn glyphs(&mut self) -> Option<wgpu::TextureView> {
        self.shared.glyphs.update(self.gpu, &self.scene.ui.atlas).cloned()
    }

    /// The quads of the scene's interface, for [`Bindings::written_items`].
    ///
    /// # Errors
    /// If they pass the device's limit for a buffer.
    pub fn ui_quads(&mut self) -> Result<Span, DrawError> {
        let (quads, sent) = self.shared.ui_quads.update(self.gpu, &self.scene.ui)?;
        self.shared.stats.ui_bytes += sent;
        Ok(quads)
    }

    /// `source`, `scene_depth`, `shadow_maps` and `behind`.
    pub(super) fn input_textures<'b>(&self, bindings: &Bindings<'b>) -> [&'b wgpu::TextureView; 4]
    where
        'a: 'b,
    {
        let (white, no_depth) = (&self.gpu.white, &self.gpu.no_depth);
        let shadows = self.input(Slot::SHADOWS).unwrap_or(no_depth);
        [
            bindings.source.unwrap_or(white),
            bindings.depth.unwrap_or(no_depth),
            shadows,
            bindings.behind.unwrap_or(white),
        ]
    }

    pub(super) fn environment_maps(&self) -> wgpu::BindingResource<'a> {
        TextureView(self.input(Slot::ENVIRONMENT).unwrap_or(&self.gpu.white))
    }

    pub(super) fn bind_own(&mut self, bindings: &Bindings) -> Option<wgpu::BindGroup> {
        Some(self.shared.bind_groups.next(self.gpu, self.own_layout.as_ref()?, 0, bindings.own))
    }

    pub(super) fn bind_shading(
        &mut self,
        shading: &Shading,
        shader: &GpuShader,
        textures: &[Arc<GpuTexture>],
    ) -> Result<wgpu::BindGroup, DrawError> {
        textures.iter().try_for_each(|texture| self.check_readable(texture))?;
        let mut bytes = Vec::new();
        shading.write(&mut bytes);
        let values = self.write(&bytes)?;
        let pictures = textures.iter().map(|texture| TextureView(&texture.view));
        let resources: Vec<_> = [values.binding()].into_iter().chain(pictures).collect();
        Ok(self.shared.bind_groups.next(self.gpu, &shader.layouts[0], FIRST_BINDING, &resources))
    }

    fn check_readable(&self, texture: &GpuTexture) -> Result<(), DrawError> {
        self.check_not_target(texture)?;
        if self.shared.store.is_ready(texture) { Ok(()) } else { Err(DrawError::Pending) }
    }

    #[inline]
    pub(super) fn check_not_target(&self, texture: &GpuTexture) -> Result<(), DrawError> {
        match texture.name.as_ref().filter(|_| texture.view.texture() == self.view.target.texture())
        {
            // A mirror is always at the edge of its own view.
            Some(_) if self.view.mirrored => Err(DrawError::Pending),
            Some(name) => Err(DrawError::ReadsOwnTarget {
                view: self.view.name.into(),
                texture: name.to_string(),
            }),
            None => Ok(()),
        }
    }
}
