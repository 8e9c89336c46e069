//! The mouse and the fingers, which press on things in the same way.

use glam::Vec2;

/// More fingers than this are ignored.
const MAX_FINGERS: usize = 10;

/// Positions are in the interface's units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pointer {
    /// `None` for the mouse.
    pub(crate) finger: Option<u32>,
    pub(crate) pos: Vec2,
    /// Where it last went down.
    pub(crate) origin: Vec2,
    pub(crate) is_down: bool,
    pub(crate) was_pressed: bool,
    pub(crate) was_released: bool,
}

impl Pointer {
    /// A press shorter than a tick counts for that tick.
    pub(crate) fn is_pressing(&self) -> bool {
        self.is_down || self.was_pressed
    }

    pub(super) fn set(&mut self, down: bool) {
        match (std::mem::replace(&mut self.is_down, down), down) {
            (false, true) => (self.was_pressed, self.origin) = (true, self.pos),
            (true, false) => self.was_released = true,
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pointers {
    pub(crate) mouse: Pointer,
    /// One that has lifted stays to the end of the tick.
    pub(crate) fingers: Vec<Pointer>,
    /// The finger that came down on an untouched screen.
    first: Option<u32>,
}

impl Pointers {
    pub(crate) fn all(&self) -> impl Iterator<Item = &Pointer> {
        [&self.mouse].into_iter().chain(&self.fingers)
    }

    pub(super) fn begin_tick(&mut self) {
        self.fingers.retain(|finger| finger.is_down);
        for pointer in self.fingers.iter_mut().chain([&mut self.mouse]) {
            (pointer.was_pressed, pointer.was_released) = (false, false);
        }
    }

    pub(super) fn first_finger(&self) -> Option<u32> {
        self.first.filter(|&first| {
            self.fingers.iter().any(|own| own.finger == Some(first) && own.is_down)
        })
    }

    pub(super) fn touch(&mut self, finger: u32, pos: Vec2, down: bool) {
        let is_it = |pointer: &Pointer| pointer.finger == Some(finger) && pointer.is_down;
        if down && !self.fingers.iter().any(is_it) && self.fingers.len() < MAX_FINGERS {
            if !self.fingers.iter().any(|other| other.is_down) {
                self.first = Some(finger);
            }
            self.fingers.push(Pointer { finger: Some(finger), pos, ..Pointer::default() });
            self.fingers.last_mut().into_iter().for_each(|new| new.set(true));
        }
        if let Some(pointer) = self.fingers.iter_mut().find(|pointer| is_it(pointer)) {
            pointer.pos = pos;
            pointer.set(down);
        }
    }

    /// Lets go of everything, and clicks on nothing.
    pub(super) fn cancel(&mut self) {
        self.fingers.clear();
        self.mouse.is_down = false;
    }
}
