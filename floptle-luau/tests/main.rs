//! The crate's tests. Those in `suite` also run as wasm in a browser.

#[cfg(feature = "lint")]
mod check;
#[cfg(feature = "lint")]
mod lint;
mod panics;
mod suite;
#[cfg(all(feature = "lint", feature = "portable-math"))]
mod swap;
