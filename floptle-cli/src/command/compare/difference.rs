//! How far apart two pictures are.

use anyhow::{Result, ensure};
use floptle_render::Picture;

/// A pixel differs if any channel is further apart than this.
const TOLERANCE: u8 = 48;
const MOST_DIFFERING: f64 = 0.005;
const LARGEST_MEAN: f64 = 1.0;

/// A picture is blank if fewer of its pixels than this lie on an edge. That takes in a bare sky.
const FEWEST_EDGES: f64 = 0.0002;
const EDGE: u8 = 12;

pub(crate) struct Difference {
    /// The share of pixels that differ.
    differing: f64,
    /// Over every colour channel of every pixel, from 0 to 255.
    mean: f64,
    /// The distance at each pixel, brightened, and red where it is past the tolerance.
    pub(crate) picture: Picture,
}

impl Difference {
    pub(crate) fn between(a: &Picture, b: &Picture) -> Result<Self> {
        let size = |picture: &Picture| (picture.width(), picture.height());
        ensure!(size(a) == size(b), "the pictures' sizes are {:?} and {:?}", size(a), size(b));
        let (mut differing, mut total, mut pixels) = (0u64, 0u64, Vec::new());
        for (a, b) in a.pixels().chunks(4).zip(b.pixels().chunks(4)) {
            let distances = distances(a, b);
            total += distances.iter().map(|&distance| u64::from(distance)).sum::<u64>();
            if distances.iter().any(|&distance| distance > TOLERANCE) {
                differing += 1;
                pixels.extend([255, 0, 0]);
            } else {
                pixels.extend(distances.map(|distance| distance * 5));
            }
            pixels.push(255);
        }
        let count = f64::from(a.width()) * f64::from(a.height());
        Ok(Self {
            differing: differing as f64 / count,
            mean: total as f64 / (3.0 * count),
            picture: Picture::new(a.width(), a.height(), pixels)?,
        })
    }

    pub(crate) fn is_small(&self) -> bool {
        self.differing <= MOST_DIFFERING && self.mean <= LARGEST_MEAN
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (share, limit) = (self.differing * 100.0, MOST_DIFFERING * 100.0);
        write!(f, "{share:.3}% of pixels differ by more than {TOLERANCE} (limit {limit}%), ")?;
        write!(f, "and the mean difference is {:.3} (limit {LARGEST_MEAN})", self.mean)
    }
}

pub(crate) fn is_blank(picture: &Picture) -> bool {
    let pixels: Vec<&[u8]> = picture.pixels().chunks(4).collect();
    let width = picture.width() as usize;
    let differs = |a: usize, b: usize| distances(pixels[a], pixels[b]).iter().any(|&d| d > EDGE);
    let is_edge = |&at: &usize| differs(at, at - width) || (at % width > 0 && differs(at, at - 1));
    ((width..pixels.len()).filter(is_edge).count() as f64) < FEWEST_EDGES * pixels.len() as f64
}

fn distances(a: &[u8], b: &[u8]) -> [u8; 3] {
    [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(level: impl Fn(usize) -> u8) -> Picture {
        let pixels = (0..10_000).map(level).flat_map(|level| [level, level, level, 255]);
        Picture::new(100, 100, pixels.collect()).unwrap()
    }

    #[test]
    fn each_limit_holds_exactly() {
        let is_small = |other| Difference::between(&grey(|_| 0), &other).unwrap().is_small();
        assert!(is_small(grey(|at| if at < 50 { 49 } else { 0 })));
        assert!(!is_small(grey(|at| if at < 51 { 49 } else { 0 })));
        assert!(is_small(grey(|at| if at < 200 { 48 } else { 0 })));
        assert!(is_small(grey(|_| 1)));
        assert!(!is_small(grey(|at| if at == 0 { 2 } else { 1 })));
    }

    #[test]
    fn a_flat_colour_and_a_gradient_are_blank_and_a_small_shape_is_not() {
        assert!(is_blank(&grey(|_| 200)));
        assert!(is_blank(&grey(|at| (at / 50) as u8)));
        assert!(!is_blank(&grey(|at| if (5050..5054).contains(&at) { 200 } else { 0 })));
    }
}
