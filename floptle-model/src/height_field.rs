//! Ground as a grid of heights, and the files that hold one.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Raster;

/// Ground as a grid of heights, centred on the origin. Its answers have the same bits on every platform.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightField {
    /// The bits of an `f32` for each sample. Columns run along X, and rows along Z.
    pub samples: Raster,
    /// Its width, what multiplies each sample, and its depth.
    pub size: DVec3,
}

impl HeightField {
    /// The distances between its columns and between its rows.
    pub fn spacing(&self) -> DVec2 {
        self.size.xz() / (DVec2::from(self.samples.size().map(f64::from)) - 1.0)
    }

    /// The height at a column and row.
    #[inline]
    pub fn height(&self, at: [u32; 2]) -> f64 {
        f64::from(f32::from_bits(self.samples.get(at))) * self.size.y
    }

    /// Where a sample is.
    pub fn point(&self, at: [u32; 2]) -> DVec3 {
        let flat = DVec2::from(at.map(f64::from)) * self.spacing() - self.size.xz() / 2.0;
        DVec3::new(flat.x, self.height(at), flat.y)
    }

    /// The column and row of an x and z, with fractions. They may lie outside it.
    pub fn locate(&self, place: DVec2) -> DVec2 {
        (place + self.size.xz() / 2.0) / self.spacing()
    }

    /// The height and the normal of the triangle at an x and z, unless that is outside it.
    pub fn surface_at(&self, place: DVec2) -> Option<(f64, DVec3)> {
        let (at, last) =
            (self.locate(place), DVec2::from(self.samples.size().map(f64::from)) - 1.0);
        // A point on the edge must not fall off by rounding.
        if !(at.cmpge(DVec2::splat(-1e-6)) & at.cmple(last + 1e-6)).all() {
            return None;
        }
        let cell = at.floor().clamp(DVec2::ZERO, last - 1.0);
        let ([x, z], within) = (cell.as_uvec2().to_array(), at - cell);
        let [right, below] = [[x + 1, z], [x, z + 1]].map(|at| self.height(at));
        // Each cell is cut from its +X corner to its +Z one.
        let (height, slope) = if within.x + within.y <= 1.0 {
            let corner = self.height([x, z]);
            let slope = DVec2::new(right - corner, below - corner);
            (corner + slope.dot(within), slope)
        } else {
            let corner = self.height([x + 1, z + 1]);
            let slope = DVec2::new(corner - below, corner - right);
            (corner + slope.dot(within - 1.0), slope)
        };
        Some((height, normal_of(slope / self.spacing())))
    }

    /// The smooth normal at a column and row.
    pub fn normal(&self, at: [u32; 2]) -> DVec3 {
        let slope = [0, 1].map(|axis| {
            let (own, last) = (at[axis], self.samples.size()[axis] - 1);
            let height =
                |along| self.height(if axis == 0 { [along, at[1]] } else { [at[0], along] });
            // An edge follows the curve of three samples, so that fields that meet agree there.
            match own {
                _ if last == 1 => height(1) - height(0),
                0 => 2.0 * height(1) - 1.5 * height(0) - 0.5 * height(2),
                _ if own >= last => {
                    1.5 * height(last) - 2.0 * height(last - 1) + 0.5 * height(last - 2)
                }
                _ => (height(own + 1) - height(own - 1)) / 2.0,
            }
        });
        normal_of(DVec2::from(slope) / self.spacing())
    }
}

fn normal_of(slope: DVec2) -> DVec3 {
    DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y)
}

/// Why a file is no height map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightMapError {
    /// It is a PNG that cannot be read.
    #[error("the PNG data is damaged ({0}); save the height map again")]
    Damaged(String),
    /// Its red, green and blue differ.
    #[error(
        "it has colours, and a height map is grey; save it as greyscale, with 16 bits if you can"
    )]
    Coloured,
    /// It has too few samples or too many.
    #[error(
        "it measures {0}×{1}, and a height map has from 2 to 4097 samples a side; resize it, or cut it into several"
    )]
    BadSize(u32, u32),
    /// It is of no format that is read.
    #[error(
        "it is neither a PNG nor a square of 16-bit numbers; save the height map as a 16-bit greyscale PNG"
    )]
    UnknownFormat,
}

/// Reads a grey PNG of any depth, or a `.r16` or `.raw` file: a square of little-endian 16-bit numbers.
/// Each sample runs from 0 to 1, and the first row is the one furthest along -Z.
///
/// # Errors
/// If it is neither, or is past [`Raster::MAX_SIDE`].
pub fn read_height_map(file: &[u8]) -> Result<Raster, HeightMapError> {
    let (size, levels) = match file {
        [0x89, b'P', b'N', b'G', ..] => {
            std::hint::black_box(&FLOPTLE_PART_PNG).ok_or(HeightMapError::UnknownFormat)?(file)?
        }
        [0xFF, 0xD8, 0xFF, ..] => return Err(HeightMapError::UnknownFormat),
        _ => {
            let side = (file.len() / 2).isqrt();
            if side * side * 2 != file.len() {
                return Err(HeightMapError::UnknownFormat);
            }
            let size = checked([side as u32; 2])?;
            (size, file.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect())
        }
    };
    let level = |[x, z]: [u32; 2]| f32::from(levels[(z * size[0] + x) as usize]) / 65535.0;
    Ok(Raster::filled(size, &mut |at| level(at).to_bits()))
}

fn checked(size: [u32; 2]) -> Result<[u32; 2], HeightMapError> {
    let fits = size.iter().all(|side| (2..=Raster::MAX_SIDE).contains(side));
    if fits { Ok(size) } else { Err(HeightMapError::BadSize(size[0], size[1])) }
}

/// Columns and rows, and their levels.
type Levels = Result<([u32; 2], Vec<u16>), HeightMapError>;

static FLOPTLE_PART_PNG: Option<fn(&[u8]) -> Levels> = Some(read_png);

fn read_png(file: &[u8]) -> Levels {
    let damaged = |error: png::DecodingError| HeightMapError::Damaged(error.to_string());
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = checked(decoder.read_header_info().map_err(damaged)?.size().into())?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    if [frame.width, frame.height] != size {
        return Err(HeightMapError::Damaged("its first frame is not the whole picture".into()));
    }
    let (width, channels) = (frame.bit_depth as usize / 8, frame.color_type.samples());
    let level = |pixel: &[u8]| {
        // A byte that stands for both halves spans the same range as two.
        let channel =
            |at: usize| u16::from_be_bytes([pixel[at * width], pixel[at * width + width - 1]]);
        let is_grey = channels < 3 || (channel(0) == channel(1) && channel(0) == channel(2));
        if is_grey { Ok(channel(0)) } else { Err(HeightMapError::Coloured) }
    };
    Ok((size, bytes.chunks_exact(width * channels).map(level).collect::<Result<_, _>>()?))
}
