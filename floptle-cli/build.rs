//! Compiles the web player's source into the tool, so that an installed `floptle` can build it
//! with no checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use floptle_fs::{Files, FolderFiles};

include!("src/toolchain/player_crates.rs");

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_COMMAND").is_none() {
        return Ok(());
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let mut paths = vec!["Cargo.toml".to_owned(), "Cargo.lock".to_owned()];
    for member in PLAYER_CRATES {
        println!("cargo::rerun-if-changed={}", root.join(member).display());
        let files = FolderFiles::new(root.join(member))?.list()?;
        paths.extend(files.iter().map(|file| format!("{member}/{file}")));
    }

    let mut table = String::from("&[\n");
    for path in paths {
        writeln!(table, "({path:?}, include_bytes!({:?})),", root.join(&path))?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("player_sources.rs"), table + "]")?)
}
