//! The tags that music players stick on either end of a file, whatever its format.

use super::bytes_at;

const ID3_HEADER_SIZE: usize = 10;
const ID3_HAS_FOOTER: u8 = 0x10;
const APE_HEADER_SIZE: usize = 32;

/// A sound's file without the ID3 and APE tags at its ends.
pub fn without_tags(file: &[u8]) -> &[u8] {
    nanomp3::strip_trailing_tags(&file[leading_size(file)..])
}

/// How many bytes at the start of `file` are tags, and the zeros that pad them.
pub(super) fn leading_size(file: &[u8]) -> usize {
    let mut at = 0;
    while let Some(rest) = tag_size(&file[at..]).and_then(|size| file[at..].get(size..)) {
        at = file.len() - rest.len() + rest.iter().take_while(|&&byte| byte == 0).count();
    }
    at
}

fn tag_size(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"APETAGEX") {
        return (u32::from_le_bytes(bytes_at(bytes, 12)?) as usize).checked_add(APE_HEADER_SIZE);
    }
    let [b'I', b'D', b'3', _, _, flags, size @ ..] = bytes_at::<ID3_HEADER_SIZE>(bytes, 0)? else {
        return None;
    };
    let size = size.iter().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7F));
    Some(size + ID3_HEADER_SIZE * if flags & ID3_HAS_FOOTER == 0 { 1 } else { 2 })
}
