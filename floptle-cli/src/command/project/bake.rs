//! Runs a project's bake script, whose output joins the game's files and never touches the folder.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use floptle_bundle::Compression;
use floptle_fs::{Error, Files, GamePath, OpenFile};
use floptle_luau::{Code, Data, Host, Library, Modules, ScriptError, ScriptResult, VectorMode};
use floptle_player::{ModuleFiles, data_to_json, json_to_data, module_path};

use super::pattern::Pattern;
use crate::command::stash::{Inputs, Output, Stash, hash_of};
use crate::toolchain::Cache;

const LONGEST_RUN: Duration = Duration::from_secs(300);

/// A project's own files, and those that were baked from them.
pub(crate) struct Baked {
    own: Arc<dyn Files>,
    made: BTreeMap<GamePath, Arc<[u8]>>,
}

/// Each pattern that the script listed, and what it was told.
type Listings = BTreeMap<String, Vec<String>>;

impl Baked {
    /// With one file that the tool has made.
    pub(crate) fn with(own: Arc<dyn Files>, path: GamePath, bytes: Vec<u8>) -> Self {
        Self { own, made: BTreeMap::from([(path, bytes.into())]) }
    }

    /// Runs `script`, unless all that it read last time is as it was.
    pub(super) fn new(
        folder: &Path,
        own: Arc<dyn Files>,
        script: &GamePath,
        vectors: VectorMode,
    ) -> Result<Self> {
        let key = format!("bake {:?} {script} {vectors}", folder.canonicalize()?);
        let stash = Stash::new(&Cache::of_user()?, &[key.as_bytes()]);
        let is_current = |listings: &Listings| {
            listings.iter().all(|(pattern, told)| list(&*own, pattern).as_ref() == Ok(told))
        };
        let stashed = match stash.get(&*own).filter(|stashed| is_current(&stashed.notes)) {
            Some(stashed) => stashed,
            None => {
                let Oven { inputs, listings, made, .. } = run(Arc::clone(&own), script, vectors)?;
                let outputs = made.into_iter().map(|(path, bytes)| Output {
                    path,
                    bytes,
                    compression: Compression::Quick,
                });
                stash.put(&outputs.collect::<Vec<_>>(), inputs, listings)?
            }
        };
        let mut made = BTreeMap::new();
        for (bytes, (path, _)) in stashed.read()?.into_iter().zip(stashed.outputs) {
            if own.open(&path).is_ok() {
                bail!("{script} writes {path}, which the project already has; rename one");
            }
            made.insert(path, bytes.into());
        }
        Ok(Self { own, made })
    }

    pub(super) fn made(&self) -> impl Iterator<Item = GamePath> {
        self.made.keys().cloned()
    }
}

impl Files for Baked {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        let Some(bytes) = self.made.get(path) else { return self.own.open(path) };
        OpenFile::new(path, bytes.len() as u64, Cursor::new(Arc::clone(bytes)))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        let mut all = [self.own.list()?, self.made.keys().cloned().collect()].concat();
        all.sort();
        all.dedup();
        Ok(all)
    }
}

/// All that a bake script can see and change.
struct Oven {
    files: Arc<dyn Files>,
    inputs: Inputs,
    listings: Listings,
    made: BTreeMap<GamePath, Vec<u8>>,
}

impl Oven {
    fn read(&mut self, path: &str) -> Result<Vec<u8>, Error> {
        let path: GamePath = path.parse()?;
        let bytes = self.files.read(&path);
        self.inputs.insert(path.to_string(), hash_of(&bytes).unwrap_or_default());
        bytes
    }

    fn text(&mut self, path: &str) -> ScriptResult<String> {
        let text = String::from_utf8(self.read(path)?);
        let text = text
            .map_err(|_| ScriptError::new(format_args!("{path} is not UTF-8; save it as UTF-8")))?;
        Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }
}

fn list(files: &dyn Files, pattern: &str) -> ScriptResult<Vec<String>> {
    let pattern = Pattern::try_from(pattern.to_owned())?;
    Ok(files.list()?.iter().filter(|path| pattern.picks(path)).map(GamePath::to_string).collect())
}

fn run(files: Arc<dyn Files>, script: &GamePath, vectors: VectorMode) -> Result<Oven> {
    let empty = || Oven {
        files: Arc::clone(&files),
        inputs: Inputs::new(),
        listings: Listings::new(),
        made: BTreeMap::new(),
    };
    let mut settings = floptle_luau::Settings { vectors, ..Default::default() };
    settings.limits.call_time = LONGEST_RUN;
    let mut host = Host::new(empty(), settings)?;
    host.add_library(library())?;
    host.on_print(|_, line| eprintln!("{line}"));
    host.set_modules(OvenModules);

    eprintln!("Baking with {script}");
    let source = host.world_mut().read(script.as_str())?;
    let loaded = host.load(script.as_str(), Code::Source(source))?;
    host.add_instance(loaded, Data::Nil);
    match host.take_faults().into_iter().find(|fault| !fault.is_warning()) {
        Some(fault) => Err(fault.into()),
        None => Ok(std::mem::replace(host.world_mut(), empty())),
    }
}

fn library() -> Library<Oven> {
    Library::<Oven>::new("bake")
        .function("bytes", |call| {
            let path = call.arg("file")?;
            Ok(Data::Text(call.world.read(path)?))
        })
        .function("text", |call| call.arg("file").and_then(|path| call.world.text(path)))
        .function("json", |call| {
            let path = call.arg("file")?;
            let json = serde_json::from_str(&call.world.text(path)?);
            Ok(json_to_data(&json.map_err(|error| ScriptError::new(error).within(path))?))
        })
        .function("list", |call| {
            let pattern: &str = call.arg("pattern")?;
            let found = list(&*call.world.files, pattern)?;
            call.world.listings.insert(pattern.into(), found.clone());
            Ok(found)
        })
        .function("write", |call| {
            let path = call.arg::<&str>("file")?.parse()?;
            let bytes = match call.arg::<floptle_luau::Noted>("value")?.0 {
                Data::Text(bytes) => bytes,
                other => data_to_json(&other)?.to_string().into(),
            };
            call.world.made.insert(path, bytes);
            Ok(())
        })
}

impl ModuleFiles for Oven {
    fn has(&mut self, path: &GamePath) -> bool {
        self.read(path.as_str()).is_ok()
    }

    fn settings(&mut self, path: &GamePath) -> Vec<u8> {
        self.read(path.as_str()).unwrap_or_default()
    }
}

struct OvenModules;

impl Modules<Oven> for OvenModules {
    fn resolve(&self, oven: &mut Oven, from: &str, request: &str) -> ScriptResult<String> {
        Ok(module_path(&from.parse()?, request, oven)?.to_string())
    }

    fn read(&self, oven: &mut Oven, file: &str) -> ScriptResult<Code> {
        Ok(Code::Source(oven.read(file)?))
    }
}
