//! Takes out of a picture's file all that says where, when, with what and by whom it was made.

use super::jpeg::END;
use super::jpeg_scans::{Segment, all_segments};
use super::orientation::{APP1, EXIF, Orientation, TAG};
use super::{LOGICAL_SIZE_MARK, logical_size, png, radiance};

/// The chunks that hold pixels, or a few numbers on how to show them.
const KEPT_CHUNKS: [&[u8; 4]; 10] =
    [b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"bKGD", b"cHRM", b"gAMA", b"pHYs", b"sRGB"];

const APP0: u8 = 0xE0;
const ADOBE: u8 = 0xEE;
const COMMENT: u8 = 0xFE;

/// A PNG or JPEG file with the same pixels and orientation, and no other Exif, XMP, IPTC, text,
/// colour profile, thumbnail or appended data. A file of any other kind comes back as it is.
pub fn strip_metadata(file: &[u8]) -> Vec<u8> {
    let mut stripped = with_orientation(pixels_only(file), Orientation::of(file));
    if logical_size(file).is_some() && !stripped.ends_with(LOGICAL_SIZE_MARK) {
        stripped.extend(&file[file.len() - 8 - LOGICAL_SIZE_MARK.len()..]);
    }
    stripped
}

/// The file with no metadata at all. It is never longer.
pub(crate) fn pixels_only(file: &[u8]) -> Vec<u8> {
    let mut stripped = match file {
        [0x89, b'P', b'N', b'G', _, _, _, _, ..] => {
            let kept = png::chunks(file).filter(|chunk| KEPT_CHUNKS.contains(&chunk.kind));
            let parts = [&file[..png::SIGNATURE_SIZE]].into_iter().chain(kept.map(|it| it.whole));
            parts.collect::<Vec<_>>().concat()
        }
        [0xFF, 0xD8, ..] => {
            let kept = all_segments(file).filter_map(kept_part);
            [file[..2].to_vec(), kept.collect::<Vec<_>>().concat(), vec![0xFF, END]].concat()
        }
        [b'#', b'?', ..] if let Ok((size, rows)) = radiance::header(file) => {
            let bare = [&radiance::bare_header(size), rows].concat();
            if bare.len() <= file.len() { bare } else { file.to_vec() }
        }
        _ => file.to_vec(),
    };
    stripped.truncate(file.len());
    stripped
}

fn kept_part(Segment { kind, body, data }: Segment) -> Option<Vec<u8>> {
    // The first three tell a decoder what the channels mean.
    let body = match kind {
        APP0 if body.starts_with(b"JFIF\0") => &[body.get(..12).unwrap_or(body), &[0; 2]].concat(),
        APP0 if body.starts_with(b"AVI1\0") => &body[..5],
        ADOBE if body.starts_with(b"Adobe") => body.get(..12)?,
        0xE0..=0xEF | COMMENT => return None,
        _ => body,
    };
    Some([&segment(kind, body), data].concat())
}

fn segment(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[0xFF, kind], &(body.len() as u16 + 2).to_be_bytes(), body].concat()
}

/// Gives a file that has no Exif one with nothing but its orientation.
pub(super) fn with_orientation(mut file: Vec<u8>, orientation: Option<Orientation>) -> Vec<u8> {
    let Some(Orientation(value)) = orientation else { return file };
    let entry = [TAG, 3, 0, 1, value.into(), 0].map(u16::to_be_bytes);
    let tiff = [b"MM\0*\0\0\0\x08\0\x01", entry.as_flattened(), &[0; 4]].concat();
    let (at, added) = if file[0] == 0xFF {
        let jfif = all_segments(&file).next().filter(|first| first.kind == APP0);
        (jfif.map_or(2, |jfif| 6 + jfif.body.len()), segment(APP1, &[EXIF, &tiff].concat()))
    } else {
        let checked = [b"eXIf", &tiff[..]].concat();
        let [length, checksum] =
            [tiff.len() as u32, crc32fast::hash(&checked)].map(u32::to_be_bytes);
        let header = png::chunks(&file).next().map_or(0, |header| header.whole.len());
        (png::SIGNATURE_SIZE + header, [&length, &checked[..], &checksum].concat())
    };
    let at = at.min(file.len());
    file.splice(at..at, added);
    file
}
