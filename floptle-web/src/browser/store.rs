use std::io;

use floptle_fs::{Error, MemoryStore, Store, StoreKey};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::Page;

#[wasm_bindgen]
extern "C" {
    /// The class in `page/saves.js`.
    #[derive(Clone, Debug)]
    pub(super) type Saves;

    #[wasm_bindgen(method)]
    fn keys(this: &Saves) -> Array;

    #[wasm_bindgen(method)]
    fn get(this: &Saves, key: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn set(this: &Saves, key: &str, value: Option<Uint8Array>) -> Option<String>;
}

/// A [`Store`] in the browser's `localStorage` and IndexedDB, so that a value outlives the clearing
/// of either. One that fits the first is there before `set` returns, and two tabs keep each other's
/// keys.
///
/// With manual ticks, `?still` or `?scene`, it starts empty and keeps nothing.
#[derive(Clone, Debug)]
pub struct LocalStore {
    saves: Option<Saves>,
    throwaway: MemoryStore,
}

impl LocalStore {
    /// The store under the site's id, which every page of one origin with that id shares. While
    /// writes fail, the page tells the person playing.
    pub fn new(page: &Page) -> Self {
        Self { saves: page.saves(), throwaway: MemoryStore::default() }
    }
}

fn change(saves: &Saves, key: &StoreKey, value: Option<&[u8]>) -> Result<(), Error> {
    match saves.set(key.as_str(), value.map(Uint8Array::from)) {
        Some(cause) => Err(Error::io("the browser's storage")(io::Error::other(cause))),
        None => Ok(()),
    }
}

impl Store for LocalStore {
    fn get(&self, key: &StoreKey) -> Result<Option<Vec<u8>>, Error> {
        let Some(saves) = &self.saves else { return self.throwaway.get(key) };
        Ok(saves.get(key.as_str()))
    }

    fn set(&mut self, key: &StoreKey, value: &[u8]) -> Result<(), Error> {
        let Some(saves) = &self.saves else { return self.throwaway.set(key, value) };
        change(saves, key, Some(value))
    }

    fn remove(&mut self, key: &StoreKey) -> Result<(), Error> {
        let Some(saves) = &self.saves else { return self.throwaway.remove(key) };
        change(saves, key, None)
    }

    fn keys(&self) -> Result<Vec<StoreKey>, Error> {
        let Some(saves) = &self.saves else { return self.throwaway.keys() };
        let mut keys: Vec<StoreKey> =
            saves.keys().iter().filter_map(|key| key.as_string()?.parse().ok()).collect();
        keys.sort();
        Ok(keys)
    }
}
