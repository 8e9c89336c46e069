//! The `floptle` command, and the parts of it that other tools can use.
//!
//! | Module | Its job |
//! | --- | --- |
//! | [`toolchain`] | Builds Rust that holds C and C++ for the browser, installing what that needs |
//! | [`serve`] | Serves a folder on loopback |
//! | [`browser`] | Drives headless Chromium |
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let server = floptle_cli::serve::Server::start(folder.path(), 0)?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! # anyhow::Ok(())
//! ```
//!
//! The default feature, `command`, adds the command itself and the engine that it needs.

pub mod browser;
#[cfg(feature = "command")]
pub mod command;
mod content_hash;
pub mod serve;
pub mod toolchain;
