//! HTTP/1.1 from the desktop, through hyper.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ACCEPT_ENCODING, HeaderValue, LOCATION, SET_COOKIE, USER_AGENT};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tokio::sync::{OnceCell, Semaphore};
use tokio::task::spawn_blocking;

use super::runtime::{Task, for_requests, wait_while};
use super::{Failure, Trust, cause, content_encoding};
use crate::http::response::header_text;
use crate::url::Url;
use crate::{Http, HttpError, Redirects, Request, RequestId, Response};

const MAX_REDIRECTS: usize = 20;
/// The rest wait their turn. Each takes a socket, and macOS gives a program 256 files in all.
const MAX_SENT: usize = 32;
/// How long dropping the client waits for detached requests.
const FAREWELL: Duration = Duration::from_secs(1);
/// The only headers that follow a redirect to another origin. Any other may hold a key.
const HARMLESS: [&str; 6] =
    ["accept", "accept-language", "content-encoding", "content-language", "content-type", "range"];
/// The methods that do no harm if they are sent twice.
const IDEMPOTENT: [&str; 5] = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE"];
const AGENT: &str = concat!("floptle-net/", env!("CARGO_PKG_VERSION"));

type Client = hyper_util::client::legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>;
type Ended = (RequestId, Result<Response, HttpError>);

/// The desktop's HTTP client. It keeps connections open between requests, and uses no proxy.
#[derive(Debug)]
pub struct NativeHttp {
    trust: Trust,
    client: Arc<OnceCell<Client>>,
    under_way: HashMap<RequestId, Task>,
    detached: Vec<Task>,
    turns: Arc<Semaphore>,
    ended: (mpsc::Sender<Ended>, mpsc::Receiver<Ended>),
    last: RequestId,
}

impl NativeHttp {
    /// A client that trusts the system's authorities.
    pub fn new() -> Self {
        Self::with_trust(Trust::default())
    }

    /// A client that trusts these.
    pub fn with_trust(trust: Trust) -> Self {
        let (client, under_way, detached, last) = Default::default();
        let turns = Arc::new(Semaphore::new(MAX_SENT));
        Self { trust, client, under_way, detached, turns, ended: mpsc::channel(), last }
    }
}

impl Default for NativeHttp {
    fn default() -> Self {
        Self::new()
    }
}

impl Http for NativeHttp {
    fn start(&mut self, request: Request) -> Result<RequestId, HttpError> {
        let request = request.checked(self.under_way.len())?;
        let runtime = for_requests().map_err(|error| failure(&request, &error))?;
        let (id, ended) = (self.last.advance(), self.ended.0.clone());
        let (client, trust) = (Arc::clone(&self.client), self.trust.clone());
        let turns = Arc::clone(&self.turns);
        let task = runtime.spawn(async move {
            let outcome = tokio::time::timeout(request.timeout, async {
                let _turn = turns.acquire().await;
                let client = client.get_or_try_init(|| new_client(&trust)).await;
                fetch(client.map_err(|error| failure(&request, &*error))?, request).await
            });
            drop(ended.send((id, outcome.await.unwrap_or(Err(HttpError::TimedOut)))));
        });
        self.under_way.insert(id, Task(task));
        Ok(id)
    }

    fn cancel(&mut self, id: RequestId) {
        self.under_way.remove(&id);
    }

    fn detach(&mut self, id: RequestId) {
        self.detached.retain(|task| !task.0.is_finished());
        self.detached.extend(self.under_way.remove(&id));
    }

    fn poll(&mut self) -> Option<Ended> {
        self.ended.1.try_iter().find(|(id, _)| self.under_way.remove(id).is_some())
    }
}

impl Drop for NativeHttp {
    fn drop(&mut self) {
        self.under_way.clear();
        wait_while(FAREWELL, || self.detached.iter().any(|task| !task.0.is_finished()));
    }
}

async fn new_client(trust: &Trust) -> Result<Client, Failure> {
    let mut sockets = HttpConnector::new();
    sockets.enforce_http(false);
    sockets.set_nodelay(true);
    let connector = HttpsConnector::from((sockets, trust.config(None).await?));
    let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    Ok(builder.pool_timer(TokioTimer::new()).pool_max_idle_per_host(6).build(connector))
}

