//! `floptle-export.json`, which says what an export wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_fs::GamePath;
use serde_json::{Map, Value, json};

use crate::content_hash::ContentHash;

const VERSION: u64 = 2;

const TEXT_FILES: [&str; 7] = ["css", "html", "js", "json", "ts", "txt", "webmanifest"];

/// What an export wrote. It marks a folder as an export, and says what a later one may replace.
pub(crate) struct Record {
    /// The file that is or holds the game's catalog. A site has none of its own.
    pub(crate) bundle: Option<GamePath>,
    /// The ids of its games. Version 1 does not say.
    pub(crate) games: Option<BTreeSet<String>>,
    /// The [`fingerprint`] of each file: two while it is being replaced, and none in version 1.
    pub(crate) files: BTreeMap<GamePath, BTreeSet<String>>,
}

/// The hash by which a record knows the file `name`, which is at `file`.
pub(super) fn fingerprint(name: &GamePath, file: &Path) -> io::Result<String> {
    let is_text = name.extension().is_some_and(|extension| TEXT_FILES.contains(&&extension[..]));
    ContentHash::of_stream(File::open(file)?, is_text)
}

impl Record {
    pub(crate) const FILE: &str = "floptle-export.json";

    /// The record in `folder`, if it is an export.
    pub(crate) fn find(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(Self::FILE);
        let read = || Self::parse(&serde_json::from_slice(&std::fs::read(&file)?)?);
        file.is_file().then(read).transpose().with_context(|| {
            format!("cannot read {}; export again into an empty folder", file.display())
        })
    }

    fn parse(json: &Value) -> Result<Self> {
        let version = json["version"].as_u64().context("it has no version")?;
        ensure!(
            version <= VERSION,
            "it is of version {version}, and this reads up to {VERSION}; update Floptle"
        );
        let path = |name: &Value| {
            anyhow::Ok(name.as_str().context("a name is missing")?.parse::<GamePath>()?)
        };
        let texts = |list: &Value| {
            list.as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect()
        };
        let file = |name: &Value| {
            Ok((path(name)?, texts(&json["hashes"][name.as_str().unwrap_or_default()])))
        };
        let files = json["files"].as_array().context("it lists no files")?;
        Ok(Self {
            bundle: json["bundle"].is_string().then(|| path(&json["bundle"])).transpose()?,
            games: (version > 1).then(|| texts(&json["games"])),
            files: files.iter().map(file).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn to_json(&self) -> String {
        let hashes: Map<_, _> =
            self.files.iter().map(|(name, own)| (name.to_string(), json!(own))).collect();
        let record = json!({
            "version": VERSION,
            "bundle": self.bundle.as_ref().map(GamePath::as_str),
            "games": self.games,
            "files": hashes.keys().collect::<Vec<_>>(),
            "hashes": hashes,
        });
        format!("{record:#}\n")
    }
}
