//! Meshes, textures and materials that can be changed in place.
//!
//! A handle holds its data on the CPU and belongs to no device. Clones share the data, any number of
//! scenes and renderers may use one, and each renderer frees its copy after the last clone is dropped.

mod material;
mod mesh;
pub(crate) mod texture;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use material::MaterialState;
pub use material::{Map, MaterialHandle};
pub(crate) use mesh::MeshState;
pub use mesh::{MeshHandle, Vertices};
pub use texture::{Image, TextureHandle};
#[cfg(feature = "gpu")]
pub use texture::{TextureError, TextureLayout};

/// What a handle's clones share. A renderer follows it by its revision.
#[derive(Debug)]
pub(crate) struct Shared<T> {
    state: Mutex<T>,
    revision: AtomicU32,
}

impl<T> Shared<T> {
    fn new(state: T) -> Self {
        Self { state: Mutex::new(state), revision: AtomicU32::new(0) }
    }

    pub(crate) fn read(&self) -> MutexGuard<'_, T> {
        // An edit that panicked leaves wrong numbers at worst, which a GPU takes safely.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> MutexGuard<'_, T> {
        let state = self.read();
        self.revision.fetch_add(1, Ordering::Relaxed);
        state
    }

    pub(crate) fn revision(&self) -> u32 {
        self.revision.load(Ordering::Relaxed)
    }
}

/// Makes two handles equal if they share their data.
macro_rules! compared_by_address {
    ($handle:ident) => {
        impl $handle {
            pub(crate) fn address(&self) -> usize {
                std::sync::Arc::as_ptr(&self.0).addr()
            }
        }

        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $handle {}

        impl std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(stringify!($handle))
            }
        }
    };
}

pub(crate) use compared_by_address;
