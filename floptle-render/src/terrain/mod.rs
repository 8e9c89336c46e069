//! Ground that is drawn from a grid of heights.

#[cfg(feature = "gpu")]
mod drawing;
mod ground;
#[cfg(feature = "gpu")]
mod quadtree;

#[cfg(feature = "gpu")]
pub use self::drawing::Terrain;
pub use self::ground::{Ground, GroundLayer};
