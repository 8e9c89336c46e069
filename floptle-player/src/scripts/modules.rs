//! Which file a `require` means.

use std::hint::black_box;

use floptle_fs::{Error, Files, GamePath};
use floptle_luau::{Code, Modules, ScriptResult};

use super::packages::{FLOPTLE_PART_PACKAGES, Packages};
use crate::FileKind;
use crate::assets::Assets;
use crate::world::World;

/// What may follow a module's path. `init` stands for its folder.
pub(super) const ENDINGS: [&str; 4] = [".luau", ".lua", "/init.luau", "/init.lua"];

/// Where modules are looked for.
pub trait ModuleFiles {
    /// Whether there is such a file.
    fn has(&mut self, path: &GamePath) -> bool;

    /// Reads a file of settings that is there.
    fn settings(&mut self, path: &GamePath) -> Vec<u8>;
}

impl ModuleFiles for &dyn Files {
    fn has(&mut self, path: &GamePath) -> bool {
        self.open(path).is_ok()
    }

    fn settings(&mut self, path: &GamePath) -> Vec<u8> {
        self.read(path).unwrap_or_default()
    }
}

impl ModuleFiles for Assets {
    fn has(&mut self, path: &GamePath) -> bool {
        self.has_script(path)
    }

    fn settings(&mut self, path: &GamePath) -> Vec<u8> {
        self.read_now(path).unwrap_or_default()
    }
}

/// The file that `require(request)` means in the script `from`, by Luau's rules: `"./util"` is
/// beside the module, `"@self/util"` inside it, and any other `@` is an alias from a `.luaurc`.
/// `"lib/util"` is from the project's folder. A module is a `.luau` or `.lua` file, or a folder with an
/// `init` one.
///
/// # Errors
/// If that is not a path within the project, it is two of those, or its alias is unknown.
pub fn module_path(
    from: &GamePath,
    request: &str,
    files: &mut dyn ModuleFiles,
) -> Result<GamePath, Error> {
    let refuse = |reason| Error::BadPath { path: request.chars().take(120).collect(), reason };
    let (folder, name) = from.as_str().rsplit_once('/').unwrap_or(("", from.as_str()));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let own = if stem == "init" && !folder.is_empty() { "." } else { stem };
    let packages = *black_box(&FLOPTLE_PART_PACKAGES);
    let path: GamePath = match request.strip_prefix("@self") {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            from.sibling(&format!("{own}{rest}"))?
        }
        _ if request.starts_with('@') => {
            let unknown = "starts with an alias that no .luaurc defines; add it under \"aliases\"";
            let path = packages.map_or(Err(unknown), |it| (it.follow_alias)(from, request, files));
            path.map_err(refuse)?
        }
        _ if request.starts_with("./")
            || request.starts_with("..")
            || request.starts_with(".\\") =>
        {
            let path = from.sibling(&format!("{own}/../{request}"));
            // Before `@self`, an `init` file reached the others in its folder so.
            match from.sibling(request) {
                Ok(inside)
                    if own == "."
                        && path.as_ref().ok().is_none_or(|it| found(it, files).is_empty()) =>
                {
                    if found(&inside, files).is_empty() {
                        path?
                    } else {
                        inside
                    }
                }
                _ => path?,
            }
        }
        _ => request.parse()?,
    };
    if FileKind::of(&path) == FileKind::Script {
        return Ok(path);
    }
    let mut all = found(&path, files);
    if let (true, Some(Packages { root_of, .. })) = (all.is_empty(), packages) {
        all = root_of(path.as_str(), files).map_or(all, |root| found(&root, files));
    }
    match all.pop() {
        Some(_) if !all.is_empty() => Err(refuse(
            "is both a script and a folder's init.luau, or a .luau and a .lua; rename one",
        )),
        Some(only) => Ok(only),
        None => format!("{path}.luau").parse(),
    }
}

fn found(path: &GamePath, files: &mut dyn ModuleFiles) -> Vec<GamePath> {
    let is_whole = FileKind::of(path) == FileKind::Script;
    let endings: &[&str] = if is_whole { &[""] } else { &ENDINGS };
    let all = endings.iter().filter_map(|ending| format!("{path}{ending}").parse().ok());
    all.filter(|file| files.has(file)).collect()
}

pub(crate) struct ProjectModules;

impl Modules<World> for ProjectModules {
    fn resolve(&self, world: &mut World, from: &str, request: &str) -> ScriptResult<String> {
        // The player's own Luau is in no file.
        let from = from.parse().or_else(|_| "main.luau".parse())?;
        Ok(module_path(&from, request, &mut world.assets)?.to_string())
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        Ok(world.assets.script(&file.parse()?)?)
    }
}
