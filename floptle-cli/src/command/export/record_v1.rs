//! Works out what a record of version 1 does not say: whose export it is, and what was edited.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use floptle_fs::GamePath;
use floptle_player::Game;
use serde_json::Value;

use super::Record;
use super::record::fingerprint;
use crate::command::project::exported::bundle_in;
use crate::content_hash::ContentHash;

/// Copying an export gives its files new times, which are taken to lie within this of each other.
const COPYING_TIME: Duration = Duration::from_secs(2);

/// In the order in which they were hashed for their folder's name.
const PLAYER_FILES: [&str; 6] =
    ["player.wasm", "player.js", "mixer.js", "page.js", "pulse.js", "style.css"];

/// The tags of a game's page, without its pictures and inline files.
const PAGE_START: &str = "!doctype html meta meta meta title /title script /script link";
const FOLDER_HEAD: &str = "script /script link link link link";
const SINGLE_HEAD: &str = "style /style";
const PAGE_BODY: &str = "body canvas /canvas main h1 /h1 progress /progress p /p pre /pre button \
    /button p a /a /p /main p /p details summary /summary pre /pre /details details summary \
    /summary select /select /details aside /aside";

/// The ids of the games that are in `folder`.
pub(super) fn games(folder: &Path, record: &Record) -> Result<BTreeSet<String>> {
    let file = folder.join(record.bundle.as_ref().map_or("games.json", GamePath::as_str));
    if !file.exists() {
        return Ok(BTreeSet::new());
    } else if record.bundle.is_some() {
        let game = Game::of_export(Arc::new(bundle_in(&file)?.context("it holds no game")?))?;
        return Ok(game.manifest.id.into_iter().collect());
    }
    let list: Value = serde_json::from_slice(&fs::read(file)?)?;
    let games = list["games"].as_array().into_iter().flatten();
    Ok(games.filter_map(|game| game["id"].as_str()).map(String::from).collect())
}

/// What can be told of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    AsWritten,
    /// Nothing shows an edit, but nothing rules one out.
    Unproven,
    Edited,
}

/// The state of each of the record's files that is there.
pub(super) fn states(folder: &Path, record: &Record) -> BTreeMap<GamePath, State> {
    let time = |name: &str| folder.join(name).symlink_metadata().and_then(|it| it.modified()).ok();
    let present = record.files.keys().filter_map(|name| Some((name, time(name.as_str())?)));
    let files: Vec<_> =
        present.map(|(name, time)| (name, time, fits_its_name(folder, name))).collect();

    // The record was written last. If a file that is known to be whole is later, all were copied.
    let written = time(Record::FILE).unwrap_or(SystemTime::UNIX_EPOCH);
    let last_whole = files.iter().filter(|file| file.2 == Some(true)).map(|file| file.1).max();
    let are_times_true = last_whole.is_some_and(|last| last <= written);
    let latest =
        if are_times_true { written } else { last_whole.unwrap_or(written) + COPYING_TIME };

    let state = |name: &GamePath, time, fits| match fits {
        Some(true) => State::AsWritten,
        Some(false) => State::Edited,
        None if time > latest || has_other_tags(folder, name, record) => State::Edited,
        None if are_times_true || name.extension().as_deref() == Some("zip") => State::AsWritten,
        None => State::Unproven,
    };
    files.into_iter().map(|(name, time, fits)| (name.clone(), state(name, time, fits))).collect()
}

/// For a file that is named by its content, whether it still has that.
fn fits_its_name(folder: &Path, name: &GamePath) -> Option<bool> {
    let first = name.as_str().split('/').next()?;
    if let Some(hash) = first.strip_prefix("player-").filter(|it| ContentHash::is_one(it.as_ref()))
    {
        let parts =
            PLAYER_FILES.map(|file| fs::read(folder.join(first).join(file)).unwrap_or_default());
        return Some(ContentHash::of_parts(parts.iter().map(Vec::as_slice)) == hash);
    }
    let (stem, _) = name.as_str().rsplit_once('.')?;
    let hash = stem.rsplit(['/', '-']).next().filter(|it| ContentHash::is_one(it.as_ref()))?;
    Some(fingerprint(name, &folder.join(name.as_str())).is_ok_and(|own| own == hash))
}

/// Whether `name` is a game's page whose elements are not those that were written.
fn has_other_tags(folder: &Path, name: &GamePath, record: &Record) -> bool {
    let is_gallery = record.bundle.is_none() && name.as_str() == "index.html";
    let head = match name.as_str().rsplit('/').next() {
        Some("index.html") if !is_gallery => FOLDER_HEAD,
        Some("game.html") => SINGLE_HEAD,
        _ => return false,
    };
    let page = fs::read_to_string(folder.join(name.as_str())).unwrap_or_default();
    let Some((markup, rest)) = page.split_once("</aside>") else { return true };
    let tags = markup.split('<').skip(1).filter_map(|tag| tag.split([' ', '>']).next());
    let tags: Vec<_> = tags.filter(|&tag| tag != "img").chain(["/aside"]).collect();

    // A single page goes on with its files, and ends with one script in which `</` is escaped.
    let (files, script) =
        rest.split_once("<script type=\"module\">").unwrap_or((rest, "</script>"));
    let is_file = |line: &str| line.starts_with("<script type=\"application/octet-stream\"");
    tags.join(" ") != [PAGE_START, head, PAGE_BODY].join(" ")
        || !files.lines().all(|line| line.is_empty() || is_file(line))
        || script.split_once("</").is_none_or(|(_, end)| end.trim_end() != "script>")
        || (head == FOLDER_HEAD && !rest.trim().is_empty())
}
