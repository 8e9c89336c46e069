use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::JsBlob;
use super::store::Saves;
use crate::{Failure, FailureCode};

#[wasm_bindgen]
extern "C" {
    /// What the page gives the program.
    #[derive(Clone, Debug)]
    pub type Page;

    /// The canvas to draw on. A host that only wants ticks gives none.
    #[wasm_bindgen(method, getter)]
    pub fn canvas(this: &Page) -> Option<HtmlCanvasElement>;

    /// The site's id.
    #[wasm_bindgen(method, getter)]
    pub fn id(this: &Page) -> String;

    /// The name of the first of the site's files.
    #[wasm_bindgen(method, getter, js_name = dataName)]
    pub fn data_name(this: &Page) -> String;

    /// Whether the host drives the ticks. A frame is then one tick if it gives
    /// [`State::Running`](super::State::Running), and none if it is still loading.
    #[wasm_bindgen(method, getter, js_name = isManual)]
    pub fn is_manual(this: &Page) -> bool;

    /// `still`, `record`, `scene` or `quality` from the address, the text of its `replay`, or else
    /// what was [remembered](Self::remember), as the `gpu` that was picked is. `language` is
    /// the browser's list, with commas, unless the address has one.
    #[wasm_bindgen(method)]
    pub fn setting(this: &Page, name: &str) -> Option<String>;

    /// Keeps a setting for later visits, if the browser allows that.
    #[wasm_bindgen(method)]
    pub fn remember(this: &Page, name: &str, value: &str);

    /// Shows the cursor that CSS has this name for.
    #[wasm_bindgen(method, js_name = setCursor)]
    pub fn set_cursor(this: &Page, name: &str);

    /// Raises the on-screen keyboard, or lowers it.
    #[wasm_bindgen(method, js_name = showKeyboard)]
    pub fn show_keyboard(this: &Page, is_on: bool);

    /// Says where the caret is, in the canvas's pixels, so that an input method's window is beside it.
    #[wasm_bindgen(method, js_name = placeCaret)]
    pub fn place_caret(this: &Page, x: f32, y: f32, height: f32);

    /// Tells a screen reader what the menu holds. Each line has, between tabs: a key; an ARIA role;
    /// a label; a value; `f`, `c` and `d` for focused, checked and disabled; a percentage; and any x
    /// and y at which to click it.
    #[wasm_bindgen(method, js_name = describeMenu)]
    pub fn describe_menu(this: &Page, lines: &str);

    /// Puts text on the clipboard, now or at the person's next click or key.
    #[wasm_bindgen(method)]
    pub fn copy(this: &Page, text: &str);

    /// Gives the program at most this many frames a second.
    #[wasm_bindgen(method, js_name = setFrameCap)]
    pub fn set_frame_cap(this: &Page, cap: Option<u32>);

    /// Has frames of no size go on in a hidden tab, as an online game needs.
    #[wasm_bindgen(method, js_name = tickUnseen)]
    pub fn tick_unseen(this: &Page, is_on: bool);

    /// Shows one line to the person playing, in place of the last of its `kind`. It may be empty.
    #[wasm_bindgen(method, js_name = showNotice)]
    pub fn show_notice(this: &Page, line: &str, kind: &str);

    /// Logs how much memory is held after a step of loading.
    #[wasm_bindgen(method, js_name = logMemory)]
    pub fn log_memory(this: &Page, step: &str);

    /// The address of a script that lies beside the program's own.
    #[wasm_bindgen(method, js_name = addressOf)]
    pub fn address_of(this: &Page, name: &str) -> String;

    /// Calls a function that the page has registered. [`Event::Answer`](super::Event::Answer) follows.
    #[wasm_bindgen(method)]
    pub fn call(this: &Page, id: u32, name: &str, json: &str);

    #[wasm_bindgen(method, js_name = answer)]
    fn answer_with(this: &Page, id: u32, is_ok: bool, text: &str);

    #[wasm_bindgen(method, getter)]
    pub(super) fn saves(this: &Page) -> Option<Saves>;

    #[wasm_bindgen(method, js_name = fetchFile)]
    fn fetch_sized(this: &Page, name: &str, size: f64) -> bool;

    /// Lets a file be put out of memory, from where it has to be [recalled](Self::recall_file).
    #[wasm_bindgen(method, js_name = spareFile)]
    pub fn spare_file(this: &Page, name: &str);

    /// Puts a spared file out of memory, if there are many and one has gone unused. Call it on each
    /// frame in which none is being read.
    #[wasm_bindgen(method, js_name = trimFiles)]
    pub fn trim_files(this: &Page);

    #[wasm_bindgen(method, js_name = recallFile)]
    fn recall_sized(this: &Page, name: &str, size: f64) -> bool;

    #[wasm_bindgen(method, js_name = file)]
    fn bytes_or_reason(this: &Page, name: &str) -> JsValue;

    #[wasm_bindgen(method, js_name = size)]
    fn sides(this: &Page) -> Vec<u32>;

    #[wasm_bindgen(method, js_name = log)]
    fn log_at(this: &Page, line: &str, level: &str);

    #[wasm_bindgen(method)]
    fn panicked(this: &Page, message: &str);

    #[wasm_bindgen(method, getter)]
    fn requests(this: &Page) -> Option<Requests>;

    type Requests;
    #[wasm_bindgen(method, js_name = setFullscreen)]
    fn set_fullscreen(this: &Requests, is_on: bool);
    #[wasm_bindgen(method, js_name = lockPointer)]
    fn lock_pointer(this: &Requests, is_locked: bool);
    #[wasm_bindgen(method)]
    fn rumble(this: &Requests, pad: Option<u8>, strength: f32, seconds: f32);
    #[wasm_bindgen(method, js_name = giveFile)]
    fn give_file(this: &Requests, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = askForFile)]
    fn ask_for_file(this: &Requests);
}

