//! Opens, saves and renames a project's files, and follows what is done to them outside.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::Context;
use floptle_fs::GamePath;
use floptle_player::{FileKind, Manifest, SceneFile};
use notify::Watcher;

use super::Editor;
use crate::log::{Level, Line};
use crate::panels::Dialog;
use crate::stage::Stage;
use crate::workspace::write_atomically;
use crate::{Document, Error, Result, error};

/// A file is read once it has been still for this long, as it may be written in steps.
const SETTLING: Duration = Duration::from_millis(80);

pub(super) struct Watch {
    _watcher: Option<notify::RecommendedWatcher>,
    changes: Receiver<GamePath>,
    unsettled: BTreeSet<GamePath>,
    last_change: Instant,
}

impl Watch {
    pub(super) fn start(root: &Path, ctx: &Context) -> Self {
        let ((sender, changes), folder, ctx) = (channel(), root.to_owned(), ctx.clone());
        let hear = move |event: notify::Result<notify::Event>| {
            let in_project =
                |file: PathBuf| file.strip_prefix(&folder).ok()?.to_str()?.parse().ok();
            for path in event
                .into_iter()
                .filter(|it| !it.kind.is_access())
                .flat_map(|it| it.paths)
                .filter_map(in_project)
            {
                _ = sender.send(path);
                ctx.request_repaint();
            }
        };
        let watcher = notify::recommended_watcher(hear).ok().map(|mut watcher| {
            _ = watcher.watch(root, notify::RecursiveMode::Recursive);
            watcher
        });
        Self { _watcher: watcher, changes, unsettled: BTreeSet::new(), last_change: Instant::now() }
    }

    fn take(&mut self, ctx: &Context) -> Vec<GamePath> {
        for path in self.changes.try_iter() {
            self.unsettled.insert(path);
            self.last_change = Instant::now();
        }
        if !self.unsettled.is_empty() && self.last_change.elapsed() < SETTLING {
            ctx.request_repaint_after(SETTLING);
            return Vec::new();
        }
        std::mem::take(&mut self.unsettled).into_iter().collect()
    }
}

impl Editor {
    pub(super) fn follow_files(&mut self, ctx: &Context) {
        let mut changed = self.watch.as_mut().map(|watch| watch.take(ctx)).unwrap_or_default();
        if changed.is_empty() {
            return;
        }
        let before = std::mem::replace(&mut self.files, self.workspace.list());
        // A folder that is moved tells of itself alone.
        let sets = [&before, &self.files].map(BTreeSet::from_iter);
        changed.retain(|path| sets[1].contains(path));
        changed.extend(sets[0].symmetric_difference(&sets[1]).map(|&path| path.clone()));
        changed.iter().for_each(|path| self.assets.thumbnails.forget(path));
        self.inspector.declared.clear();

        if changed.contains(self.document.path()) {
            let (had_problems, followed) =
                (self.document.problems().to_vec(), self.document.follow_file());
            self.attempt(followed);
            if had_problems != self.document.problems() {
                self.list_problems();
            }
        }
        let is_shown = |path: &GamePath| match FileKind::of(path) {
            FileKind::Other => {
                path.as_str() == Manifest::FILE
                    || path.extension().as_deref() == Some("bin")
                    || SceneFile::is_at(path) && path != self.document.path()
            }
            kind => matches!(kind, FileKind::Model | FileKind::Picture | FileKind::Shader),
        };
        if changed.iter().any(is_shown) {
            self.renew_stage();
        }
        self.follow_in_play(&changed);
    }

    /// Reads every file again.
    fn renew_stage(&mut self) {
        let made = self.workspace.blank().and_then(|blank| Ok((Stage::new(blank.clone())?, blank)));
        if let Some((stage, blank)) = self.attempt(made) {
            if self.play.is_none() {
                let selected =
                    self.to_select.take().unwrap_or_else(|| self.ids_of(&self.selection));
                (self.selection, self.tree.unfolded) = Default::default();
                (self.to_select, self.tree.reveals) = (Some(selected), true);
            }
            (self.stage, self.blank, self.assets.exhibit) = (stage, blank, None);
            (self.structure, self.viewport.has_navmesh) = (self.structure + 1, false);
            self.document.touch_all();
        }
    }

    fn list_problems(&mut self) {
        let path = self.document.path().to_string();
        for (line, why) in self.document.problems().to_vec() {
            self.complain(Line {
                place: Some((path.clone(), line)),
                ..Line::new(Level::Error, format!("{path}:{line}: {why}"))
            });
        }
    }

