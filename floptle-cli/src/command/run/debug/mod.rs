//! `floptle run --debug`: a debug adapter, whose program is this game.

mod breakpoints;
mod inspect;
mod wire;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

use anyhow::Result;
use floptle_fs::GamePath;
use floptle_player::debugging::{Frontend, Paused, Resume, Stop};
use floptle_player::desktop::Terminal;
use floptle_player::{Console, Fault, Platform, Runtime};
use serde_json::{Value, json};

use self::breakpoints::{Breakpoints, Hit};
use self::wire::Wire;

/// Scripts take turns, so a client is shown them as one thread.
const THREAD: u32 = 1;
/// How long a client has to take its leave once the game has ended.
const FAREWELL_TIME: Duration = Duration::from_secs(1);

/// Its clones share one client.
#[derive(Clone)]
pub(super) struct Adapter(Rc<RefCell<Session>>);

struct Session {
    wire: Wire,
    root: PathBuf,
    breakpoints: Breakpoints,
    /// Whether standard output is free for what the game prints.
    has_terminal: bool,
    is_configured: bool,
    /// Whether the client asked to launch, and so takes the game with it when it leaves.
    is_launched: bool,
    stops_at_errors: bool,
    wants_pause: bool,
    wants_end: bool,
    has_left: bool,
}

impl Adapter {
    /// Returns once a client has set its breakpoints. With no port, it is on the standard streams.
    pub(super) fn start(root: PathBuf, port: Option<u16>) -> Result<Self> {
        let mut session = Session {
            wire: port.map_or_else(|| Ok(Wire::on_standard_streams()), Wire::on_loopback)?,
            root,
            breakpoints: Breakpoints::default(),
            has_terminal: port.is_some(),
            is_configured: false,
            is_launched: port.is_none(),
            stops_at_errors: true,
            wants_pause: false,
            wants_end: false,
            has_left: false,
        };
        while !session.is_configured && !session.has_left {
            session.serve_next(None);
        }
        Ok(Self(Rc::new(RefCell::new(session))))
    }

    pub(super) fn attach(&self, mut platform: Platform) -> Platform {
        platform.console = Box::new(self.clone());
        platform.with_debugger(self.clone())
    }

    pub(super) fn after_frame(&self, runtime: &mut Runtime) {
        let session = &mut *self.0.borrow_mut();
        session.serve_waiting();
        if session.wants_end {
            runtime.quit();
        }
    }

    /// Tells the client how the run has ended.
    pub(super) fn finish(&self, status: u8, error: Option<String>) {
        let session = &mut *self.0.borrow_mut();
        error.inspect(|error| session.output("stderr", error));
        session.wire.event("exited", json!({ "exitCode": status }));
        session.wire.event("terminated", json!({}));
        while let Some(request) = (!session.has_left)
            .then(|| session.wire.requests.recv_timeout(FAREWELL_TIME).ok())
            .flatten()
        {
            session.serve(&request, None);
        }
    }
}

impl Session {
    fn output(&mut self, category: &str, line: &str) {
        self.wire.event("output", json!({ "category": category, "output": format!("{line}\n") }));
    }

    fn leave(&mut self, ends_game: bool) {
        self.breakpoints.clear();
        (self.has_left, self.stops_at_errors, self.wants_pause) = (true, false, false);
        self.wants_end |= ends_game;
    }

    fn serve_waiting(&mut self) {
        while !self.has_left {
            match self.wire.requests.try_recv() {
                Ok(request) => _ = self.serve(&request, None),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => self.leave(self.is_launched),
            }
        }
    }

    fn serve_next(&mut self, stop: Option<(&Paused<'_>, Stop<'_>)>) -> Option<Resume> {
        let request =
            self.wire.requests.recv().inspect_err(|_| self.leave(self.is_launched)).ok()?;
        self.serve(&request, stop)
    }

    /// Gives how scripts go on, if the request says.
    fn serve(&mut self, request: &Value, stop: Option<(&Paused<'_>, Stop<'_>)>) -> Option<Resume> {
        let (command, arguments) = (request["command"].as_str()?, &request["arguments"]);
        let resume = match command {
            "continue" => Some(Resume::Continue),
            "next" => Some(Resume::StepOver),
            "stepIn" => Some(Resume::StepIn),
            "stepOut" => Some(Resume::StepOut),
            "stepBack" => Some(Resume::StepBack),
            "reverseContinue" => Some(Resume::ReverseContinue),
            _ => None,
        };
        let result = match stop {
            Some(_) if resume.is_some() => Some(Ok(json!({ "allThreadsContinued": true }))),
            Some((_, Stop::Error(message))) if command == "exceptionInfo" => Some(Ok(
                json!({ "exceptionId": "error", "description": message, "breakMode": "unhandled" }),
            )),
            Some((paused, _)) => inspect::answer(command, arguments, paused, &self.root),
            None => None,
        };
        let result = result.or_else(|| self.configure(command, arguments, stop.is_some()).map(Ok));
        let refusal = || match stop {
            Some(_) => format!("`{command}` is not supported"),
            None => format!("`{command}` cannot be done while the game runs; pause it"),
        };
        self.wire.answer(request, result.unwrap_or_else(|| Err(refusal())));
        if command == "initialize" {
            self.wire.event("initialized", json!({}));
        }
        resume
    }

