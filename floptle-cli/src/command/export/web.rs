//! Turns a project into a folder for any static host.

use std::path::Path;

use anyhow::{Result, ensure};
use floptle_player::{FileKind, Manifest};
use floptle_web::{Download, Site};

use super::destination::{Destination, ENTRY};
use super::pack;
use crate::command::check::findings;
use crate::command::project;
use crate::content_hash::ContentHash;
use crate::toolchain::{Cache, Package, Shrink, Sources, WebModule, cached_module};

/// The web player's source, gathered by `build.rs`.
const PLAYER_SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/player_sources.rs"));

/// What an export came to, in bytes.
pub(crate) struct Sizes {
    pub(crate) game: u64,
    pub(crate) player: u64,
}

/// Writes the project in `folder` as a page in `out`.
pub(crate) fn for_web(folder: &Path, out: &Path) -> Result<Sizes> {
    let game = project::open_folder(folder)?;
    ensure!(
        game.manifest.id.is_some(),
        "{} has no `id`, which keys the game's saves; add a line such as id = \"{}\"",
        Manifest::FILE,
        project::new_id(&game.manifest.title)
    );
    let paths = game.files.list()?;
    let mut destination = Destination::claim(out)?;
    let faults: Vec<_> =
        findings::in_files(&game, &paths).iter().flatten().map(|f| f.to_string()).collect();
    ensure!(faults.is_empty(), "nothing was exported, because of these:\n{}", faults.join("\n"));

    let packed = pack::write_bundle(&*game.files, &paths, &destination.scratch_file())?;
    let bundle = format!("game-{}.flpk", packed.hash);
    destination.adopt(&bundle)?;

    // A page downloads only what its game can use.
    let has_fonts = paths.iter().any(|path| FileKind::of(path) == FileKind::Font);
    let features = [has_fonts.then_some("fonts"), game.manifest.physics.then_some("physics")];
    let package =
        Package { name: "floptle-web-player", features: features.into_iter().flatten().collect() };
    let sources = Sources::embedded(PLAYER_SOURCES);
    let player = cached_module(&Cache::of_user()?, &sources, &package, Shrink::Yes)?;
    let mut files = vec![
        (WebModule::WASM_FILE, &player.wasm[..]),
        (WebModule::GLUE_FILE, player.glue.as_bytes()),
        (floptle_audio::WORKLET_FILE, floptle_audio::WORKLET.as_bytes()),
    ];
    files.extend(Site::FILES.iter().map(|&(name, text)| (name, text.as_bytes())));
    let player_folder = format!("player-{}", ContentHash::of_parts(files.iter().map(|f| f.1)));
    for (name, bytes) in &files {
        destination.write(&format!("{player_folder}/{name}"), bytes)?;
    }

    let site = Site {
        title: &game.manifest.title,
        folder: &player_folder,
        wasm_size: player.wasm.len() as u64,
        data: Download { name: &bundle, size: packed.size },
    };
    destination.write(ENTRY, site.index_html().as_bytes())?;
    destination.commit(&bundle.parse()?)?;
    Ok(Sizes { game: packed.size, player: files.iter().map(|file| file.1.len() as u64).sum() })
}
