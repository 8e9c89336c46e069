use floptle_luau::{ScriptError, ScriptResult};

use super::arguments::Path;
use super::{Call, Library};
use crate::{FileKind, Manifest, json};

pub(super) fn library() -> Library {
    super::chunks::add_release(Library::new("assets"))
        .function("preload", |call| {
            let paths: Vec<Path> = call.arg("paths")?;
            let asked_at = call.location();
            paths.iter().for_each(|Path(path)| call.world.assets.preload(path, &asked_at));
            Ok(())
        })
        .function("progress", |call| Ok(call.world.assets.known_progress()))
        .function("text", |call| text(call).map(|(_, text)| text))
        .function("json", |call| {
            let (Path(path), text) = text(call)?;
            let parsed = serde_json::from_str(&text);
            parsed
                .map(|parsed| json::to_data(&parsed))
                .map_err(|error| ScriptError::new(error).within(path))
        })
}

/// The same text, however it was saved.
fn text(call: &mut Call) -> ScriptResult<(Path, String)> {
    let Path(path) = call.arg("path")?;
    if FileKind::of(&path) != FileKind::Other && FileKind::of(&path) != FileKind::Shader
        || path.as_str() == Manifest::FILE
    {
        return Err(ScriptError::new(format_args!(
            "{path} is not a data file, and an export changes it"
        )));
    }
    let text = String::from_utf8(call.world.assets.files.read(&path)?);
    let text =
        text.map_err(|_| ScriptError::new(format_args!("{path} is not UTF-8; save it as UTF-8")))?;
    Ok((Path(path), text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}
