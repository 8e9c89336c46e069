//! Which files a game names, in full or in pieces that its scripts could join.

use std::collections::HashMap;

use floptle_fs::{Files, GamePath, to_nfc};
use floptle_luau::{string_literals, string_pieces, variable_reads};
use floptle_player::{FileKind, module_path};
use floptle_render::model_references;
use serde_json::Value;

/// An alphabet or a dictionary could spell any name, so a name may use only this many single
/// letters and words from data files.
const MOST_WEAK_WORDS: u8 = 2;

/// What parts the fields of a data file that is not JSON.
const SEPARATORS: [char; 12] = ['\n', '\t', ',', ';', ':', '=', '|', '"', '\'', '<', '>', '\r'];

/// All the text that a game has to name files with.
#[derive(Default)]
pub(super) struct Names {
    /// Each word in lower case, and 1 if it is a weak one.
    words: HashMap<String, u8>,
    /// Words that are new, any of which may be a file's whole name.
    fresh: Vec<String>,
}

impl Names {
    /// Reads `roots`, and then each of `candidates` that is named by what has been read.
    pub(super) fn gather(
        files: &dyn Files,
        roots: Vec<GamePath>,
        candidates: Vec<GamePath>,
    ) -> Self {
        let mut unread: HashMap<_, _> =
            candidates.into_iter().map(|path| (path.folded(), path)).collect();
        let (mut names, mut due) = (Self::default(), roots);
        while !due.is_empty() {
            while let Some(path) = due.pop() {
                names.read(files, &path);
                due.extend(names.fresh.drain(..).filter_map(|word| unread.remove(&word)));
            }
            let is_named = |path: &GamePath| {
                names.spell(path) || is_imported_model(path) && names.suggest(path)
            };
            due.extend(unread.extract_if(|_, path| is_named(path)).map(|entry| entry.1));
        }
        names
    }

    /// Whether `path` can be joined from the words, and numbers.
    pub(super) fn spell(&self, path: &GamePath) -> bool {
        let name = path.folded();
        // For each length, the fewest weak words that spell so much of the name.
        let mut costs = vec![u8::MAX; name.len() + 1];
        costs[0] = 0;
        for start in 0..name.len() {
            let so_far = costs[start];
            if so_far > MOST_WEAK_WORDS {
                continue;
            }
            for (end, least) in costs.iter_mut().enumerate().skip(start + 1) {
                let Some(part) = name.get(start..end) else { continue };
                let is_number = part.len() < name.len() && is_whole_number(part);
                if let Some(cost) = if is_number { Some(&0) } else { self.words.get(part) } {
                    *least = (so_far + cost).min(*least);
                }
            }
        }
        costs[name.len()] <= MOST_WEAK_WORDS
    }

    /// Whether a script has the end of `path` with its extension, as `name .. ".map"` has, or the
    /// folder of one with no extension.
    pub(super) fn suggest(&self, path: &GamePath) -> bool {
        let name = path.folded();
        let is_word = |part: Option<&str>| part.and_then(|part| self.words.get(part)) == Some(&0);
        match (path.extension().and(name.rfind('.')), name.find('/')) {
            (Some(dot), _) => (0..=dot).any(|start| is_word(name.get(start..))),
            (None, Some(slash)) => (slash + 1..name.len()).any(|end| is_word(name.get(..end))),
            (None, None) => false,
        }
    }

    fn add(&mut self, word: &str, is_weak: bool) {
        if word.is_empty() || word.len() > GamePath::MAX_LEN || is_whole_number(word) {
            return;
        }
        let word = to_nfc(word).to_lowercase().replace('\\', "/");
        let resolved = word.parse::<GamePath>().ok().filter(|path| path.extension().is_some());
        let resolved = resolved.map(|path| path.to_string());
        for word in resolved.into_iter().chain([word.trim_start_matches("./").into()]) {
            let cost = u8::from(is_weak || matches!(word.as_bytes(), [b'a'..=b'z']));
            let known = self.words.entry(word).or_insert_with_key(|word| {
                self.fresh.push(word.clone());
                cost
            });
            *known = cost.min(*known);
        }
    }

