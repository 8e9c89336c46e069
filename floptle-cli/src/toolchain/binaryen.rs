use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Cache;
use super::process::{announced, run};

const VERSION: u32 = 132;

/// Features are listed one by one: allowing all would let it emit what browsers do not have yet.
/// Inlining a function into its one caller would hide its near copies from gzip, at a cost of 2.5%.
const FLAGS: &str = "-O2 --shrink-level=1 --one-caller-inline-max-function-size=0 \
    --strip-debug --strip-producers --strip-target-features \
    --enable-bulk-memory --enable-bulk-memory-opt --enable-call-indirect-overlong \
    --enable-exception-handling --enable-multivalue --enable-mutable-globals \
    --enable-nontrapping-float-to-int --enable-reference-types --enable-sign-ext --enable-simd";

/// All about this optimiser that shapes a module.
pub(super) fn recipe() -> String {
    format!("{VERSION} {FLAGS}")
}

/// Binaryen's `wasm-opt`.
pub(super) enum WasmOpt {
    OnPath,
    ForNode { script: PathBuf },
}

fn entry() -> String {
    format!("binaryen-{VERSION}")
}

impl WasmOpt {
    pub(super) fn is_present(cache: &Cache) -> bool {
        is_on_path() || cache.get(&entry()).is_some()
    }

    pub(super) fn find_or_install(cache: &Cache) -> Result<Self> {
        if is_on_path() {
            return Ok(Self::OnPath);
        }
        let folder = cache.fill(&entry(), |folder| {
            let mut npm = Command::new(which::which("npm")?);
            npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]);
            npm.arg(folder).arg(format!("binaryen@{VERSION}.0.0"));
            announced(&format!("Installing Binaryen {VERSION} with npm"), || run(&mut npm))?;
            Ok(())
        });
        let folder = folder.with_context(|| {
            format!(
                "wasm-opt is needed to shrink the web player. Put Binaryen {VERSION} or later on \
                 PATH, or install Node.js with npm (Debian: npm) so that it can be fetched"
            )
        })?;
        Ok(Self::ForNode { script: folder.join("node_modules/binaryen/bin/wasm-opt") })
    }

    /// Rewrites the module at `wasm`.
    pub(super) fn shrink(&self, wasm: &Path) -> Result<()> {
        let mut command = match self {
            Self::OnPath => Command::new("wasm-opt"),
            Self::ForNode { script } => {
                let mut node = Command::new("node");
                node.arg(script);
                node
            }
        };
        command.args(FLAGS.split_whitespace()).arg(wasm).arg("-o").arg(wasm);
        announced("Shrinking the module", || run(&mut command)).map(drop)
    }
}

/// It prints `wasm-opt version 132 (version_132)`.
fn is_on_path() -> bool {
    let line = run(Command::new("wasm-opt").arg("--version")).unwrap_or_default();
    line.split_whitespace().nth(2).and_then(|word| word.parse().ok()) >= Some(VERSION)
}
