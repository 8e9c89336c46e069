//! A game being played.

mod hosting;
mod options;
mod reload;
mod sound;
mod tick;

use std::time::Duration;

use floptle_fs::{Clock, GamePath, MemoryStore};
use floptle_luau::{Allocation, Fault, FaultKind, Host, Location, Settings, mlua};

pub use options::{Options, Pace, Phase};

use crate::assets::Assets;
use crate::digest::Hasher;
use crate::game::Opening;
use crate::online::{Link, Online};
use crate::replay::{Recorder, Start, Tick};
use crate::save::Saves;
use crate::scripts::{self, ProjectModules, Scripts, TimerRunner};
use crate::timestep::Timestep;
use crate::world::{Params, Surroundings, WantedModel, WantedScript, World};
use crate::{Digest, Event, Game, Overlay, Platform, Request, Stage, StartError, api};

/// How long a frame may spend loading, behind the loading screen and during play.
const LOADING_BUDGET: Duration = Duration::from_millis(12);
const PLAYING_BUDGET: Duration = Duration::from_millis(4);

/// After this many frames behind a loading screen, what a person does is not meant for the game.
const NOTICED_WAIT: u32 = 15;

/// A game being played. The host owns the loop, and calls [`Runtime::frame`].
pub struct Runtime {
    /// What the host shows over the game.
    pub overlay: Overlay,
    scripts: Scripts,
    timers: TimerRunner,
    host: Host<World>,
    stage: Stage,
    options: Options,
    clock: Box<dyn Clock>,
    speaker: Option<floptle_audio::Speaker>,
    link: Link,
    timestep: Timestep,
    /// Input that no tick has seen yet.
    events: Vec<Event>,
    /// False while a scene waits for what its `start` asked for.
    is_open: bool,
    /// A model that is shown with no script.
    exhibit: Option<GamePath>,
    /// Whether a scene has opened and taken no tick yet, and whether the screen is still busy with it.
    is_fresh: bool,
    is_warming: bool,
    frames_waited: u32,
    is_typing: bool,
    cursor: &'static str,
    has_failed: bool,
    recording: Option<Recorder>,
    unfinished_tick: Option<Tick>,
    has_diverged: bool,
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime")
            .field("phase", &self.phase())
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}

impl Runtime {
    /// Runs the main script's top level and its `start`, which begin the loading.
    ///
    /// # Errors
    /// If the main script fails and leaves nothing running.
    pub fn new(game: Game, platform: Platform, options: Options) -> Result<Self, StartError> {
        let Platform { console, spawn, clock, speaker, store, is_web, network, libraries } =
            platform;
        let (mut saves, complaints) = match &options.replay {
            Some(replay) => {
                (Saves::holding(replay.start.saves(), Box::new(MemoryStore::default())), Vec::new())
            }
            None => Saves::open(store),
        };
        saves.id.clone_from(&game.manifest.id);
        let network = if options.replay.is_none() { network } else { Default::default() };
        let link = Link::open(network, &game, saves.store_mut(), clock.now());
        let start = match &options.replay {
            Some(replay) => replay.start.clone(),
            None => {
                Start::new(&options, is_web, game.manifest.vectors, &saves.values, link.standing())
            }
        };
        // An earlier release's replay may start in any script, and touches nothing real.
        let find = if options.replay.is_some() { Game::find_script } else { Game::find_scene };
        let scene = start.scene.as_ref().map(|name| find(&game, name)).transpose()?;
        // A page's memory is small and never shrinks.
        let assets = Assets::new(&game, spawn, is_web);
        let (size, quality) = (start.size, start.quality.unwrap_or(game.manifest.quality));
        let (online, is_web) = (Online::new(start.account), start.is_web);
        let around = Surroundings { assets, saves, console, online, is_web, size, quality };
        let settings =
            Settings { vectors: start.vectors(), seed: start.seed(), ..Settings::default() };
        let mut host = Host::new(World::new(&game.manifest, around), settings)?;
        host.on_print(World::print);
        host.set_modules(ProjectModules);
        api::install(&mut host, libraries)?;
        for complaint in complaints {
            host.report(Fault::new(FaultKind::Warning, Location::default(), complaint));
        }

        let recording = options.records.then(|| Recorder::new(&start));
        let mut runtime = Self {
            overlay: Overlay::default(),
            scripts: Scripts::default(),
            timers: TimerRunner::new(&mut host)?,
            host,
            stage: Stage::new(game.manifest.title),
            options,
            clock,
            speaker,
            link,
            timestep: Timestep::default(),
            events: Vec::new(),
            is_open: false,
            exhibit: None,
            is_fresh: false,
            is_warming: false,
            frames_waited: 0,
            is_typing: false,
            cursor: "default",
            has_failed: false,
            recording,
            unfinished_tick: Some(Tick::default()),
            has_diverged: false,
        };
        runtime.begin(game.opening, scene)?;
        Ok(runtime)
    }

