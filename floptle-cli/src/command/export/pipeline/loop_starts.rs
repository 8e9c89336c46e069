//! Finds where a game's loops go back to.

use floptle_fs::{Files, GamePath};
use floptle_player::FileKind;

/// Zero, and each number that a script among `paths` gives as a `loopStart`.
pub(super) fn find<'a>(files: &dyn Files, paths: impl Iterator<Item = &'a GamePath>) -> Vec<f64> {
    let mut starts = vec![0.0];
    for script in paths.filter(|path| FileKind::of(path) == FileKind::Script) {
        let source = files.read(script).unwrap_or_default();
        let number = |after: &str| {
            let value = after.trim_start().strip_prefix('=')?.trim_start();
            value.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.parse::<f64>().ok()
        };
        starts
            .extend(String::from_utf8_lossy(&source).split("loopStart").skip(1).filter_map(number));
    }
    starts.sort_by(f64::total_cmp);
    starts.dedup();
    starts
}
