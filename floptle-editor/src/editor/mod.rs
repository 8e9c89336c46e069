//! All that the editor knows, and its frame.

mod actions;
mod commands;
mod files;
mod playing;
mod theme;

use std::collections::HashSet;
use std::sync::Arc;

use egui::{Context, Panel, Ui};
use floptle_fs::GamePath;
use floptle_player::sim::{NodeId, State};
use floptle_player::{Game, Runtime};

pub(crate) use self::actions::Key;
pub(crate) use self::commands::Command;
pub(crate) use self::playing::Play;
pub(crate) use self::theme::{ACCENT, BAD, DIM, DOUBTFUL, PREFAB};
use crate::log::{Level, Line};
use crate::panels::{Assets, Console, Dialog, Inspector, Tree, Viewport};
use crate::stage::{Change, Stage};
use crate::{Document, Result, Session, Workspace, error};

/// A draft is written this many seconds after an edit.
const DRAFT_DELAY: f64 = 0.3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tab {
    Assets,
    Console,
}

/// The whole editor, as an egui interface.
pub struct Editor {
    pub(crate) workspace: Workspace,
    /// The project's files, with a world to place them in.
    pub(crate) blank: Game,
    pub(crate) files: Vec<GamePath>,
    pub(crate) document: Document,
    pub(crate) stage: Stage,
    pub(crate) play: Option<Play>,
    /// Nodes of the game while it plays, and otherwise of the stage. The last is the one inspected.
    pub(crate) selection: Vec<NodeId>,
    /// Grows when nodes come or go or change in kind, and when anything at all does.
    pub(crate) structure: u64,
    pub(crate) revision: u64,
    pub(crate) log: Vec<Line>,
    pub(crate) tab: Tab,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) viewport: Viewport,
    pub(crate) tree: Tree,
    pub(crate) inspector: Inspector,
    pub(crate) assets: Assets,
    pub(crate) console: Console,
    /// The ids to select once the stage has caught up.
    to_select: Option<Vec<Arc<str>>>,
    watch: Option<files::Watch>,
    draft_due: Option<f64>,
    pub(crate) wants_exit: bool,
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Editor").field("workspace", &self.workspace).finish_non_exhaustive()
    }
}

impl Editor {
    /// Opens a scene, or else `main.scene`, or else the first that the project has.
    ///
    /// # Errors
    /// If the folder or that scene cannot be read.
    pub fn open(workspace: Workspace, scene: Option<GamePath>) -> Result<Self> {
        let (files, main): (_, GamePath) = (workspace.list(), "main.scene".parse().map_err(error)?);
        let first = files
            .iter()
            .find(|it| floptle_player::SceneFile::is_at(it))
            .filter(|_| !files.contains(&main));
        let (path, blank) = (scene.or(first.cloned()).unwrap_or(main), workspace.blank()?);
        let mut editor = Self {
            document: Document::open(&workspace, path)?,
            stage: Stage::new(blank.clone())?,
            workspace,
            blank,
            files,
            play: None,
            selection: Vec::new(),
            structure: 0,
            revision: 0,
            log: Vec::new(),
            tab: Tab::Assets,
            dialog: None,
            viewport: Viewport::default(),
            tree: Tree::default(),
            inspector: Inspector::default(),
            assets: Assets::default(),
            console: Console::default(),
            to_select: None,
            watch: None,
            draft_due: None,
            wants_exit: false,
        };
        editor.greet_document();
        Ok(editor)
    }

