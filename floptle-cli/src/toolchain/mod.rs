//! Builds a Rust crate that holds C and C++ (Luau, zstd) into a browser module.
//!
//! Four things are needed: Rust's wasm target, Zig as the C and C++ compiler, a C++ runtime with
//! exceptions, and `wasm-opt`. [`Toolchain::set_up`] uses those that the machine has, installs the
//! rest into the [`Cache`], and otherwise says what to install.

mod binaryen;
mod c_runtime;
mod cache;
mod desktop;
mod module;
mod notices;
mod parts;
mod platform_math;
mod player_crates;
pub mod process;
mod rust;
mod sources;
mod square_root;
mod web_build;
mod web_player;
mod zig;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

pub use cache::Cache;
pub use desktop::{PACKAGE as DESKTOP_PACKAGE, System, cached_desktop_player};
pub use module::WebModule;
pub use notices::{FontNotices, Notices, cached_notices};
pub use platform_math::check_portable_math;
pub use player_crates::{DESKTOP_PLAYER, PACKAGED_PLAYERS, PLAYER_CRATES, WEB_PLAYER};
pub use sources::Sources;
pub use web_build::{WebBuild, build_crate};
pub use web_player::WebPlayer;

use crate::content_hash::ContentHash;
use binaryen::WasmOpt;
use parts::PartMap;
use rust::Rust;
use zig::Zig;

/// The Rust target of everything that runs in a page.
pub const TARGET: &str = "wasm32-unknown-unknown";

const RUST_FLAGS: &[&str] = &[
    // Every browser with WebGPU has SIMD.
    "-Ctarget-feature=+simd128",
    // Luau's parser recurses once for each level of nesting.
    "-Clink-arg=-zstack-size=2097152",
    "-Clink-arg=-lc",
    "-Clink-arg=-lzigc",
    "-Clink-arg=-lcompiler_rt",
];

/// The compilers and libraries for the browser target.
#[derive(Debug)]
pub struct Toolchain {
    cache: Cache,
    rust: Rust,
    zig: Zig,
    c_runtime: PathBuf,
}

impl Toolchain {
    /// Finds or installs each part, saying on standard error what it installs.
    ///
    /// # Errors
    /// If a part is missing and cannot be installed. The message says how to get it.
    pub fn set_up(cache: &Cache) -> Result<Self> {
        let rust = Rust::find_or_install(cache)?;
        let zig = Zig::find_or_install(cache)?;
        let c_runtime = c_runtime::find_or_build(cache, &zig)?;
        Ok(Self { cache: cache.clone(), rust, zig, c_runtime })
    }

    /// The parts that [`set_up`](Self::set_up) and a first build would install.
    ///
    /// # Errors
    /// If one could not be, for want of its installer.
    pub fn absent_parts(cache: &Cache) -> Result<Vec<&'static str>> {
        let parts: [(&str, bool, &[&str]); 3] = [
            ("Rust's browser target", Rust::is_present(cache), &["rustup", "micromamba"]),
            ("Zig", Zig::is_present(cache), &["python3", "python"]),
            ("wasm-opt", WasmOpt::is_present(cache), &["npm"]),
        ];
        let absent = parts.into_iter().filter(|part| !part.1).map(|(part, _, installers)| {
            let can_come = installers.iter().any(|name| which::which(name).is_ok());
            ensure!(
                can_come,
                "{part} is not installed; install {}, which can fetch it",
                installers[0]
            );
            Ok(part)
        });
        absent.collect()
    }

    /// `cargo SUBCOMMAND` for the browser target, with the C and C++ set-up in its environment.
    ///
    /// # Errors
    /// If a folder's name cannot be put on `PATH`.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        self.cargo_with_flags(subcommand, "")
    }

    fn cargo_with_flags(&self, subcommand: &str, more: &str) -> Result<Command> {
        let flags = RUST_FLAGS.iter().copied().chain(more.split_whitespace());
        let mut flags: Vec<String> = flags.map(String::from).collect();
        flags.push(format!("-Lnative={}", self.c_runtime.display()));
        flags.extend(flags_to_hide_folders());

        let mut cargo = self.rust.cargo();
        cargo.args([subcommand, "--target", TARGET]);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        cargo.env("CXXSTDLIB_wasm32_unknown_unknown", c_runtime::CXX_LIBRARY);
        cargo.env("PATH", process::path_with([self.rust.folder(), self.zig.folder()])?);
        self.zig.configure(&mut cargo, TARGET, [zig::C_FLAGS, zig::EXCEPTION_FLAGS]);
        Ok(cargo)
    }

    /// Has `cargo` compile C and C++ for another system, as Rust and then Zig name it.
    ///
    /// # Errors
    /// If a folder's name cannot be put on `PATH`.
    pub fn compile_c_for(&self, cargo: &mut Command, target: &str, for_zig: &str) -> Result<()> {
        cargo.env("PATH", process::path_with([self.zig.folder()])?);
        self.zig.configure(cargo, target, [&[&format!("--target={for_zig}")], &[]]);
        Ok(())
    }

    /// Gives `work` a [`cargo`](Self::cargo) command that is set to run on `sources`.
    ///
    /// All sources take turns in one folder of the cache, so Cargo reuses what has not changed.
    ///
    /// # Errors
    /// If that folder cannot be written, or `work` fails.
    pub fn with_cargo<T>(
        &self,
        sources: &Sources,
        subcommand: &str,
        work: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<T> {
        let _lock = self.cache.lock("build")?;
        let workspace = self.cache.folder().join("build/source");
        sources.mirror_into(&workspace)?;
        let mut cargo = self.cargo(subcommand)?;
        cargo.args(["--profile", "web", "--target-dir"]).arg(self.target_dir());
        work(cargo.current_dir(workspace))
    }

    fn target_dir(&self) -> PathBuf {
        self.cache.folder().join("build/target")
    }

    /// Compiles `package` from `sources` and makes its JavaScript glue and the map of its parts.
    fn build(&self, sources: &Sources, package: &Package) -> Result<WebModule> {
        self.with_cargo(sources, "rustc", |cargo| {
            cargo.args(package.arguments()).args(["--lib", "--", "-Clink-arg=--emit-relocs"]);
            process::run_shown(cargo)?;
            let file = format!("{}.wasm", package.name.replace('-', "_"));
            let mut linked = std::fs::read(self.target_dir().join(TARGET).join("web").join(file))?;
            let map = PartMap::of_linked(&mut linked)?;
            WebModule::bind(&linked, Some(&map))
        })
    }
}

