//! The lens of a camera.

/// How depth is flattened into a picture. The width follows from the target's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to the top, in radians.
        fov_y: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// The distance from the bottom of the picture to the top.
        height: f32,
    },
}
