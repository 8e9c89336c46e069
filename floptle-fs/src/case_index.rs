use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::{Error, GamePath};

/// Finds a file by its name in any letter case, for those who implement [`Files`](crate::Files)
/// over a fixed list. It reads the list once, at the first name that is not found otherwise.
#[derive(Clone, Debug, Default)]
pub struct CaseIndex(OnceLock<BTreeMap<String, (GamePath, usize)>>);

impl CaseIndex {
    /// The place of `path` among `names`, which must be the same in every call.
    ///
    /// # Errors
    /// [`Error::WrongCase`] or [`Error::NotFound`], if it is not there.
    pub fn find<'a>(
        &self,
        path: &GamePath,
        names: &mut dyn Iterator<Item = &'a GamePath>,
    ) -> Result<usize, Error> {
        let index = self.0.get_or_init(|| {
            let mut index = BTreeMap::new();
            for (place, name) in names.enumerate() {
                index.insert(name.folded(), (name.clone(), place));
            }
            index
        });
        match index.get(&path.folded()) {
            Some((real, place)) if real == path => Ok(*place),
            Some((real, _)) => Err(Error::WrongCase { path: path.clone(), real: real.clone() }),
            None => Err(Error::NotFound { path: path.clone() }),
        }
    }
}
