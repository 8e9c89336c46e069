//! The notices that a player's third-party parts ask to be shipped with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::process::run;
use super::zig::Zig;
use super::{Cache, Package, Sources, TARGET};

const FILE: &str = "notices.json";

/// Folders of a crate that go into no program.
const UNBUILT: [&str; 6] = ["tests", "test", "benches", "examples", "fuzz", "docs"];

/// Luau is compiled by a build script, so Cargo does not count its crate as part of a program.
const LUAU: &str = "luau0-src";

/// The desktop player that is built with the tool keeps this one's static constructors, which no
/// linker removes.
const MESHOPT: &str = "meshopt";

const PREFACE: &str = "\
This game runs on Floptle, whose player holds the parts below. Where a part offers a choice of
licences, or gives no text of its own, the texts of the licences that it names are among those here.

The Rust standard library: MIT OR Apache-2.0, by the Rust Project's contributors.
";

/// What a font file states of itself, or nothing if it is not one.
pub type FontNotices = fn(Vec<u8>) -> Vec<String>;

/// The notices for `package` as it is built for the Rust `target`.
///
/// # Errors
/// If Cargo fails, or a crate or a font in one has no notice.
pub fn cached_notices(
    cache: &Cache,
    sources: &Sources,
    package: &Package,
    target: &str,
    of_font: FontNotices,
) -> Result<Notices> {
    let recipe = format!("{package} {target} {FILE}");
    let folder =
        cache.fill(&format!("notices/{}", sources.hash_of_manifests(&recipe)), |folder| {
            let workspace = tempfile::tempdir()?;
            sources.mirror_into(workspace.path())?;
            let mut notices = gather(cache, workspace.path(), package, target, of_font)?;
            let all = linked(workspace.path(), package, target)?;
            for feature in &package.features {
                let mut lesser = package.clone();
                lesser.features.retain(|other| other != feature);
                let own = &all - &linked(workspace.path(), &lesser, target)?;
                notices.crates_of_features.insert((*feature).into(), own);
            }
            Ok(fs::write(folder.join(FILE), notices.to_json()?)?)
        })?;
    Notices::from_json(&fs::read(folder.join(FILE))?)
}

pub(super) fn gather(
    cache: &Cache,
    workspace: &Path,
    package: &Package,
    target: &str,
    of_font: FontNotices,
) -> Result<Notices> {
    let mut notices = Notices::default();
    // A crate from a folder, with no licence, is its builder's own.
    let is_own = |one: &Value| one["source"].is_null() && one["license"].is_null();
    for one in crates(workspace, package, target)?.iter().filter(|one| !is_own(one)) {
        notices.add_crate(one, of_font)?;
    }
    if target == TARGET {
        let library = Zig::find_or_install(cache)?.library()?;
        notices.add_folder("Zig's C runtime", library.parent().unwrap_or(&library), 0)?;
        for part in ["libc/wasi", "libc/musl", "libcxx", "libcxxabi", "libunwind"] {
            notices.add_folder(part, &library.join(part), 0)?;
        }
    }
    Ok(notices)
}

fn cargo(workspace: &Path, words: &str) -> Result<String> {
    run(Command::new("cargo").args(words.split(' ')).current_dir(workspace))
}

/// The title of each crate that is linked into `package`.
fn linked(workspace: &Path, package: &Package, target: &str) -> Result<BTreeSet<String>> {
    let (name, features) = (package.name, package.features.join(","));
    let words = format!(
        "tree --package {name} --features={features} --target {target} --edges normal,no-proc-macro --prefix none"
    );
    let title = |line: &str| line.split(' ').take(2).collect::<Vec<_>>().join(" ");
    Ok(cargo(workspace, &words)?.lines().map(title).collect())
}

/// Cargo's description of each of those.
fn crates(workspace: &Path, package: &Package, target: &str) -> Result<Vec<Value>> {
    let linked = linked(workspace, package, target)?;
    let words = format!("metadata --format-version 1 --all-features --filter-platform {target}");
    let all = cargo(workspace, &words)?;
    let mut all: Vec<Value> =
        serde_json::from_value(serde_json::from_str::<Value>(&all)?["packages"].take())?;
    let is_unseen = |name: &Value| name == LUAU || (name == MESHOPT && target != TARGET);
    all.retain(|one| is_unseen(&one["name"]) || linked.contains(&title_of(one)));
    Ok(all)
}

fn title_of(one: &Value) -> String {
    let text = |key: &str| one[key].as_str().unwrap_or_default();
    format!("{} v{}", text("name"), text("version"))
}

