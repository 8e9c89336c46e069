//! Floptle's own web player: one build with every part, from which each game's is cut.

use anyhow::Result;
use floptle_fs::Files;

use super::notices::{Notices, cached_notices};
use super::{Cache, FontNotices, Package, Shrink, Sources, TARGET, WebBuild, WebModule};
use crate::content_hash::ContentHash;

const NOTICES_FILE: &str = "notices.json";

/// The parts that bring crates of their own, and so are Cargo features too.
const FEATURES: [&str; 3] = ["fonts", "net", "physics"];

/// The web player, with every part.
#[derive(Clone, Debug)]
pub struct WebPlayer {
    module: WebModule,
    notices: Notices,
}

impl WebPlayer {
    /// From the cache if these very sources were built before.
    ///
    /// # Errors
    /// If the toolchain cannot be set up, the build fails, or a crate has no notice.
    pub fn cached(cache: &Cache, sources: &Sources, of_font: FontNotices) -> Result<Self> {
        let package = Package { name: "floptle-web-player", features: FEATURES.into() };
        Ok(Self {
            module: super::cached_module(cache, sources, &package, Shrink::Yes)?,
            notices: cached_notices(cache, sources, &package, TARGET, of_font)?,
        })
    }

    /// The names of its parts.
    ///
    /// # Errors
    /// If the module is damaged.
    pub fn part_names(&self) -> Result<Vec<String>> {
        self.module.part_names()
    }

    /// The player with only the parts that `wanted` marks `true`. It must name every part.
    ///
    /// # Errors
    /// If those are not the player's parts, or the cache cannot be written.
    pub fn with_parts(&self, cache: &Cache, wanted: &[(&str, bool)]) -> Result<WebBuild> {
        let unwanted = wanted.iter().filter(|part| !part.1).map(|part| part.0);
        let notices = self.notices.clone().without(unwanted).to_string();
        let module = self.module.with_parts(wanted)?;
        // Ordering would be a good part of an export that has little else to do.
        let hash = ContentHash::of_parts([&module.wasm, module.glue.as_bytes()]);
        let folder = cache.fill(&format!("ordered/{hash}"), |it| module.ordered()?.save(it))?;
        Ok(WebBuild { module: WebModule::load(&folder)?, notices })
    }

    /// Each of its files, by name.
    ///
    /// # Errors
    /// If the notices cannot be written as JSON.
    pub fn files(self) -> Result<[(&'static str, Vec<u8>); 3]> {
        Ok([
            (WebModule::WASM_FILE, self.module.wasm),
            (WebModule::GLUE_FILE, self.module.glue.into()),
            (NOTICES_FILE, self.notices.to_json()?),
        ])
    }

    /// Reads what [`files`](Self::files) gave.
    ///
    /// # Errors
    /// If a file is missing or is not what its name says.
    pub fn read(files: &dyn Files) -> Result<Self> {
        let notices = Notices::from_json(&files.read(&NOTICES_FILE.parse()?)?)?;
        Ok(Self { module: WebModule::read(files)?, notices })
    }
}
