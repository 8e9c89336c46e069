//! Jobs in a page, which run on its workers.
#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

use std::cell::OnceCell;
use std::hint::black_box;
use std::sync::Arc;

use floptle_fs::{Files, MemoryFiles};
use floptle_web::{Job, Page};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::FileKind;
use crate::jobs::{self, Workers};

static FLOPTLE_PART_JOBS: Option<&WorkersPart> = Some(&WorkersPart { hire, serve });

struct WorkersPart {
    hire: fn(&Page) -> Workers,
    serve: fn(&[u8], &[u8]) -> Vec<u8>,
}

pub(super) fn workers(page: &Page) -> Option<Workers> {
    black_box(&FLOPTLE_PART_JOBS).map(|part| (part.hire)(page))
}

/// What a worker calls.
#[wasm_bindgen(js_name = runJob)]
pub fn run_job(scripts: &[u8], order: &[u8]) -> Vec<u8> {
    black_box(&FLOPTLE_PART_JOBS).map(|part| (part.serve)(scripts, order)).unwrap_or_default()
}

fn hire(page: &Page) -> Workers {
    let (page, scripts) = (page.clone(), OnceCell::new());
    Box::new(move |files, order| {
        let scripts = scripts.get_or_init(|| Uint8Array::from(&all_scripts(&*files)[..]));
        let job = Job::start(&page, scripts, order);
        Box::new(move || job.result())
    })
}

/// A worker cannot ask for a module as it is required, so it gets the name and the bytes of each.
fn all_scripts(files: &dyn Files) -> Vec<u8> {
    let paths = files.list().unwrap_or_default();
    let mut all = Vec::new();
    for path in paths.iter().filter(|path| FileKind::of(path) == FileKind::Script) {
        jobs::add_field(&mut all, path.as_str().as_bytes());
        jobs::add_field(&mut all, &files.read(path).unwrap_or_default());
    }
    all
}

fn serve(mut scripts: &[u8], order: &[u8]) -> Vec<u8> {
    let mut files = MemoryFiles::new();
    while let Some((name, code)) = jobs::take_text(&mut scripts).zip(jobs::take_field(&mut scripts))
    {
        files = files.with_file(name, code).unwrap_or_default();
    }
    jobs::run(Arc::new(files), order)
}
