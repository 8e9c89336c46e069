use anyhow::Result;

use super::noise;

fn picture(side: u32, pixel: impl Fn(u32, u32) -> [f32; 4]) -> Result<Vec<u8>> {
    let channels = (0..side * side).flat_map(|at| pixel(at % side, at / side));
    let pixels: Vec<u8> = channels.map(|channel| (channel * 255.0).round() as u8).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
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
