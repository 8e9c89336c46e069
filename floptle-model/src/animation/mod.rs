//! Poses, and the clips that drive them.
//!
//! A pose may decide gameplay, so its numbers must be the same bits on every processor. The
//! arithmetic here is scalar and in a fixed order, and its trigonometry comes from `libm`.

mod clip;
mod pose;
mod rotation;

pub use clip::{Clip, Interpolation, Property, Track};
pub use pose::{Pose, Transform};