/// Panic messages hold source paths, and a shipped game must not name its maker's folders.
fn flags_to_hide_folders() -> impl Iterator<Item = String> {
    let private = [std::env::home_dir(), std::env::var_os("CARGO_HOME").map(PathBuf::from)];
    private.into_iter().flatten().map(|folder| format!("--remap-path-prefix={}=", folder.display()))
}

/// A crate to build. For the browser it must be a `cdylib`.
#[derive(Clone, Debug)]
pub struct Package<'a> {
    /// Its name.
    pub name: &'a str,
    /// The features to turn on.
    pub features: Vec<&'a str>,
}

impl Package<'_> {
    fn arguments(&self) -> [String; 2] {
        [format!("--package={}", self.name), format!("--features={}", self.features.join(","))]
    }
}

impl std::fmt::Display for Package<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&[&[self.name], &self.features[..]].concat().join("+"))
    }
}

/// Whether to run `wasm-opt` over a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shrink {
    /// For a module that people will download.
    Yes,
    /// For a module that only tests load.
    No,
}

/// The module for `package`, from the cache if these very sources were built before.
///
/// # Errors
/// If the toolchain cannot be set up, the build fails, or the module imports what no page has.
pub fn cached_module(
    cache: &Cache,
    sources: &Sources,
    package: &Package,
    shrink: Shrink,
) -> Result<WebModule> {
    let after_linking = [
        include_str!("module.rs"),
        include_str!("parts/calls.rs"),
        include_str!("parts/linked.rs"),
        include_str!("parts/mod.rs"),
        include_str!("parts/panics.rs"),
        include_str!("parts/reach.rs"),
        include_str!("platform_math.rs"),
        include_str!("square_root.rs"),
    ];
    let recipe = format!("{RUST_FLAGS:?} {} {after_linking:?}", c_runtime::recipe());
    let name = format!("modules/{package}-{}", sources.hash(&recipe));
    let built = cache.fill(&name, |folder| {
        eprintln!("Building {package} for the browser. This takes some minutes, once.");
        Toolchain::set_up(cache)?.build(sources, package)?.save(folder)
    })?;
    let module = WebModule::load(&built)?;
    if shrink == Shrink::Yes { shrunk(cache, &module) } else { Ok(module) }
}

fn shrunk(cache: &Cache, module: &WebModule) -> Result<WebModule> {
    // Named by the module, which many changes to the sources leave as it was.
    let recipe = binaryen::recipe();
    let parts = [&module.wasm, module.glue.as_bytes(), recipe.as_bytes()];
    let name = format!("modules/shrunk-{}", ContentHash::of_parts(parts));
    let shrunk = cache.fill(&name, |folder| {
        module.save(folder)?;
        WasmOpt::find_or_install(cache)?.shrink(&folder.join(WebModule::WASM_FILE))
    })?;
    WebModule::load(&shrunk)
}
