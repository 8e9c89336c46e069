//! Plays a game at random.

use crate::input::Control;
use crate::{Event, Key, PlayerId, Runtime};

/// How many ticks pass, on average, between presses, between moves of the pointer and between clicks.
const PRESS_PERIOD: u64 = 10;
const MOVE_PERIOD: u64 = 12;
const CLICK_PERIOD: u64 = 30;

/// Makes up input from a seed: the keys, buttons and sticks that the game asks about, the pointer, and text
/// for a field. The same seed and game give the same input.
#[derive(Clone, Debug)]
pub struct Monkey {
    player: PlayerId,
    state: u64,
    /// Each control that is down, and the tick on which it comes up.
    held: Vec<(Control, u64)>,
    has_pad: bool,
    next_tick: u64,
}

impl Monkey {
    /// One for this player.
    pub fn new(seed: u64, player: PlayerId) -> Self {
        Self { player, state: seed, held: Vec::new(), has_pad: false, next_tick: 0 }
    }

    /// A number below `count`.
    fn below(&mut self, count: u64) -> u64 {
        self.state =
            xxhash_rust::xxh64::xxh64(&self.state.to_le_bytes(), self.player.number().into());
        self.state % count.max(1)
    }

    /// What it does before the game's next tick. It does nothing twice for one tick.
    pub fn play(&mut self, runtime: &Runtime) -> Vec<Event> {
        let tick = runtime.ticks();
        let Some(input) = runtime.input(self.player).filter(|_| tick >= self.next_tick) else {
            return Vec::new();
        };
        self.next_tick = tick + 1;
        let released = self.held.extract_if(.., |held| held.1 <= tick);
        let mut events: Vec<_> = released.map(|(control, _)| control.event(0.0)).collect();

        if self.below(PRESS_PERIOD) == 0 {
            let used = input.used_controls();
            if let Some(&control) = used.get(self.below(used.len() as u64) as usize) {
                self.press(control, tick, &mut events);
            }
        }
        let clicks = self.below(CLICK_PERIOD) == 0;
        if clicks || self.below(MOVE_PERIOD) == 0 {
            let anywhere = input.pixels.map(|side| self.below(side.into()) as f32);
            let widgets = if clicks && self.below(2) == 0 { widgets(runtime) } else { Vec::new() };
            let pos = widgets.get(self.below(widgets.len() as u64) as usize).unwrap_or(&anywhere);
            let motion = [(); 2].map(|()| self.below(81) as f32 - 40.0);
            events.extend([Event::Mouse(*pos), Event::Motion(motion)]);
        }
        if let Some(left) = Key::named("MouseLeft").filter(|_| clicks) {
            self.press(Control::Key(left), tick, &mut events);
        }
        if self.below(200) == 0 {
            events.push(Event::Wheel(self.below(7) as f32 - 3.0));
        }
        if runtime.is_typing() && self.below(PRESS_PERIOD) == 0 {
            let pieces = ["a", "Z", "7", " ", "-", "%", "é", "語", "\u{8}"];
            events.push(Event::Text(pieces[self.below(pieces.len() as u64) as usize].into()));
        }
        events
    }

    fn press(&mut self, control: Control, tick: u64, events: &mut Vec<Event>) {
        if self.held.iter().any(|held| held.0 == control) {
            return;
        }
        if matches!(control, Control::Pad(_)) && !std::mem::replace(&mut self.has_pad, true) {
            events.push(Event::Pad { pad: 0, connected: true });
        }
        // Mostly taps, with some holds long enough to get somewhere.
        let longest = [4, 4, 30, 180][self.below(4) as usize];
        let until = tick + 1 + self.below(longest);
        self.held.push((control, until));
        events.push(control.event(if self.below(4) == 0 { 0.6 } else { 1.0 }));
    }
}

/// A pixel of each widget that can be clicked.
fn widgets(runtime: &Runtime) -> Vec<[f32; 2]> {
    let pixel = |line: &str| {
        let mut numbers = line.split('\t').skip(6).map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??])
    };
    runtime.describe_menu().lines().filter_map(pixel).collect()
}
