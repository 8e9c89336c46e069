//! Finds the damage that a decoder turns into wrong pixels without a word.

use super::{PictureDecoder, PictureError, damaged, jpeg_scans, png};

/// Checks a PNG file's checksums, or that a JPEG file's data fits its size. A decoder does neither,
/// and this decodes no pixel, so a tool does both.
///
/// # Errors
/// If the file is of another kind, damaged, or past the size limits.
pub fn verify_picture(file: &[u8]) -> Result<(), PictureError> {
    PictureDecoder::new(file.to_vec())?;
    if file[0] == b'#' {
        // It has no checksum, and its decoder finds all else.
        return Ok(());
    } else if file[0] == 0xFF {
        let fault = || damaged("JPEG", "part of it is missing or overwritten");
        return jpeg_scans::are_whole(file).then_some(()).ok_or_else(fault);
    }
    let mut at = png::SIGNATURE_SIZE;
    for png::Chunk { kind, whole, .. } in png::chunks(file) {
        let (checked, checksum) = whole[4..].split_at(whole.len() - 8);
        if matches!(kind, b"PLTE" | b"tRNS" | b"IDAT")
            && crc32fast::hash(checked).to_be_bytes() != checksum
        {
            return Err(damaged("PNG", format_args!("the chunk at byte {at} fails its checksum")));
        }
        at += whole.len();
    }
    match file.get(at + 4..at + 8) {
        Some(b"IDAT") => Err(damaged("PNG", "it is cut short")),
        _ => Ok(()),
    }
}
