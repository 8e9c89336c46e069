//! Turns a scene into sorted lists of instanced draws.

mod build;
mod lens;
mod lists;
mod ranking;

pub(crate) use build::{Builder, Inputs};
pub use lens::{Frustum, Lens};
pub(crate) use lists::{Command, Lists};
pub use lists::{Culling, Phase};
pub use ranking::Ranking;