    fn begin(&mut self, opening: Opening, scene: Option<GamePath>) -> Result<(), StartError> {
        let unsaved = self.recorded_tick(0).map(|tick| tick.unsaved.clone());
        let world = self.host.world_mut();
        world.saves.failures = unsaved.unwrap_or_default();
        match opening {
            Opening::Script(path) => {
                world.assets.files.open(&path)?;
                self.ask_for_scene(path);
            }
            Opening::Model(path) => self.exhibit = Some(path),
        }
        self.show_exhibit();
        let is_dead = !self.begin_next_scene() && !scripts::any_alive(&self.host);
        if let Some(scene) = scene.filter(|scene| !is_dead && Some(scene) != self.scripts.scene()) {
            self.ask_for_scene(scene);
        }
        // A main script that only picks the first scene should not show an empty one first.
        self.begin_next_scene();
        self.report_faults(is_dead).map_or(Ok(()), |fault| Err(StartError::Script(fault)))
    }

    fn ask_for_scene(&mut self, path: GamePath) {
        let world = self.host.world_mut();
        let (node, params) = (world.tree.root(), Params::Value(mlua::Nil));
        world.pending.scene =
            Some(WantedScript { node, path, params, asked_at: Location::default() });
    }

    fn show_exhibit(&mut self) {
        let (Some(path), world) = (&self.exhibit, self.host.world_mut()) else { return };
        let (node, asked_at) = (world.tree.root(), Location::default());
        world.give_model(
            path,
            WantedModel { node, is_level: false, loaded: None, asked_at, hidden_at: None },
        );
        self.is_open = false;
    }

    /// Does one frame's work, and never blocks: some loading, then the ticks that are due. `now`
    /// is the host's time, from any starting point, and `input` is what has happened since the
    /// last frame.
    ///
    /// # Errors
    /// If the opening scene cannot be loaded. Do not call it again.
    pub fn frame(
        &mut self,
        now: Duration,
        input: impl IntoIterator<Item = Event>,
    ) -> Result<Phase, StartError> {
        self.events.extend(input);
        self.frames_waited =
            if self.has_opened() { 0 } else { self.frames_waited.saturating_add(1) };
        if self.frames_waited > 0 {
            self.speaker.iter_mut().for_each(floptle_audio::Speaker::carry_on);
        }
        if self.frames_waited > NOTICED_WAIT && self.options.pace == Pace::RealTime {
            Event::drop_spent(&mut self.events);
        }
        self.serve_link();
        let is_lockstep = self.options.pace == Pace::Lockstep;
        let is_playing = self.is_open && !is_lockstep && self.host.world().app.loading.is_none();
        let assets = &mut self.host.world_mut().assets;
        if assets.is_working(|_| true) {
            let deadline =
                self.clock.now() + if is_playing { PLAYING_BUDGET } else { LOADING_BUDGET };
            assets.work(&mut || self.clock.now() < deadline);
        }

        if self.is_warming {
            self.timestep = Timestep::default();
        } else if self.is_open {
            let due = match is_lockstep {
                true if self.keeps_real_time() => self.timestep.advance(self.clock.now()).min(1),
                true => 1,
                false => self.timestep.advance(now),
            };
            for _ in 0..due {
                if self.can_tick() {
                    self.tick();
                }
            }
        } else if !assets.is_working(|_| true) {
            self.timestep = Timestep::default();
            self.open()?;
        }
        self.pass_on_save_file();
        self.stage.forget_removed(self.host.world_mut());
        let phase = self.phase();
        if matches!(phase, Phase::Still | Phase::Quit) {
            self.link = Link::default();
        }
        Ok(phase)
    }

    fn serve_link(&mut self) {
        self.link.serve(self.host.world_mut(), &*self.clock);
    }

