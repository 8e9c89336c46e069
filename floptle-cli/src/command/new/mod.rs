use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use floptle_player::{Manifest, TYPE_DEFINITIONS};

use super::{Verdict, project};

/// Each file's name and content.
type Files = &'static [(&'static str, &'static [u8])];

/// Each folder of `templates`, and each file in it. A template's `floptle.toml` has no id or title.
const TEMPLATES: &[(&str, Files)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

/// The analyser's settings allow for callbacks, which no script calls. All are hidden, since these are for the editor and no part of the game.
const EDITOR_FILES: Files = &[
    (".floptle/floptle.d.luau", TYPE_DEFINITIONS.as_bytes()),
    (".luaurc", include_bytes!("luaurc.json")),
    (".vscode/settings.json", include_bytes!("settings.json")),
];

/// Write a small game that plays
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle new my-game
  floptle new my-game --template dungeon")]
pub(super) struct New {
    /// A new or empty folder; its name becomes the title
    dir: PathBuf,
    /// The game to start from
    #[arg(long, value_name = "NAME", default_value = "coins")]
    #[arg(value_parser = PossibleValuesParser::new(TEMPLATES.iter().map(|it| it.0)))]
    template: String,
}

impl New {
    pub(super) fn run(self) -> Result<Verdict> {
        let dir = self.dir.display();
        fs::create_dir_all(&self.dir).with_context(|| format!("cannot make {dir}"))?;
        let is_hidden = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with('.');
        ensure!(
            fs::read_dir(&self.dir)?.all(|entry| entry.is_ok_and(is_hidden)),
            "{dir} is not empty, so nothing was written; give a new or empty folder"
        );

        let title =
            title_of(&self.dir.canonicalize()?.file_name().unwrap_or_default().to_string_lossy());
        let identity = format!(
            "id = \"{}\" # keys the saves, so keep it once people have played\ntitle = {}\n",
            project::new_id(&title),
            toml::Value::from(title),
        );
        let template = TEMPLATES.iter().filter(|it| it.0 == self.template).flat_map(|it| it.1);
        for &(name, bytes) in template.chain(EDITOR_FILES) {
            let head = if name == Manifest::FILE { identity.as_bytes() } else { b"" };
            let file = self.dir.join(name);
            if !file.exists() {
                let written = fs::create_dir_all(file.parent().unwrap_or(&self.dir))
                    .and_then(|()| fs::write(&file, [head, bytes].concat()));
                written.with_context(|| format!("cannot write in {dir}"))?;
            }
        }
        let has_script = self.dir.join("main.luau").exists();
        let next = if has_script { "start from main.luau" } else { "open it with `floptle edit`" };
        eprintln!("Wrote a game in {dir}. Play it with `floptle run`, and {next}.");
        Ok(Verdict::Sound)
    }
}

/// `my-game` becomes `My Game`.
fn title_of(folder: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        Some(letters.next()?.to_uppercase().chain(letters).collect::<String>())
    };
    folder.split(['-', '_', ' ']).filter_map(capitalise).collect::<Vec<_>>().join(" ")
}
