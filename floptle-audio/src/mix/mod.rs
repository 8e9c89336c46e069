//! What is playing, as plain state.

mod bus;
mod fade;
mod space;
mod voice;

pub use bus::{Bus, BusId};
pub use space::{Listener, Place};
pub use voice::{Play, Tempo, Voice, VoiceId};

use crate::{Error, Sound, Steering};

/// The voices and buses of a game.
///
/// It touches no device and no clock. The same calls give the same state on every machine, so a
/// game can read it freely and still be replayed. Each tick, call [`hear`](Self::hear), let the game
/// make its changes, show the mix to a [`Speaker`](crate::Speaker), and [`advance`](Self::advance).
/// With no speaker, `advance` is all that it needs.
#[derive(Clone, Debug)]
pub struct Mix {
    /// Where placed sounds are heard from.
    pub listener: Listener,
    /// Oldest first, and so sorted by id.
    voices: Vec<Voice>,
    buses: Vec<Bus>,
    voices_started: u64,
}

/// How much of a piece of music has reached the ear. It is all that a device tells a [`Mix`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heard {
    /// The music.
    pub voice: VoiceId,
    /// Seconds of the sound, counting every time round a loop.
    pub seconds: f64,
}

impl Default for Mix {
    fn default() -> Self {
        Self::new()
    }
}

impl Mix {
    /// The most voices at once. One more ends the oldest effect.
    pub const MAX_VOICES: usize = 256;

    /// Silence, with only the master bus.
    pub fn new() -> Self {
        let buses = vec![Bus::new()];
        Self { listener: Listener::default(), voices: Vec::new(), buses, voices_started: 0 }
    }

    /// Adds a bus, which leads to the master.
    pub fn add_bus(&mut self) -> BusId {
        self.buses.push(Bus::new());
        BusId(self.buses.len() - 1)
    }

    /// A bus. One that this mix did not make is taken as the master.
    pub fn bus(&self, id: BusId) -> &Bus {
        self.buses.get(id.0).unwrap_or(&self.buses[0])
    }

    /// A bus, to change.
    pub fn bus_mut(&mut self, id: BusId) -> &mut Bus {
        let index = if id.0 < self.buses.len() { id.0 } else { 0 };
        &mut self.buses[index]
    }

    /// Starts a voice.
    ///
    /// # Errors
    /// If [`MAX_VOICES`](Self::MAX_VOICES) loops and pieces of music are playing.
    pub fn play(&mut self, sound: &Sound, play: Play) -> Result<VoiceId, Error> {
        let id = self.reserve(play);
        self.supply(id, sound).map(|()| id)
    }

    /// Makes a voice for a sound that is still loading. It can be changed like any other, but its
    /// clock and fades wait for [`supply`](Self::supply), and until then it counts against no limit.
    pub fn reserve(&mut self, play: Play) -> VoiceId {
        // A speaker has yet to see that the other stopped voices have stopped.
        self.voices.retain(|voice| !(voice.is_stopped() && voice.is_unseen));
        let id = VoiceId(self.voices_started);
        self.voices_started += 1;
        self.voices.push(Voice::new(id, play));
        id
    }

    /// Starts a reserved voice. It does nothing to one that has started or been stopped.
    ///
    /// # Errors
    /// As for [`play`](Self::play). The voice then ends.
    pub fn supply(&mut self, id: VoiceId, sound: &Sound) -> Result<(), Error> {
        let has_sound = |voice: &Voice| voice.sound().is_some();
        let Some(index) = self.index_of(id).filter(|&index| !has_sound(&self.voices[index])) else {
            return Ok(());
        };
        if self.voices().filter(|voice| has_sound(voice)).count() >= Self::MAX_VOICES {
            let gives_way = |voice: &Voice| !voice.is_lasting() || voice.is_stopping();
            let Some(oldest) = self.voices_mut().find(|voice| has_sound(voice) && gives_way(voice))
            else {
                self.voices.remove(index);
                return Err(Error::TooManyVoices(Self::MAX_VOICES));
            };
            oldest.stop(0.0);
        }
        self.voices[index].supply(sound);
        Ok(())
    }

    /// A voice, unless it has ended.
    pub fn voice(&self, id: VoiceId) -> Option<&Voice> {
        self.index_of(id).map(|index| &self.voices[index])
    }

    /// A voice to change, unless it has ended.
    pub fn voice_mut(&mut self, id: VoiceId) -> Option<&mut Voice> {
        self.index_of(id).map(|index| &mut self.voices[index])
    }

    fn index_of(&self, id: VoiceId) -> Option<usize> {
        let index = self.voices.binary_search_by_key(&id, |voice| voice.id).ok()?;
        (!self.voices[index].is_stopped()).then_some(index)
    }

    /// Every voice, oldest first.
    pub fn voices(&self) -> impl Iterator<Item = &Voice> {
        self.voices.iter().filter(|voice| !voice.is_stopped())
    }

    /// Every voice to change, oldest first.
    pub fn voices_mut(&mut self) -> impl Iterator<Item = &mut Voice> {
        self.voices.iter_mut().filter(|voice| !voice.is_stopped())
    }

    /// Sets the clocks of music to what a [`Speaker`](crate::Speaker) has just reported.
    pub fn hear(&mut self, heard: &[Heard]) {
        for Heard { voice, seconds } in heard.iter().filter(|heard| heard.seconds.is_finite()) {
            // A voice that has only just jumped is not where the speaker last had it.
            if let Some(voice) = self.voice_mut(*voice).filter(|voice| !voice.is_fresh) {
                voice.played = seconds.max(0.0);
            }
        }
    }

    /// Lets time pass: clocks and fades move on, and voices end.
    pub fn advance(&mut self, seconds: f64) {
        let seconds = fade::within(seconds, 0.0, f64::from(u32::MAX));
        for index in 0..self.voices.len() {
            let is_held = self.is_held(&self.voices[index]);
            self.voices[index].advance(seconds, is_held);
        }
        self.voices.retain(|voice| !voice.is_stopped() && !voice.has_run_out());
        self.buses.iter_mut().for_each(|bus| bus.volume.advance(seconds));
    }

    /// A voice's own bus and the master, once each.
    fn route(&self, voice: &Voice) -> impl Iterator<Item = &Bus> {
        self.buses[..1].iter().chain(self.buses.get(voice.bus.0).filter(|_| voice.bus.0 > 0))
    }

    fn is_held(&self, voice: &Voice) -> bool {
        voice.paused || self.route(voice).any(|bus| bus.paused)
    }

    /// Whether a voice has been cut off, or is fading to that, as against left to reach its end.
    pub(crate) fn is_stopping(&self, id: VoiceId) -> bool {
        let index = self.voices.binary_search_by_key(&id, |voice| voice.id);
        index.is_ok_and(|index| self.voices[index].is_stopping())
    }

    pub(crate) fn steering(&self, voice: &Voice) -> Steering {
        let volume: f64 = self.route(voice).map(Bus::volume).product();
        Steering {
            gains: voice.gains(&self.listener).map(|gain| (gain * volume) as f32),
            pitch: voice.pitch(),
            paused: self.is_held(voice),
        }
    }
}
