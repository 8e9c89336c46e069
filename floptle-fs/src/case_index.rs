use std::sync::OnceLock;

use crate::{Error, GamePath};

/// Finds a file by its name in any letter case, for those who implement [`Files`](crate::Files)
/// over a fixed list. It reads the list once, at the first name that is not found otherwise.
#[derive(Clone, Debug, Default)]
pub struct CaseIndex(OnceLock<Vec<Vec<(GamePath, usize)>>>);

impl CaseIndex {
    /// The place of `path` among `names`, which must be the same in every call.
    ///
    /// # Errors
    /// [`Error::WrongCase`] or [`Error::NotFound`], if it is not there.
    pub fn find(
        &self,
        path: &GamePath,
        names: &mut dyn ExactSizeIterator<Item = &GamePath>,
    ) -> Result<usize, Error> {
        // A hash table of its own costs a page far less to download than another kind of map.
        let buckets = self.0.get_or_init(|| {
            let mut buckets = Vec::new();
            buckets.resize_with(names.len() | 1, Vec::new);
            for (place, name) in names.enumerate() {
                let bucket = hash(&name.folded()) % buckets.len();
                buckets[bucket].push((name.clone(), place));
            }
            buckets
        });
        let alike = &buckets[hash(&path.folded()) % buckets.len()];
        let place = alike.iter().find(|(name, _)| name == path).map(|found| found.1);
        place.ok_or_else(|| Error::missing(path, alike.iter().map(|(name, _)| name)))
    }
}

/// FNV-1a.
fn hash(text: &str) -> usize {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811C_9DC5, step) as usize
}
