//! What the person playing does, and what scripts can ask about it.

mod buttons;
mod key;

pub(crate) use buttons::Buttons;
pub use key::{Key, UnknownKey};

/// Something that the person playing did. A host turns its platform's events into these.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key went down or up. Repeats change nothing.
    Key {
        /// Which key.
        key: Key,
        /// Whether it went down.
        down: bool,
    },
    /// The game lost the keyboard, so everything held counts as released.
    FocusLost,
    /// How much of each piece of music has reached the ear. The runtime adds this itself.
    Heard(Vec<floptle_audio::Heard>),
}

/// The state of the controls during one tick.
#[derive(Debug, Default)]
pub(crate) struct Input {
    pub(crate) keys: Buttons<Key>,
}

impl Input {
    /// Starts a tick with all that has happened since the last.
    pub(crate) fn begin_tick(&mut self, events: impl IntoIterator<Item = Event>) {
        self.keys.begin_tick();
        for event in events {
            match event {
                Event::Key { key, down } => self.keys.set(key, down),
                Event::FocusLost => self.keys.release_all(),
                Event::Heard(_) => {}
            }
        }
    }
}