    /// Answers what may be asked at any time.
    fn configure(&mut self, command: &str, arguments: &Value, is_stopped: bool) -> Option<Value> {
        match command {
            "initialize" => return Some(capabilities()),
            "threads" => return Some(json!({ "threads": [{ "id": THREAD, "name": "Scripts" }] })),
            "setBreakpoints" => {
                return Some(json!({ "breakpoints": self.set_breakpoints(arguments) }));
            }
            "launch" | "attach" => {
                self.is_launched |= command == "launch";
                self.wants_pause |= arguments["stopOnEntry"] == true;
            }
            "setExceptionBreakpoints" => {
                self.stops_at_errors = arguments["filters"].get(0).is_some()
            }
            "configurationDone" => self.is_configured = true,
            "pause" => self.wants_pause = !is_stopped,
            "disconnect" => self.leave(
                arguments["terminateDebuggee"].as_bool().unwrap_or(self.is_launched)
                    || !self.has_terminal,
            ),
            "terminate" => self.wants_end = true,
            _ => return None,
        }
        Some(json!({}))
    }

    fn set_breakpoints(&mut self, arguments: &Value) -> Vec<Value> {
        let wanted = arguments["breakpoints"].as_array().map_or(&[][..], Vec::as_slice);
        let real = arguments["source"]["path"]
            .as_str()
            .and_then(|path| Path::new(path).canonicalize().ok());
        let file = real
            .and_then(|it| it.strip_prefix(&self.root).ok()?.to_str()?.parse::<GamePath>().ok());
        match file {
            Some(file) => self.breakpoints.set(file.as_str(), wanted),
            None => vec![
                json!({ "verified": false, "message": "this file is no part of the game" });
                wanted.len()
            ],
        }
    }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsEvaluateForHovers": true,
        "supportsStepBack": true,
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
        "supportTerminateDebuggee": true,
        "exceptionBreakpointFilters": [{ "filter": "errors", "label": "Errors that no script catches", "default": true }],
    })
}

impl Frontend for Adapter {
    fn wants_pause(&mut self) -> bool {
        let session = &mut *self.0.borrow_mut();
        session.serve_waiting();
        std::mem::take(&mut session.wants_pause)
    }

    fn is_breakpoint(&mut self, paused: &Paused<'_>, is_live: bool) -> bool {
        let (session, mut stops) = (&mut *self.0.borrow_mut(), false);
        for hit in session.breakpoints.hits(paused) {
            stops |= !matches!(hit, Hit::Log(_));
            if let (Hit::Log(line) | Hit::Broken(line), true) = (hit, is_live) {
                session.output("console", &line);
            }
        }
        stops
    }

    fn stops_at_errors(&self) -> bool {
        self.0.borrow().stops_at_errors
    }

    fn stopped(&mut self, paused: &Paused<'_>, why: Stop<'_>) -> Resume {
        let session = &mut *self.0.borrow_mut();
        let (reason, text) = match why {
            Stop::Breakpoint => ("breakpoint", None),
            Stop::Pause => ("pause", None),
            Stop::Error(message) => ("exception", Some(message)),
            Stop::Beginning => ("entry", Some("Nothing earlier has been kept")),
            _ => ("step", None),
        };
        let mut body = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
        text.inspect(|text| body["text"] = (*text).into());
        if !session.wants_end {
            session.wire.event("stopped", body);
        }
        while !session.has_left && !session.wants_end {
            if let Some(resume) = session.serve_next(Some((paused, why))) {
                return resume;
            }
        }
        Resume::Continue
    }

    fn print(&mut self, line: &str) {
        Console::print(self, line);
    }

    fn loaded(&mut self, file: &str, lines: &[u32]) {
        let session = &mut *self.0.borrow_mut();
        for breakpoint in session.breakpoints.loaded(file, lines) {
            session
                .wire
                .event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }));
        }
    }
}

impl Console for Adapter {
    fn print(&mut self, line: &str) {
        let session = &mut *self.0.borrow_mut();
        session.output("stdout", line);
        if session.has_terminal {
            Terminal.print(line);
        }
    }

    fn report(&mut self, fault: &Fault) {
        let session = &mut *self.0.borrow_mut();
        let mut body = json!({ "category": "stderr", "output": format!("{fault}\n") });
        if fault.line > 0 {
            (body["source"], body["line"]) =
                (inspect::source(&session.root, &fault.file), fault.line.into());
        }
        session.wire.event("output", body);
        Terminal.report(fault);
    }

    fn note(&mut self, line: &str) {
        self.0.borrow_mut().output("console", line);
        Terminal.note(line);
    }
}
