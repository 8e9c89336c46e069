//! The parts of the editor's window.

mod assets;
mod console;
mod dialogs;
mod export;
mod game_input;
mod inspector;
mod markers;
mod menus;
mod timeline;
mod tree;
mod viewport;
mod widgets;

pub(crate) use assets::Assets;
pub(crate) use console::Console;
pub(crate) use dialogs::{Dialog, Naming};
pub(crate) use inspector::Inspector;
pub(crate) use tree::Tree;
pub(crate) use viewport::Viewport;
