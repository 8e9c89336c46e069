//! Floptle's editor. [`run`] opens it in a window.
//!
//! It uses only what the other crates offer to anyone, and its Play is floptle-player's `Runtime`.
//! [`Editor`] is the whole of it as an egui interface, with no window and no GPU, and [`Display`] draws
//! that. [`Document`] and [`Session`] are a scene with its undo, and a game with its timeline.

mod brushes;
mod camera;
mod declared;
mod display;
mod document;
mod editor;
mod gizmo;
mod log;
mod panels;
mod picking;
mod preview;
mod session;
mod stage;
mod values;
mod window;
mod workspace;

pub use display::Display;
pub use document::Document;
pub use editor::Editor;
pub use session::Session;
pub use window::run;
pub use workspace::{Loaded, Workspace};

/// Something that the editor could not do, in words for its user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T, E = Error> = std::result::Result<T, E>;

fn error(cause: impl std::fmt::Display) -> Error {
    Error(cause.to_string())
}
