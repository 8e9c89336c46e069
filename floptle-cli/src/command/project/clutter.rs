//! What a file's name says about whether it belongs in a game.

use floptle_fs::GamePath;
use floptle_player::{FileKind, ROJO_PROJECT};

/// What modelling, painting and music tools keep their work in, what editors leave behind, and
/// stray pieces of exports.
const WORKING_FILES: &str = "als ase aseprite aup3 bak blend c4d clip flp flpk kra ma max mb orig \
    pdn psb psd rpp sbs spp swp tmp xcf ztl";
const EDITORS_ENDINGS: [&str; 5] = ["thumbs.db", "desktop.ini", ".d.luau", "~", "#"];

/// The usual forms of a game's data: text, tables, maps, dialogue, and a model's buffers.
const DATA_FILES: &str = "bin csv json ldtk ldtkl po scene tmj tmx tsj tsv txt xml yarn";

/// Assets that are as often what a game's own were made from.
const SOURCE_ASSETS: &str = "avif fbx ktx2 obj opus webp";

const PACKAGE_FOLDERS: [&str; 5] =
    ["node_modules", "bower_components", "site-packages", "__pycache__", "__macosx"];
const PESDE_FOLDERS: [&str; 4] =
    ["luau_packages", "lune_packages", "roblox_packages", "roblox_server_packages"];
const PACKAGE_FILES: [&str; 5] =
    ["package.json", "package-lock.json", "tsconfig.json", "jsconfig.json", "sourcemap.json"];

fn has_extension(path: &GamePath, list: &str) -> bool {
    path.extension().is_some_and(|extension| list.split(' ').any(|own| own == extension))
}

pub(super) fn is_editors_file(path: &GamePath) -> bool {
    let (name, extension) = (path.folded(), path.extension().unwrap_or_default());
    has_extension(path, WORKING_FILES)
        || extension.strip_prefix("blend").is_some_and(|copy| copy.parse::<u8>().is_ok())
        || EDITORS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether it is a script, an asset, or data in a usual form.
pub(super) fn is_of_a_games_kind(path: &GamePath) -> bool {
    FileKind::of(path) != FileKind::Other && !has_extension(path, SOURCE_ASSETS)
        || has_extension(path, DATA_FILES)
}

/// Whether a package manager or a build tool keeps it, or a folder that it is in.
pub(crate) fn is_a_tools(path: &str) -> bool {
    let path = path.to_lowercase();
    path.split('/').any(|part| PACKAGE_FOLDERS.contains(&part) || PACKAGE_FILES.contains(&part))
}

/// Whether it is in a folder that Wally or pesde fills.
pub(crate) fn is_installed(path: &GamePath) -> bool {
    let mut folders = path.as_str().split('/').rev().skip(1);
    folders.any(|it| matches!(it, "_Index" | ".pesde") || PESDE_FOLDERS.contains(&it))
}

/// Whether an installed package may need it with no script to name it.
pub(super) fn is_part_of_a_package(path: &GamePath) -> bool {
    FileKind::of(path) == FileKind::Script || path.as_str().rsplit('/').next() == Some(ROJO_PROJECT)
}

/// Whether it is in the folder that `floptle test` reads.
pub(crate) fn is_in_tests(path: &GamePath) -> bool {
    path.as_str().starts_with("tests/")
}

/// Whether it is a test that came with a library.
pub(super) fn is_a_librarys_test(path: &GamePath) -> bool {
    let name = path.folded();
    let has_any = |marks: &[&str]| marks.iter().any(|mark| name.contains(mark));
    has_any(&["/__tests__/", ".spec.lua", ".test.lua", ".story.lua"])
        || is_installed(path) && has_any(&["/tests/", "/test/", "devpackages/"])
}

/// Whether it, or a folder that it is in, is named as people and file managers name a copy.
pub(super) fn is_backup(path: &GamePath) -> bool {
    let is_copy = |part: &str| {
        let stem = part.rsplit_once('.').map_or(part, |(stem, _)| stem);
        let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit() || " ()".contains(c));
        let mut words = part.split(|c: char| !c.is_alphabetic());
        words.any(|word| matches!(word, "backup" | "backups" | "bak"))
            || [" copy", " (copy", ".old", ".orig"].iter().any(|ending| bare.ends_with(ending))
            || part.ends_with(".old")
            || ["conflicted copy", ".sync-conflict-"].iter().any(|mark| part.contains(mark))
    };
    path.folded().split('/').any(is_copy)
}
