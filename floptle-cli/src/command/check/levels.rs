//! Finds levels that were exported from Blender without their lights, cameras or properties.

use std::collections::BTreeSet;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_player::{Asset, AssetJob, FileKind, Game};
use floptle_render::Node;

use super::findings::Finding;
use super::named_files::{Mention, mentions};

const EXPORTER: &[u8] = b"Khronos glTF Blender I/O";

/// Each box of the export dialog, whether a node shows that it was ticked, and Blender's names for
/// the objects that come out empty if it was not.
type Tick = (&'static str, fn(&Node) -> bool, &'static [&'static str]);
const BOXES: [Tick; 3] = [
    ("Custom Properties", |node| node.extras.is_some(), &[]),
    ("Cameras", |node| node.camera.is_some(), &["Camera"]),
    ("Punctual Lights", |node| node.light.is_some(), &["Light", "Point", "Spot", "Sun"]),
];

/// The files that scripts give as `level = "name"`.
pub(super) fn named(game: &Game, files: &[GamePath]) -> BTreeSet<GamePath> {
    let mut levels = BTreeSet::new();
    for script in files.iter().filter(|path| FileKind::of(path) == FileKind::Script) {
        let source = game.files.read(script).unwrap_or_default();
        let source = String::from_utf8_lossy(&source);
        let lines: Vec<_> = source.lines().collect();
        let is_level = |Mention { line, path }: &Mention| {
            let text = lines.get(*line as usize - 1).copied().unwrap_or_default();
            text.match_indices(path.as_str()).any(|(at, _)| {
                let before = text[..at].trim_end_matches(['"', '\'']).trim_end();
                before.strip_suffix('=').is_some_and(|key| key.trim_end().ends_with("level"))
            })
        };
        let models = mentions(game, script).into_iter();
        let models = models.filter(|it| FileKind::of(&it.path) == FileKind::Model);
        levels.extend(models.filter(is_level).map(|it| it.path));
    }
    levels
}

/// A warning for a level that has nothing from any of the boxes, or an empty where a lamp or a camera was.
pub(super) fn unticked(game: &Game, level: &GamePath) -> Option<Finding> {
    memchr::memmem::find(&game.files.read(level).ok()?, EXPORTER)?;
    let asset = AssetJob::new(Arc::clone(&game.files), level.clone()).finish().ok()?;
    let Asset::Model(model) = &asset else { return None };
    let nodes = &model.data().nodes;
    let lacking: Vec<_> = BOXES.iter().filter(|(_, shows, _)| !nodes.iter().any(shows)).collect();
    let is_doubtful = |(_, _, names): &&&Tick| {
        let is_emptied = |node: &Node| {
            let name = node.name.split('.').next().unwrap_or_default();
            node.mesh.is_none() && names.contains(&name)
        };
        lacking.len() == BOXES.len() || nodes.iter().any(is_emptied)
    };
    let boxes: Vec<_> = lacking.iter().filter(is_doubtful).map(|it| it.0).collect();
    let message = format!(
        "Blender may have left things out of this level; to keep them, tick {} under Include > Data, and export it again",
        boxes.join(", ")
    );
    (!boxes.is_empty()).then(|| Finding::warning(level, message))
}
