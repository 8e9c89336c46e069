//! A frame's whole time, GPU included, beside three.js's WebGPU renderer with the same features.

use anyhow::{Context, Result};
use serde_json::json;

use super::frames::{check_pictures, copy, enter, median, open_probe};
use crate::workspace::samples;

const WARM_UP: usize = 3;
const TIMED: usize = 9;

/// Gives rows for `print_rows`.
pub(super) fn run() -> Result<String> {
    let knight = samples().join("game-art/kaykit-adventurers/Knight.glb");
    if !knight.exists() {
        println!("skipped, as {} is missing; set FLOPTLE_SAMPLES", knight.display());
        return Ok(String::new());
    }
    let (mut probe, mut rows) = (open_probe()?, String::new());
    copy(&knight, &probe.site().join("Knight.glb"))?;
    for (name, kind, builder, count, lamps) in [
        ("100 boxes", "boxes", "instanced", 100, 0),
        ("16 knights", "knights", "knights", 16, 0),
        ("16 knights and 16 lamps", "knights", "knights", 16, 16),
    ] {
        let layout =
            json!({ "kind": kind, "count": count, "meshes": 1, "materials": 1, "lamps": lamps });
        let peer = format!("{builder} WebGPU");
        let both = [(&layout, "played"), (&layout, &peer[..])];
        enter(&mut probe, &both)?;
        let mut times = [Vec::new(), Vec::new()];
        for at in (0..2 * (WARM_UP + TIMED)).map(|frame| frame % 2) {
            times[at]
                .push(probe.eval(&format!("race.whole({at})"))?.as_f64().context("no time came")?);
        }
        check_pictures(&mut probe, &both)?;
        let [ours, theirs] = times.map(|mut times| median(&mut times[WARM_UP..]));
        rows += &format!("{name}\t{ours:.0}\t{theirs:.0}\tthree.js WebGPU\t1\n");
    }
    Ok(rows)
}
