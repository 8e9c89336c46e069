//! Libraries as their package managers lay them out: `.luaurc` aliases, and Wally's folders, whose
//! modules find each other from Roblox's `script` and through Rojo's project files.

use std::hint::black_box;
use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_luau::mlua::Function;
use floptle_luau::{Host, SetupError};
use serde_json::Value;

use super::modules::{ENDINGS, ModuleFiles, module_path};
use crate::FileKind;
use crate::chunks::{self, chunk};
use crate::world::World;

/// Luau's settings for a folder and those inside it.
pub const LUAU_SETTINGS: &str = ".luaurc";
/// Says which file or folder of a package is its module.
pub const ROJO_PROJECT: &str = "default.project.json";

/// An alias may stand for another, this many times.
const MOST_ALIASES: usize = 8;

type FollowAlias = fn(&GamePath, &str, &mut dyn ModuleFiles) -> Result<GamePath, &'static str>;

pub(super) struct Packages {
    pub(super) follow_alias: FollowAlias,
    pub(super) root_of: fn(&str, &mut dyn ModuleFiles) -> Option<GamePath>,
    install: fn(&mut Host<World>) -> Result<(), SetupError>,
}

pub(super) static FLOPTLE_PART_PACKAGES: Option<&Packages> =
    Some(&Packages { follow_alias, root_of, install: add_places });

pub(crate) fn install(host: &mut Host<World>) -> Result<(), SetupError> {
    black_box(&FLOPTLE_PART_PACKAGES).map_or(Ok(()), |part| (part.install)(host))
}

/// Reads a `.luaurc`, which is JSON that may have comments and a comma after a last item.
///
/// # Errors
/// Where it is not even that.
pub fn read_luau_settings(bytes: &[u8]) -> Result<Value, serde_json::Error> {
    let mut bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).to_vec();
    let (mut at, mut is_quoted, mut comma) = (0, false, None);
    while at < bytes.len() {
        let mut length = 1;
        match (bytes[at], bytes.get(at + 1)) {
            (b'\\', _) if is_quoted => length = 2,
            (b'"', _) => (is_quoted, comma) = (!is_quoted, None),
            (byte, _) if is_quoted || byte.is_ascii_whitespace() => {}
            (b'/', Some(b'/')) | (b'-', Some(b'-')) => {
                length = bytes[at..].iter().take_while(|&&byte| byte != b'\n').count();
                bytes[at..at + length].fill(b' ');
            }
            (b',', _) => comma = Some(at),
            (b']' | b'}', _) => comma.take().into_iter().for_each(|comma| bytes[comma] = b' '),
            _ => comma = None,
        }
        at += length;
    }
    serde_json::from_slice(&bytes)
}

fn follow_alias(
    from: &GamePath,
    request: &str,
    files: &mut dyn ModuleFiles,
) -> Result<GamePath, &'static str> {
    let (mut from, mut request) = (from.clone(), request.to_owned());
    for _ in 0..MOST_ALIASES {
        let (alias, rest) = request[1..].split_once(['/', '\\']).unwrap_or((&request[1..], ""));
        let mut target = None;
        for way_up in (0..).map(|steps| "../".repeat(steps) + LUAU_SETTINGS) {
            let Ok(file) = from.sibling(&way_up) else { break };
            if files.has(&file) {
                let settings = read_luau_settings(&files.settings(&file));
                let settings =
                    settings.or(Err("has an alias, and a .luaurc above it is not JSON"))?;
                let mut aliases = settings["aliases"].as_object().into_iter().flatten();
                let own = aliases.find(|(name, _)| name.eq_ignore_ascii_case(alias));
                target = own.and_then(|own| Some((file, format!("{}/{rest}", own.1.as_str()?))));
            }
            if target.is_some() {
                break;
            }
        }
        (from, request) = target
            .ok_or("starts with an alias that no .luaurc defines; add it under \"aliases\"")?;
        if !request.starts_with('@') {
            return from
                .sibling(&request)
                .or(Err("has an alias that leads out of the game's folder"));
        }
    }
    Err("has aliases that stand for each other")
}

/// The module or folder that a package's Rojo project says it is.
fn root_of(folder: &str, files: &mut dyn ModuleFiles) -> Option<GamePath> {
    let file = format!("{folder}/{ROJO_PROJECT}").parse().ok().filter(|file| files.has(file))?;
    file.sibling(read_luau_settings(&files.settings(&file)).ok()?["tree"]["$path"].as_str()?).ok()
}

/// A file's path, less what [`ENDINGS`] has.
fn stem(file: &str) -> &str {
    ENDINGS.iter().rev().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file)
}

fn parent(path: &str) -> Option<&str> {
    (!path.is_empty()).then(|| path.rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// The package that a file or folder is the whole of, or else itself.
fn place_of(world: &mut World, real: &str) -> String {
    let mut folders = std::iter::successors(parent(real), |&folder| parent(folder));
    let is_root = |root: GamePath| stem(root.as_str()) == real;
    let package = folders.find(|it| root_of(it, &mut world.assets).is_some_and(is_root));
    package.unwrap_or(real).into()
}

/// What is in a place, by the real paths of the modules and folders there.
fn children(world: &mut World, place: &str) -> Vec<String> {
    let root = root_of(place, &mut world.assets);
    let folder = root.as_ref().map_or(place, |root| stem(root.as_str()));
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let list = || {
        let mut all = world.assets.files.list().unwrap_or_default();
        all.retain(|path| FileKind::of(path) == FileKind::Script);
        all.into()
    };
    let scripts = Rc::clone(world.tools.scripts.borrow_mut().get_or_insert_with(list));
    let first = scripts.partition_point(|path| path.as_str() < &prefix[..]);
    let mut children: Vec<String> = Vec::new();
    for path in scripts[first..].iter().take_while(|path| path.as_str().starts_with(&prefix)) {
        let name = stem(path.as_str()).get(prefix.len()..).and_then(|rest| rest.split('/').next());
        let child = name.map(|name| format!("{prefix}{name}"));
        children.extend(child.filter(|child| children.last() != Some(child)));
    }
    children
}

fn add_places(host: &mut Host<World>) -> Result<(), SetupError> {
    let parent_of = chunks::private(host, "_PARENT", |call| {
        Ok(parent(call.arg("place")?).map(|folder| place_of(call.world, folder)))
    })?;
    let children_of = chunks::private(host, "_CHILDREN", |call| {
        call.arg("place").map(|place| children(call.world, place))
    })?;
    // Gives the place of a file, and whether a place is a module.
    let describe = chunks::private(host, "_PLACE", |call| {
        let path = call.arg("path")?;
        let file = module_path(&"main.luau".parse()?, path, &mut call.world.assets);
        let is_module = file.is_ok_and(|file| call.world.assets.has_script(&file));
        Ok((place_of(call.world, stem(path)), is_module))
    })?;
    let own: Function = chunks::run(host, chunk!("places"), (parent_of, children_of, describe))?;
    host.set_global("_SCRIPT", own)
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn comments_and_last_commas_change_nothing(name in "[a-z/,\"\\\\ }\\]-]{0,12}", junk in ".{0,20}") {
            let (quoted, plain) = (serde_json::json!(name), serde_json::json!({ "a": [name, -1] }));
            let text = format!("\u{feff}{{ // {junk}\r\n\"a\": [{quoted}, -1, ], -- {junk}\n}}");
            prop_assert_eq!(super::read_luau_settings(text.as_bytes()).unwrap(), plain);
            drop(super::read_luau_settings(format!("{name}{junk}").as_bytes()));
        }
    }
}
