//! Starts, paces and stops the game.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use egui::Context;
use floptle_fs::GamePath;
use floptle_player::desktop::{self, Gamepads};
use floptle_player::{Event, Game, Options, Replay, Request, TICKS_PER_SECOND};

use super::{Command, Editor, Tab};
use crate::log::Level;
use crate::{Error, Result, Session, error};

/// How much of a frame seeking may take.
const SEEKING: Duration = Duration::from_millis(25);
/// A frame catches up at most this many ticks.
const MOST_TICKS: f64 = 6.0;

pub(crate) struct Play {
    pub(crate) session: Session,
    pub(crate) is_running: bool,
    /// Whether it is seen through the editor's camera.
    pub(crate) is_free: bool,
    /// For the next new tick.
    pub(crate) input: Vec<Event>,
    /// The screen, as the game was last told.
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) wants_lock: bool,
    pub(crate) is_locked: bool,
    /// The scene that it started in, unless that was the project's own.
    scene: Option<GamePath>,
    pads: Option<Gamepads>,
    ticks_due: f64,
    /// The tick and the revision of the session that were last shown.
    shown: (u64, u64),
}

impl Play {
    /// Whether keys and the pointer go to the game.
    pub(crate) fn has_input(&self) -> bool {
        self.is_running && !self.is_free && self.session.tick() == self.session.end()
    }

    pub(crate) fn seek(&mut self, tick: u64) {
        self.is_running = false;
        self.session.seek(tick);
    }

    pub(crate) fn take_over(&mut self) {
        self.session.take_over();
        (self.is_running, self.is_free, self.size) = (true, false, None);
        self.input = vec![Event::FocusLost];
    }

    pub(super) fn control(&mut self, command: Command) {
        self.is_running = command == Command::Pause && !self.is_running;
        match command {
            Command::StepBack => self
                .session
                .seek(self.session.goal().unwrap_or(self.session.tick()).saturating_sub(1)),
            Command::StepOn => _ = self.session.play(&mut self.input),
            // Keys that go up meanwhile are not seen.
            _ if self.session.tick() == self.session.end() => self.input.push(Event::FocusLost),
            _ => {}
        }
    }

    fn advance(&mut self, seconds: f64) {
        let has_input = self.has_input();
        let mut unheard = Vec::new();
        self.pads
            .iter_mut()
            .for_each(|pads| pads.poll(if has_input { &mut self.input } else { &mut unheard }));
        if self.session.work(SEEKING) && self.is_running {
            self.ticks_due =
                (self.ticks_due + seconds * f64::from(TICKS_PER_SECOND)).min(MOST_TICKS);
            while self.ticks_due > 0.99 && self.is_running {
                self.ticks_due -= 1.0;
                let was_past = self.session.tick() < self.session.end();
                self.is_running = self.session.play(&mut self.input);
                if was_past && self.session.tick() == self.session.end() {
                    self.input.push(Event::FocusLost);
                }
            }
        }
        self.session.runtime.set_silent(!self.is_running);
        for request in self.session.runtime.take_requests() {
            if let Request::LockPointer(is_wanted) = request {
                self.wants_lock = is_wanted;
            }
        }
    }
}

impl Editor {
    pub(crate) fn game(&self, scene: Option<&GamePath>) -> Result<Game> {
        match (scene, self.workspace.load()) {
            (None, loaded) => Ok(loaded?.game),
            (Some(scene), _) => {
                Game::of_script(self.workspace.blank()?.files, scene.clone()).map_err(error)
            }
        }
    }

    /// Plays the project with a recording as its past, stopped at the start of that.
    pub fn open_replay(&mut self, replay: Arc<Replay>) {
        self.start_play(false, Some(replay));
    }

