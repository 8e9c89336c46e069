use floptle_fs::{Error, GamePath};
use floptle_luau::{Code, Modules, ScriptResult};

use crate::FileKind;
use crate::world::World;

/// The file that stands for its folder.
const INIT: &str = "init.luau";

/// The file that `require(request)` means in the script `from`, by Luau's rules: `"./util"` is
/// beside the module, and `"@self/util"` inside it. `"lib/util"` is from the project's folder. A
/// module is a `.luau` file, or a folder in which an `init.luau` `exists`.
///
/// # Errors
/// If that is not a path within the project, or it is both a file and a folder.
pub fn module_path(
    from: &GamePath,
    request: &str,
    mut exists: impl FnMut(&GamePath) -> bool,
) -> Result<GamePath, Error> {
    let refuse = |reason| Error::BadPath { path: request.chars().take(120).collect(), reason };
    let (folder, name) = from.as_str().rsplit_once('/').unwrap_or(("", from.as_str()));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let own = if name == INIT && !folder.is_empty() { "." } else { stem };
    let path: GamePath = match request.strip_prefix("@self") {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            from.sibling(&format!("{own}{rest}"))?
        }
        _ if request.starts_with('@') => {
            return Err(refuse("is an alias; write the path from the game's folder, as lib/maps"));
        }
        _ if request.starts_with('.') => from.sibling(&format!("{own}/../{request}"))?,
        _ => request.parse()?,
    };
    if FileKind::of(&path) == FileKind::Script {
        return Ok(path);
    }
    let (file, init) = (format!("{path}.luau").parse()?, format!("{path}/{INIT}").parse()?);
    match exists(&init) {
        true if exists(&file) => {
            Err(refuse("is both a script and a folder's init.luau; rename one"))
        }
        true => Ok(init),
        false => Ok(file),
    }
}

pub(crate) struct ProjectModules;

impl Modules<World> for ProjectModules {
    fn resolve(&self, world: &mut World, from: &str, request: &str) -> ScriptResult<String> {
        Ok(module_path(&from.parse()?, request, |path| world.assets.has_script(path))?.to_string())
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        Ok(world.assets.script(&file.parse()?)?)
    }
}
