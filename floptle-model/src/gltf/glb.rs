//! Writes a `.glb` file.

use super::document::Json;

pub(super) fn write(json: &Json, binary: Vec<u8>) -> Vec<u8> {
    glb_file(&json.to_string(), binary)
}

/// A `.glb` file of glTF's JSON and the bytes of its first buffer.
#[cfg_attr(not(feature = "compress"), expect(unreachable_pub, reason = "that feature exports it"))]
pub fn glb_file(json: &str, binary: Vec<u8>) -> Vec<u8> {
    let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding| {
        bytes.resize(bytes.len().next_multiple_of(4), padding);
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let text = chunk(b"JSON", json.into(), b' ');
    let binary = chunk(b"BIN\0", binary, 0);
    let length = (12 + text.len() + binary.len()) as u32;
    [&b"glTF"[..], &2_u32.to_le_bytes(), &length.to_le_bytes(), &text, &binary].concat()
}
