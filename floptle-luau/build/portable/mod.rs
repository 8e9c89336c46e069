//! Patches Luau, compiles it, and checks what it takes from the C library.

mod imports;
mod patches;
mod sources;

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each archive and the folders of Luau that go into it. The first needs the second.
const ARCHIVES: [(&str, &[&str]); 2] = [
    ("luauvm", &["VM", "Custom", "Config", "Require"]),
    ("luaucompiler", &["Compiler", "Bytecode", "Ast", "Common"]),
];

pub(crate) fn build_luau() {
    sources::answer_if_asked();
    // Clippy links nothing and has an output folder of its own, so it need not wait for C++.
    if cfg!(clippy) {
        return;
    }
    let ours = Path::new(&cargo("CARGO_MANIFEST_DIR")).join("build");
    let out = PathBuf::from(cargo("OUT_DIR"));
    let luau = out.join("luau");
    let version = sources::copy(ARCHIVES.iter().flat_map(|archive| archive.1), &luau);
    for patch in files(&ours.join("patches"), "patch") {
        patches::apply(&patch, &luau);
    }

    // mlua calls Luau but comes after this crate on the linker's command line, and a one-pass
    // linker would have dropped those objects by then.
    let in_wasm = cargo("CARGO_CFG_TARGET_FAMILY").contains("wasm");
    let kind = if in_wasm { "static" } else { "static:+whole-archive" };
    println!("cargo::rustc-link-search=native={}", out.display());
    for (index, (name, folders)) in ARCHIVES.iter().enumerate() {
        let mut build = compiler();
        build.include(ours.join("additions"));
        let visible = ARCHIVES[index..].iter().flat_map(|archive| archive.1);
        build.includes(visible.map(|folder| luau.join(folder).join("include")));
        for folder in *folders {
            build.files(files(&luau.join(folder).join("src"), "cpp"));
        }
        if folders.contains(&"VM") {
            build.include(luau.join("VM").join("src")).files(files(&ours.join("additions"), "cpp"));
        }
        build.compile(name);
        // The same sources are checked in every native build, so wasm needs no reader of its own.
        if !in_wasm {
            imports::check(&out.join(format!("lib{name}.a")));
        }
        println!("cargo::rustc-link-lib={kind}={name}");
    }
    if let Some(runtime) = cpp_runtime() {
        println!("cargo::rustc-link-lib={runtime}");
    }
    println!("cargo::rustc-env=LUAU_VERSION={version}");
}

/// The C++ compiler, with the definitions that mlua-sys expects of Luau.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").warnings(false).cargo_metadata(false);
    for api in ["LUA_API", "LUACODE_API"] {
        build.define(api, "extern \"C\"");
    }
    build.define("LUAI_MAXCSTACK", "1000000").define("LUA_VECTOR_SIZE", "3");
    // The host's own calls take a few of these, and scripts should have the usual 200.
    build.define("LUAI_MAXCCALLS", "216");
    // Without `NDEBUG`, Luau checks its own invariants at each instruction.
    build.define("NDEBUG", None);
    if cfg!(debug_assertions) {
        build.define("LUAU_ENABLE_ASSERT", None);
    }

    // A fused multiply-add rounds once where wasm rounds twice. MSVC fuses only when asked to.
    let tool = build.get_compiler();
    if tool.is_like_clang_cl() {
        build.flag("/clang:-ffp-contract=off");
    } else if !tool.is_like_msvc() {
        // Linux on ARM has an unsigned `char`.
        build.flags(["-ffp-contract=off", "-fno-math-errno", "-fsigned-char"]);
        if cargo("OPT_LEVEL") == "0" {
            // An unoptimised interpreter makes every debug run of a game ten times slower.
            build.flags(["-O1", "-g1"]);
        }
    }
    if cargo("CARGO_CFG_TARGET_OS") == "emscripten" {
        build.flags(["-fexceptions", "-fwasm-exceptions"]);
    }

    // luau0-src takes these too.
    println!("cargo::rerun-if-env-changed=LUAU_CXXFLAGS");
    println!("cargo::rerun-if-env-changed=LUAU_INCLUDE_DIRS");
    build.flags(env::var("LUAU_CXXFLAGS").unwrap_or_default().split_whitespace());
    build.includes(env::var_os("LUAU_INCLUDE_DIRS").iter().flat_map(env::split_paths));
    build
}

/// The files of one kind in a folder, sorted so that every build is the same.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths
}

/// The C++ runtime to link, by the rule of the `cc` crate.
fn cpp_runtime() -> Option<String> {
    let target = cargo("TARGET");
    let names = [format!("CXXSTDLIB_{}", target.replace('-', "_")), "CXXSTDLIB".to_owned()];
    if let Some(chosen) = names.iter().find_map(|name| env::var(name).ok()) {
        return Some(chosen).filter(|name| !name.is_empty());
    }
    let usual = match cargo("CARGO_CFG_TARGET_OS").as_str() {
        _ if target.contains("msvc") => return None,
        "macos" | "ios" | "freebsd" | "openbsd" => "c++",
        "android" => "c++_shared",
        _ => "stdc++",
    };
    Some(usual.to_owned())
}

fn cargo(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("Cargo sets {variable} for build scripts"))
}
