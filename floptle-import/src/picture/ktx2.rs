//! KTX2: Basis Universal, the GPUs' own block formats, and plain texels. Only the first level is read.

use std::io::Read;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use exr::prelude::f16;
use ktx2::{Reader, SupercompressionScheme as Scheme};
use texture2ddecoder as blocks;

use super::{Budget, Decoded};
use crate::Error;

const ASTC_BLOCKS: [[usize; 2]; 14] = [
    [4, 4],
    [5, 4],
    [5, 5],
    [6, 5],
    [6, 6],
    [8, 5],
    [8, 6],
    [8, 8],
    [10, 5],
    [10, 6],
    [10, 8],
    [10, 10],
    [12, 10],
    [12, 12],
];

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("KTX2", cause)
}

pub(super) fn decode(file: &[u8], budget: &mut Budget) -> Result<Decoded, Error> {
    let reader = Reader::new(file).map_err(damaged)?;
    let header = reader.header();
    if header.face_count > 1 || header.layer_count > 1 || header.pixel_depth > 1 {
        let problem = "holds a cube, an array or a volume";
        return Err(Error::unusable(
            "KTX2",
            problem,
            "save one 2D picture, or a sky as a panorama",
        ));
    }
    let size = [header.pixel_width, header.pixel_height.max(1)];
    budget.spend(size)?;
    let level = reader.levels().next().ok_or_else(|| damaged("it has no levels"))?;
    let most = size.map(|side| u64::from(side) + 12).into_iter().product::<u64>() * 16;
    if level.uncompressed_byte_length > most {
        return Err(damaged("a level is larger than its picture"));
    }

    let mut decoded = match header.format {
        None => transcode(file, size)?,
        Some(format) => {
            let (mut bytes, length) = (Vec::new(), level.uncompressed_byte_length);
            let stream: Box<dyn Read> = match header.supercompression_scheme {
                None => Box::new(level.data),
                Some(Scheme::Zstandard) => {
                    Box::new(zstd::Decoder::new(level.data).map_err(damaged)?)
                }
                Some(Scheme::ZLIB) => Box::new(flate2::read::ZlibDecoder::new(level.data)),
                Some(_) => return Err(damaged("its supercompression does not suit its format")),
            };
            stream.take(length).read_to_end(&mut bytes).map_err(damaged)?;
            texels(format.value(), &bytes, size)?
        }
    };
    let is_bottom_up =
        |(key, value): (&str, &[u8])| key == "KTXorientation" && value.starts_with(b"ru");
    if reader.key_value_data().any(is_bottom_up) {
        match &mut decoded {
            Decoded::Pixels { rgba, .. } => flip(rgba, size[0] as usize * 4),
            Decoded::Light { rgb, .. } => flip(rgb, size[0] as usize),
        }
    }
    Ok(decoded)
}

fn flip<T>(rows: &mut [T], row_length: usize) {
    rows.reverse();
    rows.chunks_mut(row_length).for_each(<[T]>::reverse);
}

fn transcode(file: &[u8], size: [u32; 2]) -> Result<Decoded, Error> {
    use SourceFormat::{AstcHdr6x6, UastcHdr4x4, UastcHdr6x6};
    let fault = |_| damaged("its Basis Universal data cannot be decoded");
    let basis = Transcoder::new(file).map_err(fault)?;
    if matches!(basis.source_format(), AstcHdr6x6 | UastcHdr4x4 | UastcHdr6x6) {
        let halves =
            basis.transcode(0, TargetFormat::RgbaHalf, DecodeFlags::NONE).map_err(fault)?;
        return texels(RGBA16_FLOAT, &halves, size);
    }
    let rgba = basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(fault)?;
    Ok(Decoded::Pixels { size, rgba, is_lossy: true })
}

const RGBA16_FLOAT: u32 = 97;

