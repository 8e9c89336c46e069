//! What a page has for a game's maker: F2, F3 and F4, and the edits that `floptle serve` sends.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_fs::{Error, Files, GamePath, OpenFile};
use floptle_luau::Swap;
use floptle_web::Page;
use wasm_bindgen::prelude::*;

use crate::debug_keys::{DebugKeys, Wish};
use crate::jobs::{take_field, take_text};
use crate::{Edit, Event, Game, Runtime, Screen};

/// Looks on as a page plays.
pub(super) trait Tool {
    /// Before a frame's ticks. It may take events out.
    fn hear(&mut self, page: &Page, runtime: &mut Runtime, events: &mut Vec<Event>);

    fn after_frame(&mut self, _: &Page, _: &mut Runtime, _: &mut Screen, _ticking: Duration) {}
}

type Start = fn(&mut Game) -> Option<Box<dyn Tool>>;

static FLOPTLE_PART_DEBUG_KEYS: Option<Start> =
    Some(|game| game.manifest.debug_keys.then(|| Box::<Keys>::default() as _));

static FLOPTLE_PART_EDITS: Option<Start> = Some(|game| {
    let files = Arc::new(Edited { own: Arc::clone(&game.files), newer: Mutex::default() });
    game.files = files.clone();
    Some(Box::new(files))
});

pub(super) fn start(game: &mut Game) -> Vec<Box<dyn Tool>> {
    let gates = [&FLOPTLE_PART_DEBUG_KEYS, &FLOPTLE_PART_EDITS].map(std::hint::black_box);
    gates.into_iter().flatten().filter_map(|start| start(game)).collect()
}

#[derive(Default)]
struct Keys {
    keys: DebugKeys,
    /// Whether the next picture is to be saved, and without the interface.
    screenshot: Option<bool>,
}

#[wasm_bindgen]
extern "C" {
    type Link;
    #[wasm_bindgen(js_namespace = document, js_name = createElement)]
    fn create_link(tag: &str) -> Link;
    #[wasm_bindgen(method, setter)]
    fn set_href(this: &Link, address: &str);
    #[wasm_bindgen(method, setter)]
    fn set_download(this: &Link, name: &str);
    #[wasm_bindgen(method)]
    fn click(this: &Link);
}

fn download(name: &str, address: &str) {
    let link = create_link("a");
    link.set_href(address);
    link.set_download(name);
    link.click();
}

impl Tool for Keys {
    fn hear(&mut self, _: &Page, runtime: &mut Runtime, events: &mut Vec<Event>) {
        for event in events {
            match self.keys.hear(runtime, event) {
                Some(Wish::Screenshot { hides_interface }) => {
                    self.screenshot = Some(hides_interface)
                }
                Some(Wish::Trace(text)) => {
                    download(
                        "trace.json",
                        &format!("data:application/json;base64,{}", BASE64_STANDARD.encode(text)),
                    );
                }
                None => {}
            }
        }
        // So that the browser leaves them to the game.
        for key in ["F2", "F3", "F4"] {
            runtime.input(crate::PlayerId::FIRST).map(|input| input.control(key));
        }
    }

    fn after_frame(
        &mut self,
        page: &Page,
        runtime: &mut Runtime,
        screen: &mut Screen,
        ticking: Duration,
    ) {
        self.keys.after_frame(runtime, screen.renderer(), ticking);
        // A canvas can be read only in the task that drew on it.
        if let Some((hides_interface, canvas)) = self.screenshot.take().zip(page.canvas()) {
            runtime.overlay.hides_interface = hides_interface;
            if let (Ok(_), Ok(address)) = (screen.draw(runtime, page.size()), canvas.to_data_url())
            {
                download("screenshot.png", &address);
            }
            runtime.overlay.hides_interface = false;
        }
    }
}

/// An export's files, with some in later versions.
struct Edited {
    own: Arc<dyn Files>,
    newer: Mutex<BTreeMap<GamePath, Arc<[u8]>>>,
}

impl Edited {
    fn newer(&self, path: &GamePath) -> Option<Arc<[u8]>> {
        self.newer.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// For each file: its path, its bytes, and its swap or else why it has none. One that is only added has neither.
    fn take(&self, json: &str) -> Option<Vec<Edit>> {
        let bytes = BASE64_STANDARD.decode(json.trim_matches('"')).ok()?;
        let (mut rest, mut edits) = (&bytes[..], Vec::new());
        while !rest.is_empty() {
            let path: GamePath = take_text(&mut rest)?.parse().ok()?;
            self.newer.lock().ok()?.insert(path.clone(), take_field(&mut rest)?.into());
            let (swap, why) = (Swap::from_bytes(take_field(&mut rest)?), take_text(&mut rest)?);
            if swap.is_some() || !why.is_empty() {
                edits.push(Edit { path, swap: swap.ok_or_else(|| why.into()) });
            }
        }
        Some(edits)
    }
}

impl Files for Edited {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        let Some(bytes) = self.newer(path) else { return self.own.open(path) };
        OpenFile::new(path, bytes.len() as u64, Cursor::new(bytes))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.own.list()
    }

    fn fetch(&self, path: &GamePath) -> bool {
        self.newer(path).is_some() || self.own.fetch(path)
    }
}

impl Tool for Arc<Edited> {
    fn hear(&mut self, page: &Page, runtime: &mut Runtime, events: &mut Vec<Event>) {
        events.retain(|event| match event {
            Event::PageCall { id, name, json } if name == crate::EDIT_CALL => {
                runtime.follow(self.take(json).unwrap_or_default());
                page.answer(*id, Ok("null"));
                false
            }
            _ => true,
        });
    }
}
