//! Makes a picture's file smaller, and sees that it decodes in short steps.

use std::sync::Arc;

use jpeg_encoder::{ChromaSubsamplingMethod, QuantizationTableType, SamplingFactor};

use super::bands::{BAND_PIXELS, Bands, File};
use super::integrity::verify_picture;
use super::metadata::{strip_metadata, with_orientation};
use super::orientation::Orientation;
use super::resize::PictureRole;
use super::{
    LOGICAL_SIZE_MARK, Picture, PictureDecoder, PictureError, damaged, jpeg, radiance, resize,
};

/// The quality of a JPEG that is scaled down when none has been chosen.
const HIGH_QUALITY: u8 = 92;

/// What [`compress_picture`] may give up. The default gives up nothing that can be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PictureLoss {
    /// Scales a larger picture down until neither side is over this.
    pub max_side: Option<u32>,
    /// Lets an opaque picture of many colours be a JPEG of this quality, from 1 to 100, if that is
    /// smaller. Normals that are not a JPEG already never become one.
    pub jpeg_quality: Option<u8>,
}

/// Gives the smallest file for a PNG or JPEG picture that `loss` allows, which may be of the other
/// format. It keeps its [`Picture::logical_size`], decodes in short steps, and
/// [has no metadata](strip_metadata).
///
/// With no loss allowed a PNG keeps every pixel. A JPEG is kept as it is unless it is too large for
/// one step, when it is written again with its own tables, which changes it very little.
///
/// # Errors
/// If the file is of another kind, damaged, or past the size limits.
pub fn compress_picture(
    file: &[u8],
    role: PictureRole,
    loss: PictureLoss,
) -> Result<Vec<u8>, PictureError> {
    compress(file, role, loss, true)
}

/// [`compress_picture`] for one that a model shows. A model ignores Exif's orientation, so the rows
/// stay as they are stored, and the file keeps its orientation for any other use.
///
/// # Errors
/// If the file is of another kind, damaged, or past the size limits.
pub fn compress_texture(
    file: &[u8],
    role: PictureRole,
    loss: PictureLoss,
) -> Result<Vec<u8>, PictureError> {
    compress(file, role, loss, false)
}

fn compress(
    file: &[u8],
    role: PictureRole,
    loss: PictureLoss,
    turns_upright: bool,
) -> Result<Vec<u8>, PictureError> {
    verify_picture(file)?;
    let (decoder, orientation) = (PictureDecoder::new(file.to_vec())?, Orientation::of(file));
    let original = if turns_upright { decoder } else { decoder.unturned() }.finish()?;
    let file = &strip_metadata(file)[..];
    if let Some(texels) = original.radiance() {
        let size = [original.width, original.height];
        let too_small = loss.max_side.filter(|&side| size[0].max(size[1]) > side);
        return Ok(too_small.map_or_else(|| file.to_vec(), |it| radiance::shrunk(texels, size, it)));
    }
    let (is_jpeg, logical_size) = (file[0] == 0xFF, original.logical_size);
    let is_pixel_art = role == PictureRole::Color && !is_jpeg && has_few_colors(&original);
    let smaller = loss.max_side.and_then(|side| fitted(&original, side));
    let picture = match smaller {
        Some(size) if is_pixel_art => resize::pick(&original, size),
        Some(size) => resize::average(&original, size, role),
        None => original,
    };
    let is_opaque = picture.pixels().as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255);
    let suits_jpeg = is_jpeg || (is_opaque && !is_pixel_art && role != PictureRole::Normals);
    let quality = loss.jpeg_quality.filter(|_| suits_jpeg);

    // A picture is turned in one step.
    let is_long_to_turn = turns_upright
        && orientation.is_some()
        && picture.width * picture.height > Bands::MAX_PIXELS;
    let is_usable = smaller.is_none()
        && !is_long_to_turn
        && Bands::open(File(Arc::new(file.into())))?.are_short();
    let faithful = match (is_jpeg, smaller) {
        (false, _) => Some(to_png(&picture)?),
        (true, None) if !is_usable => Some(to_jpeg(&picture, &Tables::of(file))?),
        (true, Some(_)) if quality.is_none() => {
            Some(to_jpeg(&picture, &Tables::standard(HIGH_QUALITY, role))?)
        }
        (true, _) => None,
    };
    let lossy =
        quality.map(|quality| to_jpeg(&picture, &Tables::standard(quality, role))).transpose()?;
    let [faithful, lossy] = [faithful, lossy]
        .map(|new| Some(with_orientation(new?, orientation.filter(|_| !turns_upright))));
    let exact = is_usable.then(|| file.to_vec()).into_iter().chain(faithful);
    // Loss has to earn its place, so it counts as a quarter larger than it is.
    let choices =
        exact.map(|file| (file.len() * 4, file)).chain(lossy.map(|file| (file.len() * 5, file)));
    let mut best =
        choices.min_by_key(|choice| choice.0).map_or_else(|| file.to_vec(), |choice| choice.1);
    if logical_size != [picture.width, picture.height] && !best.ends_with(LOGICAL_SIZE_MARK) {
        best.extend(
            logical_size.map(u32::to_le_bytes).as_flattened().iter().chain(LOGICAL_SIZE_MARK),
        );
    }
    Ok(best)
}

