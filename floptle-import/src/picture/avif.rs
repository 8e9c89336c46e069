//! AVIF: one AV1 frame or a grid of them, with another for alpha.

use gamut_isobmff::{ColourInformation, IsoBmffImage, Item, PropertyKind};
use rusty_av1d::pixel::YUVRange;
use rusty_av1d::{Decoder, Picture, PixelLayout, PlanarImageComponent as Plane, Settings};

use super::{Budget, Decoded};
use crate::Error;

/// H.273's number for a picture that is stored as green, blue and red.
const IDENTITY: u16 = 0;

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("AVIF", cause)
}

pub(super) fn is_avif(file: &[u8]) -> bool {
    let [length, kind, brands @ ..] = file.as_chunks::<4>().0 else { return false };
    let mut brands = brands.iter().take((u32::from_be_bytes(*length) as usize / 4).min(16));
    kind == b"ftyp" && brands.any(|brand| matches!(brand, b"avif" | b"avis"))
}

pub(super) fn decode(file: &[u8], budget: &mut Budget) -> Result<Decoded, Error> {
    let file = gamut_isobmff::read(file).map_err(damaged)?;
    let color = item(&file, file.primary_item_id)?;
    let mut size = size_of(color)?;
    let mut pixels = vec![[0; 4]; budget.spend(size)?];
    let is_lossy = paint(&file, color, size, |at, [r, g, b]| pixels[at] = [r, g, b, 255])?;

    let is_alpha = |item: &&Item| {
        targets(item, b"auxl").any(|id| id == color.id)
            && properties(item).any(|it| {
                matches!(it, PropertyKind::AuxiliaryType { aux_type, .. } if aux_type.ends_with(":alpha"))
            })
    };
    if let Some(alpha) = file.items.iter().find(is_alpha) {
        let is_premultiplied = targets(color, b"prem").any(|id| id == alpha.id);
        paint(&file, alpha, size, |at, [_, alpha, _]| {
            let [rgb @ .., own] = &mut pixels[at];
            *own = alpha;
            if is_premultiplied && alpha > 0 {
                *rgb = rgb.map(|it| (u32::from(it) * 255 / u32::from(alpha)).min(255) as u8);
            }
        })?;
    }
    for property in properties(color) {
        match *property {
            PropertyKind::Rotation(quarters) => {
                (0..quarters % 4).for_each(|_| turn_anticlockwise(&mut pixels, &mut size));
            }
            PropertyKind::Mirror(axis) => {
                pixels.chunks_mut(size[0] as usize).for_each(<[_]>::reverse);
                if axis == 0 {
                    pixels.reverse();
                }
            }
            _ => {}
        }
    }
    Ok(Decoded::Pixels { size, rgba: pixels.into_flattened(), is_lossy })
}

fn turn_anticlockwise(pixels: &mut Vec<[u8; 4]>, size: &mut [u32; 2]) {
    let (width, old) = (size[0] as usize, &*pixels);
    *pixels = (0..width).rev().flat_map(|x| old[x..].iter().step_by(width)).copied().collect();
    size.reverse();
}

fn item(file: &IsoBmffImage, id: u32) -> Result<&Item, Error> {
    file.items.iter().find(|item| item.id == id).ok_or_else(|| damaged("its picture is missing"))
}

fn properties(item: &Item) -> impl Iterator<Item = &PropertyKind> {
    item.properties.iter().map(|property| &property.kind)
}

fn targets<'a>(item: &'a Item, kind: &'a [u8; 4]) -> impl Iterator<Item = u32> + 'a {
    let references = item.references.iter().filter(move |it| it.reference_type == *kind);
    references.flat_map(|it| it.to_item_ids.iter().copied())
}

fn size_of(item: &Item) -> Result<[u32; 2], Error> {
    let size = properties(item).find_map(|it| match *it {
        PropertyKind::ImageSpatialExtents { width, height } => Some([width, height]),
        _ => None,
    });
    size.ok_or_else(|| damaged("its picture has no size"))
}

/// Gives `put` each pixel's index and colour, and says whether they were stored with loss.
fn paint(
    file: &IsoBmffImage,
    whole: &Item,
    size: [u32; 2],
    mut put: impl FnMut(usize, [u8; 3]),
) -> Result<bool, Error> {
    let (tiles, columns) = match (&whole.item_type, &whole.payload[..]) {
        (b"grid", [_, _, _, columns, ..]) => {
            let tiles = targets(whole, b"dimg").map(|id| item(file, id));
            (tiles.collect::<Result<Vec<_>, _>>()?, usize::from(*columns) + 1)
        }
        _ => (vec![whole], 1),
    };
    let tile_size = size_of(tiles.first().ok_or_else(|| damaged("its grid is empty"))?)?;
    let pixels = { Budget::OF_A_MODEL }.spend(tile_size)?;
    let ([width, height], [across, down]) =
        (size.map(|it| it as usize), tile_size.map(|it| it as usize));
    if columns != width.div_ceil(across) || tiles.len() != columns * height.div_ceil(down) {
        return Err(damaged("its parts do not fit its size"));
    }
    let stated = properties(whole).find_map(|it| match it {
        PropertyKind::Colour(ColourInformation::Nclx(it)) => {
            Some((it.matrix_coefficients, it.full_range))
        }
        _ => None,
    });
    let mut is_lossy = false;
    for (index, tile) in tiles.iter().enumerate() {
        let frame = frame(&tile.payload, pixels)?;
        if [frame.width(), frame.height()] != tile_size {
            return Err(damaged("a frame is not of its stated size"));
        }
        let own = || (frame.matrix_coefficients() as u16, frame.color_range() == YUVRange::Full);
        let colors = Colors::new(&frame, stated.unwrap_or_else(own));
        is_lossy |= colors.matrix != IDENTITY;
        let (left, top) = (index % columns * across, index / columns * down);
        for y in 0..down.min(height - top) {
            for x in 0..across.min(width - left) {
                put((top + y) * width + left + x, colors.at(x, y));
            }
        }
    }
    Ok(is_lossy)
}

