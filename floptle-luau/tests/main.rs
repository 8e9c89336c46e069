//! The crate's tests. Those in `suite` also run as wasm in a browser.

mod panics;
mod suite;
