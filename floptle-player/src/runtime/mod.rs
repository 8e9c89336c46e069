//! A game being played.

mod sound;

use std::time::Duration;

use floptle_fs::Clock;
use floptle_luau::{Allocation, Fault, FaultKind, Host, Location, Settings};

use crate::assets::Assets;
use crate::digest::Hasher;
use crate::game::Opening;
use crate::scripts::{self, ProjectModules, Scripts};
use crate::timestep::{DT, Timestep};
use crate::world::{NodeId, Playing, WantedScript, World};
use crate::{Digest, Event, Game, Platform, Stage, StartError, api};

/// How long a frame may spend loading, behind the loading screen and during play.
const LOADING_BUDGET: Duration = Duration::from_millis(20);
const PLAYING_BUDGET: Duration = Duration::from_millis(4);

/// How a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// When ticks are taken.
    pub pace: Pace,
    /// Holds the game still after this many ticks.
    pub ticks: Option<u64>,
    /// Where `math.random` starts.
    pub seed: u64,
}

/// When ticks are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Sixty in each second that passes, whether or not loads have ended.
    RealTime,
    /// One a frame, once every load has ended, so that each run is the same.
    Lockstep,
}

impl Options {
    /// For a person to play.
    pub fn real_time(seed: u64) -> Self {
        Self { pace: Pace::RealTime, ticks: None, seed }
    }

    /// The same run every time, on every platform.
    pub fn lockstep(ticks: impl Into<Option<u64>>) -> Self {
        Self { pace: Pace::Lockstep, ticks: ticks.into(), seed: 0 }
    }

    /// The same, held still after `ticks`.
    #[must_use]
    pub fn with_ticks(self, ticks: Option<u64>) -> Self {
        Self { ticks, ..self }
    }
}

/// Where a game stands after a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// This part, from 0 to 1, of what its opening scene needs has loaded.
    Loading(f32),
    /// It is playing.
    Running,
    /// It has taken its [`Options::ticks`].
    Still,
    /// A script has called `app.quit`.
    Quit,
}

/// A game being played. The host owns the loop, and calls [`Runtime::frame`].
pub struct Runtime {
    host: Host<World>,
    scripts: Scripts,
    stage: Stage,
    options: Options,
    clock: Box<dyn Clock>,
    speaker: Option<floptle_audio::Speaker>,
    timestep: Timestep,
    /// Input that no tick has seen yet.
    events: Vec<Event>,
    is_open: bool,
    /// The node of a model that is shown with no script.
    exhibit: Option<NodeId>,
    has_failed: bool,
}

impl Runtime {
    /// Runs the main script's top level and its `start`, which begin the loading.
    ///
    /// # Errors
    /// If the main script fails and leaves nothing running.
    pub fn new(game: Game, platform: Platform, options: Options) -> Result<Self, StartError> {
        let Platform { console, spawn, clock, speaker, is_web } = platform;
        let world = World::new(Assets::new(game.files, spawn), console, is_web);
        let settings =
            Settings { vectors: game.manifest.vectors, seed: options.seed, ..Settings::default() };
        let mut host = Host::new(world, settings)?;
        host.on_print(World::print);
        host.set_modules(ProjectModules);
        api::install(&mut host)?;

        let mut runtime = Self {
            host,
            scripts: Scripts::default(),
            stage: Stage::default(),
            options,
            clock,
            speaker,
            timestep: Timestep::default(),
            events: Vec::new(),
            is_open: false,
            exhibit: None,
            has_failed: false,
        };
        runtime.stage.effects.retro_height = game.manifest.retro_height;
        runtime.begin(game.opening)?;
        Ok(runtime)
    }

    fn begin(&mut self, opening: Opening) -> Result<(), StartError> {
        let world = self.host.world_mut();
        let (node, asked_at) = (world.tree.root(), Location::default());
        match opening {
            Opening::Script(path) => {
                world.assets.files.open(&path)?;
                world.pending.scripts.push(WantedScript { node, path, asked_at });
            }
            Opening::Model(path) => {
                world.give_model(node, path, &asked_at);
                self.exhibit = Some(node);
            }
        }
        let is_dead = !self.scripts.settle(&mut self.host) && !scripts::any_updates(&self.host);
        self.report_faults(is_dead).map_or(Ok(()), |fault| Err(StartError::Script(fault)))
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
        let is_lockstep = self.options.pace == Pace::Lockstep;
        let budget = if self.is_open && !is_lockstep { PLAYING_BUDGET } else { LOADING_BUDGET };
        let assets = &mut self.host.world_mut().assets;
        if assets.is_working() {
            let deadline = self.clock.now() + budget;
            assets.work(&mut || self.clock.now() < deadline);
        }

        if assets.is_working() && (is_lockstep || !self.is_open) {
            return Ok(if self.is_open {
                Phase::Running
            } else {
                Phase::Loading(assets.progress())
            });
        } else if !self.is_open {
            self.open()?;
        } else if self.phase() == Phase::Running {
            let due = if is_lockstep { 1 } else { self.timestep.advance(now) };
            for _ in 0..due {
                if self.phase() == Phase::Running {
                    self.listen();
                    self.tick();
                }
            }
        }
        self.stage.forget_removed(self.host.world_mut());
        Ok(self.phase())
    }

