//! The seam between a game and its platform. Start with [`Files`].
//!
//! | Trait | What it hides | Native | Anywhere |
//! | --- | --- | --- | --- |
//! | [`Files`] | A game's read-only files | `FolderFiles` | [`MemoryFiles`] |
//! | [`Blob`] | Bytes read by offset | `FileBlob` | `Vec<u8>`, `&[u8]` |
//! | [`Store`] | Values that outlast a run | `DiskStore`, `JournaledStore` | [`MemoryStore`] |
//! | [`Clock`] | Time passing | | [`SystemClock`], [`ManualClock`] |
//! | [`Spawn`] | Long work | `Threads` | [`Steps`] |
//!
//! Every file is named by a [`GamePath`], so a name means the same on every system.
//!
//! ```
//! use floptle_fs::{Files, MemoryFiles};
//!
//! let game = MemoryFiles::new().with_file("art/Knight.glb", "glTF")?;
//! assert_eq!(game.read(&r".\art\Knight.glb".parse()?)?, b"glTF");
//!
//! let refusal = game.read(&"art/knight.glb".parse()?).unwrap_err();
//! assert!(refusal.to_string().contains("art/Knight.glb"));
//! # Ok::<(), floptle_fs::Error>(())
//! ```
//!
//! The `instant` feature adds `InstantClock`, for engines that use that crate. The
//! `conformance` feature adds the checks that each implementation here passes, to run on your own.

mod blob;
mod case_index;
mod clock;
#[cfg(feature = "conformance")]
pub mod conformance;
mod error;
mod files;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "nfc/browser.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "nfc/tables.rs")]
mod nfc;
mod path;
mod spawn;
mod store;

pub use blob::Blob;
pub use case_index::CaseIndex;
#[cfg(feature = "instant")]
pub use clock::InstantClock;
pub use clock::{Clock, ManualClock, SystemClock};
pub use error::Error;
pub use files::{Files, MAX_FILE_SIZE, MemoryFiles, OpenFile};
#[cfg(not(target_family = "wasm"))]
pub use native::{DiskStore, FileBlob, FolderFiles, JournaledStore, Threads};
pub use path::{GamePath, to_nfc};
pub use spawn::{Job, Spawn, Status, Step, Steps, Task, Work};
pub use store::{MemoryStore, Store, StoreKey};