fn frame(data: &[u8], most_pixels: usize) -> Result<Picture, Error> {
    let undecodable = |_| damaged("its AV1 data cannot be decoded");
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_frame_size_limit(most_pixels as u32);
    let mut decoder = Decoder::with_settings(&settings).map_err(undecodable)?;
    let sent = decoder.send_data(data.into(), None, None, None);
    decoder.get_picture().map_err(|error| undecodable(sent.err().unwrap_or(error)))
}

/// A frame's planes, read as red, green and blue.
struct Colors<'a> {
    /// Each with its stride.
    planes: Vec<(&'a [u8], usize)>,
    bits: usize,
    /// Whether colour has half the resolution each way, and its last column and row.
    is_halved: [bool; 2],
    last: [usize; 2],
    matrix: u16,
    is_full_range: bool,
}

impl<'a> Colors<'a> {
    fn new(frame: &'a Picture, (matrix, is_full_range): (u16, bool)) -> Self {
        let (count, is_halved) = match frame.pixel_layout() {
            PixelLayout::I400 => (1, [false; 2]),
            PixelLayout::I420 => (3, [true; 2]),
            PixelLayout::I422 => (3, [true, false]),
            PixelLayout::I444 => (3, [false; 2]),
        };
        let planes = [Plane::Y, Plane::U, Plane::V].into_iter().take(count);
        let planes = planes.map(|it| (frame.plane(it), frame.stride(it) as usize)).collect();
        let size = [frame.width(), frame.height()];
        let last = [0, 1].map(|axis| (size[axis] as usize - 1) >> u8::from(is_halved[axis]));
        Self { planes, bits: frame.bit_depth(), is_halved, last, matrix, is_full_range }
    }

    fn sample(&self, plane: usize, x: usize, y: usize) -> f32 {
        let (bytes, stride) = self.planes[plane];
        match self.bits {
            8 => bytes[y * stride + x].into(),
            _ => u16::from_ne_bytes(bytes[y * stride..].as_chunks().0[x]).into(),
        }
    }

    /// Between the four nearest samples.
    fn chroma(&self, plane: usize, x: usize, y: usize) -> f32 {
        let nearest = |at: usize, axis: usize| match self.is_halved[axis] {
            true => (at / 2, (at / 2 + at % 2 * 2).saturating_sub(1).min(self.last[axis])),
            false => (at, at),
        };
        let ((x, other_x), (y, other_y)) = (nearest(x, 0), nearest(y, 1));
        let row = |y| 0.75 * self.sample(plane, x, y) + 0.25 * self.sample(plane, other_x, y);
        0.75 * row(y) + 0.25 * row(other_y)
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        let (step, top) = ((1 << (self.bits - 8)) as f32, ((1 << self.bits) - 1) as f32);
        let (black, white, reach) = if self.is_full_range {
            (0.0, top, top)
        } else {
            (16.0 * step, 235.0 * step, 224.0 * step)
        };
        let level = |sample: f32| (sample - black) / (white - black);
        let luma = level(self.sample(0, x, y));
        let rgb = if self.planes.len() == 1 {
            [luma; 3]
        } else if self.matrix == IDENTITY {
            [level(self.chroma(2, x, y)), luma, level(self.chroma(1, x, y))]
        } else {
            let [u, v] = [1, 2].map(|plane| (self.chroma(plane, x, y) - 128.0 * step) / reach);
            let mixed = |red: f32, blue: f32| {
                let (r, b) = (luma + 2.0 * (1.0 - red) * v, luma + 2.0 * (1.0 - blue) * u);
                [r, (luma - red * r - blue * b) / (1.0 - red - blue), b]
            };
            // BT.709, YCgCo, BT.2020, and otherwise BT.601.
            match self.matrix {
                1 => mixed(0.2126, 0.0722),
                8 => [luma - u + v, luma + u, luma - u - v],
                9 | 10 => mixed(0.2627, 0.0593),
                _ => mixed(0.299, 0.114),
            }
        };
        rgb.map(|channel| (channel * 255.0 + 0.5) as u8)
    }
}