    fn phase(&self) -> Phase {
        let world = self.host.world();
        if world.has_quit {
            Phase::Quit
        } else if self.options.ticks.is_some_and(|last| world.tick >= last) {
            Phase::Still
        } else {
            Phase::Running
        }
    }

    /// Puts what has loaded on the stage. A game with a hole in its first scene does not start.
    fn open(&mut self) -> Result<(), StartError> {
        self.is_open = true;
        let is_whole = self.deliver_assets();
        let world = self.host.world_mut();
        if let Some((node, model)) =
            self.exhibit.and_then(|n| Some((n, world.tree[n].model.clone()?)))
        {
            world.camera.frame(model.bounds(), world.tick);
            if let Some(clip) = model.clips().first() {
                drop(world.play(node, clip.name(), Playing::default(), Location::default));
            }
        }
        self.scripts.settle(&mut self.host);
        self.report_faults(!is_whole).map_or(Ok(()), |fault| Err(StartError::Asset(fault)))
    }

    fn tick(&mut self) {
        let world = self.host.world_mut();
        world.tick += 1;
        world.sounds.hear(&self.events);
        world.input.begin_tick(self.events.drain(..));
        let seconds = world.tick as f64 * DT;
        self.host.set_clock(seconds);
        self.deliver_assets();
        self.host.world_mut().sounds.count_beats();

        self.host.call_all("update", DT);
        self.scripts.settle(&mut self.host);
        self.host.world_mut().animate();
        self.host.call_all("lateUpdate", DT);
        self.scripts.settle(&mut self.host);
        self.play_sounds();
        self.report_faults(false);
    }

    /// Returns whether every load that has ended gave an asset.
    fn deliver_assets(&mut self) -> bool {
        let arrivals = self.host.world_mut().assets.take_arrivals();
        for arrival in &arrivals {
            if let Err(error) = &arrival.asset {
                self.host.report(Fault::new(FaultKind::Load, arrival.asked_at.clone(), error));
            }
            self.host.world_mut().receive_model(arrival);
            self.host.world_mut().receive_sound(arrival);
        }
        arrivals.iter().all(|arrival| arrival.asset.is_ok())
    }

    /// Sends new faults to the console, but for the first error if that `is_fatal`.
    fn report_faults(&mut self, is_fatal: bool) -> Option<Box<Fault>> {
        let mut faults = self.host.take_faults();
        let first_error = faults.iter().position(|fault| !fault.is_warning());
        self.has_failed |= first_error.is_some();
        let fatal = first_error.filter(|_| is_fatal).map(|index| faults.remove(index).into());
        for fault in &faults {
            self.host.world_mut().console.report(fault);
        }
        fatal
    }

    /// The game as it should be drawn now: between its last two ticks, if it is playing live.
    pub fn stage(&mut self) -> &Stage {
        let is_live = self.options.pace == Pace::RealTime && self.phase() == Phase::Running;
        let fraction = if is_live { self.timestep.fraction() } else { 1.0 };
        self.stage.update(self.host.world_mut(), fraction);
        &self.stage
    }

    /// A hash of transforms, poses, random state and printed text.
    pub fn digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        self.host.world().hash(&mut hasher);
        hasher.count(self.host.random_state());
        hasher.finish()
    }

    /// How it was started.
    pub fn options(&self) -> Options {
        self.options
    }

    /// How many ticks have been taken.
    pub fn ticks(&self) -> u64 {
        self.host.world().tick
    }

    /// Whether no script will ever run again.
    pub fn is_idle(&self) -> bool {
        let world = self.host.world();
        let is_waiting = world.assets.is_expecting() || !world.pending.scripts.is_empty();
        self.is_open && !is_waiting && !scripts::any_updates(&self.host)
    }

    /// Whether there has been an error. Warnings do not count.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Every error and warning so far, with how often it has happened.
    pub fn faults(&self) -> Vec<Fault> {
        self.host.faults()
    }

    /// What each script has allocated since the last call. The first call starts the counting.
    pub fn take_allocations(&mut self) -> Vec<Allocation> {
        self.host.track_allocations(true);
        self.host.take_allocations()
    }
}
