//! The half that runs in the page. `page/game.js` is the other end of these calls.

mod blob;
mod job;
mod page;
mod program;
mod store;

pub use blob::JsBlob;
pub use job::Job;
pub use page::{Level, Page};
pub use program::{App, Event, Program, State};
pub use store::LocalStore;
