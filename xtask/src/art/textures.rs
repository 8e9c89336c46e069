use anyhow::Result;

use super::noise;

fn picture(side: u32, pixel: impl Fn(u32, u32) -> [f32; 4]) -> Result<Vec<u8>> {
    let channels = (0..side * side).flat_map(|at| pixel(at % side, at / side));
    let pixels: Vec<u8> = channels.map(|channel| (channel * 255.0).round() as u8).collect();
    png_file(side, side, &pixels)
}

pub(super) fn png_file(width: u32, height: u32, pixels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(file)
}

/// A mown lawn, in squares.
pub(super) fn grass() -> Result<Vec<u8>> {
    picture(64, |x, y| {
        let mown = if (x / 32 + y / 32) % 2 == 0 { 1.0 } else { 0.92 };
        let light = mown * (0.95 + 0.05 * noise(x / 2, y / 4));
        [0.48 * light, 0.78 * light, 0.36 * light, 1.0]
    })
}

/// A shape with a dark rim, from how far a point is outside it. Both are in halves of the picture.
fn icon([r, g, b]: [f32; 3], outside: fn(f32, f32) -> f32) -> Result<Vec<u8>> {
    picture(64, |x, y| {
        let (x, y) = ((x as f32 - 31.5) / 32.0, (31.5 - y as f32) / 32.0);
        let within = |depth: f32| (0.5 - (outside(x, y) + depth) * 32.0).clamp(0.0, 1.0);
        let light = 0.3 + within(0.1) * (0.58 + 0.12 * y);
        [r * light, g * light, b * light, within(0.0)]
    })
}

pub(super) fn heart_icon() -> Result<Vec<u8>> {
    icon([1.0, 0.3, 0.32], |x, y| {
        let (along, across) = ((x.abs() + y + 0.88) * 0.707, (y + 0.88 - x.abs()) * 0.707);
        (along - 1.08).max(0.0).hypot(0.53 - across) - 0.53
    })
}

pub(super) fn gem_icon() -> Result<Vec<u8>> {
    icon([1.0, 0.5, 0.8], |x, y| {
        (y - 0.7).max((x.abs() + y - 1.2) * 0.707).max(x.abs() * 0.78 - y * 0.62 - 0.57)
    })
}
