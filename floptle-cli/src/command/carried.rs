//! The players, as `build.rs` put them in the tool: their source, and in a package the web one's build.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_bundle::{Bundle, Compression, Writer};
use floptle_fs::Files;

use super::Verdict;
use super::export::font_notices;
use crate::toolchain::{Cache, DESKTOP_PLAYER, Sources, WebPlayer};

/// From a checkout. A package has the other.
const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/player_sources.rs"));
const PACKAGED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/players.flpk"));

const SOURCE_FOLDER: &str = "source/";

pub(super) fn is_prebuilt() -> bool {
    !PACKAGED.is_empty()
}

fn packaged() -> Result<Bundle> {
    ensure!(
        is_prebuilt(),
        "this floptle was packaged without its players; install it from git, or from what `cargo xtask package` makes"
    );
    Ok(Bundle::open("the tool's players", PACKAGED)?)
}

pub(super) fn sources() -> Result<Sources> {
    if !SOURCES.is_empty() {
        return Ok(SOURCES.iter().map(|&(path, bytes)| (path.into(), bytes.into())).collect());
    }
    let bundle = packaged()?;
    let all = bundle.list()?;
    let own =
        all.iter().filter_map(|path| Some((path.as_str().strip_prefix(SOURCE_FOLDER)?, path)));
    own.map(|(name, path)| Ok((name.into(), bundle.read(path)?.into()))).collect()
}

pub(super) fn web_player(cache: &Cache) -> Result<WebPlayer> {
    if is_prebuilt() {
        return WebPlayer::read(&packaged()?).context("the tool is damaged; install it again");
    }
    WebPlayer::cached(cache, &sources()?.without(DESKTOP_PLAYER), font_notices)
}

/// Writes what a package carries.
pub(super) fn pack_into(file: &Path) -> Result<Verdict> {
    let (cache, mut writer) = (&Cache::of_user()?, Writer::new(Cursor::new(Vec::new()))?);
    for (path, bytes) in sources()?.files() {
        writer.add(&format!("{SOURCE_FOLDER}{path}").parse()?, bytes, Compression::Best)?;
    }
    for (name, bytes) in web_player(cache)?.files()? {
        writer.add(&name.parse()?, &bytes, Compression::Best)?;
    }
    std::fs::write(file, writer.finish()?.into_inner())?;
    Ok(Verdict::Sound)
}
