/// Which buttons of one kind are held, and which changed during this tick.
#[derive(Clone, Debug)]
pub(crate) struct Buttons<B> {
    held: Vec<B>,
    pressed: Vec<B>,
    released: Vec<B>,
}

impl<B> Default for Buttons<B> {
    fn default() -> Self {
        Self { held: Vec::new(), pressed: Vec::new(), released: Vec::new() }
    }
}

impl<B: Copy + PartialEq> Buttons<B> {
    pub(super) fn begin_tick(&mut self) {
        self.pressed.clear();
        self.released.clear();
    }

    pub(super) fn set(&mut self, button: B, down: bool) {
        match (self.held.iter().position(|&held| held == button), down) {
            (None, true) => {
                self.held.push(button);
                self.pressed.push(button);
            }
            (Some(index), false) => self.released.push(self.held.remove(index)),
            _ => {}
        }
    }

    pub(super) fn release_all(&mut self) {
        self.released.append(&mut self.held);
    }

    /// A press shorter than a tick counts for that tick.
    pub(crate) fn is_down(&self, button: B) -> bool {
        self.held.contains(&button) || self.was_pressed(button)
    }

    pub(crate) fn was_pressed(&self, button: B) -> bool {
        self.pressed.contains(&button)
    }

    pub(super) fn first_pressed(&self) -> Option<B> {
        self.pressed.first().copied()
    }

    pub(super) fn held(&self) -> &[B] {
        &self.held
    }

    pub(crate) fn was_released(&self, button: B) -> bool {
        self.released.contains(&button)
    }
}
