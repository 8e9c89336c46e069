//! What a host lends the runtime.

use std::cell::RefCell;
use std::rc::Rc;

use floptle_audio::{Output, Speaker};
use floptle_fs::{Clock, MemoryStore, Spawn, Steps, Store, SystemClock};
use floptle_luau::Fault;
use floptle_sim::{Component, Schema};

use crate::jobs::Workers;
use crate::online::Access;
use crate::runtime::Director;
use crate::{Date, Library, Loaders, World};

pub(crate) type Tool = dyn FnOnce(&mut floptle_luau::Host<World>) -> Option<Box<dyn Director>>;

/// The parts that differ from one platform to the next.
#[non_exhaustive]
pub struct Platform {
    /// Where printed lines and faults go.
    pub console: Box<dyn Console>,
    /// Runs loads, and scripts' jobs. The desktop and a page have workers for those.
    pub spawn: Box<dyn Spawn>,
    /// Bounds the part of a frame that loading may take. The game never sees it.
    pub clock: Box<dyn Clock>,
    /// Plays the sound. With none, the game keeps its sounds' time in silence.
    pub speaker: Option<Speaker>,
    /// Keeps the game's saves. No other game may share it.
    pub store: Box<dyn Store>,
    /// The answer to `app.isWeb()`.
    pub is_web: bool,
    /// Turn files into assets. Add to them for a kind of file of your own.
    pub loaders: Loaders,
    /// Reads the real date. With none, a game starts on [the same one](Date::default) every time.
    pub calendar: Option<fn() -> Date>,
    pub(crate) network: Access,
    /// Readies the scripts' host for a tool, before any script loads.
    pub(crate) tool: Option<Box<Tool>>,
    /// Where jobs run, if not with the loads.
    pub(crate) workers: Option<Workers>,
    pub(crate) libraries: Vec<Library>,
    pub(crate) schema: Schema,
}

impl std::fmt::Debug for Platform {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Platform").field("is_web", &self.is_web).finish_non_exhaustive()
    }
}

impl Platform {
    /// Parts that work anywhere: loads run between frames, saves are kept in memory, and there is
    /// no network.
    pub fn new(console: impl Console + 'static) -> Self {
        Self {
            console: Box::new(console),
            spawn: Box::new(Steps::default()),
            clock: Box::new(SystemClock::new()),
            speaker: None,
            store: Box::new(MemoryStore::default()),
            is_web: cfg!(target_family = "wasm"),
            loaders: Loaders::default(),
            calendar: None,
            network: Default::default(),
            tool: None,
            workers: None,
            libraries: Vec::new(),
            schema: Schema::default(),
        }
    }

    /// The same, with its sound played on `output`.
    #[must_use]
    pub fn with_sound(self, output: impl Output + 'static) -> Self {
        Self { speaker: Some(Speaker::new(output)), ..self }
    }

    /// The same, with saves kept in `store`.
    #[must_use]
    pub fn with_store(self, store: impl Store + 'static) -> Self {
        Self { store: Box::new(store), ..self }
    }

    /// The same, with more functions for scripts. Replays hold nothing of what they give, so each
    /// should give the same for the same arguments.
    #[must_use]
    pub fn with_library(mut self, library: Library) -> Self {
        self.libraries.push(library);
        self
    }

    /// Adds a component of your own. Scripts get its setter, its getter and its option in
    /// `scene.spawn`, and it is cloned, tweened, read from levels, hashed and saved as any other.
    ///
    /// # Errors
    /// If its name is taken, or a default is out of its own range.
    pub fn with_component<C: Component>(mut self) -> Result<Self, floptle_sim::Error> {
        self.schema.add::<C>().map(|_| self)
    }

    /// The same, with the lines of scripts counted as they run, for
    /// [`Runtime::coverage`](crate::Runtime::coverage). It takes the place of any debugger.
    #[must_use]
    pub fn with_coverage(self) -> Self {
        let tool = |host: &mut floptle_luau::Host<World>| {
            host.track_coverage();
            None
        };
        Self { tool: Some(Box::new(tool)), ..self }
    }

    /// The same, with loads and jobs run by `spawn`.
    #[must_use]
    pub fn with_spawn(self, spawn: impl Spawn + 'static) -> Self {
        Self { spawn: Box::new(spawn), ..self }
    }
}

/// Where a game's words go.
pub trait Console {
    /// One line from `print`.
    fn print(&mut self, line: &str);

    /// An error or a warning, the first time that it happens.
    fn report(&mut self, fault: &Fault);

    /// Something for the game's maker that is neither, such as why an edit starts the scene again.
    fn note(&mut self, line: &str) {
        _ = line;
    }
}

/// A [`Console`] that keeps what it is given. Its clones share that.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    printed: Rc<RefCell<Vec<String>>>,
    faults: Rc<RefCell<Vec<Fault>>>,
    notes: Rc<RefCell<Vec<String>>>,
}

impl Transcript {
    /// The lines printed so far.
    pub fn printed(&self) -> Vec<String> {
        self.printed.borrow().clone()
    }

    /// The notes so far.
    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    /// The errors and warnings so far.
    pub fn faults(&self) -> Vec<Fault> {
        self.faults.borrow().clone()
    }
}

impl Console for Transcript {
    fn print(&mut self, line: &str) {
        self.printed.borrow_mut().push(line.into());
    }

    fn report(&mut self, fault: &Fault) {
        self.faults.borrow_mut().push(fault.clone());
    }

    fn note(&mut self, line: &str) {
        self.notes.borrow_mut().push(line.into());
    }
}
