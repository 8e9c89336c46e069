//! What a player's program leaves behind when it fails, for someone who started it with a click.

use std::backtrace::Backtrace;
use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::{Terminal, message_box, saves};
use crate::{Console, Fault, Manifest};

const KEPT_LINES: usize = 200;
/// In characters. A box that is taller than the screen cannot be closed.
const LONGEST_LINE: usize = 8000;
const LONGEST_IN_BOX: usize = 800;
/// Rust's own status for a panic.
const PANICKED: u8 = 101;

/// A [`Console`] for the [`Terminal`] that also keeps the last 200 lines. At each error or panic
/// they are written to `floptle/ID-errors.log` in the user's data folder. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct FailureLog(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    game: Option<Manifest>,
    lines: VecDeque<String>,
    last_panic: Option<String>,
    is_unattended: bool,
    /// Where the log is, if the data folder would not take it.
    spare_file: Option<PathBuf>,
}

impl FailureLog {
    /// Runs a program's `main`. If that fails or panics, the cause goes to standard error and the
    /// log, and to a message box unless standard error is a terminal. It sets the panic hook.
    pub fn run<E: Display>(main: impl FnOnce(&Self) -> Result<ExitCode, E>) -> ExitCode {
        let log = Self::default();
        let (hooked, earlier) = (log.clone(), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            earlier(panic);
            let mut state = hooked.state();
            state.last_panic = Some(format!("a fault in the engine: {panic}"));
            state.add(&format!("{panic}\n{}", Backtrace::force_capture()));
            state.write();
        }));
        match panic::catch_unwind(AssertUnwindSafe(|| main(&log))) {
            Ok(Ok(status)) => status,
            Ok(Err(error)) => {
                log.fail(&format!("{error:#}"));
                ExitCode::FAILURE
            }
            Err(_) => {
                let cause = log.state().last_panic.take();
                log.fail(&cause.unwrap_or_default());
                PANICKED.into()
            }
        }
    }

    /// Names the log and the box after this game.
    pub fn set_game(&self, manifest: &Manifest) {
        self.state().game = Some(manifest.clone());
    }

    /// Leaves out the box and the file, for a run that nobody watches.
    pub fn set_unattended(&self) {
        self.state().is_unattended = true;
    }

    /// Reports a failure that ends the program.
    pub fn fail(&self, cause: &str) {
        drop(writeln!(stderr(), "error: {cause}"));
        let mut state = self.state();
        state.add(&format!("error: {cause}"));
        let place = state.write().map(|file| format!("\n\nThere is a log in {}", file.display()));
        let title = state.game.as_ref().map_or("The game", |game| &game.title).replace('\0', "");
        let has_box = !state.is_unattended && !stderr().is_terminal();
        drop(state);
        if has_box {
            let cause: String = cause.chars().filter(|&c| c != '\0').take(LONGEST_IN_BOX).collect();
            let text = format!("{title} has stopped.\n\n{cause}{}", place.unwrap_or_default());
            message_box::show(&title, &text);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn add(&mut self, line: &str) {
        if self.lines.len() == KEPT_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line.chars().take(LONGEST_LINE).chain(['\n']).collect());
    }

    /// Gives the file, if one could be written.
    fn write(&mut self) -> Option<PathBuf> {
        if self.is_unattended {
            return None;
        }
        let id = self.game.as_ref().and_then(|game| game.id.as_deref()).unwrap_or("player");
        let heading =
            format!("Floptle {} on {}\n", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        let text: String = [&heading].into_iter().chain(&self.lines).map(String::as_str).collect();
        // The suffix keeps an id such as `con` from meaning something to the system.
        let name = format!("{id}-errors.log");
        let in_data_folder = saves::data_folder().and_then(|folder| {
            std::fs::create_dir_all(&folder).ok()?;
            std::fs::write(folder.join(&name), &text).ok().map(|()| folder.join(&name))
        });
        in_data_folder.or_else(|| {
            let make = || Some(NamedTempFile::with_suffix(format!("-{name}")).ok()?.keep().ok()?.1);
            self.spare_file = self.spare_file.take().or_else(make);
            self.spare_file.clone().filter(|file| std::fs::write(file, &text).is_ok())
        })
    }
}

impl Console for FailureLog {
    fn print(&mut self, line: &str) {
        Terminal.print(line);
        self.state().add(line);
    }

    fn note(&mut self, line: &str) {
        Terminal.note(line);
    }

    fn report(&mut self, fault: &Fault) {
        Terminal.report(fault);
        let mut state = self.state();
        state.add(&fault.to_string());
        if !fault.is_warning() {
            state.write();
        }
    }
}
