//! Chooses what to play from a game's variables.

use std::sync::Arc;

/// What must hold for a [`Transition`] to be taken. Each names a variable by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    /// The variable has this value. A flag is 1 or 0.
    Is(usize, f64),
    /// It is greater than this.
    Above(usize, f64),
    /// It is less than this.
    Below(usize, f64),
    /// It has been [triggered](StateMachine::trigger) since the last step.
    Triggered(usize),
    /// The present state has played to its end.
    Ended,
}

/// A way from one state to another. States are numbers, whose meaning is the caller's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    /// The states that it leaves. With none, it leaves any but `to`.
    pub from: Vec<usize>,
    /// The state that it enters.
    pub to: usize,
    /// All of these must hold.
    pub conditions: Vec<Condition>,
    /// The seconds to fade over, if not those of the state.
    pub fade: Option<f64>,
}

/// States, and the transitions between them. Clones share those.
///
/// ```
/// use floptle_model::{Condition, StateMachine, Transition};
///
/// let ([stand, walk], speed) = ([0, 1], 0);
/// let conditions = vec![Condition::Above(speed, 0.1)];
/// let mut machine = StateMachine::new(stand, vec![Transition { to: walk, conditions, ..Default::default() }]);
/// assert_eq!(machine.step(false), None);
/// machine.set(speed, 2.0);
/// assert_eq!(machine.step(false).map(|taken| taken.to), Some(walk)); // now play that state's motion
/// ```
#[derive(Clone, Debug)]
pub struct StateMachine {
    transitions: Arc<[Transition]>,
    state: usize,
    variables: Vec<f64>,
    triggered: Vec<usize>,
}

impl StateMachine {
    /// One that is in `state`, with each variable at 0. Of the transitions that could be taken, the first is.
    pub fn new(state: usize, transitions: Vec<Transition>) -> Self {
        Self {
            transitions: transitions.into(),
            state,
            variables: Vec::new(),
            triggered: Vec::new(),
        }
    }

    /// The present state.
    pub fn state(&self) -> usize {
        self.state
    }

    /// A variable's value.
    pub fn get(&self, variable: usize) -> f64 {
        self.variables.get(variable).copied().unwrap_or(0.0)
    }

    /// Sets one.
    pub fn set(&mut self, variable: usize, value: f64) {
        self.variables.resize(self.variables.len().max(variable + 1), 0.0);
        self.variables[variable] = value;
    }

    /// Makes [`Condition::Triggered`] hold, for the next step only.
    pub fn trigger(&mut self, variable: usize) {
        if !self.triggered.contains(&variable) {
            self.triggered.push(variable);
        }
    }

    /// Takes at most one transition, and gives it. `has_ended` is whether the present state's motion has.
    pub fn step(&mut self, has_ended: bool) -> Option<&Transition> {
        let holds = |condition: &Condition| match *condition {
            Condition::Is(variable, value) => self.get(variable) == value,
            Condition::Above(variable, value) => self.get(variable) > value,
            Condition::Below(variable, value) => self.get(variable) < value,
            Condition::Triggered(variable) => self.triggered.contains(&variable),
            Condition::Ended => has_ended,
        };
        let taken = self.transitions.iter().find(|it| {
            let leaves = if it.from.is_empty() {
                it.to != self.state
            } else {
                it.from.contains(&self.state)
            };
            leaves && it.conditions.iter().all(holds)
        });
        self.triggered.clear();
        taken.inspect(|taken| self.state = taken.to)
    }
}
