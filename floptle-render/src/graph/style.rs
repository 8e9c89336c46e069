//! The fixed state of a draw.

use wgpu::{BlendState, CompareFunction, PrimitiveTopology};

/// What a draw does with its render pass's depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// Nothing.
    Ignore,
    /// It is hidden by nearer surfaces. The pass need only read the slot.
    Test,
    /// It is hidden by nearer surfaces, and hides further ones. The pass must draw on the slot.
    Write,
    /// The same, for a texture in which depth runs another way.
    WriteIf(CompareFunction),
}

impl Depth {
    pub(super) fn state(self, format: wgpu::TextureFormat) -> wgpu::DepthStencilState {
        let (writes, compare) = match self {
            Self::Ignore => (false, CompareFunction::Always),
            Self::Test => (false, CompareFunction::GreaterEqual),
            Self::Write => (true, CompareFunction::GreaterEqual),
            Self::WriteIf(compare) => (true, compare),
        };
        let (depth_write_enabled, depth_compare) = (Some(writes), Some(compare));
        let (stencil, bias) = Default::default();
        wgpu::DepthStencilState { format, depth_write_enabled, depth_compare, stencil, bias }
    }
}

/// The entry points and fixed state of a draw. It has no vertex buffers: vertices come from
/// their index, and from [`Bindings::items`](super::Bindings::items).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// The vertex entry point.
    pub vertex: &'static str,
    /// The fragment entry point.
    pub fragment: &'static str,
    /// What the vertices make.
    pub topology: PrimitiveTopology,
    /// How the result is mixed with what is there, or `None` to replace it.
    pub blend: Option<BlendState>,
    /// What it does with depth.
    pub depth: Depth,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Style {
    /// Runs `fragment` for every pixel, on one triangle at the far plane.
    pub const fn screen(fragment: &'static str) -> Self {
        let topology = PrimitiveTopology::TriangleList;
        Self {
            vertex: "whole_screen",
            fragment,
            topology,
            blend: None,
            depth: Depth::Ignore,
            _more: crate::More::NONE,
        }
    }

    /// Blended strips of four vertices, for [`Frame::draw_quads`](super::Frame::draw_quads).
    pub const fn quads(vertex: &'static str, fragment: &'static str) -> Self {
        Self {
            vertex,
            topology: PrimitiveTopology::TriangleStrip,
            ..Self::screen(fragment).blended()
        }
    }

    /// The same, laid over what is there by its premultiplied alpha.
    #[must_use]
    pub const fn blended(self) -> Self {
        Self { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..self }
    }

    /// The same with another use of depth.
    #[must_use]
    pub const fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }
}
