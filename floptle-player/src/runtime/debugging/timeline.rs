//! Keeps the last steps of a game, and takes them again to reach an earlier line.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::Stop;
use super::stepper::{Goal, Mode, Moment, Stepper};
use crate::runtime::history::Saved;
use crate::runtime::simulation::{Director, Outcome, Simulation, Step};
use crate::world::{Output, World};

/// There is a snapshot for each second of the last half minute.
const STEPS_APART: usize = 60;
const MOST_STRETCHES: usize = 30;

/// A snapshot, and the steps that followed it.
struct Stretch {
    before: Saved,
    first: u64,
    /// Each with why its saves did not last.
    steps: Vec<(Step, Vec<Option<String>>)>,
}

pub(super) struct Timeline {
    stepper: Rc<RefCell<Stepper>>,
    stretches: VecDeque<Stretch>,
}

impl Timeline {
    pub(super) fn new(stepper: Rc<RefCell<Stepper>>) -> Self {
        Self { stepper, stretches: VecDeque::new() }
    }

    /// Restores a stretch's snapshot, and takes its steps and those after it, up to `last`.
    fn replay(&self, game: &mut Simulation, stretch: usize, last: u64) -> Option<Outcome> {
        game.restore(&self.stretches[stretch].before).ok()?;
        let steps = self.stretches.range(stretch..).flat_map(|it| (it.first..).zip(&it.steps));
        let mut outcome = None;
        for (number, (step, unsaved)) in steps.take_while(|step| step.0 <= last) {
            if outcome.is_some() {
                game.world_mut().drop_effects();
            }
            game.world_mut().saves.failures.clone_from(unsaved);
            self.stepper.borrow_mut().now = (number, 0);
            outcome = Some(game.take(step, &mut |_| ()));
        }
        outcome
    }

    /// The moment to go back to, the stretch that it is in, and what to say there.
    fn search(&self, game: &mut Simulation, goal: Goal, from: Moment) -> (usize, Mode) {
        let mut oldest = None;
        for (at, stretch) in
            self.stretches.iter().enumerate().rev().filter(|it| it.1.first <= from.0)
        {
            self.stepper.borrow_mut().mode = Mode::Searching(goal, from);
            self.replay(game, at, from.0.min(stretch.first + stretch.steps.len() as u64 - 1));
            let stepper = &mut *self.stepper.borrow_mut();
            oldest = stepper.first.take().map(|first| (at, first)).or(oldest);
            if let Some(found) = stepper.found.take() {
                let why =
                    if matches!(goal, Goal::Breakpoint) { Stop::Breakpoint } else { Stop::Step };
                return (at, Mode::Seeking(found, why));
            }
        }
        let (at, first) = oldest.unwrap_or((0, from));
        (at, Mode::Seeking(first, Stop::Beginning))
    }
}

impl Director for Timeline {
    fn take(
        &mut self,
        game: &mut Simulation,
        step: &Step,
        listen: &mut dyn FnMut(&World),
    ) -> Outcome {
        let present = {
            let stepper = &mut *self.stepper.borrow_mut();
            stepper.poll();
            (stepper.present, stepper.printed) = (stepper.present + 1, 0);
            stepper.now = (stepper.present, 0);
            stepper.present
        };
        if self.stretches.back().is_none_or(|last| last.steps.len() == STEPS_APART) {
            let is_full = self.stretches.len() == MOST_STRETCHES;
            let oldest = self.stretches.pop_front_if(|_| is_full);
            let mut before = oldest.map(|oldest| oldest.before).unwrap_or_default();
            game.save(&mut before);
            self.stretches.push_back(Stretch { before, first: present, steps: Vec::new() });
        }
        let mut outcome = game.take(step, listen);
        let unsaved = game.world().saves.failures.clone();
        self.stretches
            .back_mut()
            .into_iter()
            .for_each(|it| it.steps.push((step.clone(), unsaved.clone())));

        let store = game.world_mut().saves.store.take();
        while let Mode::Leaving(goal, from) = { self.stepper.borrow().mode } {
            let (stretch, mode) = self.search(game, goal, from);
            self.stepper.borrow_mut().mode = mode;
            outcome = self.replay(game, stretch, present).unwrap_or(outcome);
        }
        game.world_mut().saves.store = store;

        let stepper = &mut *self.stepper.borrow_mut();
        if let Mode::Seeking(..) = stepper.mode {
            stepper.mode = Mode::Pausing;
        }
        let mut shown = stepper.printed;
        game.world_mut().output.retain(|output| {
            let was_shown = shown > 0 && matches!(output, Output::Print(_));
            shown -= usize::from(was_shown);
            !was_shown
        });
        outcome
    }

    fn forget(&mut self) {
        self.stretches.clear();
    }
}
