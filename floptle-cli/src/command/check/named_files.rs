//! Finds the files that a script names and its project lacks.

use floptle_fs::{Error, GamePath};
use floptle_luau::string_literals;
use floptle_player::{FileKind, Game};

use super::findings::Finding;

/// Any whole string that ends as an asset or a script does is taken for a file's name.
pub(super) fn missing(game: &Game, script: &GamePath) -> Vec<Finding> {
    let source = game.files.read(script).unwrap_or_default();
    let literals = string_literals(&String::from_utf8_lossy(&source));
    let finding = |literal: floptle_luau::Literal| {
        let path: GamePath = literal.text.parse().ok()?;
        let is_pattern = literal.text.contains(['%', '*']);
        let is_beside =
            || script.sibling(&literal.text).is_ok_and(|path| game.files.open(&path).is_ok());
        let is_required = FileKind::of(&path) == FileKind::Script && is_beside();
        if FileKind::of(&path) == FileKind::Other || is_pattern || is_required {
            return None;
        }
        let error = game.files.open(&path).err();
        let error = error
            .filter(|error| matches!(error, Error::NotFound { .. } | Error::WrongCase { .. }))?;
        Some(Finding::at_line(script, literal.line, error))
    };
    literals.into_iter().filter_map(finding).collect()
}
