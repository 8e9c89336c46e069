use std::io;
use std::path::PathBuf;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use floptle_fs::{Error, JournaledStore, Store, StoreKey};

use crate::Manifest;

/// Floptle's folder in the user's data folder.
pub(super) fn data_folder() -> Option<PathBuf> {
    Some(choose_native_strategy().ok()?.data_dir().join("floptle"))
}

/// The game's own folder there, or why it has none.
pub(super) fn folder_of(manifest: &Manifest) -> Result<PathBuf, &'static str> {
    let id =
        manifest.id.as_ref().ok_or("the game has no `id` in floptle.toml to keep them under")?;
    // The suffix keeps an id such as `..` or `con` from meaning something to the system.
    Ok(data_folder().ok_or("this user has no data folder")?.join(format!("{id}-saves")))
}

pub(super) fn store_of(manifest: &Manifest) -> io::Result<Box<dyn Store>> {
    Ok(match folder_of(manifest) {
        Ok(folder) => Box::new(JournaledStore::new(folder)?),
        Err(why) => Box::new(Nowhere(why)),
    })
}

/// Holds nothing, and says why.
struct Nowhere(&'static str);

impl Store for Nowhere {
    fn get(&self, _: &StoreKey) -> Result<Option<Vec<u8>>, Error> {
        Ok(None)
    }

    fn set(&mut self, _: &StoreKey, _: &[u8]) -> Result<(), Error> {
        Err(Error::io("saves")(io::Error::other(self.0)))
    }

    fn remove(&mut self, _: &StoreKey) -> Result<(), Error> {
        Ok(())
    }

    fn keys(&self) -> Result<Vec<StoreKey>, Error> {
        Ok(Vec::new())
    }
}
