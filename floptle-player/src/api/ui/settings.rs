//! `ui.settings`, the ready-made settings screen, which is written in Luau.

use std::hint::black_box;

use floptle_luau::mlua::{self, Function, Table};
use floptle_luau::{Host, ScriptResult, SetupError, Value};

use crate::api::{Call, Library};
use crate::world::World;

static FLOPTLE_PART_SETTINGS: Option<&SettingsPart> = Some(&SettingsPart { add_functions, load });

struct SettingsPart {
    add_functions: fn(Library) -> Library,
    load: fn(&mut Host<World>) -> Result<(), SetupError>,
}

/// Where Luau's registry holds what the chunk gave.
const MODULE: &str = "floptle.settings";

pub(super) fn add_to(library: Library) -> Library {
    match black_box(&FLOPTLE_PART_SETTINGS) {
        Some(part) => (part.add_functions)(library),
        None => library,
    }
}

/// Call it once the libraries that the screen uses are in.
pub(crate) fn install(host: &mut Host<World>) -> Result<(), SetupError> {
    black_box(&FLOPTLE_PART_SETTINGS).map_or(Ok(()), |part| (part.load)(host))
}

fn load(host: &mut Host<World>) -> Result<(), SetupError> {
    let bytecode = crate::chunks::chunk!("settings").1;
    let module: Table = host.lua().load(bytecode).set_name("=ui.settings").call(())?;
    Ok(host.lua().set_named_registry_value(MODULE, module)?)
}

fn add_functions(library: Library) -> Library {
    library
        .function("settings", |call| {
            let options: Value = call.arg("options")?;
            options.options(&["buses", "actions", "windowSizes", "translate", "extra", "style"])?;
            run(call, "draw", options.read()?)
        })
        .function("loadSettings", |call| run(call, "load", mlua::Nil).map(drop))
}

/// Gives whether the player has left the screen.
fn run(call: &mut Call, name: &str, options: mlua::Value) -> ScriptResult<bool> {
    let module: Table = call.lua().named_registry_value(MODULE)?;
    Ok(call.invoke(&module.raw_get::<Function>(name)?, options) && module.raw_get("isDone")?)
}
