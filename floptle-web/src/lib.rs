//! The web page around a wgpu program: loading screen, canvas, frame loop, input and storage.
//!
//! It has two halves. A build tool writes the page with [`Site`]:
//!
//! ```
//! use floptle_web::{Download, Site};
//!
//! let site = Site {
//!     id: "fish-and-chips".into(),
//!     title: "Fish & Chips".into(),
//!     folder: "player-1a2b".into(),
//!     wasm_size: 900_000,
//!     files: vec![Download { name: "game-3c4d.flpk".into(), size: 2_000_000 }],
//!     ..Site::default()
//! };
//! assert!(site.index_html().contains("<title>Fish &amp; Chips</title>"));
//! ```
//!
//! The program, built for wasm, implements `App` and exports one function, which the page calls
//! once the downloads are in:
//!
//! ```text
//! #[wasm_bindgen]
//! pub async fn start(page: Page) -> Result<Program, Failure>
//! ```
//!
//! Those types are documented for the platform `wasm32-unknown-unknown`.
//!
//! The `c-runtime` feature adds what C and C++ code needs to run in a page. It replaces `malloc`,
//! so only a final program should turn it on.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(all(target_family = "wasm", feature = "c-runtime"))]
pub mod c_runtime;
mod failure;
#[cfg(not(target_family = "wasm"))]
mod site;

#[cfg(target_family = "wasm")]
pub use browser::{App, Event, Job, JsBlob, Level, LocalStore, Page, Program, State};
pub use failure::{Failure, FailureCode};
#[cfg(not(target_family = "wasm"))]
pub use site::{Download, Site, Touch, glue_module};
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use site::{escape, inline_file_tag};
