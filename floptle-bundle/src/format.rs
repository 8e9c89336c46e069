//! The bytes of a bundle: a header, each entry's zstd frame, then the index.

use floptle_fs::{GamePath, MAX_FILE_SIZE, to_nfc};

/// The format version that this release writes. It reads this one and all before.
pub const VERSION: u32 = 1;

pub(crate) const MAGIC: [u8; 4] = *b"FLPK";
pub(crate) const MAX_INDEX_SIZE: u64 = 64 << 20;

/// No frame looks back further than 8 MiB, which bounds the decoder's memory.
pub(crate) const MAX_WINDOW_LOG: u32 = 23;

/// At its very best, zstd spends four bytes on a block of 128 KiB.
const BEST_RATIO: u64 = 1 << 15;

pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh64::xxh64(bytes, 0)
}

/// Reads little-endian fields off the front of a slice.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub(crate) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// A path after its length, and its text as stored, which may have combining accents.
    pub(crate) fn path(&mut self) -> Option<(GamePath, &'a str)> {
        let length = u16::from_le_bytes(self.array()?);
        let text = str::from_utf8(self.0.split_off(..usize::from(length))?).ok()?;
        let path = text.parse::<GamePath>().ok()?;
        (path.as_str() == to_nfc(text)).then_some((path, text))
    }
}

pub(crate) fn write_path(path: &GamePath, bytes: &mut Vec<u8>) {
    bytes.extend((path.as_str().len() as u16).to_le_bytes());
    bytes.extend(path.as_str().bytes());
}

pub(crate) struct Header {
    pub version: u32,
    pub total_size: u64,
    pub index_offset: u64,
    pub index_checksum: u64,
}

impl Header {
    pub(crate) const SIZE: usize = 32;

    pub(crate) fn encode(&self) -> Vec<u8> {
        let numbers = [self.total_size, self.index_offset, self.index_checksum];
        [&MAGIC, &self.version.to_le_bytes(), numbers.map(u64::to_le_bytes).as_flattened()].concat()
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes.strip_prefix(&MAGIC)?);
        Some(Self {
            version: fields.u32()?,
            total_size: fields.u64()?,
            index_offset: fields.u64()?,
            index_checksum: fields.u64()?,
        })
    }
}

/// One file in a bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name.
    pub path: GamePath,
    /// Its size in bytes.
    pub size: u64,
    /// The bytes that it takes in the bundle.
    pub stored_size: u64,
    pub(crate) offset: u64,
    pub(crate) stored_checksum: u64,
}

impl Entry {
    /// The same for any two entries, of any bundles, that are stored as the same bytes.
    pub fn identity(&self) -> [u64; 3] {
        [self.stored_checksum, self.stored_size, self.size]
    }

    pub(crate) fn encode(&self, index: &mut Vec<u8>) {
        let numbers = [self.offset, self.stored_size, self.size, self.stored_checksum];
        index.extend(numbers.map(u64::to_le_bytes).as_flattened());
        write_path(&self.path, index);
    }

    /// With the stored text of its path.
    fn decode<'a>(fields: &mut Fields<'a>) -> Option<(Self, &'a str)> {
        let (offset, stored_size) = (fields.u64()?, fields.u64()?);
        let (size, stored_checksum) = (fields.u64()?, fields.u64()?);
        let (path, text) = fields.path()?;
        Some((Self { path, size, stored_size, offset, stored_checksum }, text))
    }
}

/// The entries of an index, each checked to lie before `data_end` and to have a possible size.
pub(crate) fn decode_index(index: &[u8], data_end: u64) -> Result<Vec<Entry>, &'static str> {
    let mut fields = Fields(index);
    let (mut entries, mut last) = (Vec::new(), "");
    while !fields.0.is_empty() {
        let (entry, text) = Entry::decode(&mut fields).ok_or("its index cannot be read")?;
        if std::mem::replace(&mut last, text) >= text {
            return Err("its index is out of order");
        }
        if entry.offset.checked_add(entry.stored_size).is_none_or(|end| end > data_end) {
            return Err("an entry lies outside it");
        }
        let possible = entry.stored_size.saturating_mul(BEST_RATIO).min(MAX_FILE_SIZE);
        if entry.size > possible || entry.stored_size > MAX_FILE_SIZE + MAX_FILE_SIZE / 64 {
            return Err("an entry claims an impossible size");
        }
        entries.push(entry);
    }
    Ok(entries)
}