    fn can_tick(&self) -> bool {
        let assets = &self.host.world().assets;
        let is_waiting = match self.recorded_tick(self.ticks() + 1) {
            Some(_) => assets.is_working(self.loads_due_at(self.ticks() + 1)),
            None => self.options.pace == Pace::Lockstep && assets.is_working(|_| true),
        };
        self.is_open && !is_waiting && !matches!(self.phase(), Phase::Still | Phase::Quit)
    }

    /// Where the game stands.
    pub fn phase(&self) -> Phase {
        let world = self.host.world();
        let ends = [self.options.ticks, self.options.replay.as_ref().map(|replay| replay.ticks())];
        match world.app.loading {
            None if !self.is_open => Phase::Loading(world.assets.progress()),
            Some(progress) if !self.is_open => Phase::Loading(progress),
            _ if world.app.has_quit => Phase::Quit,
            _ if self.is_warming => Phase::Loading(1.0),
            _ if ends.into_iter().flatten().any(|last| world.tick >= last) => Phase::Still,
            Some(progress) => Phase::Loading(progress),
            None => Phase::Running,
        }
    }

    /// The game as it should be drawn now on a screen of `size` pixels: between its last two
    /// ticks, if it is playing live.
    pub fn stage(&mut self, size: [u32; 2]) -> &mut Stage {
        let phase = self.phase();
        let is_live = self.options.pace == Pace::RealTime && phase == Phase::Running;
        let fraction = if is_live { self.timestep.fraction() } else { 1.0 };
        let held = self.host.world().app.loading;
        let loading = if let Phase::Loading(progress) = phase { Some(progress) } else { held };
        self.stage.update(self.host.world_mut(), fraction);
        self.stage.paint(self.host.world(), size, loading, &self.overlay);
        &mut self.stage
    }

    #[cfg(test)]
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn as_drawn(&self) -> (&floptle_render::Scene, &World, f64) {
        (&self.stage.scene, self.host.world(), self.timestep.fraction())
    }

    /// What the game has asked of its host since the last call.
    pub fn take_requests(&mut self) -> Vec<Request> {
        let world = self.host.world_mut();
        let cursor = if world.ui.is_hovering { "pointer" } else { world.app.cursor };
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            world.ask(Request::Cursor(cursor));
        }
        if std::mem::replace(&mut self.is_typing, world.ui.is_typing) != world.ui.is_typing {
            world.ask(Request::Keyboard(world.ui.is_typing));
        }
        std::mem::take(&mut world.app.requests)
    }

    /// The text that has been recorded since the last call. Joined, the pieces are a
    /// [`Replay`](crate::Replay).
    pub fn take_recording(&mut self) -> String {
        self.recording.as_mut().map(Recorder::take).unwrap_or_default()
    }

    /// A hash of transforms, poses, bodies, timers, sounds, random state and printed text.
    pub fn digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        self.host.world().hash(&mut hasher);
        hasher.count(self.host.random_state());
        hasher.finish()
    }

    /// How it was started.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// How many ticks have been taken.
    pub fn ticks(&self) -> u64 {
        self.host.world().tick
    }

    /// Where the first node of this name is in the world, for a host's own tests and tools.
    pub fn position_of(&self, name: &str) -> Option<[f64; 3]> {
        let tree = &self.host.world().tree;
        let node = tree.family(tree.root()).find(|&id| &*tree[id].name == name)?;
        Some(tree.world_matrix(node).translation.into())
    }

    /// Whether no script will ever run again.
    pub fn is_idle(&self) -> bool {
        self.is_open && !self.host.world().assets.is_expecting() && !scripts::any_alive(&self.host)
    }

    /// Whether there has been an error. Warnings do not count.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Every error and warning so far, with how often it has happened.
    pub fn faults(&self) -> Vec<Fault> {
        self.host.faults()
    }

    /// Reports an error that the host met, as the game's own are.
    pub fn report(&mut self, message: impl Into<String>) {
        self.host.report(Fault::new(FaultKind::Error, Location::default(), message));
        self.report_faults(false);
    }

    /// What each script has allocated since the last call. The first call starts the counting.
    pub fn take_allocations(&mut self) -> Vec<Allocation> {
        self.host.track_allocations(true);
        self.host.take_allocations()
    }

    /// The size of the scripts' heap in bytes, garbage included.
    pub fn script_bytes(&self) -> usize {
        self.host.heap_bytes()
    }
}
