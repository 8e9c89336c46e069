//! The file of `floptle run --record`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use floptle_fs::MemoryFiles;
use floptle_player::{Edit, FileKind, Game, Options, Platform, Runtime, Transcript, desktop};

use crate::command::output_file::Format;

pub(super) struct Recording {
    path: PathBuf,
    /// Until the first write that fails.
    file: io::Result<File>,
    has_begun: bool,
}

impl Recording {
    /// An earlier recording there is kept until this game has a frame to put in its place.
    pub(super) fn open(path: &Path) -> Result<Self> {
        Format::Replay.ensure_replaceable(path)?;
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = Ok(file.with_context(|| format!("cannot write {}", path.display()))?);
        Ok(Self { path: path.into(), file, has_begun: false })
    }

    /// Frame by frame, so that a crash leaves the way to it.
    pub(super) fn after_frame(&mut self, runtime: &mut Runtime) {
        let Ok(file) = &mut self.file else { return };
        let is_old = !std::mem::replace(&mut self.has_begun, true)
            && file.metadata().is_ok_and(|about| about.len() > 0);
        let emptied = if is_old { file.set_len(0) } else { Ok(()) };
        if let Err(error) =
            emptied.and_then(|()| file.write_all(runtime.take_recording().as_bytes()))
        {
            self.file = Err(error);
        }
    }

    /// No replay could repeat a reload, so an edit starts the game and its recording again.
    pub(super) fn follow_edit(
        &mut self,
        runtime: &mut Runtime,
        game: &Game,
        options: Options,
        edits: &[Edit],
    ) -> Result<()> {
        for script in edits
            .iter()
            .map(|edit| &edit.path)
            .filter(|path| FileKind::of(path) == FileKind::Script)
        {
            floptle_luau::compile(
                script.as_str(),
                &game.files.read(script)?,
                game.manifest.vectors,
            )?;
        }
        if !self.path.is_file() || self.path.is_symlink() {
            eprintln!(
                "warning: {} cannot be recorded again, so this edit is not followed",
                self.path.display()
            );
            return Ok(());
        }
        if self.path.metadata()?.len() > 0 {
            let kept = self
                .set_aside()
                .with_context(|| format!("cannot rename {}", self.path.display()))?;
            eprintln!(
                "The game and its recording start again. What came before the edit is in {}.",
                kept.display()
            );
        }
        // The old game lets go of its saves before the new one reads them.
        *runtime = empty_game()?;
        *runtime = Runtime::new(game.clone(), desktop::platform(&game.manifest)?, options)?;
        Ok(())
    }

    /// Renames `run.replay` to the first of `run.1.replay` and so on that is free.
    fn set_aside(&mut self) -> Result<PathBuf> {
        let extension = self.path.extension().unwrap_or_default();
        let numbered = |number: u32| {
            self.path.with_extension(number.to_string()).with_added_extension(extension)
        };
        let kept =
            (1..).map(numbered).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&self.path, &kept)?;
        self.file = File::create_new(&self.path);
        Ok(kept)
    }

    pub(super) fn finish(self) -> Result<()> {
        self.file.map(drop).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// What a window shows its errors over while the game cannot start.
fn empty_game() -> Result<Runtime> {
    let files = Arc::new(MemoryFiles::new().with_file("main.luau", "")?);
    let game = Game::of_script(files, "main.luau".parse()?)?;
    Ok(Runtime::new(game, Platform::new(Transcript::default()), Options::real_time(0))?)
}
