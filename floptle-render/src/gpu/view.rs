//! One picture to draw: a camera, a target and the effects between them.

use crate::{Camera, Effects};

/// A rectangle of a target, in pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

/// One picture to draw: a camera, a target and the effects between them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct View<'a> {
    /// Where the picture goes: the whole first mip level of a single-sampled texture.
    pub target: &'a wgpu::TextureView,
    /// The format of that view. An 8- or 10-bit one ends up holding sRGB values whether or not it
    /// is an sRGB format, and a float one linear values.
    pub format: wgpu::TextureFormat,
    /// The part of the target to draw in, which is cut to fit it. The rest is left as it is.
    pub viewport: Option<Viewport>,
    /// The point of view.
    pub camera: Camera,
    /// How the picture is finished.
    pub effects: &'a Effects,
    /// Leaves the target showing where the sky would be.
    pub overlay: bool,
}

impl<'a> View<'a> {
    /// A view that fills its target, with the default effects.
    pub fn new(target: &'a wgpu::TextureView, format: wgpu::TextureFormat, camera: Camera) -> Self {
        static EFFECTS: Effects = Effects::DEFAULT;
        Self { target, format, viewport: None, camera, effects: &EFFECTS, overlay: false }
    }

    /// The same view with other effects.
    #[must_use]
    pub fn with_effects(self, effects: &'a Effects) -> Self {
        Self { effects, ..self }
    }

    /// The same view in a part of its target, as for a split screen or a minimap.
    #[must_use]
    pub fn with_viewport(self, viewport: Viewport) -> Self {
        Self { viewport: Some(viewport), ..self }
    }

    /// The same view drawn over what its target already holds.
    #[must_use]
    pub fn as_overlay(self) -> Self {
        Self { overlay: true, ..self }
    }

    /// The part of the target that is drawn in.
    pub fn area(&self) -> Viewport {
        let wgpu::Extent3d { width, height, .. } = self.target.texture().size();
        let asked = self.viewport.unwrap_or(Viewport { x: 0, y: 0, width, height });
        let (x, y) = (asked.x.min(width), asked.y.min(height));
        Viewport { x, y, width: asked.width.min(width - x), height: asked.height.min(height - y) }
    }

    /// The width and height at which the scene is drawn, before it is scaled up to the area.
    pub fn scene_size(&self) -> [u32; 2] {
        let Viewport { width, height, .. } = self.area();
        match self.effects.retro_height {
            Some(rows) if (1..height).contains(&rows) => {
                [((width * rows + height / 2) / height).max(1), rows]
            }
            _ => [width, height],
        }
    }
}
