//! A speaker's record of what its output has been told of the buses.

use crate::{BusId, Command, Effect, Mix, Routing};

#[derive(Default)]
pub(super) struct Buses {
    told: Vec<(Option<Routing>, Vec<Effect>)>,
}

impl Buses {
    /// For an output that has closed, and may or may not open again with the same mixer.
    pub(super) fn doubt(&mut self) {
        self.told.iter_mut().for_each(|(routing, _)| *routing = None);
    }

    pub(super) fn update(&mut self, mix: &Mix, commands: &mut Vec<Command>) {
        self.told.resize(self.told.len().max(mix.buses.len()), Default::default());
        for (index, (told, told_effects)) in self.told.iter_mut().enumerate() {
            let (bus, is_new) = (BusId(index), told.is_none());
            // A mix that has been put back may have fewer buses than it had.
            let Some(now) = mix.buses.get(index) else { break };
            let routing =
                Routing { parent: now.parent, gain: now.volume() as f32, sidechain: now.sidechain };
            if told.replace(routing) != Some(routing) {
                commands.push(Command::Route { bus, routing });
            }
            if is_new || *told_effects != now.effects {
                let gone = told_effects.iter().filter(|old| !now.effects.contains(old));
                commands.extend(gone.map(|old| Command::RemoveEffect { bus, kind: old.kind }));
                commands
                    .extend(now.effects.iter().map(|&effect| Command::SetEffect { bus, effect }));
                told_effects.clone_from(&now.effects);
            }
        }
    }
}
