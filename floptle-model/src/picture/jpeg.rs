//! JPEG decoding.
//!
//! The decoder takes only whole files. Where restart markers fall between rows, each run of rows
//! stands alone, so a band is decoded as a small file made of the header and some of those runs.

use jpeg_decoder::{Decoder, PixelFormat};

use super::bands::{BAND_PIXELS, File, Rows};
use super::{PictureError, checked_length, extend_rgba};

/// Each 8×8 block costs at least a bit, so a byte cannot stand for more pixels than this.
const PIXELS_PER_BYTE: u64 = 8 * 64;

const BASELINE: u8 = 0xC0;
pub(super) const RESTART: u8 = 0xD0;
pub(super) const END: u8 = 0xD9;
pub(super) const SCAN: u8 = 0xDA;
pub(super) const INTERVAL: u8 = 0xDD;

pub(super) struct JpegBands {
    file: File,
    size: [u32; 2],
    strips: Option<Strips>,
    next_row: u32,
}

/// The runs of rows between restart markers.
struct Strips {
    rows: u32,
    /// Where the header states the height.
    height_at: usize,
    /// Where each strip that has been found starts. The first is the end of the header.
    starts: Vec<usize>,
    /// Whether colour is smoothed from row to row, so that a band needs its neighbours.
    overlap: bool,
}

/// The kind, offset and body of each segment up to the first scan's.
pub(super) fn segments(file: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    let mut next = Some(2);
    std::iter::from_fn(move || {
        let at = next? + 4;
        let &[0xFF, kind, high, low] = file.get(at - 4..at)? else { return None };
        let body =
            file.get(at..at + usize::from(u16::from_be_bytes([high, low])).checked_sub(2)?)?;
        next = (kind != SCAN).then_some(at + body.len());
        Some((kind, at, body))
    })
}

impl Strips {
    fn of(file: &[u8], width: u32) -> Option<Self> {
        let last = |wanted| segments(file).filter(|segment| segment.0 == wanted).last();
        let ((_, frame_at, frame), (_, scan_at, scan)) = (last(BASELINE)?, last(SCAN)?);
        let interval = u32::from(u16::from_be_bytes(*last(INTERVAL)?.2.first_chunk()?));
        let factors = frame.get(6..)?.as_chunks::<3>().0.iter().map(|component| component[1]);
        let across = u32::from(factors.clone().map(|both| both >> 4).max()?.max(1));
        let down = u32::from(factors.clone().map(|both| both & 15).max()?.max(1));
        let is_one_scan = usize::from(*scan.first()?) == factors.len();
        let has_plain_blocks = factors.len() > 1 || across * down == 1;
        let in_a_row = width.div_ceil(8 * across);
        (is_one_scan && has_plain_blocks && interval > 0 && interval.is_multiple_of(in_a_row)).then(
            || Self {
                rows: interval / in_a_row * 8 * down,
                height_at: frame_at + 1,
                starts: vec![scan_at + scan.len()],
                overlap: down > 1,
            },
        )
    }

    /// A file of `rows` rows from strip `first` on.
    fn cut(&mut self, file: &[u8], first: usize, rows: u32) -> Option<Vec<u8>> {
        let count = rows.div_ceil(self.rows) as usize;
        while self.starts.len() <= first + count {
            let from = *self.starts.last()?;
            let is_marker = |pair: &[u8]| pair[0] == 0xFF && !matches!(pair[1], 0 | 0xFF);
            self.starts.push(from + file.get(from..)?.windows(2).position(is_marker)? + 2);
        }
        let mut small = file[..self.starts[0]].to_vec();
        small[self.height_at..][..2].copy_from_slice(&(rows as u16).to_be_bytes());
        for (number, strip) in self.starts[first..=first + count].windows(2).enumerate() {
            small.extend_from_slice(&file[strip[0]..strip[1] - 1]);
            small.push(if number + 1 == count { END } else { RESTART + (number % 8) as u8 });
        }
        Some(small)
    }
}

impl JpegBands {
    pub(super) fn new(file: File) -> Result<Self, PictureError> {
        let mut decoder = Decoder::new(file.as_ref());
        decoder.read_info().map_err(damaged)?;
        let info = decoder.info().ok_or_else(|| damaged("it has no frame header"))?;
        let [width, height] = [info.width, info.height].map(u32::from);
        if (checked_length(width, height)? / 4) as u64
            > file.as_ref().len() as u64 * PIXELS_PER_BYTE
        {
            return Err(damaged("the file is too short for the size it states"));
        }
        let strips = Strips::of(file.as_ref(), width).filter(|_| width * height > BAND_PIXELS);
        Ok(Self { file, size: [width, height], strips, next_row: 0 })
    }
}

impl Rows for JpegBands {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn effort(&self) -> u32 {
        3
    }

    fn rows_a_band(&self) -> u32 {
        let [width, height] = self.size;
        let wanted = BAND_PIXELS.div_ceil(width);
        self.strips.as_ref().map_or(height, |strips| wanted.next_multiple_of(strips.rows))
    }

    fn next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError> {
        let ([width, height], top) = (self.size, self.next_row);
        self.next_row = height.min(top + self.rows_a_band());
        let (small, mut above) = (self.strips.as_mut(), 0);
        let small = small.map(|strips| {
            let margin = if strips.overlap { strips.rows } else { 0 };
            let (from, to) = (top.saturating_sub(margin), height.min(self.next_row + margin));
            above = top - from;
            let small = strips.cut(self.file.as_ref(), (from / strips.rows) as usize, to - from);
            small.ok_or_else(|| damaged("rows are missing"))
        });
        let small = small.transpose()?;

        let mut decoder = Decoder::new(small.as_deref().unwrap_or(self.file.as_ref()));
        let samples = decoder.decode().map_err(damaged)?;
        let format = decoder.info().ok_or_else(|| damaged("it has no frame header"))?.pixel_format;
        let row = width as usize * format.pixel_bytes();
        let own = samples.get(above as usize * row..(above + self.next_row - top) as usize * row);
        let own = own.ok_or_else(|| damaged("rows are missing"))?;
        match format {
            PixelFormat::L8 => extend_rgba(pixels, own, 1),
            PixelFormat::RGB24 => extend_rgba(pixels, own, 3),
            PixelFormat::CMYK32 => pixels.extend(own.as_chunks().0.iter().flat_map(from_inks)),
            PixelFormat::L16 => return Err(damaged("it has more than 8 bits a sample")),
        }
        Ok(())
    }
}

fn from_inks(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 4] {
    let paper = |ink: u8| ((u32::from(255 - ink) * u32::from(255 - black) + 127) / 255) as u8;
    [paper(cyan), paper(magenta), paper(yellow), 255]
}

fn damaged(cause: impl std::fmt::Display) -> PictureError {
    super::damaged("JPEG", cause)
}
