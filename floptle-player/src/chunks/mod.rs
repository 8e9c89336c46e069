//! The player's own Luau, as source and as bytecode.

#[cfg(all(feature = "web", target_family = "wasm"))]
pub mod no_compiler;

pub(crate) const HEIGHTS: &str = include_str!("heights.luau");
pub(crate) const PAGE: &str = include_str!("page.luau");
pub(crate) const QUAT: &str = include_str!("quat.luau");
pub(crate) const TASKS: &str = include_str!("tasks.luau");

/// `FLOPTLE_BLESS=1` writes the bytecode.
#[test]
#[cfg(not(target_family = "wasm"))]
fn the_bytecode_follows_the_source() {
    for name in ["heights", "page", "quat", "require", "settings", "tasks"] {
        let file = format!("{}/src/chunks/{name}.luau", env!("CARGO_MANIFEST_DIR"));
        let compiler = floptle_luau::mlua::chunk::Compiler::new();
        let bytecode = compiler.compile(std::fs::read(&file).unwrap()).unwrap();
        if std::env::var_os("FLOPTLE_BLESS").is_some() {
            std::fs::write(format!("{file}c"), &bytecode).unwrap();
        }
        let is_fresh = std::fs::read(format!("{file}c")).unwrap() == bytecode;
        assert!(is_fresh, "run this with FLOPTLE_BLESS=1 to update {file}c");
    }
}
