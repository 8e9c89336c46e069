//! Applies a patch to the copy of Luau, or fails the build.

use std::error::Error;
use std::fs;
use std::path::Path;

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

pub(super) fn apply(patch: &Path, luau: &Path) {
    if let Err(why) = try_apply(patch, luau) {
        panic!("{} does not apply to this version of Luau: {why}", patch.display());
    }
}

fn try_apply(patch: &Path, luau: &Path) -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string(patch)?.replace("\r\n", "\n");
    for change in PatchSet::parse(&text, ParseOptions::unidiff()) {
        let change = change.map_err(|why| why.to_string())?;
        let (FileOperation::Modify { modified: name, .. }, Some(hunks)) =
            (change.operation().strip_prefix(1), change.patch().as_text())
        else {
            return Err("a patch may only change text; put a new file in `additions`".into());
        };
        let file = luau.join(&*name);
        let old = fs::read_to_string(&file).map_err(|why| format!("{name}: {why}"))?;
        fs::write(file, diffy::apply(&old, hunks).map_err(|why| format!("{name}: {why}"))?)?;
    }
    Ok(())
}