fn has_few_colors(picture: &Picture) -> bool {
    let mut colors = super::ColorCount::default();
    colors.add(picture.pixels());
    colors.are_few()
}

/// The size that fits within `side`, if the picture does not already.
fn fitted(picture: &Picture, side: u32) -> Option<[u32; 2]> {
    let longest = picture.width.max(picture.height);
    let scaled = |own: u32| ((own * side + longest / 2) / longest).max(1);
    (longest > side).then(|| [picture.width, picture.height].map(scaled))
}

fn to_png(picture: &Picture) -> Result<Vec<u8>, PictureError> {
    let (layout, depth) = (oxipng::ColorType::RGBA, oxipng::BitDepth::Eight);
    oxipng::RawImage::new(picture.width, picture.height, layout, depth, picture.pixels().into())
        .and_then(|raw| raw.create_optimized_png(&oxipng::Options::from_preset(1)))
        .map_err(|cause| damaged("PNG", cause))
}

/// How coarsely a JPEG keeps detail and colour.
struct Tables {
    quality: u8,
    own: Option<[Box<[u16; 64]>; 2]>,
    sampling: SamplingFactor,
}

impl Tables {
    fn standard(quality: u8, role: PictureRole) -> Self {
        // Only the eye forgives coarse colour: elsewhere each channel is a number of its own.
        let is_coarse = role == PictureRole::Color && quality < 90;
        let sampling = if is_coarse { SamplingFactor::F_2_2 } else { SamplingFactor::F_1_1 };
        Self { quality, own: None, sampling }
    }

    /// A file's own. Rounding to the same steps again finds nearly the same coefficients.
    fn of(file: &[u8]) -> Self {
        let mut zigzag: Vec<usize> = (0..64).collect();
        zigzag.sort_by_key(|at| {
            let (row, column) = (at / 8, at % 8);
            (row + column, if (row + column) % 2 == 1 { row } else { column })
        });
        let definitions = jpeg::segments(file).filter(|segment| segment.0 == 0xDB);
        let mut tables =
            definitions.flat_map(|segment| segment.2.as_chunks::<65>().0).map(|table| {
                let mut natural = Box::new([1; 64]);
                zigzag.iter().zip(&table[1..]).for_each(|(&at, &step)| natural[at] = step.into());
                // A table of 16-bit steps has another length.
                (table[0] < 16).then_some(natural)
            });
        let luma = tables.next().flatten();
        let own = luma.map(|luma| [luma.clone(), tables.next().flatten().unwrap_or(luma)]);
        let frame = jpeg::segments(file).find(|segment| matches!(segment.0, 0xC0..=0xC2));
        let sampling = match frame.and_then(|frame| frame.2.get(7)) {
            Some(0x22) => SamplingFactor::F_2_2,
            Some(0x21) => SamplingFactor::F_2_1,
            _ => SamplingFactor::F_1_1,
        };
        Self { quality: HIGH_QUALITY, own, sampling }
    }
}

fn to_jpeg(picture: &Picture, tables: &Tables) -> Result<Vec<u8>, PictureError> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, tables.quality);
    encoder.set_sampling_factor(tables.sampling);
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    if let Some([luma, chroma]) = tables.own.clone() {
        encoder.set_quantization_tables(
            QuantizationTableType::Custom(luma),
            QuantizationTableType::Custom(chroma),
        );
    }
    if picture.width * picture.height > BAND_PIXELS {
        let across = if tables.sampling == SamplingFactor::F_1_1 { 8 } else { 16 };
        encoder.set_restart_interval(picture.width.div_ceil(across) as u16);
    } else {
        // This writes each channel as a scan of its own, which no band could be cut from.
        encoder.set_optimized_huffman_tables(true);
    }
    let (width, height) = (picture.width as u16, picture.height as u16);
    let outcome = encoder.encode(picture.pixels(), width, height, jpeg_encoder::ColorType::Rgba);
    outcome.map(|()| file).map_err(|cause| damaged("JPEG", cause))
}
