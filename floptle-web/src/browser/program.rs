use std::time::Duration;

use wasm_bindgen::prelude::*;

use crate::Failure;

/// A program that the page drives.
pub trait App {
    /// Does one frame's work, without blocking. `size` is the canvas's in pixels, and may be zero.
    ///
    /// # Errors
    /// If the program cannot go on. It is not called again.
    fn frame(&mut self, now: Duration, size: [u32; 2]) -> Result<State, Failure>;

    /// Hears of something that happened since the last frame.
    fn event(&mut self, event: Event<'_>);

    /// The answer to `window.floptle.digest()`.
    fn digest(&self) -> String;
}

/// Something that the person at the page did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A key went down or up.
    Key {
        /// Its position, as in `KeyboardEvent.code`.
        code: &'a str,
        /// Whether it went down.
        down: bool,
    },
    /// The page lost the keyboard, and will not hear of releases.
    FocusLost,
}

/// Where a program stands after a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// This part of its loading, from 0 to 1, is done.
    Loading(f32),
    /// It is playing.
    Running,
    /// Its picture is final, and it needs a frame only when the canvas changes size.
    Still,
    /// It has ended.
    Quit,
}

/// An [`App`], as the page holds it.
#[wasm_bindgen]
pub struct Program {
    app: Box<dyn App>,
    progress: f32,
}

impl Program {
    /// Wraps `app`, to be returned from `start`.
    pub fn new(app: impl App + 'static) -> Self {
        Self { app: Box::new(app), progress: 0.0 }
    }
}

#[doc(hidden)]
#[wasm_bindgen]
impl Program {
    /// Returns an index into `STATES` in `frames.js`, so that no frame makes a string.
    pub fn frame(&mut self, milliseconds: f64, width: u32, height: u32) -> Result<u32, Failure> {
        let now = Duration::from_micros((milliseconds * 1000.0) as u64);
        Ok(match self.app.frame(now, [width, height])? {
            State::Loading(progress) => {
                self.progress = progress;
                0
            }
            State::Running => 1,
            State::Still => 2,
            State::Quit => 3,
        })
    }

    pub fn progress(&self) -> f32 {
        self.progress
    }

    pub fn key(&mut self, code: &str, down: bool) {
        self.app.event(Event::Key { code, down });
    }

    #[wasm_bindgen(js_name = focusLost)]
    pub fn focus_lost(&mut self) {
        self.app.event(Event::FocusLost);
    }

    pub fn digest(&self) -> String {
        self.app.digest()
    }
}
