//! Decides at each line whether scripts stop there.

use std::cell::RefCell;
use std::rc::Rc;

use floptle_luau::{Debugger, Paused};

use super::{Frontend, Resume, Stop};
use crate::world::{Output, World};

/// The frontend is asked for a pause after this many lines, so that an endless loop can be looked into.
const POLL_PERIOD: u64 = 4096;

/// The number of a step, and how many lines had run in it.
pub(super) type Moment = (u64, u64);

/// Where a step began.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    depth: (u32, u32),
    thread: usize,
    callback: u32,
    has_yielded: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The last line that was no deeper than this.
    Line((u32, u32)),
    Breakpoint,
}

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Forwards(Resume, Option<Origin>),
    Pausing,
    /// The present step is being finished unseen, in order to go back from a moment.
    Leaving(Goal, Moment),
    /// Earlier steps are being searched for the last match before a moment.
    Searching(Goal, Moment),
    Seeking(Moment, Stop<'static>),
}

pub(super) struct Stepper {
    pub(super) frontend: Box<dyn Frontend>,
    pub(super) mode: Mode,
    pub(super) now: Moment,
    /// What a search has found so far, and the first line that it met.
    pub(super) found: Option<Moment>,
    pub(super) first: Option<Moment>,
    /// The step whose output has not been committed, and how many of its lines the frontend has had.
    pub(super) present: u64,
    pub(super) printed: usize,
}

impl Stepper {
    pub(super) fn new(frontend: Box<dyn Frontend>) -> Self {
        let mode = Mode::Forwards(Resume::Continue, None);
        Self { frontend, mode, now: (0, 0), found: None, first: None, present: 0, printed: 0 }
    }

    pub(super) fn poll(&mut self) {
        if matches!(self.mode, Mode::Forwards(..)) && self.frontend.wants_pause() {
            self.mode = Mode::Pausing;
        }
    }

    fn on_line(&mut self, paused: &Paused<'_>) {
        self.now.1 += 1;
        if self.now.1.is_multiple_of(POLL_PERIOD) {
            self.poll();
        }
        match self.mode {
            Mode::Forwards(..) if self.frontend.is_breakpoint(paused, true) => {
                self.stop(paused, Stop::Breakpoint)
            }
            Mode::Forwards(how, Some(origin)) if ends_step(how, origin, paused) => {
                self.stop(paused, Stop::Step)
            }
            Mode::Pausing => self.stop(paused, Stop::Pause),
            Mode::Seeking(moment, why) if self.now >= moment => self.stop(paused, why),
            Mode::Searching(goal, before) if self.now < before => {
                self.first.get_or_insert(self.now);
                let is_match = match goal {
                    Goal::Line(depth) => paused.depth() <= depth,
                    Goal::Breakpoint => self.frontend.is_breakpoint(paused, false),
                };
                self.found = if is_match { Some(self.now) } else { self.found };
            }
            _ => {}
        }
    }

    fn stop(&mut self, paused: &Paused<'_>, why: Stop<'_>) {
        let printed = |world: &mut World| {
            let text =
                |it: &Output| if let Output::Print(line) = it { Some(line.clone()) } else { None };
            world.output.iter().filter_map(text).skip(self.printed).collect::<Vec<_>>()
        };
        for line in
            paused.with_world(printed).filter(|_| self.now.0 == self.present).unwrap_or_default()
        {
            self.printed += 1;
            self.frontend.print(&line);
        }
        let (depth, thread, callback) = (paused.depth(), paused.thread(), paused.callback());
        // At an error, the last line that began is the one that failed.
        let is_error = matches!(why, Stop::Error(_));
        let from = (self.now.0, self.now.1 + u64::from(is_error));
        self.mode = match self.frontend.stopped(paused, why) {
            Resume::StepBack => {
                Mode::Leaving(Goal::Line(if is_error { (u32::MAX, 0) } else { depth }), from)
            }
            Resume::ReverseContinue => Mode::Leaving(Goal::Breakpoint, from),
            how => {
                Mode::Forwards(how, Some(Origin { depth, thread, callback, has_yielded: false }))
            }
        };
    }
}

fn ends_step(how: Resume, origin: Origin, paused: &Paused<'_>) -> bool {
    let is_elsewhere = paused.callback() != origin.callback;
    match how {
        Resume::StepIn => true,
        // A step over a wait goes on where the wait ends.
        Resume::StepOver if origin.has_yielded => {
            paused.thread() == origin.thread && paused.depth().1 <= origin.depth.1
        }
        Resume::StepOut if origin.has_yielded => {
            paused.thread() == origin.thread && paused.depth().1 < origin.depth.1
        }
        Resume::StepOver => is_elsewhere || paused.depth() <= origin.depth,
        Resume::StepOut => is_elsewhere || paused.depth() < origin.depth,
        _ => false,
    }
}

pub(super) struct Hook(pub(super) Rc<RefCell<Stepper>>);

impl Debugger for Hook {
    fn on_line(&mut self, paused: &Paused<'_>) {
        self.0.borrow_mut().on_line(paused);
    }

    fn on_error(&mut self, paused: &Paused<'_>, message: &str) {
        let stepper = &mut *self.0.borrow_mut();
        if matches!(stepper.mode, Mode::Forwards(..)) && stepper.frontend.stops_at_errors() {
            stepper.stop(paused, Stop::Error(message));
        }
    }

    fn on_yield(&mut self, thread: usize) {
        if let Mode::Forwards(_, Some(origin)) = &mut self.0.borrow_mut().mode {
            origin.has_yielded |= origin.thread == thread;
        }
    }

    fn on_load(&mut self, file: &str, lines: &[u32]) {
        self.0.borrow_mut().frontend.loaded(file, lines);
    }
}
