//! A crowd's animation, beside three.js in the same page.

use anyhow::Result;
use serde_json::json;

use super::frames::{against_peer, copy, open_probe};
use crate::workspace::samples;

/// Gives rows for `print_rows`.
pub(super) fn run() -> Result<String> {
    let name = "500 knights, each with a blend space and a masked layer";
    let knight = samples().join("game-art/kaykit-adventurers/Knight.glb");
    if !knight.exists() {
        println!("{name}: skipped, as {} is missing; set FLOPTLE_SAMPLES", knight.display());
        return Ok(String::new());
    }
    let mut probe = open_probe()?;
    copy(&knight, &probe.site().join("Knight.glb"))?;
    let layout = json!({ "kind": "knights", "count": 500, "meshes": 1, "materials": 1 });
    against_peer(&mut probe, name, &layout, ["played", "knights"], 15)
}
