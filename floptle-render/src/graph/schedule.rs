//! Orders the passes and gives each slot its memory. This is arithmetic alone, with no GPU.

use super::Resource;
use super::plan::{Access, Slot, Use};
use super::resource::Life;

/// Why the passes do not fit together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// A pass uses a slot that no pass creates.
    #[error("pass `{pass}` uses `{slot}`, which no pass creates; add one that does")]
    MissingInput {
        /// The pass's name.
        pass: String,
        /// The slot's name.
        slot: &'static str,
    },
    /// Passes wait for each other.
    #[error(
        "these passes wait for each other in a cycle: {}; have one filter a slot that it now reads",
        passes.join(" → ")
    )]
    Cycle {
        /// Each waits for the next, and the last is the first again.
        passes: Vec<String>,
    },
    /// A pass uses a slot in a way that cannot work.
    #[error("pass `{pass}` cannot use `{slot}` as it does: {cause}")]
    Misuse {
        /// The pass's name.
        pass: String,
        /// The slot's name.
        slot: &'static str,
        /// What is wrong, and what to do instead.
        cause: &'static str,
    },
}

/// What is behind one [`Use`], as indices into [`Schedule::resources`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wiring {
    pub(super) input: Option<usize>,
    pub(super) output: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// The passes to run.
    pub(super) order: Vec<usize>,
    /// One for each use. Those of [`Slot::TARGET`] stay empty.
    pub(super) wiring: Vec<Wiring>,
    /// Each with the first slot that it holds.
    pub(super) resources: Vec<(Slot, Resource)>,
}

impl Schedule {
    /// `name` gives a pass's name, for errors.
    pub(super) fn new(uses: &[Use], name: &dyn Fn(usize) -> String) -> Result<Self, GraphError> {
        let mut sorter = Sorter { uses, name, order: Vec::new(), waiting: Vec::new() };
        if let Some(last) = writers(uses, Slot::TARGET).max_by_key(|own| rank(own)) {
            sorter.visit(last.pass)?;
        }
        let is_imported = |slot| {
            let is_import =
                |own: &Use| matches!(&own.access, Access::Create(it) if it.life == Life::Imported);
            writers(uses, slot).any(is_import)
        };
        for own in uses.iter().filter(|own| own.access != Access::Read) {
            if own.access == Access::KeepAlive || is_imported(own.slot) {
                sorter.visit(own.pass)?;
            }
        }
        let mut schedule = Self { order: sorter.order, ..Self::default() };
        schedule.wire(uses);
        Ok(schedule)
    }

    /// Walks the passes in order, handing each texture on once nothing more will read it.
    fn wire(&mut self, uses: &[Use]) {
        self.wiring = vec![Wiring::default(); uses.len()];
        // The slot that each texture holds at this point.
        let mut holds: Vec<Option<Slot>> = Vec::new();
        for (step, &pass) in self.order.iter().enumerate() {
            let own = || uses.iter().enumerate().filter(|(_, own)| own.pass == pass);
            let mut replaced = Vec::new();
            for (index, own) in own().filter(|(_, own)| own.slot != Slot::TARGET) {
                let current = holds.iter().position(|held| *held == Some(own.slot));
                let mut fresh = |resource: Resource, all: &mut Vec<(Slot, Resource)>| {
                    let is_free = |&at: &usize| holds[at].is_none() && all[at].1 == resource;
                    let free = (0..holds.len()).find(is_free).filter(|_| resource.is_transient());
                    let at = free.unwrap_or_else(|| {
                        all.push((own.slot, resource));
                        holds.push(None);
                        holds.len() - 1
                    });
                    holds[at] = Some(own.slot);
                    at
                };
                let all = &mut self.resources;
                let (input, output) = match &own.access {
                    Access::Create(resource) => (None, Some(fresh(resource.clone(), all))),
                    Access::DrawOn => (None, current),
                    Access::Read => (current, None),
                    Access::Filter => {
                        replaced.extend(current);
                        (current, current.map(|at| fresh(all[at].1.replacement(), all)))
                    }
                    Access::KeepAlive => (None, None),
                };
                self.wiring[index] = Wiring { input, output };
            }
            let later = &self.order[step + 1..];
            let needed =
                |slot| uses.iter().any(|own| own.slot == slot && later.contains(&own.pass));
            for (at, held) in holds.iter_mut().enumerate() {
                *held = held.filter(|&slot| needed(slot) && !replaced.contains(&at));
            }
        }
    }
}

fn writers(uses: &[Use], slot: Slot) -> impl Iterator<Item = &Use> {
    uses.iter().filter(move |own| own.slot == slot && own.access != Access::Read)
}

/// Where a use falls among those of its slot: creating, then changing, then reading.
fn rank(own: &Use) -> impl Ord + use<> {
    let phase = match own.access {
        Access::Create(_) => 0,
        Access::DrawOn | Access::Filter => 1,
        Access::Read | Access::KeepAlive => 2,
    };
    (phase, own.stage, own.pass)
}

/// A depth-first walk from the last pass back through all that it waits for.
struct Sorter<'a> {
    uses: &'a [Use],
    name: &'a dyn Fn(usize) -> String,
    order: Vec<usize>,
    waiting: Vec<usize>,
}

impl Sorter<'_> {
    fn visit(&mut self, pass: usize) -> Result<(), GraphError> {
        if self.order.contains(&pass) {
            return Ok(());
        }
        if let Some(start) = self.waiting.iter().position(|&waiting| waiting == pass) {
            let cycle = self.waiting[start..].iter().chain([&pass]);
            return Err(GraphError::Cycle {
                passes: cycle.map(|&pass| (self.name)(pass)).collect(),
            });
        }
        self.waiting.push(pass);
        for own in
            self.uses.iter().filter(|own| own.pass == pass && own.access != Access::KeepAlive)
        {
            self.check(own)?;
            let earlier = writers(self.uses, own.slot).filter(|other| rank(other) < rank(own));
            if let Some(previous) = earlier.max_by_key(|other| rank(other)) {
                self.visit(previous.pass)?;
            }
        }
        self.waiting.pop();
        self.order.push(pass);
        Ok(())
    }

    fn check(&self, own: &Use) -> Result<(), GraphError> {
        let (pass, slot) = (|| (self.name)(own.pass), own.slot.0);
        let same_slot = || self.uses.iter().filter(|other| other.slot == own.slot);
        let creators =
            same_slot().filter(|other| matches!(other.access, Access::Create(_))).count();
        let cause = match own.access {
            _ if creators == 0 => return Err(GraphError::MissingInput { pass: pass(), slot }),
            _ if same_slot().filter(|other| other.pass == own.pass).count() > 1 => {
                "it names the slot twice; to read and write one, filter it"
            }
            Access::Create(_) if creators > 1 => "another pass creates it too; draw on it instead",
            Access::Read | Access::Filter if own.slot == Slot::TARGET => {
                "the target cannot be read; use `image`"
            }
            _ => return Ok(()),
        };
        Err(GraphError::Misuse { pass: pass(), slot, cause })
    }
}
