//! The Debug Adapter Protocol's messages, on standard streams or loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

const LONGEST_MESSAGE: u64 = 16 << 20;
const LONGEST_HEADER: u64 = 64;
/// A client that connects says its first word within this time.
const GREETING_TIME: Duration = Duration::from_secs(5);

pub(super) struct Wire {
    /// It closes when the client leaves, or sends what is no message.
    pub(super) requests: Receiver<Value>,
    out: Box<dyn Write>,
    sent: u64,
}

impl Wire {
    pub(super) fn on_standard_streams() -> Self {
        Self::new(None, BufReader::new(io::stdin()), io::stdout())
    }

    /// Waits for a client. Whatever else connects, as a web page could, is turned away.
    pub(super) fn on_loopback(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
            format!("cannot listen on port {port}; choose another with --debug-port")
        })?;
        eprintln!("Waiting for a debugger at {}", listener.local_addr()?);
        loop {
            let (stream, _) = listener.accept()?;
            let mut reader = BufReader::new(stream.try_clone()?);
            stream.set_read_timeout(Some(GREETING_TIME))?;
            if let Some(first) = read(&mut reader) {
                stream.set_read_timeout(None).and(stream.set_nodelay(true))?;
                return Ok(Self::new(Some(first), reader, stream));
            }
        }
    }

    fn new(
        first: Option<Value>,
        mut reader: impl BufRead + Send + 'static,
        out: impl Write + 'static,
    ) -> Self {
        let (sender, requests) = channel();
        let mut messages = first.into_iter().chain(std::iter::from_fn(move || read(&mut reader)));
        std::thread::spawn(move || messages.try_for_each(|message| sender.send(message)));
        Self { requests, out: Box::new(out), sent: 0 }
    }

    pub(super) fn event(&mut self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    pub(super) fn answer(&mut self, request: &Value, result: Result<Value, String>) {
        let mut response = json!({
            "type": "response", "request_seq": request["seq"], "command": request["command"], "success": result.is_ok(),
        });
        match result {
            Ok(body) => response["body"] = body,
            Err(message) => response["message"] = message.into(),
        }
        self.send(response);
    }

    /// A client that has gone is noticed by its requests' ending.
    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        let text = message.to_string();
        let whole = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        _ = self.out.write_all(whole.as_bytes()).and_then(|()| self.out.flush());
    }
}

/// The protocol has just the one header.
fn read(reader: &mut impl BufRead) -> Option<Value> {
    let mut line = || {
        let mut line = String::new();
        reader.take(LONGEST_HEADER).read_line(&mut line).ok().map(|_| line)
    };
    let length: u64 = line()?.strip_prefix("Content-Length:")?.trim().parse().ok()?;
    (line()?.trim().is_empty() && length <= LONGEST_MESSAGE).then_some(())?;
    serde_json::from_reader(reader.take(length)).ok()
}
