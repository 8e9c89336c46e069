//! Which lights shine in a view, and where their shadows are drawn.

mod cascades;
mod lights;

pub(crate) use cascades::{CASCADES, fit_shadows};
pub use cascades::{Cascade, SunShadows};
pub(crate) use lights::{LightUniforms, Lighting, sun_of, to_sun};
