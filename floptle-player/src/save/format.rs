//! One saved value as bytes: a version, a checksum, then the value.

use floptle_luau::Data;
use xxhash_rust::xxh64::xxh64;

use crate::data_bytes;

const VERSION: u8 = 1;

/// Versions stop short of the printable characters, so that stray text is not taken for one.
const LAST_VERSION: u8 = 31;

pub(super) fn encode(data: &Data) -> Vec<u8> {
    let mut body = Vec::new();
    data_bytes::write(data, &mut body);
    [&[VERSION][..], &xxh64(&body, 0).to_le_bytes(), &body].concat()
}

/// Why a later release's bytes are refused. `None` if they are not from one.
pub(super) fn too_new(bytes: &[u8]) -> Option<String> {
    let version = bytes.first().filter(|version| (VERSION + 1..=LAST_VERSION).contains(version))?;
    Some(format!(
        "it has format version {version}, and this reads up to {VERSION}; update the game"
    ))
}

/// The value in a save's bytes, or `None` if they are damaged or from a later release.
pub fn decode(bytes: &[u8]) -> Option<Data> {
    let (checksum, body) = bytes.strip_prefix(&[VERSION])?.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == xxh64(body, 0)).then_some(())?;
    data_bytes::read(body)
}
