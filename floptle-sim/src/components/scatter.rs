use floptle_fs::GamePath;
use glam::DVec3;

use super::{POSITIVE, SHARE};
use crate::{Buffer, Component, Edit, Error, OneOrMore, Rgba, component};

component! {
    /// Shows [very many copies](worlds.md#scatter) of the node's model, shape or mesh in place of the one, with no node
    /// for each. They stand on the node's terrain or its parent's, or else level with the node. They are only seen.
    pub struct Scatter("scatter") {
        /// How many there are to a square unit.
        density: f64 = 1.0 => 0.0..=10_000.0,
        /// The x and z of the rectangle that they cover, round the node. Unless told, the terrain's, or 100 by 100.
        size: Option<DVec3> = None,
        /// Gives another arrangement.
        seed: u32 = 0 => 0.0..=4e9,
        /// How much they gather in patches.
        clumping: f64 = 0.0 => SHARE,
        /// A picture that spans that rectangle. They grow as thickly as it is bright.
        mask: Option<GamePath> = None,
        /// The terrain's layer that they keep to.
        layer: Option<u32> = None => 1.0..=4.0,
        /// The steepest ground that they stand on, in radians.
        slope_limit: Option<f64> = None => 0.0..=1.6,
        /// The lowest ground that they stand on, as a height in the world.
        lowest: Option<f64> = None,
        /// The highest.
        highest: Option<f64> = None,
        /// Their places from the node, in place of all the above, as `stride` 32-bit floats for each.
        points: Option<Buffer> = None,
        /// 3 for x, y and z; 5 to add a turn about Y and a scale; 8 to add red, green and blue.
        stride: u32 = 3 => 3.0..=8.0,
        /// Each has a scale from the first of these to the last, times the node's.
        scales: OneOrMore<f64> = OneOrMore(vec![0.8, 1.2]) => POSITIVE,
        /// Each is tinted by a colour from the first of these to the last. Neighbours tend to be alike.
        colors: OneOrMore<Rgba> = OneOrMore(vec![Rgba::WHITE]),
        /// How far each may be turned about Y either way, in radians.
        turn: f64 = std::f64::consts::PI => 0.0..=3.2,
        /// How far each may lean, in radians.
        tilt: f64 = 0.0 => 0.0..=3.2,
        /// 0 to stand upright, and 1 to stand square to the ground.
        align: f64 = 0.0 => SHARE,
        /// How far from the camera any shows. Unless told, 150 times the size of one.
        far: Option<f64> = None => 0.01..=1e6,
        /// How far all of them show. Unless told, a quarter of `far`. Past it they thin out.
        near: Option<f64> = None => 0.01..=1e6,
    }
}

impl Scatter {
    /// The most points that a buffer may hold.
    pub const MAX_POINTS: usize = 1 << 22;
}

impl Component for Scatter {
    fn prepare(&mut self, _: Option<&Self>, _: Edit<'_>) -> Result<(), Error> {
        if ![3, 5, 8].contains(&self.stride) {
            return Err("the stride is 3, 5 or 8".into());
        }
        let (bytes, each) = match &self.points {
            Some(Buffer::Bytes(bytes, _)) => (&bytes[..], self.stride as usize * 4),
            _ => return Ok(()),
        };
        if !bytes.len().is_multiple_of(each) || bytes.len() / each > Self::MAX_POINTS {
            let length = bytes.len();
            return Err(format!("the points take {length} bytes; with this stride give {each} for each of up to 4,194,304").into());
        }
        match bytes.as_chunks().0.iter().position(|it| !f32::from_le_bytes(*it).is_finite()) {
            Some(at) => {
                Err(format!("point {} has a number that is not finite", at * 4 / each + 1).into())
            }
            None => Ok(()),
        }
    }
}
