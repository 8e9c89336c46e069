//! One tick, and the opening of a scene, which comes between two.

use floptle_fs::GamePath;
use floptle_luau::{Fault, FaultKind, Location};

use super::Runtime;
use crate::replay::Tick;
use crate::scripts::timers;
use crate::timestep::DT;
use crate::world::Playing;
use crate::{Asset, Event, StartError, online, page_calls};

impl Runtime {
    pub(super) fn tick(&mut self) {
        self.is_fresh = false;
        self.listen();
        let events = Event::coalesced(std::mem::take(&mut self.events));
        let recorded = self.recorded_tick(self.ticks() + 1).cloned();
        let input = recorded.as_ref().map_or(events, |tick| tick.input.clone());
        let news = self.link.take_news();
        let news = recorded.as_ref().map_or(news, |tick| tick.news.clone());
        let world = self.host.world_mut();
        world.saves.failures =
            recorded.as_ref().map(|tick| tick.unsaved.clone()).unwrap_or_default();
        world.begin_tick(&input);
        let (dt, is_paused, seconds) =
            (world.time.dt, world.time.is_paused, world.tick as f64 * DT);
        self.host.set_clock(seconds);

        let (loaded, _) = self.deliver_assets(self.loads_due_at(self.ticks()));
        self.host.world_mut().sounds.count_beats();
        input.iter().for_each(|event| page_calls::deliver(&mut self.host, event));
        input.iter().for_each(|event| crate::save::deliver(&mut self.host, event));
        online::deliver(&mut self.host, &mut self.scripts, &news);
        online::follow_owners(self.host.world_mut());
        self.scripts.settle(&mut self.host);
        if !is_paused {
            self.timers.run(&mut self.host);
            self.scripts.settle(&mut self.host);
            self.round("update", dt);
            self.host.world_mut().animate();
            self.host.world_mut().step_physics();
            self.scripts.settle(&mut self.host);
            self.round("lateUpdate", dt);
            self.host.world_mut().advance_particles(dt);
        } else {
            self.host.world_mut().idle();
        }
        timers::release_ended(&mut self.host);
        self.round("drawUi", DT);
        online::tell_followers(self.host.world_mut());
        // In this order, so that a scene's sounds begin with its first tick and not as it loads.
        self.play_sounds();
        self.begin_next_scene();
        self.report_faults(false);
        self.serve_link();
        self.unfinished_tick = Some(Tick { input, news, loaded, ..Tick::default() });
        if self.is_open {
            self.finish_tick();
        }
    }

    fn round(&mut self, callback: &str, dt: f64) {
        self.host.call_all(callback, dt);
        self.scripts.settle(&mut self.host);
    }

    /// Starts the scene that has been asked for, if one has. Returns whether its scripts started.
    pub(super) fn begin_next_scene(&mut self) -> bool {
        if !self.scripts.switch_scene(&mut self.host) {
            return true;
        }
        self.is_open = false;
        self.scripts.settle(&mut self.host)
    }

    /// Puts what has loaded on the stage, and opens the scene unless that asked for more. A game
    /// with a hole in its first scene does not start.
    pub(super) fn open(&mut self) -> Result<(), StartError> {
        let (_, is_whole) = self.deliver_assets(|_| true);
        self.frame_exhibit();
        self.scripts.settle(&mut self.host);
        if let Some(fault) = self.report_faults(!is_whole && self.ticks() == 0) {
            return Err(StartError::Asset(fault));
        }
        let assets = &mut self.host.world_mut().assets;
        self.is_open = !assets.is_expecting();
        if self.is_open {
            assets.sweep();
            self.is_fresh = true;
            self.finish_tick();
        }
        Ok(())
    }

    fn frame_exhibit(&mut self) {
        let world = self.host.world_mut();
        let root = world.tree.root();
        let Some(model) = world.tree[root].model.clone().filter(|_| self.exhibit.is_some()) else {
            return;
        };
        world.camera.frame(model.bounds(), world.tick);
        if let Some(clip) = model.clips().first() {
            drop(world.play(root, clip.name(), Playing::default(), Location::default()));
        }
    }

