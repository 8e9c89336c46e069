//! The platform seam's suite, over the forms that a page uses.

use std::io::Cursor;

use floptle_bundle::{Bundle, Compression, Writer};
use floptle_fs::conformance::{check_blob, check_clock, check_files, check_spawn, check_store};
use floptle_fs::{Steps, SystemClock};
use floptle_web::{JsBlob, LocalStore};
use js_sys::{Date, Function, Uint8Array};
use wasm_bindgen::prelude::*;

fn in_javascript(bytes: Vec<u8>) -> JsBlob {
    Uint8Array::from(&bytes[..]).into()
}

/// A store on the page's own class. The suite cannot wait for a database, so it has none.
fn store_of(id: &str) -> LocalStore {
    let modules = concat!(
        include_str!("../../../floptle-web/page/database.js"),
        include_str!("../../../floptle-web/page/saves.js"),
    );
    let classes = modules.replace("\nimport ", "\n// ").replace("\nexport ", "\n");
    let make =
        Function::new_with_args("id", &format!("{classes} return {{ saves: new Saves(id) }}"));
    LocalStore::new(make.call1(&JsValue::NULL, &id.into()).unwrap().unchecked_ref())
}

/// Runs the suite.
#[wasm_bindgen]
pub fn seam() -> String {
    check_blob(in_javascript);
    check_files(|contents| {
        let mut writer = Writer::new(Cursor::new(Vec::new())).unwrap();
        for (path, bytes) in contents {
            writer.add(&path.parse().unwrap(), bytes, Compression::Quick).unwrap();
        }
        Bundle::open("probe.flpk", in_javascript(writer.finish().unwrap().into_inner())).unwrap()
    });
    // The first leaves its keys behind, and the second must not see them.
    check_store(&mut store_of("probe"));
    check_store(&mut store_of("probe/a"));
    check_spawn(&mut Steps::default(), || ());
    check_clock(&SystemClock::new(), |time| {
        let end = Date::now() + time.as_millis() as f64;
        while Date::now() <= end {}
    });
    "a blob in JavaScript's memory, a bundle on it, local storage, steps and the clock".into()
}
