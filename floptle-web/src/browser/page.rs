use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, console};

use super::JsBlob;
use crate::{Failure, FailureCode};

#[wasm_bindgen]
extern "C" {
    /// What the page gives the program.
    #[derive(Clone, Debug)]
    pub type Page;

    /// The canvas to draw on.
    #[wasm_bindgen(method, getter)]
    pub fn canvas(this: &Page) -> HtmlCanvasElement;

    /// The name of the downloaded data, for messages.
    #[wasm_bindgen(method, getter, js_name = dataName)]
    pub fn data_name(this: &Page) -> String;

    /// The `N` of `?still=N`: take that many ticks, draw, and hold the picture.
    #[wasm_bindgen(method, getter)]
    pub fn still(this: &Page) -> Option<u32>;

    /// Whether the address has `?record`.
    #[wasm_bindgen(method, getter)]
    pub fn records(this: &Page) -> bool;

    /// The text of the file that `?replay=FILE` names.
    #[wasm_bindgen(method, getter)]
    pub fn replay(this: &Page) -> Option<String>;

    /// Fills the screen, or stops. A browser allows the first only just after a click or a key.
    #[wasm_bindgen(method, js_name = setFullscreen)]
    pub fn set_fullscreen(this: &Page, is_on: bool);

    /// Locks or frees the pointer, under the same rule.
    #[wasm_bindgen(method, js_name = lockPointer)]
    pub fn lock_pointer(this: &Page, is_locked: bool);

    /// Shows the cursor that CSS has this name for.
    #[wasm_bindgen(method, js_name = setCursor)]
    pub fn set_cursor(this: &Page, name: &str);

    /// Gives the program at most this many frames a second.
    #[wasm_bindgen(method, js_name = setFrameCap)]
    pub fn set_frame_cap(this: &Page, cap: Option<u32>);

    /// Shakes one gamepad, or all.
    #[wasm_bindgen(method)]
    pub fn rumble(this: &Page, pad: Option<u8>, strength: f32, seconds: f32);

    #[wasm_bindgen(method, js_name = size)]
    fn sides(this: &Page) -> Vec<u32>;

    /// Shows an error over the running program, and writes it to the console.
    #[wasm_bindgen(method, js_name = showError)]
    pub fn show_error(this: &Page, message: &str);

    /// Shows one line of advice over the running program. An empty line takes it away.
    #[wasm_bindgen(method, js_name = showNotice)]
    pub fn show_notice(this: &Page, line: &str);

    /// The address of a file that lies beside the program's own.
    #[wasm_bindgen(method, js_name = addressOf)]
    pub fn address_of(this: &Page, name: &str) -> String;

    #[wasm_bindgen(method, getter, js_name = data)]
    fn data_bytes(this: &Page) -> Uint8Array;

    #[wasm_bindgen(method, js_name = fail)]
    fn fail_with(this: &Page, failure: JsValue);
}

impl Page {
    /// The downloaded data.
    pub fn data(&self) -> JsBlob {
        self.data_bytes().into()
    }

    /// How many of the screen's pixels the canvas covers.
    pub fn size(&self) -> [u32; 2] {
        self.sides().try_into().unwrap_or_default()
    }

    /// Writes one line to the console, unadorned.
    pub fn print(&self, line: &str) {
        console::log_1(&line.into());
    }

    /// Writes a warning to the console.
    pub fn warn(&self, message: &str) {
        console::warn_1(&message.into());
    }

    /// Stops the frames and shows why. Only the first failure counts.
    pub fn fail(&self, failure: Failure) {
        self.fail_with(failure.into());
    }

    /// Sets the panic hook, so that a panic is shown with its message.
    pub fn show_panics(&self) {
        let page = self.clone();
        std::panic::set_hook(Box::new(move |panic| {
            page.fail(Failure::new(FailureCode::ScriptError, panic));
        }));
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        let error = js_sys::Error::new(&failure.message);
        error.set_name(failure.code.as_str());
        error.into()
    }
}
