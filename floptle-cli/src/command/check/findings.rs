//! Finds what is wrong with a project's files without playing it.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result};
use floptle_audio::Figures;
use floptle_fs::{Files, GamePath};
use floptle_player::{
    Asset, AssetJob, FileKind, Game, LUAU_SETTINGS, Manifest, SceneFile, read_luau_settings,
};
use floptle_render::check::{Report, Shader};
use floptle_render::{ignored_in_model, verify_model};
use rayon::prelude::*;

/// One fault in one file.
pub(crate) struct Finding {
    /// Line and column, where the file has lines.
    pub(crate) place: Option<(u32, u32)>,
    pub(crate) message: String,
    /// For a terminal: with the file's name, and the line quoted.
    shown: String,
    /// Whether it is only worth knowing, and fails no check.
    pub(crate) is_warning: bool,
}

impl Finding {
    pub(super) fn at_line(file: &GamePath, line: u32, error: impl fmt::Display) -> Self {
        Self {
            place: Some((line, 1)),
            shown: format!("{file}:{line}: {error}"),
            message: error.to_string(),
            is_warning: false,
        }
    }

    pub(super) fn at(file: &GamePath, place: (u32, u32), error: impl fmt::Display) -> Self {
        Self { place: Some(place), ..Self::at_line(file, place.0, error) }
    }

    pub(super) fn warning_at_line(file: &GamePath, line: u32, message: String) -> Self {
        let finding = Self::at_line(file, line, message);
        Self { shown: format!("warning: {}", finding.shown), is_warning: true, ..finding }
    }

    /// For an error that names its file itself.
    pub(crate) fn unplaced(error: impl fmt::Display) -> Self {
        let message = format!("{error:#}");
        Self { place: None, shown: message.clone(), message, is_warning: false }
    }

    pub(super) fn warning(file: &GamePath, message: String) -> Self {
        Self {
            place: None,
            shown: format!("warning: {file}: {message}"),
            message,
            is_warning: true,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

/// [`in_file`] for each of `paths`, and what is wrong with those that are JSON or scenes.
pub(super) fn in_files(game: &Game, paths: &[GamePath]) -> Vec<Vec<Finding>> {
    let of = |path| match path {
        _ if SceneFile::is_at(path) => {
            super::scenes::findings(game, path).unwrap_or_else(|it| vec![Finding::unplaced(it)])
        }
        _ if is_data(path) => Vec::from_iter(json(game, path)),
        _ => in_file(game, path),
    };
    paths.par_iter().map(of).collect()
}

/// Whether it is a data file of a kind that is checked.
pub(super) fn is_data(path: &GamePath) -> bool {
    SceneFile::is_at(path)
        || path.extension().as_deref() == Some("json")
        || path.as_str().ends_with(LUAU_SETTINGS)
}

fn json(game: &Game, path: &GamePath) -> Option<Finding> {
    let bytes = match game.files.read(path) {
        Ok(bytes) => bytes,
        Err(error) => return Some(Finding::unplaced(error)),
    };
    let error = match path.as_str().ends_with(LUAU_SETTINGS) {
        true => read_luau_settings(&bytes).err(),
        false => serde_json::from_slice::<serde_json::Value>(
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes),
        )
        .err(),
    }?;
    let place = (error.line().max(1) as u32, error.column().max(1) as u32);
    Some(Finding::at(path, place, format_args!("this is not JSON: {error}")))
}

/// Puts a file through the loader that the player would use.
pub(crate) fn in_file(game: &Game, path: &GamePath) -> Vec<Finding> {
    let findings = match FileKind::of(path) {
        FileKind::Other if path.as_str() == Manifest::FILE => {
            Ok(Vec::from_iter(game.known_regions().err().map(Finding::unplaced)))
        }
        FileKind::Other if SceneFile::is_at(path) => super::scenes::unreadable(game, path),
        FileKind::Other => Ok(Vec::new()),
        FileKind::Script => script(game, path),
        FileKind::Shader => shader(game, path),
        FileKind::Sound => sound_figures(&*game.files, path).map(|_| Vec::new()),
        _ => asset(game, path),
    };
    findings.unwrap_or_else(|error| vec![Finding::unplaced(error)])
}

fn script(game: &Game, path: &GamePath) -> Result<Vec<Finding>> {
    let source = game.files.read(path)?;
    let fault = floptle_luau::compile(path.as_str(), &source, game.manifest.vectors).err();
    Ok(Vec::from_iter(fault.map(|fault| Finding {
        place: Some((fault.line, fault.column.unwrap_or(1))),
        shown: fault.to_string(),
        message: fault.message,
        is_warning: false,
    })))
}

fn shader(game: &Game, path: &GamePath) -> Result<Vec<Finding>> {
    // As a page reads text.
    let source = String::from_utf8_lossy(&game.files.read(path)?).into_owned();
    let report = match floptle_render::Shader::is_partial(&source) {
        true => match floptle_render::Shader::new(path.as_str(), &source) {
            Ok(shader) => shader.check(),
            Err(error) => Err(error.to_report(&source)),
        },
        false => Shader::new(&source).named(path.as_str()).check(),
    };
    let report = report.err();
    let findings = report.iter().flat_map(Report::errors).map(|error| {
        let notes = error.notes.iter().map(|note| format!("line {}: {}", note.line, note.message));
        let parts = [error.message.clone()].into_iter().chain(notes).chain(error.cure.clone());
        let message = parts.collect::<Vec<_>>().join("; ");
        Finding {
            place: Some((error.line, error.column)),
            message,
            shown: error.to_string(),
            is_warning: false,
        }
    });
    Ok(findings.collect())
}

fn asset(game: &Game, path: &GamePath) -> Result<Vec<Finding>> {
    let asset = AssetJob::new(Arc::clone(&game.files), path.clone()).finish()?;
    let Asset::Model(model) = &asset else { return Ok(Vec::new()) };
    let file = game.files.read(path)?;
    if model.problems().is_empty() {
        let beside = |name: &str| game.files.read(&path.sibling(name)?);
        verify_model(&file, beside).with_context(|| path.clone())?;
    }
    let faults = model.problems().iter().map(|it| Finding::unplaced(format_args!("{path}: {it}")));
    let ignored = ignored_in_model(&file).with_context(|| path.clone())?;
    Ok(faults.chain(ignored.into_iter().map(|what| Finding::warning(path, what))).collect())
}

/// Decodes all of a sound, which for a long one the player does only as it plays.
pub(crate) fn sound_figures(files: &dyn Files, path: &GamePath) -> Result<Figures> {
    Figures::measure(files.read(path)?).with_context(|| path.clone())
}