    /// Gives the files that were delivered, and whether each gave an asset.
    fn deliver_assets(&mut self, due: impl Fn(&GamePath) -> bool) -> (Vec<String>, bool) {
        let arrivals = self.host.world_mut().assets.take_arrivals(due);
        for arrival in &arrivals {
            if let Err(error) = &arrival.asset {
                self.host.report(Fault::new(FaultKind::Load, arrival.asked_at.clone(), error));
            }
            let world = self.host.world_mut();
            world.receive_model(arrival);
            world.receive_sound(arrival);
            if matches!(arrival.asset, Ok(Asset::Picture(_)) | Err(_)) {
                world.receive_picture(&arrival.path);
            }
        }
        self.stage.note_arrivals(&arrivals);
        let is_whole = arrivals.iter().all(|arrival| arrival.asset.is_ok());
        (arrivals.iter().map(|arrival| arrival.path.to_string()).collect(), is_whole)
    }

    pub(super) fn recorded_tick(&self, tick: u64) -> Option<&Tick> {
        self.options.replay.as_ref()?.tick(tick)
    }

    /// Which loads the game may be told of at `tick`: any, unless a replay says otherwise.
    pub(super) fn loads_due_at(&self, tick: u64) -> impl Fn(&GamePath) -> bool + use<> {
        let (replay, is_astray) = (self.options.replay.clone(), self.has_diverged);
        move |path| {
            let Some(replay) = &replay else { return true };
            replay.tick(tick).is_some_and(|tick| tick.has_loaded(path))
                || (is_astray && replay.has_no_load_after(path, tick))
        }
    }

    /// Records the tick, or holds it against its recording. The opening of a scene that it began
    /// counts as part of it.
    fn finish_tick(&mut self) {
        let unsaved = self.host.world_mut().saves.take_failures();
        let Some(tick) = self.unfinished_tick.take() else { return };
        let replay = self.options.replay.as_ref().filter(|_| !self.has_diverged);
        if replay.is_none() && self.recording.is_none() {
            return;
        }
        let digest = self.digest();
        let agrees = replay.is_none_or(|replay| replay.agrees(self.ticks(), digest));
        if let Some(recorder) = &mut self.recording {
            recorder.add(&Tick { unsaved, ..tick }, digest);
        }
        let other_release = self.options.replay.as_ref().and_then(|replay| replay.other_release());
        if let Some(release) = other_release.filter(|_| self.ticks() == 0) {
            let message = format!(
                "this replay is from release {release}; its input is played, but the game may go otherwise than it did"
            );
            self.host.report(Fault::new(FaultKind::Warning, Location::default(), message));
            self.report_faults(false);
        }
        if !agrees {
            self.has_diverged = true;
            if self.options.replay.as_ref().is_some_and(|it| it.other_release().is_some()) {
                return;
            }
            let tick = self.ticks();
            let message = format!(
                "the replay diverged at tick {tick}; has the game changed since it was recorded?"
            );
            self.host.report(Fault::new(FaultKind::Error, Location::default(), message));
            self.report_faults(false);
        }
    }

    /// Sends new faults to the console and the game's listener, but for the first error if that
    /// `is_fatal`.
    pub(super) fn report_faults(&mut self, is_fatal: bool) -> Option<Box<Fault>> {
        let mut faults = self.host.take_faults();
        let first_error = faults.iter().position(|fault| !fault.is_warning());
        self.has_failed |= first_error.is_some();
        let fatal = first_error.filter(|_| is_fatal).map(|index| faults.remove(index).into());
        for fault in faults {
            let world = self.host.world_mut();
            world.console.report(&fault);
            // A fault with no line may be the platform's own, which a replay would not repeat.
            if let Some(listener) =
                world.app.on_error.clone().filter(|_| !fault.is_warning() && fault.line > 0)
            {
                self.host.call_function(&listener, (fault.raised, fault.file, fault.line));
            }
        }
        fatal
    }
}
