use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_fs::Files;
use wasm_bindgen_cli_support::Bindgen;
use wasmparser::{Parser, Payload};

use super::parts::{self, PartMap};
use super::{platform_math, square_root};

/// A wasm module and the JavaScript that loads it.
#[derive(Clone, Debug)]
pub struct WebModule {
    /// The module.
    pub wasm: Vec<u8>,
    /// An ES module whose default export makes the glue for one instance.
    pub glue: String,
}

impl WebModule {
    /// The module's name on disk.
    pub const WASM_FILE: &str = "player.wasm";
    /// The glue's name on disk.
    pub const GLUE_FILE: &str = "player.js";

    /// Runs wasm-bindgen over what the linker wrote, and keeps the map of its parts in it.
    pub(super) fn bind(linked: &[u8], part_map: Option<&PartMap>) -> Result<Self> {
        check_imports(linked)?;
        let mut output = Bindgen::new()
            .input_bytes("player", linked.into())
            .no_modules(true)?
            .omit_default_module_path(true)
            .generate_output()
            .context("cannot make the JavaScript glue")?;
        platform_math::check_module(output.wasm_mut())?;
        square_root::use_instruction(output.wasm_mut());
        let customs = &mut output.wasm_mut().customs;
        // They describe the module as it was.
        for name in ["linking", "reloc.CODE", "reloc.DATA"] {
            customs.remove_raw(name);
        }
        if let Some(map) = part_map {
            let (name, data) = (parts::SECTION.into(), map.to_bytes()?);
            customs.add(walrus::RawCustomSection { name, data });
        }
        let glue = floptle_web::glue_module(output.js());
        let glue = shorten_imports(output.wasm_mut(), glue);
        Ok(Self { glue, wasm: output.wasm_mut().emit_wasm() })
    }

    /// Writes both files into `folder`.
    ///
    /// # Errors
    /// If they cannot be written.
    pub fn save(&self, folder: &Path) -> Result<()> {
        fs::write(folder.join(Self::WASM_FILE), &self.wasm)?;
        Ok(fs::write(folder.join(Self::GLUE_FILE), &self.glue)?)
    }

    /// Reads what [`save`](Self::save) wrote, from any files.
    pub(super) fn read(files: &dyn Files) -> Result<Self> {
        let wasm = files.read(&Self::WASM_FILE.parse()?)?;
        ensure!(wasm.starts_with(b"\0asm"), "{} is not WebAssembly", Self::WASM_FILE);
        Ok(Self { wasm, glue: String::from_utf8(files.read(&Self::GLUE_FILE.parse()?)?)? })
    }

    pub(super) fn load(folder: &Path) -> Result<Self> {
        let damaged = || format!("the cached player is damaged; delete {}", folder.display());
        Ok(Self {
            wasm: fs::read(folder.join(Self::WASM_FILE)).with_context(damaged)?,
            glue: fs::read_to_string(folder.join(Self::GLUE_FILE)).with_context(damaged)?,
        })
    }
}

/// wasm-bindgen ends the name of each import with a hash, which no compression shortens. Numbering
/// them instead saves a page 13 kB.
fn shorten_imports(module: &mut walrus::Module, mut glue: String) -> String {
    for (number, import) in module.imports.iter_mut().enumerate() {
        let (key, short) = (format!("{}:", import.name), format!("_{number}"));
        if import.name.starts_with("__wbg_") && glue.contains(&key) {
            glue = glue.replace(&key, &format!("{short}:"));
            import.name = short;
        }
    }
    glue
}

/// Refuses a module that needs WASI or an undefined C symbol, since it would not load in a page.
fn check_imports(wasm: &[u8]) -> Result<()> {
    let mut foreign = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let Payload::ImportSection(section) = payload? else { continue };
        for import in section.into_imports() {
            let import = import?;
            if !import.module.starts_with("__wbindgen") {
                foreign.push(format!("{}::{}", import.module, import.name));
            }
        }
    }
    ensure!(
        foreign.is_empty(),
        "the module imports {}, which a page does not have; remove the call, or answer it as \
         floptle-web's `c-runtime` feature does",
        foreign.join(", ")
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A module whose only content is one imported function.
    fn importing(module: &str, name: &str) -> Vec<u8> {
        let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
        let imports = [vec![1], text(module), text(name), vec![0, 0]].concat();
        let types = [1, 4, 1, 0x60, 0, 0];
        [b"\0asm\x01\0\0\0", &types[..], &[2, imports.len() as u8], &imports].concat()
    }

    #[test]
    fn a_module_that_imports_wasi_or_a_c_symbol_is_refused_by_name() {
        for (module, name) in [("wasi_snapshot_preview1", "fd_read"), ("env", "fopen")] {
            let error = WebModule::bind(&importing(module, name), None).unwrap_err().to_string();
            assert!(error.contains(&format!("{module}::{name}")), "{error}");
        }
        check_imports(&importing("__wbindgen_placeholder__", "__wbg_log")).unwrap();
    }
}
