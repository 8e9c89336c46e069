//! Finds the files that a script names and its project lacks.

use floptle_fs::GamePath;
use floptle_luau::string_literals;
use floptle_player::{FileKind, Game, module_path};

use super::findings::Finding;

/// The functions whose strings are prose, whatever they end in.
const TAKE_PROSE: [&str; 6] = ["print", "error", "translate", "button", "slider", "field"];

/// A string in a script that may be a file's name.
pub(crate) struct Mention {
    pub(crate) line: u32,
    pub(crate) path: GamePath,
}

/// A scene file's strings are written as a script's are, so this reads those too.
pub(crate) fn mentions(game: &Game, script: &GamePath) -> Vec<Mention> {
    let source = game.files.read(script).unwrap_or_default();
    let mention = |literal: floptle_luau::Literal| {
        let (text, callee) = (&literal.text, literal.callee.unwrap_or_default());
        let is_prose = TAKE_PROSE.contains(&&callee[..]) || callee == "text" && text.contains(' ');
        let path = match &callee[..] {
            "require" => module_path(script, text, &mut &*game.files),
            _ => text.parse(),
        };
        let is_name = !is_prose && !text.contains(['%', '*']) && !text.contains("://");
        let path = path.ok().filter(|_| is_name)?;
        Some(Mention { line: literal.line, path })
    };
    string_literals(&String::from_utf8_lossy(&source)).into_iter().filter_map(mention).collect()
}

/// Any whole string that ends as an asset or a script does is taken for a file's name. `files` are
/// the game's, sorted.
pub(crate) fn missing(game: &Game, files: &[GamePath], script: &GamePath) -> Vec<Finding> {
    let finding = |Mention { line, path }| {
        let is_doubtful = (FileKind::of(&path) != FileKind::Other
            || floptle_player::SceneFile::is_at(&path))
            && files.binary_search(&path).is_err()
            && !ends_a_name(&path, files);
        Some(Finding::at_line(script, line, is_doubtful.then(|| game.files.open(&path).err())??))
    };
    mentions(game, script).into_iter().filter_map(finding).collect()
}

/// As `_skin.png` is of `hero_skin.png`, for a script that picks files by how they end.
fn ends_a_name(text: &GamePath, files: &[GamePath]) -> bool {
    text.as_str().starts_with(['_', '-'])
        && files.iter().any(|file| file.as_str().ends_with(text.as_str()))
}