    /// The scene that is open.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The same, to change.
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.document
    }

    /// The game, while it is being played.
    pub fn session(&self) -> Option<&Session> {
        self.play.as_ref().map(|play| &play.session)
    }

    /// The nodes that the viewport shows: the game's while it is played, and otherwise the scene's.
    pub fn state(&self) -> &State {
        self.runtime().state()
    }

    /// The nodes of [`Self::state`] that are selected.
    pub fn selection(&self) -> &[NodeId] {
        &self.selection
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        self.play.as_ref().map_or(&self.stage.runtime, |play| &play.session.runtime)
    }

    pub(crate) fn runtime_mut(&mut self) -> &mut Runtime {
        self.play.as_mut().map_or(&mut self.stage.runtime, |play| &mut play.session.runtime)
    }

    pub(crate) fn note(&mut self, text: impl ToString) {
        self.log.push(Line::new(Level::Note, text));
    }

    /// Shows any error in the console.
    pub(crate) fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|why| self.complain(Line::new(Level::Error, why))).ok()
    }

    pub(crate) fn complain(&mut self, line: Line) {
        self.log.push(line);
        self.tab = Tab::Console;
    }

    /// Lays out and runs one frame, in all of `ui`.
    pub fn ui(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        if self.watch.is_none() {
            theme::apply(&ctx);
            self.watch = Some(files::Watch::start(&self.workspace.root, &ctx));
        }
        self.follow_files(&ctx);
        self.take_shortcuts(&ctx);
        self.advance_play(&ctx);
        self.catch_up(&ctx);

        let dock = theme::dock(ui);
        Panel::top("menus")
            .frame(theme::bar())
            .show_separator_line(false)
            .show(ui, |ui| self.menus(ui));
        Panel::left("tree")
            .frame(dock)
            .default_size(240.0)
            .size_range(150.0..=520.0)
            .show(ui, |ui| self.tree(ui));
        Panel::right("inspector")
            .frame(dock)
            .default_size(330.0)
            .size_range(260.0..=620.0)
            .show(ui, |ui| self.inspector(ui));
        Panel::bottom("drawer")
            .frame(dock)
            .resizable(true)
            .default_size(185.0)
            .size_range(60.0..=600.0)
            .show(ui, |ui| self.drawer(ui));
        if self.play.is_some() {
            Panel::bottom("timeline").frame(dock).show(ui, |ui| self.timeline(ui));
        }
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| self.viewport(ui));
        self.dialogs(&ctx);

        if !ctx.input(|it| it.pointer.any_down()) && !ctx.egui_wants_keyboard_input() {
            self.document.seal();
        }
        self.catch_up(&ctx);
        self.keep_draft(&ctx);
    }

    /// Has the stage show the document, with the same nodes selected and unfolded.
    fn catch_up(&mut self, ctx: &Context) {
        if self.play.is_some() {
            return;
        }
        let is_inner = |id: &Arc<str>| id.contains('/');
        let selected = self.to_select.take().unwrap_or_else(|| self.ids_of(&self.selection));
        let unfolded = self
            .document
            .has_changes()
            .then(|| self.ids_of(&Vec::from_iter(self.tree.unfolded.iter().copied())));
        let change = self.stage.update(&mut self.document);
        if change == Change::Nodes
            || self.selection.len() != selected.len()
            || self.ids_of(&self.selection) != selected
        {
            self.tree.unfolded.extend(
                unfolded
                    .into_iter()
                    .flatten()
                    .filter(is_inner)
                    .filter_map(|id| self.stage.node(&id)),
            );
            self.selection = selected.iter().filter_map(|id| self.stage.node(id)).collect();
        }
        self.structure += u64::from(change == Change::Nodes);
        if change != Change::Nothing {
            self.revision += 1;
            ctx.request_repaint();
        }
        self.stage.inbox.take().into_iter().for_each(|line| self.complain(line));
    }

    pub(crate) fn ids_of(&self, nodes: &[NodeId]) -> Vec<Arc<str>> {
        nodes.iter().filter_map(|&node| self.stage.id_of(node)).collect()
    }

    /// Selects nodes of the scene, by their ids in its file.
    pub fn select(&mut self, ids: Vec<Arc<str>>) {
        (self.to_select, self.tree.reveals, self.assets.selected) = (Some(ids), true, None);
    }

    /// Those of the selection that are inside no other.
    pub(crate) fn selected_tops(&self) -> Vec<NodeId> {
        let (state, all) =
            (self.state(), HashSet::<NodeId>::from_iter(self.selection.iter().copied()));
        let is_top = |node: &NodeId| {
            *node != state.root()
                && !state
                    .tree
                    .lineage(*node)
                    .skip(1)
                    .any(|it| all.contains(&it) && it != state.root())
        };
        self.selection.iter().copied().filter(is_top).collect()
    }

    fn keep_draft(&mut self, ctx: &Context) {
        let now = ctx.input(|it| it.time);
        let due = self.document.needs_draft().then(|| self.draft_due.unwrap_or(now + DRAFT_DELAY));
        self.draft_due = due.filter(|&due| now < due || ctx.input(|it| it.pointer.any_down()));
        match (due, self.draft_due) {
            (_, Some(_)) => ctx.request_repaint_after_secs(DRAFT_DELAY as f32),
            (Some(_), None) => {
                let written = self.document.write_draft();
                self.attempt(written);
            }
            _ => {}
        }
    }
}