/// A program's notices. As text, they are a line for each crate, then each licence once, under the
/// names of all that use it.
#[derive(Clone, Debug, Default)]
pub struct Notices {
    /// What is said of each crate, by its title.
    lines: BTreeMap<String, String>,
    /// Each text, and the parts that it is the licence of.
    texts: BTreeMap<String, BTreeSet<String>>,
    /// For each feature, the crates that nothing else needs.
    crates_of_features: BTreeMap<String, BTreeSet<String>>,
}

impl Notices {
    pub(super) fn to_json(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&(&self.lines, &self.texts, &self.crates_of_features))?)
    }

    pub(super) fn from_json(json: &[u8]) -> Result<Self> {
        let (lines, texts, crates_of_features) = serde_json::from_slice(json)?;
        Ok(Self { lines, texts, crates_of_features })
    }

    /// The same without the crates that only one of these features needs.
    pub(super) fn without<'a>(mut self, features: impl Iterator<Item = &'a str>) -> Self {
        for title in features.filter_map(|name| self.crates_of_features.remove(name)).flatten() {
            self.lines.remove(&title);
            self.texts.retain(|_, titles| {
                titles.remove(&title);
                !titles.is_empty()
            });
        }
        self
    }

    fn add_crate(&mut self, one: &Value, of_font: FontNotices) -> Result<()> {
        let (title, manifest) =
            (title_of(one), Path::new(one["manifest_path"].as_str().unwrap_or_default()));
        let folder = manifest.parent().context("a crate has no folder")?;
        let has_text = self.add_folder(&title, folder, 3)?;
        let licence = one["license"].as_str().or(has_text.then_some("its own licence"));
        let licence = licence.with_context(|| format!("the crate {title} has no notice"))?;
        let authors = one["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let authors: Vec<_> = authors.filter_map(|author| author.split(" <").next()).collect();
        let by =
            if authors.is_empty() { String::new() } else { format!(", by {}", authors.join(", ")) };
        self.lines.insert(title.clone(), format!("{licence}{by}"));

        for file in files_in(folder, 4)? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if [".ttf", ".otf"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                let stated = of_font(fs::read(&file)?);
                ensure!(!stated.is_empty(), "the font {name} in the crate {title} has no notice");
                self.texts
                    .entry(stated.join("\n"))
                    .or_default()
                    .insert(format!("{name}, a font in {title}"));
            }
        }
        Ok(())
    }

    /// Adds the licence files down to `depth` folders below, and says whether there were any.
    fn add_folder(&mut self, title: &str, folder: &Path, depth: u32) -> Result<bool> {
        let is_licence = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            // zstd offers the GPL as a second choice, which is not taken.
            let is_other_choice = name == "COPYING" && file.with_file_name("LICENSE").exists();
            ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "OFL"]
                .iter()
                .any(|start| name.starts_with(start))
                && !name.ends_with(".RS")
                && !is_other_choice
        };
        let files: Vec<_> = files_in(folder, depth)?.into_iter().filter(is_licence).collect();
        for file in &files {
            let text = String::from_utf8_lossy(&fs::read(file)?).replace("\r\n", "\n");
            self.texts.entry(text.trim().into()).or_default().insert(title.into());
        }
        Ok(!files.is_empty())
    }
}

impl fmt::Display for Notices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(PREFACE)?;
        self.lines.iter().try_for_each(|(title, line)| writeln!(f, "{title}: {line}."))?;
        let mut texts: Vec<_> = self.texts.iter().map(|(text, titles)| (titles, text)).collect();
        texts.sort();
        for (titles, text) in texts {
            let titles: Vec<_> = titles.iter().map(String::as_str).collect();
            write!(f, "\n{}\n{}\n\n{text}\n", "=".repeat(80), titles.join(", "))?;
        }
        Ok(())
    }
}

fn files_in(folder: &Path, depth: u32) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let path = entry?.path();
        if !path.is_dir() {
            files.push(path);
        } else if depth > 0 && !UNBUILT.iter().any(|name| path.ends_with(name)) {
            files.extend(files_in(&path, depth - 1)?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_crate_or_a_font_without_a_notice_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let mut one = json!({ "name": "bare", "version": "1.0.0", "manifest_path": folder.path().join("Cargo.toml") });
        let add = |one: &Value| {
            Notices::default().add_crate(one, |_| Vec::new()).map_err(|e| e.to_string())
        };
        assert_eq!(add(&one).unwrap_err(), "the crate bare v1.0.0 has no notice");
        one["license"] = "MIT".into();
        add(&one).unwrap();
        fs::write(folder.path().join("Face.TTF"), "").unwrap();
        assert!(add(&one).unwrap_err().contains("the font Face.TTF"));
    }
}
