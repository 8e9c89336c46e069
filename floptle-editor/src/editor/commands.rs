//! What menus and shortcuts do.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::Editor;
use crate::gizmo::Mode;
use crate::panels::{Dialog, Naming};
use crate::picking;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    NewScene,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Deselect,
    Frame,
    DropToFloor,
    MakePrefab,
    Tool(Mode),
    Brush,
    Snap,
    Settings,
    Export,
    PlayProject,
    PlayScene,
    Pause,
    Stop,
    StepBack,
    StepOn,
}

use Command::*;

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const BARE: Modifiers = Modifiers::NONE;

/// One with Shift stands before the same without it, which would match too.
const SHORTCUTS: &[(Command, Modifiers, Key)] = &[
    (NewScene, CTRL, Key::N),
    (SaveAs, CTRL_SHIFT, Key::S),
    (Save, CTRL, Key::S),
    (Quit, CTRL, Key::Q),
    (Redo, CTRL_SHIFT, Key::Z),
    (Redo, CTRL, Key::Y),
    (Undo, CTRL, Key::Z),
    (Cut, CTRL, Key::X),
    (Copy, CTRL, Key::C),
    (Paste, CTRL, Key::V),
    (Duplicate, CTRL, Key::D),
    (Delete, BARE, Key::Delete),
    (SelectAll, CTRL, Key::A),
    (Deselect, BARE, Key::Escape),
    (Frame, BARE, Key::F),
    (DropToFloor, BARE, Key::PageDown),
    (Tool(Mode::Move), BARE, Key::W),
    (Tool(Mode::Turn), BARE, Key::E),
    (Tool(Mode::Scale), BARE, Key::R),
    (Brush, BARE, Key::B),
    (Snap, BARE, Key::Y),
    (PlayProject, BARE, Key::F5),
    (PlayScene, BARE, Key::F6),
    (Pause, BARE, Key::F7),
    (Stop, BARE, Key::F8),
    (StepBack, BARE, Key::Comma),
    (StepOn, BARE, Key::Period),
];

impl Command {
    pub(crate) fn name(self) -> &'static str {
        match self {
            NewScene => "New Scene…",
            Save => "Save",
            SaveAs => "Save As…",
            Quit => "Quit",
            Undo => "Undo",
            Redo => "Redo",
            Cut => "Cut",
            Copy => "Copy",
            Paste => "Paste",
            Duplicate => "Duplicate",
            Delete => "Delete",
            SelectAll => "Select All",
            Deselect => "Select Nothing",
            Frame => "Look at the Selection",
            DropToFloor => "Drop to the Floor",
            MakePrefab => "Save as a Prefab…",
            Tool(Mode::Move) => "Move",
            Tool(Mode::Turn) => "Turn",
            Tool(Mode::Scale) => "Scale",
            Brush => "Brush",
            Snap => "Snap",
            Settings => "Settings…",
            Export => "Export…",
            PlayProject => "Play",
            PlayScene => "Play Scene",
            Pause => "Pause",
            Stop => "Stop",
            StepBack => "Step Back",
            StepOn => "Step",
        }
    }

    pub(crate) fn shortcut(self, ctx: &Context) -> String {
        let own = SHORTCUTS.iter().find(|it| it.0 == self);
        own.map(|it| ctx.format_shortcut(&KeyboardShortcut::new(it.1, it.2))).unwrap_or_default()
    }
}

impl Editor {
    pub(crate) fn can(&self, command: Command) -> bool {
        let (is_editing, has_selection) = (self.play.is_none(), !self.selection.is_empty());
        match command {
            Undo | Redo => {
                is_editing && self.document.labels()[usize::from(command == Redo)].is_some()
            }
            Cut | Copy | Duplicate | Delete => is_editing && has_selection,
            MakePrefab => {
                is_editing
                    && matches!(&self.ids_of(&self.selected_tops())[..], [id] if !id.contains('/'))
            }
            NewScene | Paste | Brush => is_editing,
            DropToFloor => has_selection,
            Pause | Stop | StepBack | StepOn => !is_editing,
            _ => true,
        }
    }

    pub(super) fn take_shortcuts(&mut self, ctx: &Context) {
        let is_flying = ctx.input(|it| it.pointer.secondary_down());
        let is_taken = ctx.egui_wants_keyboard_input()
            || is_flying
            || self.play.as_ref().is_some_and(|it| it.has_input());
        for &(command, modifiers, key) in
            SHORTCUTS.iter().filter(|_| self.dialog.is_none()).collect::<Vec<_>>()
        {
            let is_free = !is_taken
                || matches!(command, Save | Quit | PlayProject | PlayScene | Pause | Stop);
            if is_free && command != Paste && ctx.input_mut(|it| it.consume_key(modifiers, key)) {
                self.perform(command, ctx);
            }
        }
        for event in ctx.input(|it| it.events.clone()).into_iter().filter(|_| !is_taken) {
            match event {
                _ if self.dialog.is_some() => {}
                Event::Copy => self.perform(Copy, ctx),
                Event::Cut => self.perform(Cut, ctx),
                Event::Paste(text) if self.can(Paste) => self.paste(&text),
                _ => {}
            }
        }
    }

    fn paste(&mut self, text: &str) {
        self.document.seal();
        let tops = self.document.paste(text);
        self.select(tops);
    }

    pub(crate) fn perform(&mut self, command: Command, ctx: &Context) {
        if !self.can(command) {
            return;
        }
        self.document.seal();
        let tops = self.ids_of(&self.selected_tops());
        let naming = |naming, name: &str| Some(Dialog::Name(naming, name.into(), None));
        match command {
            NewScene => self.dialog = naming(Naming::NewScene, "scenes/new.scene"),
            Save => _ = self.save(),
            SaveAs => self.dialog = naming(Naming::SaveAs, self.document.path().as_str()),
            Quit => self.ask_to_leave(None),
            Undo => self.document.undo(),
            Redo => self.document.redo(),
            Cut => [Copy, Delete].into_iter().for_each(|part| self.perform(part, ctx)),
            Copy => ctx.copy_text(self.document.copy(&tops)),
            Paste => ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Duplicate => self.paste(&self.document.copy(&tops)),
            Delete => self.document.delete(&tops),
            SelectAll => self.selection = self.state().tree.children(self.state().root()).collect(),
            Deselect => (self.selection, self.viewport.is_brushing) = (Vec::new(), false),
            Frame => {
                let all = [self.state().root()];
                let extent = picking::extent(
                    self.state(),
                    if self.selection.is_empty() { &all } else { &self.selection },
                );
                extent.into_iter().for_each(|extent| self.viewport.camera.frame(extent));
            }
            DropToFloor => self.drop_selection(),
            MakePrefab => {
                let name = self
                    .selected_tops()
                    .first()
                    .map(|&it| self.state().tree[it].name.to_lowercase().replace(' ', "-"));
                self.dialog = naming(
                    Naming::Prefab(tops[0].clone()),
                    &format!("prefabs/{}.scene", name.unwrap_or_default()),
                );
            }
            Tool(mode) => (self.viewport.mode, self.viewport.is_brushing) = (mode, false),
            Brush => self.viewport.is_brushing ^= true,
            Snap => self.viewport.snaps ^= true,
            Settings => self.dialog = Some(Dialog::Settings),
            Export => self.dialog = Some(Dialog::Export),
            PlayProject | PlayScene => self.start_play(command == PlayScene, None),
            Stop => self.stop_play(),
            Pause | StepBack | StepOn => {
                self.play.iter_mut().for_each(|play| play.control(command))
            }
        }
    }
}
