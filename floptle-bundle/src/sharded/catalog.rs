//! The list of a sharded bundle's files, and of where the pieces of each are.

use floptle_fs::{GamePath, MAX_FILE_SIZE};

use super::PIECE_SIZE;
use crate::format::{Fields, write_path};

/// The catalog's own version. This release reads it and all before.
pub(super) const VERSION: u32 = 1;

/// The one entry of the bundle that holds a catalog.
pub(super) const ENTRY: &str = "floptle-catalog";

/// One of the files that a [`Sharded`](super::Sharded) bundle is stored in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Its name, beside the catalog.
    pub name: GamePath,
    /// Its size in bytes.
    pub size: u64,
    /// The pack that it belongs to. Pack 0 is needed at once, and any other only for its files.
    pub pack: u32,
}

/// One file of a [`Sharded`](super::Sharded) bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Its name.
    pub path: GamePath,
    /// Its size in bytes.
    pub size: u64,
    /// The pack that has to arrive before it is read.
    pub pack: u32,
    /// For each piece, the number of its shard and of its entry there.
    pub(super) pieces: Vec<[u32; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Catalog {
    pub shards: Vec<Shard>,
    /// Sorted by path, as that is stored.
    pub files: Vec<Listing>,
}

impl Catalog {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = [VERSION, self.shards.len() as u32].map(u32::to_le_bytes).concat();
        let head = |bytes: &mut Vec<u8>, name, size: u64, pack: u32| {
            write_path(name, bytes);
            bytes.extend(size.to_le_bytes().into_iter().chain(pack.to_le_bytes()));
        };
        for Shard { name, size, pack } in &self.shards {
            head(&mut bytes, name, *size, *pack);
        }
        for Listing { path, size, pack, pieces } in &self.files {
            head(&mut bytes, path, *size, *pack);
            bytes.extend(pieces.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        }
        bytes
    }

    /// Reads what follows the version.
    pub(super) fn decode(mut fields: Fields) -> Option<Self> {
        let mut catalog = Self::default();
        for _ in 0..fields.u32()? {
            catalog.shards.push(Shard {
                name: fields.path()?.0,
                size: fields.u64()?,
                pack: fields.u32()?,
            });
        }
        let mut last = "";
        while !fields.0.is_empty() {
            let ((path, text), size, pack) = (fields.path()?, fields.u64()?, fields.u32()?);
            if size > MAX_FILE_SIZE || std::mem::replace(&mut last, text) >= text {
                return None;
            }
            let mut piece = || {
                let shard =
                    fields.u32().filter(|&shard| (shard as usize) < catalog.shards.len())?;
                Some([shard, fields.u32()?])
            };
            let pieces = (0..size.div_ceil(PIECE_SIZE as u64)).map(|_| piece());
            let pieces = pieces.collect::<Option<_>>()?;
            catalog.files.push(Listing { path, size, pack, pieces });
        }
        Some(catalog)
    }
}
