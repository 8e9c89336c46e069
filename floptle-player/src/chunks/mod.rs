//! The player's own Luau, as source and as bytecode.

#[cfg(all(feature = "web", target_family = "wasm"))]
pub mod no_compiler;

use floptle_luau::mlua::{FromLuaMulti, Function, IntoLuaMulti, Nil};
use floptle_luau::{Host, IntoScript, ScriptResult, SetupError};

use crate::api::Call;
use crate::world::World;

/// A chunk's name and its bytecode.
macro_rules! chunk {
    ($name:literal) => {
        (
            concat!("=", $name),
            &include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/chunks/", $name, ".luauc"))[..],
        )
    };
}
pub(crate) use chunk;

/// Runs a [`chunk!`]. It must put each of the engine's objects in a local, or Luau would read the
/// object's fields only once.
pub(crate) fn run<R: FromLuaMulti>(
    host: &Host<World>,
    chunk: (&str, &[u8]),
    arguments: impl IntoLuaMulti,
) -> Result<R, SetupError> {
    Ok(load(host, chunk)?.call(arguments)?)
}

fn load(host: &Host<World>, (name, bytecode): (&str, &[u8])) -> Result<Function, SetupError> {
    let (lua, globals) = (host.lua(), host.lua().create_table()?);
    globals.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    // This allows Luau's fast calls.
    globals.set_safeenv(true);
    Ok(lua.load(bytecode).set_name(name).set_environment(globals).into_function()?)
}

/// One of the engine's functions that no script can name, to give to a chunk.
pub(crate) fn private<R: IntoScript>(
    host: &mut Host<World>,
    name: &str,
    function: impl Fn(&mut Call) -> ScriptResult<R> + 'static,
) -> Result<Function, SetupError> {
    host.add_function(name, function)?;
    let function = host.lua().globals().get(name)?;
    host.set_global(name, Nil).map(|()| function)
}

/// `FLOPTLE_BLESS=1` writes the bytecode.
#[test]
#[cfg(not(target_family = "wasm"))]
fn the_bytecode_follows_the_source() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/chunks")).unwrap() {
        let file = entry.unwrap().path().display().to_string();
        if !file.ends_with(".luau") {
            continue;
        }
        let compiler = floptle_luau::mlua::chunk::Compiler::new();
        let bytecode = compiler.compile(std::fs::read(&file).unwrap()).unwrap();
        if std::env::var_os("FLOPTLE_BLESS").is_some() {
            std::fs::write(format!("{file}c"), &bytecode).unwrap();
        }
        let is_fresh = std::fs::read(format!("{file}c")).unwrap() == bytecode;
        assert!(is_fresh, "run this with FLOPTLE_BLESS=1 to update {file}c");
    }
}
