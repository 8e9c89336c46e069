//! A static file server for trying an export on this machine.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use floptle_fs::{Files, FolderFiles, GamePath};
use percent_encoding::percent_decode_str;
use tiny_http::{Header, Method, Request, Response, ResponseBox};

/// The port of `floptle serve`. It is fixed because a browser keeps saves by port.
pub const DEFAULT_PORT: u16 = 8377;

/// Serves one folder on loopback until it is dropped.
pub struct Server {
    http: Arc<tiny_http::Server>,
    address: SocketAddr,
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("address", &self.address()).finish_non_exhaustive()
    }
}

impl Server {
    /// Starts serving `folder`. Port 0 takes any free one.
    ///
    /// # Errors
    /// If the folder is missing or the port is taken.
    pub fn start(folder: &Path, port: u16) -> Result<Self> {
        Self::with_answers(folder, port, |_| None)
    }

    /// The same, but `first` is asked for the JSON at each address, and may take its time.
    pub(crate) fn with_answers(
        folder: &Path,
        port: u16,
        first: impl Fn(&str) -> Option<String> + Clone + Send + 'static,
    ) -> Result<Self> {
        let files = Arc::new(FolderFiles::new(folder)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        let address = listener.local_addr()?;
        let http = tiny_http::Server::from_listener(listener, None).map_err(|e| anyhow!(e))?;
        let http = Arc::new(http);

        let requests = Arc::clone(&http);
        thread::spawn(move || {
            for request in requests.incoming_requests() {
                let (files, first) = (Arc::clone(&files), first.clone());
                // A thread each, so that one slow download holds up no other. A failed reply
                // only means that the browser left.
                thread::spawn(move || {
                    let response = answer(&files, &request, &first);
                    drop(request.respond(response));
                });
            }
        });
        Ok(Self { http, address })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The address of the folder's `index.html`.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves until the process is stopped.
    pub fn wait(self) -> ! {
        loop {
            thread::park();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

fn answer(
    files: &FolderFiles,
    request: &Request,
    first: &dyn Fn(&str) -> Option<String>,
) -> ResponseBox {
    if !matches!(request.method(), Method::Get | Method::Head) {
        return with_header(refusal(405, "only GET and HEAD are served"), "Allow", "GET, HEAD");
    }
    if !is_addressed_to_loopback(request) {
        return refusal(403, "open this page as 127.0.0.1 or localhost");
    }
    if let Some(json) = first(request.url()) {
        let size = Some(json.len());
        return Response::new(
            200.into(),
            headers("application/json"),
            std::io::Cursor::new(json),
            size,
            None,
        )
        .boxed();
    }
    let opened = requested_path(request.url()).and_then(|path| Ok((files.open(&path)?, path)));
    match opened {
        Ok((file, path)) => {
            let size = usize::try_from(file.size()).ok();
            Response::new(200.into(), headers(content_type(&path)), file, size, None)
                .with_chunked_threshold(usize::MAX)
                .boxed()
        }
        Err(error) => to_folder(files, request).unwrap_or_else(|| refusal(404, &error.to_string())),
    }
}

/// As static hosts do, adds the slash that a folder's page needs to find what is beside it.
fn to_folder(files: &FolderFiles, request: &Request) -> Option<ResponseBox> {
    let (path, query) =
        request.url().split_at(request.url().find('?').unwrap_or(request.url().len()));
    files.open(&requested_path(&format!("{path}/")).ok()?).ok()?;
    let address = format!("./{}/{query}", path.rsplit('/').next()?);
    Some(with_header(refusal(302, "this is a folder"), "Location", &address))
}

fn with_header(mut response: ResponseBox, name: &str, value: &str) -> ResponseBox {
    Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
    response
}

/// Another site could otherwise read the game by pointing its own name at loopback.
fn is_addressed_to_loopback(request: &Request) -> bool {
    request.headers().iter().filter(|header| header.field.equiv("Host")).all(|header| {
        let host = header.value.as_str().to_ascii_lowercase();
        let name = host.split(':').next().unwrap_or_default();
        name == "127.0.0.1" || name == "localhost" || name.ends_with(".localhost")
    })
}

fn requested_path(url: &str) -> Result<GamePath, floptle_fs::Error> {
    let encoded = url.split('?').next().unwrap_or_default();
    let mut path = percent_decode_str(encoded).decode_utf8_lossy().into_owned();
    if path.ends_with('/') {
        path += "index.html";
    }
    path.trim_start_matches('/').parse()
}

fn content_type(path: &GamePath) -> &'static str {
    match path.extension().as_deref() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("txt") => PLAIN_TEXT,
        Some("json") => "application/json",
        Some("webmanifest") => "application/manifest+json",
        Some("jpg") => "image/jpeg",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

fn headers(content_type: &str) -> Vec<Header> {
    let pairs = [
        ("Content-Type", content_type),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-cache"),
    ];
    pairs.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok()).collect()
}

fn refusal(status: u16, reason: &str) -> ResponseBox {
    let body = std::io::Cursor::new(reason.to_owned());
    Response::new(status.into(), headers(PLAIN_TEXT), body, Some(reason.len()), None).boxed()
}
