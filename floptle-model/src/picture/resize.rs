//! Scales a picture down in the way that suits what it holds.

use std::ops::Range;

use glam::{Vec3, Vec4};

use super::{Picture, PictureError};
use crate::Color;

/// What a wholly transparent pixel counts for, so that colour which was bled under the
/// transparent part stays there and no filter finds a dark fringe.
const HIDDEN_WEIGHT: f32 = 1e-5;

/// What a picture's pixels mean. Where one has several uses, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PictureRole {
    /// Colour in sRGB.
    #[default]
    Color,
    /// Numbers, such as roughness and occlusion.
    Data,
    /// Directions.
    Normals,
}

impl Picture {
    /// The picture at another size, each pixel the mean of the light that it covers.
    ///
    /// # Errors
    /// If that size is zero or past the limits.
    pub fn resized(&self, width: u32, height: u32) -> Result<Self, PictureError> {
        super::checked_length(width, height)?;
        Ok(average(self, [width, height], PictureRole::Color))
    }
}

/// Takes the pixel at the middle of each area, which keeps hard edges and makes no new colour.
#[cfg(feature = "compress")]
pub(super) fn pick(picture: &Picture, [width, height]: [u32; 2]) -> Picture {
    let middle = |at: u32, new: u32, old: u32| {
        ((2 * u64::from(at) + 1) * u64::from(old) / (2 * u64::from(new))) as u32
    };
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let pixels = places.flat_map(|(x, y)| {
        picture.pixel(middle(x, width, picture.width), middle(y, height, picture.height))
    });
    Picture::from_checked(width, height, pixels.collect())
}

/// Takes the mean of each area: of light for colour, weighted by opacity, and of directions for
/// normals.
pub(super) fn average(picture: &Picture, [width, height]: [u32; 2], role: PictureRole) -> Picture {
    let is_color = role == PictureRole::Color;
    let linear: [f32; 256] = std::array::from_fn(|byte| {
        let value = byte as f32 / 255.0;
        if is_color { Color::srgb(value, 0.0, 0.0).r } else { value }
    });
    let (source, mut pixels) = (picture.pixels().as_chunks::<4>().0, Vec::new());
    for y in 0..height {
        let rows = covered(y, height, picture.height);
        for x in 0..width {
            let (mut sum, mut alpha, mut area) = (Vec4::ZERO, 0.0, 0.0);
            for (row, tall) in shares(rows.clone()) {
                for (column, wide) in shares(covered(x, width, picture.width)) {
                    let [r, g, b, a] = source[row * picture.width as usize + column];
                    let (share, opacity) = (tall * wide, f32::from(a) / 255.0);
                    let weight = if is_color { opacity.max(HIDDEN_WEIGHT) } else { 1.0 };
                    let value = Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)]));
                    sum += value.extend(1.0) * (share * weight);
                    (alpha, area) = (alpha + opacity * share, area + share);
                }
            }
            let mean = sum.truncate() / sum.w;
            let stored = match role {
                PictureRole::Color => {
                    Vec3::from_slice(&Color::linear(mean.x, mean.y, mean.z).to_srgb())
                }
                PictureRole::Normals => (mean * 2.0 - 1.0).normalize_or(Vec3::Z) * 0.5 + 0.5,
                PictureRole::Data => mean,
            };
            pixels.extend(
                stored.extend(alpha / area).to_array().map(|part| (part * 255.0).round() as u8),
            );
        }
    }
    Picture::from_checked(width, height, pixels)
}

/// The span of old pixels under a new one.
fn covered(at: u32, new: u32, old: u32) -> Range<f64> {
    let edge = |at: u32| f64::from(at) * f64::from(old) / f64::from(new);
    edge(at)..edge(at + 1)
}

/// Each old pixel in a span, and how much of it is inside.
fn shares(span: Range<f64>) -> impl Iterator<Item = (usize, f32)> {
    (span.start as usize..span.end.ceil() as usize)
        .map(move |at| (at, (span.end.min(at as f64 + 1.0) - span.start.max(at as f64)) as f32))
}
