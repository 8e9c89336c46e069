use floptle_fs::GamePath;
use glam::DVec3;

use super::SHARE;
use crate::{Component, component};

component! {
    /// Projects a picture along the node's -Z onto every solid surface in a box round it. It takes
    /// the node's `color` and `opacity`, and a newer one covers an older.
    pub struct Decal("decal") {
        /// Its picture, in place of a soft dot.
        image: Option<GamePath> = None,
        /// The picture's width and height and the box's depth, times the node's scale.
        size: DVec3 = DVec3::new(1.0, 1.0, 0.5),
        /// 0 for a mirror, and 1 for chalk.
        roughness: f64 = 0.8 => SHARE,
        /// Keeps its colour in any light.
        unlit: bool = false,
    }
}

impl Component for Decal {}
