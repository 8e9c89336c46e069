//! Stops scripts at a line, and steps them forwards and backwards. Start with
//! [`Platform::with_debugger`].
//!
//! A moment is a step of the game and a count of the lines that have run in it. To go back, the present
//! step is finished unseen, an earlier snapshot is restored, and the steps since are taken again up to the
//! moment that is wanted. They end in the same state as before, so nothing outside the game is undone.

mod stepper;
mod timeline;

use std::cell::RefCell;
use std::rc::Rc;

use floptle_luau::Host;
pub use floptle_luau::{Paused, Variable};

use self::stepper::{Hook, Stepper};
use self::timeline::Timeline;
use crate::{Platform, World};

/// What a person debugs with. The game stands still during each method.
pub trait Frontend {
    /// Is asked before each step of the game, and now and then within one, whether to stop at the next line.
    fn wants_pause(&mut self) -> bool;

    /// Whether to stop at this line, which is about to run. `is_live` is false for one that is only
    /// being searched past, which should log nothing.
    fn is_breakpoint(&mut self, paused: &Paused<'_>, is_live: bool) -> bool;

    /// Whether to stop at an error that no script catches.
    fn stops_at_errors(&self) -> bool;

    /// Scripts have stopped, and go on as this says.
    fn stopped(&mut self, paused: &Paused<'_>, why: Stop<'_>) -> Resume;

    /// A line that was printed before a stop, and so will not reach the console.
    fn print(&mut self, line: &str);

    /// A script has been loaded, in which these lines have code.
    fn loaded(&mut self, file: &str, lines: &[u32]);
}

/// Why scripts have stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop<'a> {
    /// At a breakpoint.
    Breakpoint,
    /// After a step.
    Step,
    /// As was asked.
    Pause,
    /// At an error, with its message.
    Error(&'a str),
    /// Going back has reached the oldest line that is kept.
    Beginning,
}

/// How scripts go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resume {
    /// To the next breakpoint.
    Continue,
    /// To the next line that runs.
    StepIn,
    /// To the next line of this function, or of what follows it.
    StepOver,
    /// To the line after this function's call.
    StepOut,
    /// To the line before, and not into the calls that it made.
    StepBack,
    /// To the last breakpoint that was passed.
    ReverseContinue,
}

impl Platform {
    /// The same, with its scripts under a debugger. Going back needs the `portable-math` feature.
    #[must_use]
    pub fn with_debugger(self, frontend: impl Frontend + 'static) -> Self {
        let stepper = Rc::new(RefCell::new(Stepper::new(Box::new(frontend))));
        let tool = |host: &mut Host<World>| {
            host.attach(Hook(Rc::clone(&stepper)));
            Some(Box::new(Timeline::new(stepper)) as _)
        };
        Self { tool: Some(Box::new(tool)), ..self }
    }
}