async fn fetch(client: &Client, mut request: Request) -> Result<Response, HttpError> {
    let mut body = Bytes::from(std::mem::take(&mut request.body));
    for _ in 0..=MAX_REDIRECTS {
        let answer = send(client, &request, body.clone()).await;
        let answer = answer.map_err(|error| failure(&request, &*error))?;
        let status = answer.status().as_u16();
        let location = answer.headers().get(LOCATION);
        let Some(location) = location.filter(|_| matches!(status, 301..=303 | 307 | 308)) else {
            return read(answer, &request, None).await;
        };
        let location = String::from_utf8_lossy(location.as_bytes()).into_owned();
        let here = Url::parse_http(&request.url).map_err(HttpError::BadUrl)?;
        let there = match (request.redirects, here.join(&location)) {
            (Redirects::Refuse, _) => return Err(HttpError::Redirect("this request takes none")),
            (Redirects::Report, there) => {
                return read(answer, &request, Some(there.map_or(location, |it| it.to_string())))
                    .await;
            }
            (Redirects::Follow, there) => there.map_err(HttpError::Redirect)?,
        };
        if here.scheme == "https" && !there.is_private() {
            return Err(HttpError::Redirect("it leads from https to http"));
        }
        if here.origin() != there.origin() {
            request.headers.retain(|(name, _)| HARMLESS.contains(&&*name.to_ascii_lowercase()));
        }
        // As browsers do it.
        if (status == 303 && request.method != "HEAD") || (status < 303 && request.method == "POST")
        {
            (request.method, body) = ("GET".to_owned(), Bytes::new());
            request.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
        }
        request.url = there.to_string();
    }
    Err(HttpError::Redirect("there were more than 20 in a row"))
}

async fn send(
    client: &Client,
    request: &Request,
    body: Bytes,
) -> Result<hyper::Response<Incoming>, Failure> {
    let mut head = hyper::Request::builder().method(&*request.method).uri(&request.url);
    for (name, value) in &request.headers {
        head = head.header(name, value.trim_ascii());
    }
    // Some servers refuse these methods with no length, even an empty one.
    if body.is_empty() && matches!(&*request.method, "POST" | "PUT") {
        head = head.header("content-length", 0);
    }
    let mut message = head.body(Full::new(body))?;
    // To say nothing of encodings is to accept them all.
    for (name, value) in [(ACCEPT, "*/*"), (ACCEPT_ENCODING, "identity"), (USER_AGENT, AGENT)] {
        message.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    match client.request(message.clone()).await {
        // A server may close a connection that was kept open, just as a request sets out on it.
        Err(error) if !error.is_connect() && IDEMPOTENT.contains(&&*request.method) => {
            Ok(client.request(message).await?)
        }
        answer => Ok(answer?),
    }
}

async fn read(
    answer: hyper::Response<Incoming>,
    request: &Request,
    location: Option<String>,
) -> Result<Response, HttpError> {
    let (head, mut stream) = answer.into_parts();
    let mut headers = BTreeMap::<String, Vec<&[u8]>>::new();
    for (name, value) in head.headers.iter().filter(|(name, _)| *name != SET_COOKIE) {
        headers.entry(name.to_string()).or_default().push(value.as_bytes());
    }
    let joined = |(name, values): (_, Vec<_>)| (name, header_text(&values.join(&b", "[..])));
    let (status, headers) = (head.status.as_u16(), headers.into_iter().map(joined).collect());
    let mut response = Response { status, headers, body: Vec::new(), location };

    let codings = content_encoding::codings(response.header("content-encoding"));
    let (limit, mut body) = (request.max_size, Vec::new());
    let most = if codings.is_empty() { limit } else { content_encoding::encoded_limit(limit) };
    while let Some(frame) = stream.frame().await {
        let data = frame.map_err(|error| failure(request, &error))?.into_data().unwrap_or_default();
        if body.len() + data.len() > most {
            return Err(HttpError::TooLarge(limit));
        }
        body.extend_from_slice(&data);
    }
    if !codings.is_empty() {
        // On a thread of its own, or a large body would hold up the other requests.
        let decoding = spawn_blocking(move || content_encoding::decode(&codings, body, limit));
        let decoded = decoding.await.map_err(|error| failure(request, &error))?;
        body =
            decoded.map_err(|error| failure(request, &error))?.ok_or(HttpError::TooLarge(limit))?;
    }
    response.body = body;
    Ok(response)
}

fn failure(request: &Request, error: &dyn std::error::Error) -> HttpError {
    HttpError::Network { origin: request.origin(), why: cause(error) }
}