    /// A file that cannot be read names nothing, and is reported by whatever needs it.
    fn read(&mut self, files: &dyn Files, path: &GamePath) {
        let bytes = || files.read(path).unwrap_or_default();
        match FileKind::of(path) {
            FileKind::Script => self.read_script(files, path, &String::from_utf8_lossy(&bytes())),
            FileKind::Model => {
                let references = model_references(&model_json(files, path).unwrap_or_default())
                    .unwrap_or_default();
                references.files.iter().for_each(|name| self.add_beside(path, name));
                references.extras.iter().for_each(|text| self.add(text.trim(), true));
            }
            FileKind::Other if path.extension().as_deref() != Some("bin") => {
                let text = String::from_utf8(bytes()).unwrap_or_default();
                self.read_data(path, text.trim_start_matches('\u{feff}'));
            }
            _ => {}
        }
    }

    fn add_beside(&mut self, file: &GamePath, name: &str) {
        if let Ok(path) = file.sibling(name) {
            self.add(path.as_str(), true);
        }
    }

    fn read_script(&mut self, files: &dyn Files, script: &GamePath, source: &str) {
        let pieces = string_pieces(source);
        for piece in &pieces {
            self.add(piece, false);
            // What lies between the places of `string.format`.
            for (index, part) in piece.split('%').enumerate().filter(|_| piece.contains('%')) {
                let mut after = part
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "-+. #".contains(c))
                    .chars();
                after.next();
                self.add(if index == 0 { part } else { after.as_str() }, false);
            }
        }
        let mut requires =
            variable_reads(source).iter().filter(|it| it.variable == "require").count();
        for literal in string_literals(source) {
            if literal.callee.as_deref() == Some("require")
                && let Ok(module) = module_path(script, &literal.text, &mut { files })
            {
                self.add(module.as_str(), false);
                requires = requires.saturating_sub(1);
            }
        }
        // A module's name is computed, so any piece may be part of it.
        if requires > 0 {
            for piece in pieces.iter().filter(|piece| piece.starts_with(['.', '@'])) {
                let sample = module_path(script, &format!("{piece}_"), &mut { files });
                let sample = sample.map(|path| path.to_string()).unwrap_or_default();
                self.add(sample.trim_end_matches("_.luau"), false);
            }
            [".luau", ".lua", "/init.luau", "/init.lua"].iter().for_each(|it| self.add(it, false));
        }
    }

    fn read_data(&mut self, file: &GamePath, text: &str) {
        let mut add = |field: &str| {
            self.add(field, true);
            if field.contains('.') {
                self.add_beside(file, field);
            }
        };
        let Ok(json) = serde_json::from_str(text) else {
            let fields = text.split(SEPARATORS).map(str::trim);
            return fields.filter(|field| field.contains(char::is_alphabetic)).for_each(add);
        };
        let mut unread: Vec<&Value> = vec![&json];
        while let Some(value) = unread.pop() {
            match value {
                Value::String(text) => add(text),
                Value::Array(items) => unread.extend(items),
                Value::Object(fields) => {
                    fields.keys().for_each(|key| add(key));
                    unread.extend(fields.values());
                }
                _ => {}
            }
        }
    }
}

/// Whether it is a model that is no glTF.
fn is_imported_model(path: &GamePath) -> bool {
    floptle_import::is_foreign_model(path.as_str(), &[])
}

/// A model's file, less the binary chunk of a `.glb`, which is most of it and names nothing.
fn model_json(files: &dyn Files, path: &GamePath) -> Result<Vec<u8>, floptle_fs::Error> {
    if is_imported_model(path) {
        return Ok(super::converted::plain(files, path, FileKind::Model, files.read(path)?)?.0);
    }
    let (mut file, mut bytes) = (files.open(path)?, Vec::new());
    file.read_piece(&mut bytes, 20)?;
    let length = match bytes.as_chunks::<4>().0 {
        [magic, _, _, length, kind] if [magic, kind] == [b"glTF", b"JSON"] => {
            u32::from_le_bytes(*length).into()
        }
        _ => u64::MAX,
    };
    file.read_piece(&mut bytes, length)?;
    Ok(bytes)
}

fn is_whole_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
