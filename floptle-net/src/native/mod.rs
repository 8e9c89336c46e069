//! The desktop's [`Connector`](crate::Connector), [`Http`](crate::Http) and
//! [`Browser`](crate::Browser).
//!
//! Links share one background thread and requests another. Each starts when it is first needed.

mod browser;
mod connector;
mod content_encoding;
mod direct;
mod http;
pub(crate) mod identity;
mod mailbox;
pub(crate) mod pages;
pub(crate) mod port;
pub(crate) mod quic;
pub(crate) mod runtime;
pub(crate) mod sockets;
pub(crate) mod switchboard;
mod trust;
pub(crate) mod websocket;

pub use browser::LoopbackBrowser;
pub use connector::NativeConnector;
pub use http::NativeHttp;
pub use trust::{BadAuthority, Trust};

/// A failure inside a library, of which only the words are kept.
pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The innermost cause, which is the one that says something.
fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