/// What kind of line is logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The program's own output, which goes to `console.log` unadorned.
    Print,
    /// A reading, such as of memory.
    Info,
    /// A warning.
    Warning,
    /// An error, which is also shown over the running program.
    Error,
}

impl Page {
    /// Starts to download a file beside the page, unless that has been done, and says whether the
    /// download has ended.
    pub fn fetch_file(&self, name: &str, size: u64) -> bool {
        self.fetch_sized(name, size as f64)
    }

    /// The same for a file that may also have been put out of memory, until that is back.
    pub fn recall_file(&self, name: &str, size: u64) -> bool {
        self.recall_sized(name, size as f64)
    }

    /// One of the site's first files, or one that has been [fetched](Self::fetch_file).
    ///
    /// # Errors
    /// Why it did not arrive.
    pub fn file(&self, name: &str) -> Result<JsBlob, Failure> {
        let file = self.bytes_or_reason(name);
        match file.as_string() {
            Some(reason) => Err(Failure::new(FailureCode::NoScene, reason)),
            None => Ok(file.unchecked_into::<Uint8Array>().into()),
        }
    }

    /// How many of the screen's pixels the canvas covers.
    pub fn size(&self) -> [u32; 2] {
        self.sides().try_into().unwrap_or_default()
    }

    /// Writes one line to the console and to the crash record.
    pub fn log(&self, level: Level, line: &str) {
        self.log_at(line, ["log", "info", "warn", "error"][level as usize]);
    }

    /// Fills the screen, at the next click or key unless there has just been one, or stops.
    pub fn set_fullscreen(&self, is_on: bool) {
        self.requests().inspect(|requests| requests.set_fullscreen(is_on));
    }

    /// Locks or frees the pointer, under the same rule.
    pub fn lock_pointer(&self, is_locked: bool) {
        self.requests().inspect(|requests| requests.lock_pointer(is_locked));
    }

    /// Shakes one gamepad or all, and the phone if there is none.
    pub fn rumble(&self, pad: Option<u8>, strength: f32, seconds: f32) {
        self.requests().inspect(|requests| requests.rumble(pad, strength, seconds));
    }

    /// Downloads a JSON file, at the next click or key unless there has just been one.
    /// [`Event::File`](super::Event::File) follows.
    pub fn give_file(&self, name: &str, text: &str) {
        self.requests().inspect(|requests| requests.give_file(name, text));
    }

    /// Asks the person for a text file of up to 128 MiB, under the same rule and with the same event.
    pub fn ask_for_file(&self) {
        self.requests().inspect(|requests| requests.ask_for_file());
    }

    /// Answers an [`Event::Call`](super::Event::Call) with JSON, or with why it failed.
    pub fn answer(&self, id: u32, result: Result<&str, &str>) {
        let (Ok(text) | Err(text)) = result;
        self.answer_with(id, result.is_ok(), text);
    }

    /// Sets the panic hook, so that a panic is shown with its message.
    pub fn show_panics(&self) {
        let page = self.clone();
        std::panic::set_hook(Box::new(move |panic| page.panicked(&panic.to_string())));
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        let error = js_sys::Error::new(&failure.message);
        error.set_name(failure.code.as_str());
        error.into()
    }
}
