//! Where the game meets the speaker.

use floptle_audio::{Heard, Speaker};
use floptle_luau::{Fault, FaultKind};

use super::{Pace, Runtime};
use crate::Event;
use crate::world::World;

impl Runtime {
    /// Whether the game has played a sound that a browser is holding back until the player clicks
    /// or presses a key. Scripts are not told.
    pub fn awaits_gesture(&self) -> bool {
        self.game.world().sounds.last_played.is_some()
            && self.speaker.as_ref().is_some_and(Speaker::awaits_gesture)
    }

    /// Adds what is being heard to the next tick's input. It is all that a game learns from the
    /// speaker, and in lockstep it learns nothing.
    pub(super) fn listen(&mut self) {
        let speaker = self.speaker.as_mut().filter(|_| self.options.pace == Pace::RealTime);
        let heard = speaker.map(Speaker::heard).filter(|heard| !heard.is_empty());
        let plain = |heard: Vec<Heard>| {
            heard.iter().map(|one| (one.voice.to_bits(), one.seconds)).collect()
        };
        self.events.extend(heard.map(plain).map(Event::Heard));
    }
}

/// Sends a tick's sounds out, and gives a fault for each that turns out to be damaged.
pub(super) fn play(speaker: &mut Option<Speaker>, world: &World) -> Vec<Fault> {
    let damaged = speaker.as_mut().map(|speaker| speaker.update(&world.sounds.mix));
    let fault = |(voice, error)| {
        let cue = world.sounds.cues.get(&voice)?;
        Some(Fault::new(FaultKind::Load, cue.asked_at.clone(), format!("{}: {error}", cue.path)))
    };
    damaged.into_iter().flatten().filter_map(fault).collect()
}