    pub(super) fn greet_document(&mut self) {
        self.list_problems();
        self.viewport.frames_all = true;
        if self.document.is_unsaved() {
            self.note(format!("Work on {} that was never saved has been brought back. Undo goes to the saved scene.", self.document.path()));
        }
    }

    /// Gives whether it did.
    pub(crate) fn save(&mut self) -> bool {
        let saved = self.document.save();
        self.attempt(saved).is_some()
    }

    /// Opens another scene, or with `None` quits, once any unsaved work has been seen to.
    pub(crate) fn ask_to_leave(&mut self, next: Option<GamePath>) {
        match self.document.is_unsaved() {
            true => self.dialog = Some(Dialog::Unsaved(next)),
            false => self.leave(next),
        }
    }

    pub(crate) fn leave(&mut self, next: Option<GamePath>) {
        self.document.discard_draft();
        self.wants_exit = next.is_none();
        if let Some(document) =
            next.and_then(|path| self.attempt(Document::open(&self.workspace, path)))
        {
            self.stop_play();
            (self.document, self.to_select) = (document, Some(Vec::new()));
            self.renew_stage();
            self.greet_document();
        }
    }

    /// Fails if it would write over anything.
    pub(crate) fn new_file(&mut self, name: &str, extension: &str, text: &str) -> Result<GamePath> {
        let path = self.free_name(name, extension)?;
        write_atomically(&self.workspace.locate(&path), text.as_bytes())?;
        self.files = self.workspace.list();
        Ok(path)
    }

    fn free_name(&self, name: &str, extension: &str) -> Result<GamePath> {
        let (name, ending) = (name.trim(), format!(".{extension}"));
        let path: GamePath = if name.to_lowercase().ends_with(&ending) {
            name.into()
        } else {
            name.to_owned() + &ending
        }
        .parse()
        .map_err(error)?;
        match self.workspace.locate(&path).symlink_metadata() {
            Ok(_) => Err(Error(format!("there is already a {path}; give another name"))),
            Err(_) => Ok(path),
        }
    }

    /// Renames a file, and mends each scene that names it.
    pub(crate) fn rename(&mut self, old: &GamePath, name: &str) -> Result<()> {
        let new = self.free_name(name, &old.extension().unwrap_or_default())?;
        let (from, to) = (self.workspace.locate(old), self.workspace.locate(&new));
        let moved = to
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::rename(from, &to));
        moved.map_err(|cause| Error(format!("cannot rename {old}: {cause}")))?;
        self.document.follow_renaming(old.as_str(), new.as_str());
        self.files = self.workspace.list();
        for path in self.files.clone().iter().filter(|it| {
            SceneFile::is_at(it)
                || matches!(FileKind::of(it), FileKind::Script)
                || it.as_str() == Manifest::FILE
        }) {
            let file = self.workspace.locate(path);
            match Document::renamed(
                &std::fs::read(&file).unwrap_or_default(),
                old.as_str(),
                new.as_str(),
            ) {
                Some(mended) if SceneFile::is_at(path) => {
                    _ = self.attempt(write_atomically(&file, &mended))
                }
                Some(_) => self.complain(Line {
                    place: Some((path.to_string(), 1)),
                    ..Line::new(Level::Warning, format!("{path} still names {old}"))
                }),
                None => {}
            }
        }
        self.assets.selected = Some(new);
        self.renew_stage();
        Ok(())
    }

    /// Opens a file at a line, in the program that `FLOPTLE_EDITOR` names, or else in VS Code or the system's own.
    pub(crate) fn open_outside(&mut self, file: &str, line: u32) {
        let Ok(file) = file.parse().map(|path| self.workspace.locate(&path)) else { return };
        let given = std::env::var("FLOPTLE_EDITOR").ok().and_then(|command| shlex::split(&command));
        let mut words =
            given.unwrap_or_else(|| ["code", "--goto", "{file}:{line}"].map(String::from).into());
        if !words.iter().any(|word| word.contains("{file}")) {
            words.push("{file}".into());
        }
        let mut words = words.iter().map(|word| {
            word.replace("{line}", &line.to_string()).replace("{file}", &file.to_string_lossy())
        });
        let opened = match std::process::Command::new(words.next().unwrap_or_default())
            .args(words)
            .spawn()
        {
            Ok(mut child) => {
                std::thread::spawn(move || child.wait());
                Ok(())
            }
            Err(_) => open::that_detached(&file),
        };
        self.attempt(opened.map_err(|cause| {
            Error(format!(
                "cannot open {}: {cause}; name your text editor in FLOPTLE_EDITOR",
                file.display()
            ))
        }));
    }
}
