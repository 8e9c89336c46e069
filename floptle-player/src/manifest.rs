//! `floptle.toml`, a project's settings.

use std::ops::Range;

use floptle_luau::VectorMode;
use toml::de::{DeTable, DeValue};

use crate::suggestion::suggest;

const KEYS: [&str; 5] = ["id", "title", "vec3", "retro_height", "physics"];
const LONGEST: usize = 1 << 20;

/// A project's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Manifest {
    /// Keys the game's saves. It is in lower case.
    pub id: Option<String>,
    /// Shown on the window and the page.
    pub title: String,
    /// What `vec3` makes.
    pub vectors: VectorMode,
    /// Draws the scene at this many rows, then scales it up.
    pub retro_height: Option<u32>,
    /// Whether scripts may use physics.
    pub physics: bool,
}

/// A mistake in `floptle.toml`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}:{column}: {message}", Manifest::FILE)]
#[non_exhaustive]
pub struct ManifestError {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The cause and the cure.
    pub message: String,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            id: None,
            title: "Floptle".into(),
            vectors: VectorMode::Exact,
            retro_height: None,
            physics: false,
        }
    }
}

impl Manifest {
    /// Its name in a project.
    pub const FILE: &str = "floptle.toml";

    /// Reads the file's bytes.
    ///
    /// # Errors
    /// At the first place that is not TOML, not a known key, or not a value for its key.
    pub fn parse(bytes: &[u8]) -> Result<Self, ManifestError> {
        let error = |span: Range<usize>, message: String| {
            let before = String::from_utf8_lossy(bytes.get(..span.start).unwrap_or(bytes));
            let lines = || before.trim_start_matches('\u{feff}').split('\n');
            let column = lines().next_back().map_or(0, |line| line.chars().count()) + 1;
            ManifestError { line: lines().count(), column, message }
        };
        if bytes.len() > LONGEST {
            return Err(error(0..0, "the file is over 1 MiB; is it the right file?".into()));
        }
        let text = str::from_utf8(bytes).map_err(|cause| {
            error(cause.valid_up_to()..0, "this is not UTF-8; save the file as UTF-8".into())
        })?;
        let table = DeTable::parse(text)
            .map_err(|cause| error(cause.span().unwrap_or(0..0), cause.message().into()))?;

        let mut entries: Vec<_> = table.get_ref().iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut manifest = Self::default();
        for (key, value) in entries {
            let outcome = manifest.set(key.get_ref(), value.get_ref());
            outcome.map_err(|message| error(key.span(), message))?;
        }
        Ok(manifest)
    }

    fn set(&mut self, key: &str, value: &DeValue) -> Result<(), String> {
        let must_be = |what: &str| format!("`{key}` must be {what}");
        match key {
            "id" => {
                let rule = "1 to 64 letters, digits, dots, dashes or underscores, in quotes";
                self.id = Some(value.as_str().and_then(id).ok_or_else(|| must_be(rule))?);
            }
            "title" => {
                self.title = value.as_str().ok_or_else(|| must_be("text in quotes"))?.into();
            }
            "vec3" => {
                let mode = value.as_str().and_then(|name| name.trim().to_lowercase().parse().ok());
                self.vectors = mode.ok_or_else(|| must_be("\"exact\" or \"fast\""))?;
            }
            "retro_height" => {
                let rows = whole_number(value).filter(|rows| (1..=4096).contains(rows));
                self.retro_height = Some(rows.ok_or_else(|| must_be("a number from 1 to 4096"))?);
            }
            "physics" => self.physics = value.as_bool().ok_or_else(|| must_be("true or false"))?,
            _ => return Err(format!("there is no setting `{key}`{}", suggest(key, KEYS))),
        }
        Ok(())
    }
}

fn id(text: &str) -> Option<String> {
    let text = text.trim();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    ((1..=64).contains(&text.len()) && text.chars().all(is_allowed)).then(|| text.to_lowercase())
}

fn whole_number(value: &DeValue) -> Option<u32> {
    let number = value.as_integer()?;
    u32::from_str_radix(number.as_str(), number.radix()).ok()
}
