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
    fn digest(&self) -> String {
        String::new()
    }

    /// Whether the program wants this key, which the browser should then leave alone. Keys that
    /// scroll are always kept from it, and its own shortcuts never are.
    fn uses_key(&self, _code: &str) -> bool {
        false
    }

    /// Whether a button or the like is at this pixel, where a finger then stands in for no key.
    fn has_interface_at(&self, _pos: [f32; 2]) -> bool {
        false
    }

    /// The answer to `window.floptle.recording()`.
    fn recording(&mut self) -> Option<String> {
        None
    }
}

/// Something that the person at the page did. Positions are in the canvas's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A key, named as in `KeyboardEvent.code`, or `MouseLeft`, `MouseMiddle` or `MouseRight`, went
    /// down or up.
    Key {
        /// Its name.
        code: &'a str,
        /// Whether it is now held.
        down: bool,
    },
    /// Text was typed. Backspace is `\u{8}`.
    Text(&'a str),
    /// Text was pasted, while the [keyboard](super::Page::show_keyboard) was asked for.
    Paste(&'a str),
    /// An input method or a dead key is composing this. Once that is no text, [`Event::Text`]
    /// follows with what was chosen.
    Compose(&'a str),
    /// With no modifier, a key has this value of `KeyboardEvent.key`.
    KeyLabel {
        /// Its name.
        code: &'a str,
        /// What it types.
        label: &'a str,
    },
    /// A gamepad that has just come is Sony's or Nintendo's.
    PadVendor {
        /// The gamepad's number, from 0.
        pad: u8,
        /// Its maker's USB id.
        vendor: u16,
    },
    /// The mouse is at this position.
    Mouse([f32; 2]),
    /// The mouse moved this far, whether or not the pointer is locked.
    Motion([f32; 2]),
    /// The wheel turned this many notches away from the person.
    Wheel(f32),
    /// A finger is on the screen at `pos`, or has left it there.
    Touch {
        /// A number that is its own until it lifts.
        finger: u32,
        /// Where it is, or last was.
        pos: [f32; 2],
        /// Whether it is still on the screen.
        down: bool,
    },
    /// A gamepad came or went.
    Pad {
        /// The gamepad's number, from 0.
        pad: u8,
        /// Whether it is now there.
        connected: bool,
    },
    /// A button of the standard layout is pressed this far, from 0 to 1.
    PadButton {
        /// The gamepad's number, from 0.
        pad: u8,
        /// Its index in that layout.
        button: u8,
        /// Its new value.
        value: f32,
    },
    /// An axis of the standard layout is at this value, from -1 to 1.
    PadAxis {
        /// The gamepad's number, from 0.
        pad: u8,
        /// Its index in that layout.
        axis: u8,
        /// Its new value.
        value: f32,
    },
    /// The page lost the keyboard, and will not hear of releases.
    FocusLost,
    /// The pointer was locked or freed.
    PointerLocked(bool),
    /// The page now fills the screen, or no longer does.
    Fullscreen(bool),
    /// A notch or a bar covers this many pixels at the left, top, right and bottom.
    Insets([u32; 4]),
    /// Frames have stopped, as in a hidden tab, or go on again. The time between is left out.
    Paused(bool),
    /// The person has chosen another `quality` or `gpu`.
    Chosen {
        /// `quality` or `gpu`.
        setting: &'a str,
        /// The name of the choice.
        value: &'a str,
    },
    /// The page has called a function of the program, and awaits [`Page::answer`](super::Page::answer).
    Call {
        /// The number that pairs a call with its answer.
        id: u32,
        /// The function's name.
        name: &'a str,
        /// Its argument.
        json: &'a str,
    },
    /// The JSON that a [`Page::call`](super::Page::call) gave, or why it failed.
    Answer {
        /// The number that pairs a call with its answer.
        id: u32,
        /// The JSON, or the reason.
        result: Result<&'a str, &'a str>,
    },
    /// The text that [`Page::ask_for_file`](super::Page::ask_for_file) got, no text once
    /// [`Page::give_file`](super::Page::give_file) is done, or why there is no file.
    File(Result<&'a str, &'a str>),
}

/// Where a program stands after a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// This part of its loading, from 0 to 1, is done.
    Loading(f32),
    /// It is playing.
    Running,
    /// It is playing, but nothing changes: ten frames a second will do until there is an event.
    Resting,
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

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("progress", &self.progress).finish_non_exhaustive()
    }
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
    /// Returns an index into `OUTCOMES` in `game.js`, so that no frame makes a string.
    pub fn frame(&mut self, milliseconds: f64, width: u32, height: u32) -> Result<u32, Failure> {
        let now = Duration::from_micros((milliseconds * 1000.0) as u64);
        Ok(match self.app.frame(now, [width, height])? {
            State::Loading(progress) => {
                self.progress = progress;
                0
            }
            State::Running => 1,
            State::Resting => 2,
            State::Still => 3,
            State::Quit => 4,
        })
    }

    pub fn progress(&self) -> f32 {
        self.progress
    }

    pub fn key(&mut self, code: &str, down: bool) {
        self.app.event(Event::Key { code, down });
    }

    pub fn text(&mut self, text: &str) {
        self.app.event(Event::Text(text));
    }

    pub fn paste(&mut self, text: &str) {
        self.app.event(Event::Paste(text));
    }

    pub fn compose(&mut self, text: &str) {
        self.app.event(Event::Compose(text));
    }

    #[wasm_bindgen(js_name = keyLabel)]
    pub fn key_label(&mut self, code: &str, label: &str) {
        self.app.event(Event::KeyLabel { code, label });
    }

    #[wasm_bindgen(js_name = padVendor)]
    pub fn pad_vendor(&mut self, pad: u8, vendor: u16) {
        self.app.event(Event::PadVendor { pad, vendor });
    }

    pub fn mouse(&mut self, x: f32, y: f32, moved_x: f32, moved_y: f32) {
        self.app.event(Event::Mouse([x, y]));
        self.app.event(Event::Motion([moved_x, moved_y]));
    }

    pub fn wheel(&mut self, notches: f32) {
        self.app.event(Event::Wheel(notches));
    }

    pub fn touch(&mut self, finger: u32, x: f32, y: f32, down: bool) {
        self.app.event(Event::Touch { finger, pos: [x, y], down });
    }

    pub fn pad(&mut self, pad: u8, connected: bool) {
        self.app.event(Event::Pad { pad, connected });
    }

    #[wasm_bindgen(js_name = padButton)]
    pub fn pad_button(&mut self, pad: u8, button: u8, value: f32) {
        self.app.event(Event::PadButton { pad, button, value });
    }

    #[wasm_bindgen(js_name = padAxis)]
    pub fn pad_axis(&mut self, pad: u8, axis: u8, value: f32) {
        self.app.event(Event::PadAxis { pad, axis, value });
    }

    #[wasm_bindgen(js_name = pointerLocked)]
    pub fn pointer_locked(&mut self, is_locked: bool) {
        self.app.event(Event::PointerLocked(is_locked));
    }

    pub fn fullscreen(&mut self, is_on: bool) {
        self.app.event(Event::Fullscreen(is_on));
    }

    pub fn insets(&mut self, left: u32, top: u32, right: u32, bottom: u32) {
        self.app.event(Event::Insets([left, top, right, bottom]));
    }

    pub fn paused(&mut self, is_paused: bool) {
        self.app.event(Event::Paused(is_paused));
    }

    pub fn chosen(&mut self, setting: &str, value: &str) {
        self.app.event(Event::Chosen { setting, value });
    }

    pub fn call(&mut self, id: u32, name: &str, json: &str) {
        self.app.event(Event::Call { id, name, json });
    }

    pub fn answer(&mut self, id: u32, is_ok: bool, text: &str) {
        self.app.event(Event::Answer { id, result: if is_ok { Ok(text) } else { Err(text) } });
    }

    pub fn file(&mut self, is_ok: bool, text: &str) {
        self.app.event(Event::File(if is_ok { Ok(text) } else { Err(text) }));
    }

    #[wasm_bindgen(js_name = usesKey)]
    pub fn uses_key(&self, code: &str) -> bool {
        self.app.uses_key(code)
    }

    #[wasm_bindgen(js_name = hasInterfaceAt)]
    pub fn has_interface_at(&self, x: f32, y: f32) -> bool {
        self.app.has_interface_at([x, y])
    }

    pub fn recording(&mut self) -> Option<String> {
        self.app.recording()
    }

    #[wasm_bindgen(js_name = focusLost)]
    pub fn focus_lost(&mut self) {
        self.app.event(Event::FocusLost);
    }

    pub fn digest(&self) -> String {
        self.app.digest()
    }
}
