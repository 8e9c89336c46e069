//! Finds the files that a script names and its project lacks.

use floptle_fs::{Error, GamePath};
use floptle_luau::string_literals;
use floptle_player::{FileKind, Game, module_path};

use super::findings::Finding;

/// The functions whose strings are prose, whatever they end in.
const TAKE_PROSE: [&str; 5] = ["print", "error", "button", "slider", "field"];

/// Any other whole string that ends as an asset or a script does is taken for a file's name.
pub(super) fn missing(game: &Game, script: &GamePath) -> Vec<Finding> {
    let source = game.files.read(script).unwrap_or_default();
    let literals = string_literals(&String::from_utf8_lossy(&source));
    let finding = |literal: floptle_luau::Literal| {
        let (text, callee) = (&literal.text, literal.callee.as_deref().unwrap_or_default());
        let is_prose = TAKE_PROSE.contains(&callee) || callee == "text" && text.contains(' ');
        let path = match callee {
            "require" => module_path(script, text).ok()?,
            _ => text.parse().ok()?,
        };
        if FileKind::of(&path) == FileKind::Other || is_prose || text.contains(['%', '*']) {
            return None;
        }
        let error = game.files.open(&path).err();
        let error = error
            .filter(|error| matches!(error, Error::NotFound { .. } | Error::WrongCase { .. }))?;
        Some(Finding::at_line(script, literal.line, error))
    };
    literals.into_iter().filter_map(finding).collect()
}
