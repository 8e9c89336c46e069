//! Chooses how to draw to a window or a canvas.

use wgpu::TextureFormat;

/// The format to give a surface, and the one to draw to it through.
///
/// They differ for a browser's canvas, which has no sRGB format but allows an sRGB view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceFormats {
    /// The surface's own format.
    pub surface: TextureFormat,
    /// The format for [`View::new`](crate::View::new).
    pub view: TextureFormat,
}

impl SurfaceFormats {
    /// Chooses among a surface's [`formats`](wgpu::SurfaceCapabilities::formats). It gives `None`
    /// if there are none, as when the adapter cannot present to the surface.
    pub fn choose(offered: &[TextureFormat]) -> Option<Self> {
        let srgb = offered.iter().find(|format| format.has_srgb_suffix());
        let viewable = offered.iter().find(|format| format.add_srgb_suffix().has_srgb_suffix());
        let surface = *srgb.or(viewable).or(offered.first())?;
        Some(Self { surface, view: surface.add_srgb_suffix() })
    }

    /// The same among all that `surface` offers, but a plain format if it has one. The interface
    /// then blends as in CSS, which it cannot on a texture that is itself sRGB.
    pub fn for_surface(surface: &wgpu::Surface, adapter: &wgpu::Adapter) -> Option<Self> {
        let offered = surface.get_capabilities(adapter).formats;
        let usual = Self::choose(&offered)?;
        let plain = usual.surface.remove_srgb_suffix();
        let flags = adapter.get_downlevel_capabilities().flags;
        let has_views = flags.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS);
        let view = if has_views { usual.view } else { plain };
        Some(if offered.contains(&plain) { Self { surface: plain, view } } else { usual })
    }

    /// A configuration that waits for the display. A side of 0 becomes 1, as wgpu needs.
    pub fn configuration(self, width: u32, height: u32) -> wgpu::SurfaceConfiguration {
        wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: self.surface,
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: width.max(1),
            height: height.max(1),
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 2,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: if self.view == self.surface { Vec::new() } else { vec![self.view] },
        }
    }

    /// The view of a surface's current texture to draw to.
    pub fn target(self, texture: &wgpu::Texture) -> wgpu::TextureView {
        let format = Some(self.view);
        texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() })
    }
}
