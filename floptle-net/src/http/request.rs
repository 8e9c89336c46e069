//! A request, and the rules that it must meet before it is sent.

use std::fmt;
use std::time::Duration;

use super::HttpError;
use crate::error::excerpt;
use crate::url::Url;

pub(crate) const MAX_AT_ONCE: usize = 256;

const FORBIDDEN_METHODS: [&str; 3] = ["CONNECT", "TRACE", "TRACK"];
/// Headers that frame a message or steer a connection. Browsers forbid these too.
const RESERVED: &str = "connection content-length expect host keep-alive te trailer \
    transfer-encoding upgrade";
/// The rest of the Fetch standard's forbidden names, and two more that Chromium drops in silence.
const FORBIDDEN_IN_PAGE: &str = "accept-charset accept-encoding access-control-request-headers \
    access-control-request-method cookie cookie2 date dnt origin referer set-cookie via \
    access-control-request-private-network user-agent";
/// Forbidden only when they name a forbidden method.
const METHOD_OVERRIDES: &str = "x-http-method x-http-method-override x-method-override";

/// What to ask for. `Debug` leaves out whatever could be a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    /// Such as `GET`, in either case.
    pub method: String,
    /// A whole `http://` or `https://` address. Spaces and the like are escaped.
    pub url: String,
    /// Names and values, in ASCII.
    pub headers: Vec<(String, String)>,
    /// What is sent.
    pub body: Vec<u8>,
    /// How long the whole exchange may take: 30 seconds.
    pub timeout: Duration,
    /// The most bytes in the answer's body: 16 MiB.
    pub max_size: usize,
    /// What a redirect does: it is followed.
    pub redirects: Redirects,
}

/// What to do when a server redirects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redirects {
    /// Follow up to 20. `Authorization` never goes on to another origin; on the desktop, neither
    /// does any header but `Accept`, `Accept-Language`, `Range` and those that describe the body.
    Follow,
    /// Give the redirect as the answer, with its [`location`](crate::Response::location). A page is
    /// not allowed to see one, and follows it.
    Report,
    /// Fail. It is for a request whose body is a secret.
    Refuse,
}

impl Request {
    /// A request with no headers and no body.
    pub fn new(method: &str, url: &str) -> Self {
        Self {
            method: method.to_owned(),
            url: url.to_owned(),
            headers: Vec::new(),
            body: Vec::new(),
            timeout: Duration::from_secs(30),
            max_size: 16 << 20,
            redirects: Redirects::Follow,
        }
    }

    /// Sets a header, in place of any of that name.
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the body and its `Content-Type`.
    pub fn with_body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.with_header("Content-Type", content_type) }
    }

    /// The request as every [`Http`](crate::Http) sends it, when `under_way` others have not ended.
    ///
    /// # Errors
    /// No platform would send it.
    pub fn checked(mut self, under_way: usize) -> Result<Self, HttpError> {
        self.url = Url::parse_http(&self.url).map_err(HttpError::BadUrl)?.to_string();
        self.method.make_ascii_uppercase();
        if !is_token(&self.method) || FORBIDDEN_METHODS.contains(&&*self.method) {
            return Err(HttpError::BadMethod(excerpt(&self.method)));
        }
        for (name, value) in &self.headers {
            if !is_token(name) || !value.bytes().all(|byte| matches!(byte, b'\t' | b' '..=b'~')) {
                return Err(HttpError::BadHeader(excerpt(name)));
            } else if is_listed(name, RESERVED) {
                return Err(HttpError::ReservedHeader(name.clone()));
            }
        }
        if matches!(&*self.method, "GET" | "HEAD") && !self.body.is_empty() {
            return Err(HttpError::UnexpectedBody);
        }
        if under_way < MAX_AT_ONCE { Ok(self) } else { Err(HttpError::Busy) }
    }

    /// Checks the further rules of a page that was or was not served over HTTPS.
    ///
    /// # Errors
    /// A browser would block the request, or drop one of its headers without a word.
    pub fn check_for_page(&self, is_https: bool) -> Result<(), HttpError> {
        if is_https && !Url::parse_http(&self.url).map_err(HttpError::BadUrl)?.is_private() {
            return Err(HttpError::MixedContent);
        }
        for (name, value) in &self.headers {
            let (lower, methods) = (name.to_ascii_lowercase(), value.to_ascii_uppercase());
            let mut methods = methods.split(',').map(str::trim_ascii);
            if is_listed(name, FORBIDDEN_IN_PAGE)
                || lower.starts_with("proxy-")
                || lower.starts_with("sec-")
                || (is_listed(name, METHOD_OVERRIDES)
                    && methods.any(|method| FORBIDDEN_METHODS.contains(&method)))
            {
                return Err(HttpError::ForbiddenHeader(excerpt(name)));
            }
        }
        Ok(())
    }

    /// The scheme, host and port, which are safe to quote.
    pub(crate) fn origin(&self) -> String {
        Url::parse(&self.url).map(|url| url.origin()).unwrap_or_default()
    }
}

fn is_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

impl fmt::Debug for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Request({} {}, {} bytes)", self.method, self.origin(), self.body.len())
    }
}
