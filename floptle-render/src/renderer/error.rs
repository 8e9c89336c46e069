//! Why a frame, or a part of one, could not be drawn.

use crate::graph::GraphError;
use crate::visibility::Lists;
use crate::{ShaderError, TextureError};

/// Why a frame could not be drawn whole. What was recorded is still valid to submit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DrawError {
    /// The passes do not fit together.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A shader has a fault. The rest was drawn without it.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// A texture does not suit the device, or where it is used. The rest was drawn without it.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// Something in a view shows that view's own target. The rest was drawn without it.
    #[error(
        "`{view}` sees `{texture}`, which it draws to; put what shows that in a layer that the view leaves out"
    )]
    ReadsOwnTarget {
        /// The view's name.
        view: String,
        /// The texture's.
        texture: String,
    },
    /// A pipeline or a picture is on its way. A pass hands this on, and `Renderer::draw` never does.
    #[error("a pipeline or a picture is not ready yet")]
    Pending,
    /// Some of the scene's data does not fit in one of the device's buffers.
    #[error("the scene needs {bytes} bytes of {what}, and the device allows {limit}; draw less")]
    TooMuch {
        /// What there is too much of.
        what: &'static str,
        /// How much there is.
        bytes: u64,
        /// The device's limit.
        limit: u64,
    },
    /// A view needs more draw calls than can be numbered.
    #[error(
        "a view needs over {} draw calls; draw fewer translucent or unlike objects",
        Lists::MAX_DRAWS
    )]
    TooManyDraws,
}

impl DrawError {
    /// Whether all but the thing at fault was drawn.
    pub fn spares_the_frame(&self) -> bool {
        !matches!(self, Self::Graph(_) | Self::TooMuch { .. } | Self::TooManyDraws)
    }

    pub(crate) fn add_to(self, problems: &mut Vec<Self>) {
        // More than this are copies of one mistake, and finding repeats must not take long.
        const MOST: usize = 32;
        if self != Self::Pending && problems.len() < MOST && !problems.contains(&self) {
            problems.push(self);
        }
    }
}
