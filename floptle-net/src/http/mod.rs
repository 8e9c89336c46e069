//! HTTP that is started and then polled.

#[cfg_attr(target_family = "wasm", path = "charset/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "charset/desktop.rs")]
mod charset;
mod error;
mod request;
pub(crate) mod response;

pub use error::HttpError;
pub(crate) use request::MAX_AT_ONCE;
pub use request::{Redirects, Request};
pub use response::Response;

/// A platform's HTTP client. It keeps no cookies. Dropping it cancels its requests.
pub trait Http {
    /// Starts a request, without waiting for it.
    ///
    /// # Errors
    /// The request is not valid, this platform forbids it, or 256 are under way.
    fn start(&mut self, request: Request) -> Result<RequestId, HttpError>;

    /// Gives up a request. It is never reported.
    fn cancel(&mut self, id: RequestId);

    /// Has a request go on with no answer given, and for a moment even if the client is dropped.
    /// One that is small, and is detached as soon as it is started, outlives a page too.
    fn detach(&mut self, id: RequestId);

    /// The next request that has ended. Any status is an answer, and not an error.
    fn poll(&mut self) -> Option<(RequestId, Result<Response, HttpError>)>;
}

impl<H: Http + ?Sized> Http for Box<H> {
    fn start(&mut self, request: Request) -> Result<RequestId, HttpError> {
        (**self).start(request)
    }

    fn cancel(&mut self, id: RequestId) {
        (**self).cancel(id);
    }

    fn detach(&mut self, id: RequestId) {
        (**self).detach(id);
    }

    fn poll(&mut self) -> Option<(RequestId, Result<Response, HttpError>)> {
        (**self).poll()
    }
}

/// One request of one [`Http`] or [`Account`](crate::Account). Each counts up from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(u64);

impl RequestId {
    /// Its number.
    pub fn get(self) -> u64 {
        self.0
    }

    /// Moves on to the next id, and gives that.
    pub fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}
