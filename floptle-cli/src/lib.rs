//! The `floptle` command, and the parts of it that other tools can use.

pub mod browser;
mod content_hash;
pub mod serve;
pub mod toolchain;
