//! An editor on a project of its own, and the hands that work it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{By, NodeT, Queryable};
use floptle_editor::{Editor, Workspace};
use floptle_player::sim::{NodeId, Value};
use glam::DVec3;
use tempfile::TempDir;

pub(crate) const FLOOR: &str = "floptleScene = 1\n\n[node.floor]\nname = \"Floor\"\nshape = \"box\"\npos = [0, -0.5, 0]\nscale = [20, 1, 20]\n";

pub(crate) struct User {
    pub(crate) harness: Harness<'static, Editor>,
    folder: TempDir,
}

fn start(folder: &TempDir) -> Harness<'static, Editor> {
    let editor = Editor::open(Workspace::new(folder.path()), None).unwrap();
    let builder = Harness::builder()
        .with_size([1440.0, 1100.0])
        .with_step_dt(1.0 / 60.0)
        .with_accessibility_check(false);
    let mut harness =
        builder.with_max_steps(400).build_ui_state(|ui, editor: &mut Editor| editor.ui(ui), editor);
    harness.run_steps(4);
    harness.state_mut().look(DVec3::new(6.0, 8.0, 12.0), DVec3::ZERO);
    harness.run_steps(2);
    harness
}

impl User {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in
            [("floptle.toml", "id = \"test-1\"\ntitle = \"Test\" # kept\n")].iter().chain(files)
        {
            let file = folder.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        Self { harness: start(&folder), folder }
    }

    /// With nothing done on the way out, as after a crash.
    pub(crate) fn restart(&mut self) {
        self.harness = start(&self.folder);
    }

    pub(crate) fn editor(&self) -> &Editor {
        self.harness.state()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// The scene as it would be saved.
    pub(crate) fn text(&self) -> String {
        self.editor().document().text()
    }

    pub(crate) fn settle(&mut self) {
        self.harness.run_steps(4);
    }

    #[track_caller]
    pub(crate) fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(
                began.elapsed() < Duration::from_secs(30),
                "it never happened: {:#?}",
                self.editor().console()
            );
            self.harness.step();
            std::thread::sleep(Duration::from_millis(2));
        }
        self.settle();
    }

    pub(crate) fn has_said(&self, part: &str) -> bool {
        self.editor().console().iter().any(|line| line.contains(part))
    }

    pub(crate) fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    /// The last button that ends with this.
    #[track_caller]
    pub(crate) fn button(&self, name: &str) -> Pos2 {
        let is_it = |label: String| label.trim_end().ends_with(name);
        let is_button = |role| ![Role::Label, Role::TreeItem, Role::TextRun].contains(&role);
        let found = self
            .harness
            .query_all(
                By::new().predicate(|it| is_button(it.role()) && it.label().is_some_and(is_it)),
            )
            .last();
        found.unwrap_or_else(|| panic!("there is no {name}")).rect().center()
    }

    #[track_caller]
    pub(crate) fn row(&self, name: &str) -> Pos2 {
        self.harness.get_all_by_role_and_label(Role::TreeItem, name).last().unwrap().rect().center()
    }

    #[track_caller]
    pub(crate) fn click(&mut self, name: &str) {
        self.click_at(self.button(name), Modifiers::NONE);
    }

    #[track_caller]
    pub(crate) fn select(&mut self, name: &str) {
        self.click_at(self.row(name), Modifiers::NONE);
    }

    pub(crate) fn click_at(&mut self, pos: Pos2, modifiers: Modifiers) {
        self.stroke(&[pos], modifiers);
        // Or else the next would be a double click.
        self.harness.run_steps(20);
    }

    pub(crate) fn drag(&mut self, from: Pos2, to: Pos2) {
        self.stroke(
            &Vec::from_iter((0..=8_u8).map(|step| from.lerp(to, f32::from(step) / 8.0))),
            Modifiers::NONE,
        );
    }

    pub(crate) fn stroke(&mut self, path: &[Pos2], modifiers: Modifiers) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers,
        };
        let moves = path[1..].iter().map(|&pos| Event::PointerMoved(pos));
        let start = [Event::PointerMoved(path[0]), button(path[0], true)];
        for event in start.into_iter().chain(moves).chain([button(path[path.len() - 1], false)]) {
            self.harness.event_modifiers(event, modifiers);
            self.harness.step();
        }
        self.settle();
    }

    pub(crate) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Over all that the focused field holds.
    pub(crate) fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Types in a field of the inspector, or in one part of a vector.
    #[track_caller]
    pub(crate) fn fill(&mut self, label: &str, part: usize, text: &str) {
        let mut fields = self
            .harness
            .query_all_by_label(label)
            .filter(|it| it.accesskit_node().role() != Role::Label);
        let field =
            fields.nth(part).unwrap_or_else(|| panic!("there is no field {label}")).rect().center();
        drop(fields);
        self.click_at(field, Modifiers::NONE);
        self.enter(text);
    }

    pub(crate) fn on_screen(&self, point: [f64; 3]) -> Pos2 {
        self.editor().project(point.into()).unwrap()
    }

    pub(crate) fn all(&self, name: &str) -> Vec<NodeId> {
        self.editor().state().tree.iter().filter(|it| &*it.1.name == name).map(|it| it.0).collect()
    }

    #[track_caller]
    pub(crate) fn place_of(&self, name: &str) -> DVec3 {
        self.editor().state().tree.world_matrix(self.all(name)[0]).translation
    }

    #[track_caller]
    pub(crate) fn field(&self, name: &str, component: &str, field: &str) -> Value {
        self.editor().state().get_named(self.all(name)[0], component, field).unwrap()
    }

    pub(crate) fn selected(&self) -> Vec<&str> {
        self.editor().selection().iter().map(|&it| &*self.editor().state().tree[it].name).collect()
    }
}

pub(crate) fn knight() -> Vec<u8> {
    std::fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../floptle-cli/templates/dungeon/art/knight.glb"
    ))
    .unwrap()
}
