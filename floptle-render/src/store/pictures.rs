//! Copies a picture's rows to its texture, scaled down if the device needs that.

use std::ops::Range;

use super::coverage::Coverage;
use super::premultiply::premultiplied;
use super::textures::{GpuTexture, Reading};
use crate::graph::Gpu;
use crate::{ColorCount, Picture};

/// How far a picture's upload has come.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) next_row: u32,
    /// For a cutout.
    pub(super) coverage: Option<Coverage>,
    /// For a picture that may be pixel art.
    pub(super) color_count: Option<ColorCount>,
}

/// How many of the picture's pixels, each way, make one of the texture's.
fn shrink_factor(gpu: &Gpu, picture: &Picture) -> u32 {
    picture.width().max(picture.height()).div_ceil(gpu.max_texture_side)
}

/// The size of the picture's texture.
pub(super) fn size_on(gpu: &Gpu, picture: &Picture) -> [u32; 2] {
    [picture.width(), picture.height()].map(|side| side.div_ceil(shrink_factor(gpu, picture)))
}

/// Writes as many more rows as `budget` bytes allow, and says which those were.
pub(super) fn upload_rows(
    gpu: &Gpu,
    picture: &Picture,
    held: &GpuTexture,
    progress: &mut Progress,
    budget: u64,
) -> Range<u32> {
    let texture = held.view.texture();
    let (factor, row_bytes) = (shrink_factor(gpu, picture), texture.width() * 4);
    let affordable = (budget / row_cost(gpu, picture)) as u32;
    let rows = progress.next_row..texture.height().min(progress.next_row + affordable);
    if rows.is_empty() {
        return rows;
    }
    let shrunk;
    let pixels = if factor == 1 {
        let radiance = picture.radiance().filter(|_| is_high_range(held));
        &radiance.map_or_else(|| picture.pixels(), bytemuck::cast_slice)
            [(rows.start * row_bytes) as usize..(rows.end * row_bytes) as usize]
    } else {
        shrunk = shrink(picture, factor, rows.clone());
        &shrunk
    };
    write_rows(gpu, held, progress, pixels);
    rows
}

fn is_high_range(held: &GpuTexture) -> bool {
    held.view.texture().format() == wgpu::TextureFormat::Rgb9e5Ufloat
}

/// Writes the next whole rows.
pub(super) fn write_rows(gpu: &Gpu, held: &GpuTexture, progress: &mut Progress, pixels: &[u8]) {
    let texture = held.view.texture();
    if let Some(cutoff) = held.reading.cutoff() {
        let fresh = || Coverage::new([texture.width(), texture.height()], cutoff);
        progress.coverage.get_or_insert_with(fresh).add_rows(pixels);
    }
    progress.color_count.iter_mut().for_each(|color_count| color_count.add(pixels));
    let has_alpha = held.reading == Reading::Premultiplied && !is_high_range(held);
    let pixels = if has_alpha { premultiplied(pixels) } else { pixels.into() };
    let row_bytes = texture.width() * 4;
    let height = pixels.len() as u32 / row_bytes;
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: 0, y: progress.next_row, z: 0 },
            ..texture.as_image_copy()
        },
        &pixels,
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() },
        wgpu::Extent3d { height, ..texture.size() },
    );
    progress.next_row += height;
}

/// The bytes of the picture that go into one row of its texture.
pub(super) fn row_cost(gpu: &Gpu, picture: &Picture) -> u64 {
    u64::from(picture.width() * shrink_factor(gpu, picture)) * 4
}

/// Some rows of the picture at one `factor`th of its size, each pixel the mean of those it covers.
fn shrink(picture: &Picture, factor: u32, rows: Range<u32>) -> Vec<u8> {
    let covered = |at: u32, side: u32| at * factor..side.min((at + 1) * factor);
    let mut pixels = Vec::new();
    for row in rows {
        for column in 0..picture.width().div_ceil(factor) {
            let (xs, ys) = (covered(column, picture.width()), covered(row, picture.height()));
            let count = (xs.len() * ys.len()) as u32;
            let mut sums = [count / 2; 4];
            for pixel in ys.flat_map(|y| xs.clone().map(move |x| picture.pixel(x, y))) {
                sums = std::array::from_fn(|channel| sums[channel] + u32::from(pixel[channel]));
            }
            pixels.extend(sums.map(|sum| (sum / count) as u8));
        }
    }
    pixels
}