/// `format` is Vulkan's number, by which each UNORM format lies beside its sRGB twin.
fn texels(format: u32, bytes: &[u8], size: [u32; 2]) -> Result<Decoded, Error> {
    let [width, height] = size.map(|side| side as usize);
    let cut_short = || damaged("it is cut short");
    let each = |length: usize| {
        bytes.get(..width * height * length).map(|it| it.chunks_exact(length)).ok_or_else(cut_short)
    };
    let plain = |length, texel: fn(&[u8]) -> [u8; 4]| {
        Ok(Decoded::Pixels { size, rgba: each(length)?.flat_map(texel).collect(), is_lossy: false })
    };
    let light = |length, channel: fn(&[u8], usize) -> f32| {
        let rgb = each(length)?.map(|texel| [0, 1, 2].map(|at| channel(texel, at))).collect();
        Ok(Decoded::Light { width: size[0], rgb })
    };
    type Blocks<'a> = &'a dyn Fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;
    let unpack = |decode: Blocks, is_grey: bool| {
        let mut bgra = vec![0; width * height];
        decode(bytes, width, height, &mut bgra).map_err(|_| cut_short())?;
        let texel = |[b, g, r, a]: [u8; 4]| if is_grey { [r, r, r, 255] } else { [r, g, b, a] };
        let rgba = bgra.into_iter().map(u32::to_le_bytes).flat_map(texel).collect();
        Ok(Decoded::Pixels { size, rgba, is_lossy: true })
    };
    match format {
        9 | 15 => plain(1, |it| [it[0], it[0], it[0], 255]),
        16 | 22 => plain(2, |it| [it[0], it[0], it[0], it[1]]),
        23 | 29 => plain(3, |it| [it[0], it[1], it[2], 255]),
        37 | 43 => plain(4, |it| [it[0], it[1], it[2], it[3]]),
        44 | 50 => plain(4, |it| [it[2], it[1], it[0], it[3]]),
        91 => plain(8, |it| [it[1], it[3], it[5], it[7]]),
        90 | RGBA16_FLOAT => light(if format == 90 { 6 } else { 8 }, |it, at| {
            f16::from_le_bytes(it.as_chunks().0[at]).to_f32()
        }),
        106 | 109 => light(if format == 106 { 12 } else { 16 }, |it, at| {
            f32::from_le_bytes(it.as_chunks().0[at])
        }),
        131 | 132 => unpack(&blocks::decode_bc1, false),
        133 | 134 => unpack(&blocks::decode_bc1a, false),
        135 | 136 => unpack(&blocks::decode_bc2, false),
        137 | 138 => unpack(&blocks::decode_bc3, false),
        139 => unpack(&blocks::decode_bc4, true),
        141 => unpack(&blocks::decode_bc5, false).map(with_normals_z),
        145 | 146 => unpack(&blocks::decode_bc7, false),
        147 | 148 => unpack(&blocks::decode_etc2_rgb, false),
        149 | 150 => unpack(&blocks::decode_etc2_rgba1, false),
        151 | 152 => unpack(&blocks::decode_etc2_rgba8, false),
        157..=184 => {
            let [across, down] = ASTC_BLOCKS[(format as usize - 157) / 2];
            unpack(&|it, w, h, out| blocks::decode_astc(it, w, h, across, down, out), false)
        }
        _ => Err(Error::unusable(
            "KTX2",
            format!("has texels of Vulkan's format {format}, which is not read"),
            "save it as UASTC, ETC1S or RGBA8",
        )),
    }
}

/// Two compressed channels are a normal map's X and Y.
fn with_normals_z(mut decoded: Decoded) -> Decoded {
    if let Decoded::Pixels { rgba, .. } = &mut decoded {
        for [x, y, z, alpha] in rgba.as_chunks_mut().0 {
            let [x, y] = [*x, *y].map(|it| f32::from(it) / 127.5 - 1.0);
            (*z, *alpha) = (((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8, 255);
        }
    }
    decoded
}
