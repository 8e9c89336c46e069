//! Square pictures in RGBA: reading, comparing and laying out.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Small, since a path tracer and two software GPUs draw each.
pub(super) const SIDE: usize = 192;

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut decoder = png::Decoder::new(BufReader::new(file));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut pixels = vec![0; SIDE * SIDE * 4];
    let frame = decoder.read_info()?.next_frame(&mut pixels)?;
    ensure!(frame.buffer_size() == pixels.len(), "{} is of another size", path.display());
    Ok(pixels)
}

/// The mean difference of red, green and blue, over the pixels where `mask` has this brightness.
pub(super) fn difference(pair: [&[u8]; 2], mask: &[u8], brightness: u8) -> f64 {
    let chosen = (0..mask.len()).filter(|at| at % 4 < 3 && mask[*at] == brightness);
    let apart = Vec::from_iter(chosen.map(|at| f64::from(pair[0][at].abs_diff(pair[1][at]))));
    apart.iter().sum::<f64>() / apart.len() as f64
}

/// Writes rows of pictures as one. A picture that is empty is black.
pub(super) fn write_sheet(path: &Path, rows: &[Vec<Vec<u8>>]) -> Result<()> {
    let mut pixels = Vec::new();
    for (row, y) in rows.iter().flat_map(|row| (0..SIDE).map(move |y| (row, y))) {
        for picture in row {
            let line = picture.chunks(SIDE * 4).nth(y).unwrap_or(&[0; SIDE * 4]);
            pixels.extend(line.chunks(4).flat_map(|pixel| &pixel[..3]));
        }
    }
    let [width, height] = [rows[0].len(), rows.len()].map(|count| (count * SIDE) as u32);
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Rgb);
    Ok(encoder.write_header()?.write_image_data(&pixels)?)
}
