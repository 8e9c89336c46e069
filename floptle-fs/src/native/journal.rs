//! A file of changes to a store, in the order that they were made.
//!
//! Its header is `FLJN`, the version (4), an id (8) and the length in use (8). Each record is the
//! length of its body (8), an XXH64 of that (8), and the body: the length of a key (1), the key,
//! and 0 for a removal or else 1 and the value. Numbers are little-endian.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use xxhash_rust::xxh64::xxh64;

use crate::StoreKey;

const MAGIC: [u8; 4] = *b"FLJN";
const VERSION: u32 = 1;
const HEADER_SIZE: u64 = 24;

/// The last change to each key. `None` is a removal.
pub(super) type Changes = BTreeMap<StoreKey, Option<Vec<u8>>>;

/// Equal headers mean equal contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header {
    id: u64,
    /// Past this is what a killed writer left of a record.
    length: u64,
}

impl Header {
    /// `None` if the file has none, as when it has just been made.
    pub(super) fn read(mut file: &File) -> io::Result<Option<Self>> {
        let size = file.metadata()?.len();
        if size < HEADER_SIZE {
            return Ok(None);
        }
        let mut fields = [[0; 8]; 3];
        file.rewind()?;
        file.read_exact(fields.as_flattened_mut())?;
        let [start, id, length] = fields.map(u64::from_le_bytes);
        match (start >> 32) as u32 {
            _ if fields[0][..4] != MAGIC => Ok(None),
            ..=VERSION => Ok(Some(Self { id, length: length.clamp(HEADER_SIZE, size) })),
            version => Err(io::Error::other(format!(
                "its journal has format version {version}, and this reads up to {VERSION}; use the later release that wrote it"
            ))),
        }
    }

    fn write(self, mut file: &File) -> io::Result<()> {
        let [id, length] = [self.id, self.length].map(u64::to_le_bytes);
        file.rewind()?;
        file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &id, &length].concat())
    }
}

/// The record counts only once the header does, so it is added whole or not at all.
pub(super) fn append(mut file: &File, key: &StoreKey, value: Option<&[u8]>) -> io::Result<()> {
    let fresh = || Header { id: RandomState::new().hash_one(()), length: HEADER_SIZE };
    let header = Header::read(file)?.unwrap_or_else(fresh);
    let (key, is_set) = (key.as_str().as_bytes(), value.is_some().into());
    let mut record =
        [&[0; 16], &[key.len() as u8][..], key, &[is_set], value.unwrap_or_default()].concat();
    let (head, body) = record.split_at_mut(16);
    head.copy_from_slice([body.len() as u64, xxh64(body, 0)].map(u64::to_le_bytes).as_flattened());

    file.seek(SeekFrom::Start(header.length))?;
    if let Err(error) = file.write_all(&record) {
        // On a full disk, the room may do for a smaller value.
        drop(file.set_len(header.length));
        return Err(error);
    }
    Header { length: header.length + record.len() as u64, ..header }.write(file)
}

/// Adds the file's records to `changes`, up to the first that a power cut has damaged.
pub(super) fn read(mut file: &File, header: Header, changes: &mut Changes) -> io::Result<()> {
    file.seek(SeekFrom::Start(HEADER_SIZE))?;
    let mut records = BufReader::new(file).take(header.length - HEADER_SIZE);
    while records.limit() >= 16 {
        let mut head = [[0; 8]; 2];
        records.read_exact(head.as_flattened_mut())?;
        let [length, checksum] = head.map(u64::from_le_bytes);
        if length > records.limit() {
            break;
        }
        let mut body = vec![0; length as usize];
        records.read_exact(&mut body)?;
        let Some((key, value)) = parse(&body).filter(|_| xxh64(&body, 0) == checksum) else {
            break;
        };
        changes.insert(key, value.map(Vec::from));
    }
    Ok(())
}

fn parse(body: &[u8]) -> Option<(StoreKey, Option<&[u8]>)> {
    let (&key_length, rest) = body.split_first()?;
    let (key, rest) = rest.split_at_checked(key_length.into())?;
    let (&is_set, value) = rest.split_first()?;
    Some((str::from_utf8(key).ok()?.parse().ok()?, (is_set == 1).then_some(value)))
}
