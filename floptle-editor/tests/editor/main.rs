//! Whole jobs in the editor, done with a pointer and keys.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod keeping;
mod placing;
mod playing;
mod user;
