//! A server's answer.

use std::fmt;

use super::charset;

/// A whole answer. `Debug` leaves out whatever could be a secret.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Response {
    /// Such as 200.
    pub status: u16,
    /// Names in lower case and in order, each once, with repeated values joined by commas. There is
    /// no `set-cookie`, and a page sees only what CORS exposes.
    pub headers: Vec<(String, String)>,
    /// The body, with any `Content-Encoding` undone.
    pub body: Vec<u8>,
    /// Where a [reported](crate::Redirects::Report) redirect leads. It is never set in a page.
    pub location: Option<String>,
}

impl Response {
    /// Whether the status is from 200 to 299.
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The value of a header, named in either case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map(|(_, value)| &**value)
    }

    /// The body as text, by its byte order mark or else the `charset` of its `Content-Type`. With
    /// neither, it is text only if it is valid UTF-8.
    pub fn text(&self) -> Option<String> {
        let label = match self.body[..] {
            [0xef, 0xbb, 0xbf, ..] => Some("utf-8"),
            [0xff, 0xfe, ..] => Some("utf-16le"),
            [0xfe, 0xff, ..] => Some("utf-16be"),
            _ => self.charset(),
        };
        let decoded = label.and_then(|label| charset::decode(label, &self.body));
        decoded.or_else(|| str::from_utf8(&self.body).ok().map(String::from))
    }

    fn charset(&self) -> Option<&str> {
        let mut parameters = self.header("content-type")?.split([';', ',']);
        parameters.find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            let is_charset = name.trim_ascii().eq_ignore_ascii_case("charset");
            is_charset.then(|| value.trim_ascii().trim_matches('"'))
        })
    }
}

/// A header's bytes as text: UTF-8 where they are that, and otherwise Latin-1.
#[cfg(any(
    all(feature = "native", not(target_family = "wasm")),
    all(feature = "web", target_family = "wasm")
))]
pub(crate) fn header_text(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Into::into)
}

impl fmt::Debug for Response {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Response({}, {} bytes)", self.status, self.body.len())
    }
}