    pub(super) fn start_play(&mut self, is_this_scene: bool, replay: Option<Arc<Replay>>) {
        self.stop_play();
        if (is_this_scene || self.document.is_unsaved()) && !self.save() {
            return;
        }
        let (scene, is_running) =
            (is_this_scene.then(|| self.document.path().clone()), replay.is_none());
        let mut options = Options::real_time(desktop::random_seed());
        (options.size, options.languages, options.replay) =
            (self.viewport.pixels, desktop::languages(), replay);
        let session = self.game(scene.as_ref()).and_then(|game| Session::new(game, options, true));
        if let Some(session) = self.attempt(session) {
            let mut input = Vec::new();
            let (pads, size) =
                (Gamepads::open(&mut input), Some(self.viewport.pixels).filter(|_| is_running));
            self.to_select = Some(self.ids_of(&self.selection));
            let (wants_lock, is_locked, is_free, ticks_due, shown) =
                (false, false, false, 0.0, (u64::MAX, 0));
            self.play = Some(Play {
                session,
                is_running,
                is_free,
                input,
                size,
                wants_lock,
                is_locked,
                scene,
                pads,
                ticks_due,
                shown,
            });
            self.change_worlds();
        }
    }

    pub(super) fn stop_play(&mut self) {
        if let Some(play) = self.play.take() {
            let lines = play.session.lines.into_iter();
            self.log.extend(lines.map(|line| crate::log::Line { tick: None, ..line }));
            self.change_worlds();
        }
    }

    /// A node of the one world means nothing in the other.
    fn change_worlds(&mut self) {
        (self.selection, self.tree.unfolded, self.viewport.drag) = Default::default();
        (self.structure, self.revision, self.viewport.is_brushing) =
            (self.structure + 1, self.revision + 1, false);
        (self.tree.reveals, self.viewport.has_navmesh) = (true, false);
    }

    /// A fault of the engine's own ends the game, and spares the scene.
    fn guarding(&mut self, work: impl FnOnce(&mut Play) -> Result<()>) {
        match self.play.as_mut().map(|play| catch_unwind(AssertUnwindSafe(|| work(play)))) {
            Some(Ok(outcome)) => _ = self.attempt(outcome),
            Some(Err(_)) => {
                self.stop_play();
                self.attempt::<()>(Err(Error(
                    "the game stopped because of a fault in its engine".into(),
                )));
            }
            None => {}
        }
    }

    pub(super) fn advance_play(&mut self, ctx: &Context) {
        let known = self.session().map_or(0, |session| session.lines.len());
        self.guarding(|play| {
            play.advance(ctx.input(|it| it.stable_dt).into());
            Ok(())
        });
        let Some(play) = &mut self.play else { return };
        if play.session.lines.iter().skip(known).any(|line| line.level == Level::Error) {
            self.tab = Tab::Console;
        }
        if play.is_running || play.session.goal().is_some() {
            ctx.request_repaint();
        }
        let (now, tree) =
            ((play.session.tick(), play.session.revision), &play.session.runtime.state().tree);
        let before = std::mem::replace(&mut play.shown, now);
        if before != now {
            self.selection.retain(|&node| tree.get(node).is_some());
            self.revision += 1;
            // While it runs, the lists of nodes are made only twice a second.
            self.structure += u64::from(!play.is_running || before.0 / 30 != now.0 / 30);
        }
    }

    pub(super) fn follow_in_play(&mut self, changed: &[GamePath]) {
        let Some(play) = &self.play else { return };
        let (game, watched) = (
            self.game(play.scene.as_ref()),
            self.selection.last().copied().filter(|_| !play.is_running),
        );
        self.guarding(|play| play.session.follow(game?, changed, watched));
    }

    /// Writes the run up to this tick as a replay in `tests/`.
    pub(crate) fn save_as_test(&mut self, name: &str) -> Result<()> {
        let Some(play) = &self.play else { return Ok(()) };
        if play.scene.is_some() {
            return Err(Error(
                "a test starts as the project does; use Play and not Play Scene".into(),
            ));
        }
        let text = play.session.replay_so_far(self.game(None)?)?;
        let path = self.new_file(name, "replay", &text)?;
        self.note(format!("Wrote {path}, which `floptle test` plays."));
        Ok(())
    }
}
