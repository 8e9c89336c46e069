//! Turns a scene into sorted lists of instanced draws.

mod build;
mod candidates;
mod detail;
mod index;
mod inputs;
mod lens;
mod lists;
mod octree;
mod ranking;
mod scatters;
mod slot_set;
mod writer;

pub(crate) use build::Builder;
pub(crate) use candidates::Candidates;
pub(crate) use index::SceneIndex;
pub(crate) use inputs::Inputs;
pub use lens::{Frustum, Lens};
pub(crate) use lists::{Command, Lists};
pub use lists::{Culling, Phase};
pub use ranking::Ranking;
