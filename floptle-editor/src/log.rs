//! The lines of the console.

use std::cell::RefCell;
use std::rc::Rc;

use floptle_player::{Console, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Print,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) level: Level,
    pub(crate) text: String,
    /// A file and a line.
    pub(crate) place: Option<(String, u32)>,
    pub(crate) tick: Option<u64>,
}

impl Line {
    pub(crate) fn new(level: Level, text: impl ToString) -> Self {
        Self { level, text: text.to_string(), place: None, tick: None }
    }

    pub(crate) fn of(fault: &Fault) -> Self {
        let line = Self::new(if fault.is_warning() { Level::Warning } else { Level::Error }, fault);
        Self {
            place: (!fault.file.is_empty()).then(|| (fault.file.clone(), fault.line.max(1))),
            ..line
        }
    }
}

/// Holds what a runtime says until it is taken. Its clones share that.
#[derive(Clone, Default)]
pub(crate) struct Inbox(Rc<RefCell<Vec<Line>>>);

impl Inbox {
    pub(crate) fn take(&self) -> Vec<Line> {
        self.0.take()
    }
}

impl Console for Inbox {
    fn print(&mut self, line: &str) {
        self.0.borrow_mut().push(Line::new(Level::Print, line));
    }

    fn report(&mut self, fault: &Fault) {
        self.0.borrow_mut().push(Line::of(fault));
    }

    fn note(&mut self, line: &str) {
        self.0.borrow_mut().push(Line::new(Level::Note, line));
    }
}
