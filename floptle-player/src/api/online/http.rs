use std::time::Duration;

use floptle_luau::{Data, FromScript, Noted, ScriptError, ScriptResult, Value, mlua};
use floptle_net::{Redirects, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::api::options::OptionsExt;
use crate::api::{Call, Library};
use crate::json;

const KEYS: &[&str] =
    &["method", "query", "headers", "body", "json", "timeout", "maxSize", "follow"];
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// A script's heap has to hold the answer.
const LARGEST_ANSWER: f64 = (128 << 20) as f64;

pub(super) fn library() -> Library {
    Library::new("http")
        .function("get", |call| {
            call.arg("url").and_then(|url| start(call, Request::new("GET", url), false))
        })
        .function("post", |call| {
            let (url, Body(kind, bytes)) = (call.arg("url")?, call.arg("body")?);
            start(call, Request::new("POST", url).with_body(kind, bytes), false)
        })
        .function("request", |call| {
            read_request(call).and_then(|request| start(call, request, false))
        })
        .function("escape", |call| call.arg("text").map(escape))
}

pub(super) fn start(call: &mut Call, request: Request, as_player: bool) -> ScriptResult<()> {
    let callback = call.arg("callback")?;
    let asker = (call.world.keep_any(callback)?, call.location());
    call.world.online.request(request, as_player, asker);
    Ok(())
}

/// Reads an address and its options.
pub(super) fn read_request(call: &mut Call) -> ScriptResult<Request> {
    let (url, options): (&str, _) = (call.arg("url")?, call.options(KEYS)?);
    let body = match (options.get::<Option<Body>>("body")?, options.given("json")) {
        (Some(_), Some(_)) => return Err(ScriptError::new("give only one of body and json")),
        (body, value) => value.map(Body::json).transpose()?.or(body),
    };
    let method = options.or("method", if body.is_some() { "POST" } else { "GET" })?;
    let mut request = Request::new(method, &with_query(url, options.get("query")?));
    if let Some(Body(kind, bytes)) = body {
        request = request.with_body(kind, bytes);
    }
    for (name, value) in options.get::<Fields>("headers")?.0 {
        request = request.with_header(&name, &value);
    }
    let seconds = options.number("timeout", 0.001..=3600.0, request.timeout.as_secs_f64())?;
    let max_size = options.number("maxSize", 0.0..=LARGEST_ANSWER, request.max_size as f64)?;
    let redirects = if options.or("follow", true)? { Redirects::Follow } else { Redirects::Report };
    let timeout = Duration::from_millis((seconds * 1000.0) as u64);
    Ok(Request { timeout, max_size: max_size as usize, redirects, ..request })
}

fn escape(text: &str) -> String {
    percent_encode(text.as_bytes(), ESCAPED).to_string()
}

fn with_query(url: &str, Fields(query): Fields) -> String {
    let mut url = url.split('#').next().unwrap_or(url).to_owned();
    for (name, value) in query {
        let mark = if url.contains('?') { '&' } else { '?' };
        url += &format!("{mark}{}={}", escape(&name), escape(&value));
    }
    url
}

/// A media type and the bytes of a string, a buffer, or anything else as JSON.
struct Body(&'static str, Vec<u8>);

impl Body {
    fn json(value: Value) -> ScriptResult<Self> {
        let Noted(data) = value.read()?;
        Ok(Self("application/json", json::from_data(&data)?.to_string().into()))
    }
}

impl FromScript<'_> for Body {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        const BINARY: &str = "application/octet-stream";
        Ok(match value.read()? {
            mlua::Value::Buffer(buffer) => Self(BINARY, buffer.to_vec()),
            mlua::Value::String(text) => {
                let kind = if text.to_str().is_ok() { "text/plain; charset=utf-8" } else { BINARY };
                Self(kind, text.as_bytes().to_vec())
            }
            mlua::Value::Table(_) => Self::json(value)?,
            _ => return Err(value.mismatch("a string, a buffer or a table")),
        })
    }
}

/// Names, each with a string, a number or a boolean, in the order of the names.
struct Fields(Vec<(String, String)>);

impl FromScript<'_> for Fields {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let text = |data: &Data| match data {
            Data::Text(bytes) => String::from_utf8(bytes.clone()).ok(),
            Data::Number(_) | Data::Bool(_) => Some(json::from_data(data).ok()?.to_string()),
            _ => None,
        };
        let field = |(name, value): &(Data, Data)| {
            text(name).filter(|_| matches!(name, Data::Text(_))).zip(text(value))
        };
        let fields = match value.read()? {
            Data::Nil => Some(Vec::new()),
            Data::Table(entries) => entries.iter().map(field).collect(),
            _ => None,
        };
        fields.map(Self).ok_or_else(|| value.mismatch("names with text, as { name = \"text\" }"))
    }
}
