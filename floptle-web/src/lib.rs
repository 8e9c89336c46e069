//! The web page around a wgpu program: loading screen, canvas, frame loop, input and storage.
//!
//! It has two halves. A build tool writes the page with [`Site`]:
//!
//! ```
//! use floptle_web::{Download, Site};
//!
//! let site = Site {
//!     title: "Fish & Chips",
//!     folder: "player-1a2b",
//!     wasm_size: 900_000,
//!     data: Download { name: "game-3c4d.flpk", size: 2_000_000 },
//! };
//! assert!(site.index_html().contains("<title>Fish &amp; Chips</title>"));
//! ```
//!
//! The program, built for wasm, implements `App` and exports one function, which the page calls
//! once both downloads are in:
//!
//! ```text
//! #[wasm_bindgen]
//! pub async fn start(page: Page) -> Result<Program, Failure>
//! ```
//!
//! The `c-runtime` feature adds what C and C++ code needs to run in a page. It replaces `malloc`,
//! so only a final program should turn it on.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(all(target_family = "wasm", feature = "c-runtime"))]
pub mod c_runtime;
mod failure;
mod site;

#[cfg(target_family = "wasm")]
pub use browser::{App, Event, JsBlob, LocalStore, Page, Program, State};
pub use failure::{Failure, FailureCode};
pub use site::{Download, Site};
