//! Multiplies sRGB pixels by their opacity, in linear light.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::Color;

pub(super) fn premultiplied(pixels: &[u8]) -> Cow<'_, [u8]> {
    if pixels.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255) {
        return pixels.into();
    }
    let mut pixels = pixels.to_vec();
    for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
        let faded = faded_by(*alpha);
        color.iter_mut().for_each(|channel| *channel = faded[usize::from(*channel)]);
    }
    pixels.into()
}

/// What each value of a channel becomes.
fn faded_by(alpha: u8) -> &'static [u8; 256] {
    static TABLES: [OnceLock<Box<[u8; 256]>>; 256] = [const { OnceLock::new() }; 256];
    TABLES[usize::from(alpha)].get_or_init(|| {
        Box::new(std::array::from_fn(|value| {
            let light =
                Color::srgb(value as f32 / 255.0, 0.0, 0.0).scaled(f32::from(alpha) / 255.0);
            (light.to_srgb()[0] * 255.0 + 0.5) as u8
        }))
    })
}
