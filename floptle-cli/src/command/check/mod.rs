mod analyser;
mod contents;
pub(super) mod findings;
mod levels;
pub(super) mod named_files;
mod names;
mod scenes;
mod text;

use std::path::{Path, PathBuf};

use anyhow::Result;
use floptle_player::{FileKind, Game, Manifest, StartError};
use serde_json::json;

use self::findings::Finding;
use super::export::icons::page_picture;
use super::project::settings::Page;
use super::{Verdict, project, say};

/// Check projects, scripts, shaders and assets without playing them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle check my-game
  floptle check --json water.wgsl")]
pub(super) struct Check {
    /// Projects' folders, or single files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
}

/// A file as the command line would name it, and what is wrong with it.
type Checked = (PathBuf, Vec<Finding>);

impl Check {
    pub(super) fn run(self) -> Result<Verdict> {
        let (mut count, mut faulty) = (0, 0);
        for path in &self.paths {
            let checked = if path.is_dir() { of_project(path) } else { of_file(path) };
            for (file, findings) in checked.unwrap_or_else(|error| vec![unopened(path, &error)]) {
                count += 1;
                faulty += usize::from(findings.iter().any(|finding| !finding.is_warning));
                self.show(&file, &findings)?;
            }
        }
        if !self.json {
            eprintln!("Checked {count} files, and found faults in {faulty}.");
        }
        Ok(Verdict::faulty_if(faulty > 0))
    }

    fn show(&self, file: &Path, findings: &[Finding]) -> Result<()> {
        if !self.json {
            findings.iter().for_each(|finding| eprintln!("{finding}"));
            return Ok(());
        }
        let error = |finding: &Finding| {
            let (line, column) = finding.place.unzip();
            json!({ "line": line, "column": column, "message": finding.message })
        };
        let [errors, warnings] = [false, true].map(|is_warning| {
            Vec::from_iter(findings.iter().filter(|it| it.is_warning == is_warning).map(error))
        });
        let mut line =
            json!({ "file": file.to_string_lossy(), "ok": errors.is_empty(), "errors": errors });
        if !warnings.is_empty() {
            line["warnings"] = warnings.into();
        }
        say(line)
    }
}

fn of_project(folder: &Path) -> Result<Vec<Checked>> {
    let project = project::Project::with_tests(folder)?;
    let (game, mut paths) = (&project.game, project.paths()?);
    let mut of_text = text::findings(game, &paths);
    paths.retain(|path| {
        FileKind::of(path) != FileKind::Other
            || path.as_str() == Manifest::FILE
            || findings::is_data(path)
            || of_text.contains_key(path)
    });
    let files = paths.iter().map(|path| folder.join(path.as_str()));
    let mut findings = findings::in_files(game, &paths);
    let levels = levels::named(game, &paths);
    let mut of_names = names::findings(game, &*project.everything, &paths);
    let own_scripts: Vec<_> = paths.iter().filter(|path| names::is_own_script(path)).collect();
    let mut of_types = analyser::findings(folder, &own_scripts)?;
    for (found, script) in findings.iter_mut().zip(&paths) {
        if found.is_empty() && names::is_own_script(script) {
            *found = named_files::missing(game, &paths, script);
            found.extend(of_names.remove(script).into_iter().flatten());
            let lines: Vec<_> = found.iter().map(|it| it.place.map(|place| place.0)).collect();
            let is_new = |it: &Finding| !lines.contains(&it.place.map(|place| place.0));
            found.extend(of_types.remove(script).into_iter().flatten().filter(is_new));
            found.sort_by_key(|finding| finding.place);
        } else if levels.contains(script) {
            found.extend(levels::unticked(game, script));
        } else if script.as_str() == Manifest::FILE {
            let Page { logo, icon, poster, .. } = &project.settings.page;
            let shown = [logo, icon, poster].into_iter().flatten();
            let faults = shown.filter_map(|file| page_picture(&project, file, 1).err());
            found.extend(faults.map(Finding::unplaced));
        }
        found.extend(of_text.remove(script).into_iter().flatten());
    }
    Ok(files.zip(findings).collect())
}

fn of_file(file: &Path) -> Result<Vec<Checked>> {
    let (files, name) = project::open_file(file)?;
    if name.as_str() == Manifest::FILE {
        let mut whole = of_project(&file.canonicalize()?.with_file_name(""))?;
        whole.retain(|(path, _)| path.ends_with(Manifest::FILE));
        return Ok(whole.into_iter().map(|(_, findings)| (file.into(), findings)).collect());
    }
    anyhow::ensure!(
        FileKind::of(&name) != FileKind::Other || findings::is_data(&name),
        "{} is not named as a script, a shader or an asset is",
        file.display()
    );
    let game = Game::of_script(files, name.clone())?;
    let name = [name];
    let mut found = findings::in_files(&game, &name).into_iter().flatten().collect::<Vec<_>>();
    if found.is_empty() {
        // Only a project's folder is searched for declarations, since any other may be vast.
        let none = floptle_fs::MemoryFiles::new();
        let folder = if project::source_folder(file).is_some() { &*game.files } else { &none };
        found.extend(names::findings(&game, folder, &name).into_values().flatten());
        found.sort_by_key(|finding| finding.place);
    }
    Ok(vec![(file.into(), found)])
}

fn unopened(path: &Path, error: &anyhow::Error) -> Checked {
    let mut finding = Finding::unplaced(error);
    let Some(StartError::Manifest(wrong)) = error.downcast_ref() else {
        return (path.into(), vec![finding]);
    };
    finding.place = Some((wrong.line as u32, wrong.column as u32));
    (if path.is_dir() { path.join(Manifest::FILE) } else { path.into() }, vec![finding])
}
