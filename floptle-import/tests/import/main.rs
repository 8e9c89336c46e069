//! Files that other programs wrote, converted and then read by a player's loaders.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod damage;
mod models;
mod pictures;
mod sounds;

use floptle_import::{Beside, Error};

fn file(name: &str) -> Vec<u8> {
    read(name).unwrap()
}

fn read(name: &str) -> std::io::Result<Vec<u8>> {
    std::fs::read(format!("{}/tests/import/files/{name}", env!("CARGO_MANIFEST_DIR")))
}

/// Converts a model that lies among the test's files.
fn convert(name: &str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    floptle_import::model(name, bytes, &mut |path| {
        Ok(Beside { path: path.into(), bytes: read(path).map_err(|error| error.to_string())? })
    })
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}
