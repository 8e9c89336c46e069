//! HTTP through the browser's `fetch`.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestCredentials, RequestInit, RequestRedirect,
};

use super::is_https;
use crate::http::response::header_text;
use crate::{Http, HttpError, Redirects, Request, RequestId, Response};

/// All the requests that may outlive a page share 64 KiB.
const LONGEST_LASTING_BODY: usize = 16 << 10;

type Outcome = Result<Response, HttpError>;

/// A page's HTTP client. It sends no cookies, and a server on another origin must allow the page
/// by CORS.
#[derive(Default)]
pub struct PageHttp {
    under_way: Vec<Fetch>,
    last: RequestId,
}

/// A request, which is given up when this is dropped, unless it is detached.
struct Fetch {
    id: RequestId,
    controller: AbortController,
    is_detached: Rc<Cell<bool>>,
    outcome: Rc<Cell<Option<Outcome>>>,
}

impl PageHttp {
    /// A client with no requests.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Http for PageHttp {
    fn start(&mut self, request: Request) -> Result<RequestId, HttpError> {
        let request = request.checked(self.under_way.len())?;
        request.check_for_page(is_https())?;
        let controller =
            AbortController::new().map_err(|_| HttpError::Blocked(request.origin()))?;
        let milliseconds = request.timeout.as_millis().min(i32::MAX as u128) as u32;
        let timeout = AbortSignal::timeout_with_u32(milliseconds);
        let signal = AbortSignal::any(&Array::of2(&controller.signal(), &timeout));

        let (id, outcome, is_detached) = (self.last.advance(), Rc::default(), Rc::default());
        self.under_way.push(Fetch {
            id,
            controller,
            is_detached: Rc::clone(&is_detached),
            outcome: Rc::clone(&outcome),
        });
        spawn_local(async move {
            outcome.set(Some(match fetch(&request, &signal, is_detached.get()).await {
                Ok(outcome) => outcome,
                Err(_) if timeout.aborted() => Err(HttpError::TimedOut),
                Err(_) => Err(HttpError::Blocked(request.origin())),
            }));
        });
        Ok(id)
    }

    fn cancel(&mut self, id: RequestId) {
        self.under_way.retain(|fetch| fetch.id != id);
    }

    fn detach(&mut self, id: RequestId) {
        self.under_way.iter().filter(|it| it.id == id).for_each(|it| it.is_detached.set(true));
        self.cancel(id);
    }

    fn poll(&mut self) -> Option<(RequestId, Outcome)> {
        let ended = self.under_way.iter().find_map(|it| Some((it.id, it.outcome.take()?)))?;
        self.cancel(ended.0);
        Some(ended)
    }
}

/// The outer error is the browser's, which says nothing of use.
async fn fetch(
    request: &Request,
    signal: &AbortSignal,
    is_detached: bool,
) -> Result<Outcome, JsValue> {
    let window = web_sys::window().ok_or(JsValue::NULL)?;
    let options = options(request, signal)?;
    let outlives_page = is_detached && request.body.len() <= LONGEST_LASTING_BODY;
    Reflect::set(&options, &"keepalive".into(), &outlives_page.into())?;
    let answer = window.fetch_with_str_and_init(&request.url, &options);
    let answer: web_sys::Response = JsFuture::from(answer).await?.unchecked_into();

    let mut response = Response { status: answer.status(), ..Response::default() };
    for header in Array::from(&answer.headers()).iter() {
        let text =
            |index| header.unchecked_ref::<Array>().get(index).as_string().unwrap_or_default();
        // The browser gives a character for each byte.
        let value: Vec<u8> = text(1).chars().map(|byte| byte as u8).collect();
        response.headers.push((text(0), header_text(&value)));
    }
    // Piece by piece, since `Content-Length` may be absent, or count the compressed bytes.
    let Some(stream) = answer.body() else { return Ok(Ok(response)) };
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    loop {
        let read: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(Ok(response));
        }
        let piece: Uint8Array = read.get_value().unchecked_into();
        if piece.length() as usize > request.max_size - response.body.len() {
            return Ok(Err(HttpError::TooLarge(request.max_size)));
        }
        response.body.extend_from_slice(&piece.to_vec());
    }
}

fn options(request: &Request, signal: &AbortSignal) -> Result<RequestInit, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &request.headers {
        headers.append(name, value)?;
    }
    let options = RequestInit::new();
    options.set_method(&request.method);
    options.set_headers(&headers);
    options.set_credentials(RequestCredentials::Omit);
    // The desktop has no cache, so a page must not be given an old answer either.
    options.set_cache(web_sys::RequestCache::NoStore);
    options.set_signal(Some(signal));
    if request.redirects == Redirects::Refuse {
        options.set_redirect(RequestRedirect::Error);
    }
    if !request.body.is_empty() {
        options.set_body(&Uint8Array::from(&request.body[..]));
    }
    Ok(options)
}

impl Drop for Fetch {
    fn drop(&mut self) {
        if !self.is_detached.get() {
            self.controller.abort();
        }
    }
}

impl fmt::Debug for PageHttp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("PageHttp").finish_non_exhaustive()
    }
}
