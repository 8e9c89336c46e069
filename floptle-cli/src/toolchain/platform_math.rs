//! Fails the build of a player that would take an inexact maths function from its platform.
//!
//! floptle-player's `portable-math` feature defines those functions. One that it lacks would give
//! other bits in a page than on a desktop.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use object::Object;
use walrus::{ExportItem, Module};

/// The functions of C's and GNU's `math.h` whose results IEEE 754 does not fix.
const INEXACT: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh cospi erf erfc exp exp10 \
    exp2 expm1 hypot j0 j1 jn lgamma log log10 log1p log2 pow sin sincos sinh sinpi tan tanh tanpi \
    tgamma y0 y1 yn";

/// At any width, and under the decorations of Apple, GNU and Microsoft.
fn is_inexact(symbol: &str) -> bool {
    let name = ["_stret", "_finite", "_r"]
        .into_iter()
        .fold(symbol.trim_start_matches('_'), |name, end| name.trim_end_matches(end));
    let is_listed = |name: &str| INEXACT.split_whitespace().any(|listed| listed == name);
    is_listed(name) || name.strip_suffix(['f', 'l']).is_some_and(is_listed)
}

fn refuse(borrowed: BTreeSet<String>) -> Result<()> {
    ensure!(
        borrowed.is_empty(),
        "the player takes {} from its platform, and would not play the same everywhere; define \
         each in floptle-sim's portable_math.rs, or call the libm crate",
        Vec::from_iter(borrowed).join(", ")
    );
    Ok(())
}

/// Checks that a desktop program imports no maths function whose last bit varies by system.
///
/// # Errors
/// If it does, naming each, or if the bytes are not a program's.
pub fn check_portable_math(program: &[u8]) -> Result<()> {
    let imports = object::File::parse(program).and_then(|file| file.imports());
    let imports = imports.context("cannot read the program's imports")?;
    let names = imports.iter().map(|import| String::from_utf8_lossy(import.name()).into_owned());
    refuse(names.filter(|name| is_inexact(name)).collect())
}

/// The same for a module that defines such functions, which the linker has exported. Those exports
/// are removed, so that a page gets only the functions that are called.
pub(super) fn check_module(module: &mut Module) -> Result<()> {
    let own: Vec<_> = (module.exports.iter())
        .filter_map(|export| match export.item {
            ExportItem::Function(id) if is_inexact(&export.name) => Some((export.id(), id)),
            _ => None,
        })
        .collect();
    if own.is_empty() {
        return Ok(());
    }
    let others = module.funcs.iter().filter(|function| own.iter().all(|it| it.1 != function.id()));
    // Rust's stand-in for a C library keeps its functions in this module.
    let c_name = |name: &str| match name.contains("compiler_builtins") {
        true => name.split("::").find(|part| is_inexact(part)).map(String::from),
        false => is_inexact(name).then(|| name.into()),
    };
    refuse(others.filter_map(|function| c_name(function.name.as_deref()?)).collect())?;
    own.into_iter().for_each(|(export, _)| module.exports.delete(export));
    Ok(())
}

#[cfg(test)]
mod tests {
    use walrus::FunctionBuilder;

    use super::*;

    fn module(exported: &[&str], hidden: &[&str]) -> Module {
        let mut module = Module::default();
        for name in exported.iter().chain(hidden) {
            let mut builder = FunctionBuilder::new(&mut module.types, &[], &[]);
            builder.name((*name).into());
            let id = builder.finish(Vec::new(), &mut module.funcs);
            if exported.contains(name) {
                module.exports.add(name, id);
            }
        }
        module
    }

    #[test]
    fn a_module_with_a_function_of_its_platform_s_is_refused_by_name() {
        let builtin = "compiler_builtins::math::libm_math::erf::erfcf::h1f945c005864ec74";
        let error = check_module(&mut module(&["sin"], &["tgammaf", builtin])).unwrap_err();
        assert!(error.to_string().contains("takes erf, tgammaf from"), "{error}");

        let mut sound = module(&["sin", "start"], &["sqrt", "libm::math::cos::cos", "logger"]);
        check_module(&mut sound).unwrap();
        assert_eq!(Vec::from_iter(sound.exports.iter().map(|it| &it.name[..])), ["start"]);
    }

    #[test]
    fn a_program_that_calls_its_platform_s_sine_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let source = "fn main() { print!(\"{}\", (std::env::args().count() as f64).sinh()) }";
        std::fs::write(folder.path().join("a.rs"), source).unwrap();
        let mut rustc = std::process::Command::new("rustc");
        super::super::process::run(rustc.args(["a.rs", "-o", "a.exe"]).current_dir(&folder))
            .unwrap();
        let error = check_portable_math(&std::fs::read(folder.path().join("a.exe")).unwrap());
        assert!(error.unwrap_err().to_string().contains("sinh"));
    }
}
