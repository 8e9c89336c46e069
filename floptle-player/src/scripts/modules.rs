use floptle_fs::GamePath;
use floptle_luau::{Code, Modules, ScriptError, ScriptResult};

use crate::FileKind;
use crate::world::World;

/// `require("lib/util")` is from the project's folder, and `require("./util")` from the script's.
pub(crate) struct ProjectModules;

impl Modules<World> for ProjectModules {
    fn resolve(&self, _: &mut World, from: &str, request: &str) -> ScriptResult<String> {
        let path: GamePath = match request.starts_with('.') {
            true => from.parse::<GamePath>()?.sibling(request)?,
            false => request.parse()?,
        };
        let extension = if FileKind::of(&path) == FileKind::Script { "" } else { ".luau" };
        Ok(format!("{path}{extension}"))
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        world.assets.files.read(&file.parse()?).map(Code::Source).map_err(ScriptError::from)
    }
}
