//! Tells a project's scenes from its modules and its nodes' scripts, by how its source names them.

use std::collections::BTreeSet;

use floptle_fs::GamePath;
use floptle_luau::{string_literals, variable_reads};

use crate::game::Opening;
use crate::{Game, module_path};

/// What the scripts say of one another.
#[derive(Default)]
struct Mentions {
    switched_to: BTreeSet<GamePath>,
    /// Modules, and the scripts of nodes.
    parts: BTreeSet<GamePath>,
    /// Named in any other way, as in a list of levels.
    others: BTreeSet<GamePath>,
    /// How each name that is built for `scene.switch` starts, as `"levels/" .. name` does.
    beginnings: BTreeSet<String>,
    /// Whether `scene.switch` is ever given a variable.
    has_unknown_switch: bool,
}

pub(crate) fn keep_scenes(game: &Game, scripts: &mut Vec<GamePath>) {
    let mut mentions = Mentions::default();
    scripts.iter().for_each(|script| mentions.read(game, script));
    scripts.retain(|path| {
        let may_be_scene = path.as_str().to_lowercase().starts_with("scenes/")
            || mentions.beginnings.iter().any(|start| path.as_str().starts_with(start))
            || mentions.has_unknown_switch && mentions.others.contains(path);
        matches!(&game.opening, Opening::Script(main) if main == path)
            || mentions.switched_to.contains(path)
            || may_be_scene && !mentions.parts.contains(path)
    });
}

impl Mentions {
    fn read(&mut self, game: &Game, script: &GamePath) {
        let source = game.files.read(script).unwrap_or_default();
        let source = String::from_utf8_lossy(&source);
        if crate::SceneFile::is_at(script) {
            let file = crate::SceneFile::parse(source.as_bytes());
            let named =
                file.sections.iter().flat_map(|it| ["script", "scene"].map(|key| it.text(key)));
            return self.parts.extend(named.flatten().filter_map(|path| path.parse().ok()));
        }
        let lines: Vec<_> = source.lines().collect();
        let line = |number: u32| lines.get(number as usize - 1).copied().unwrap_or_default();

        for literal in string_literals(&source) {
            let (callee, text) = (literal.callee.as_deref(), &literal.text);
            if callee == Some("require") {
                self.parts.extend(module_path(script, text, &mut &*game.files));
            } else if let Some(path) = text.parse().ok().filter(|it| {
                crate::FileKind::of(it) == crate::FileKind::Script || crate::SceneFile::is_at(it)
            }) {
                let is_node_script = line(literal.line).match_indices(text).any(|(at, _)| {
                    line(literal.line)[..at]
                        .trim_end_matches(['"', '\'', ' ', '='])
                        .rsplit(|letter: char| !letter.is_alphabetic())
                        .next()
                        .is_some_and(|key| key.ends_with("script") || key == "scene")
                });
                match callee {
                    Some("switch") => self.switched_to.insert(path),
                    Some("job") => self.parts.insert(path),
                    _ if is_node_script => self.parts.insert(path),
                    _ => self.others.insert(path),
                };
            }
        }
        let is_switch = |read: &floptle_luau::VariableRead| {
            (read.variable, read.field) == ("scene", Some("switch"))
        };
        for read in variable_reads(&source).into_iter().filter(is_switch) {
            for call in line(read.line).split("scene.switch").skip(1) {
                let quoted = call.trim_start_matches(['(', ' ']).strip_prefix(['"', '\'', '`']);
                match quoted.and_then(|text| text.split(['"', '\'', '`', '{', '%']).next()) {
                    None | Some("") => self.has_unknown_switch = true,
                    Some(start) => drop(self.beginnings.insert(start.replace(r"\\", "/"))),
                }
            }
        }
    }
}
