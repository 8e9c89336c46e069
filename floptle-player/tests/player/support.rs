use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Files, FolderFiles, MemoryFiles};
use floptle_player::{Event, Game, Options, Phase, Platform, Runtime, Transcript};

pub(crate) fn folder(path: &str) -> FolderFiles {
    FolderFiles::new(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A project with the art of the sample game and of the dungeon template, under `art/`.
pub(crate) fn project(main: &str) -> MemoryFiles {
    let mut files = MemoryFiles::new();
    for art in ["../examples/game/art", "../floptle-cli/templates/dungeon/art"].map(folder) {
        for path in art.list().unwrap() {
            files = files.with_file(&format!("art/{path}"), art.read(&path).unwrap()).unwrap();
        }
    }
    let glow = "struct Params { amount: f32 }
        fn surface(input: SurfaceInput, base: Surface) -> Surface { return base; }";
    let files = files.with_file("glow.wgsl", glow).unwrap();
    files.with_file("floptle.toml", "physics = true").unwrap().with_file("main.luau", main).unwrap()
}

pub(crate) fn key(code: &str, down: bool) -> Event {
    Event::Key { key: code.parse().unwrap(), down }
}

pub(crate) struct Play {
    pub(crate) runtime: Runtime,
    pub(crate) transcript: Transcript,
    now: Duration,
}

impl Play {
    /// Starts a game and finishes its loading, so that the next frame is its first.
    pub(crate) fn open(game: Game, options: Options) -> Self {
        Self::open_on(game, options, |platform| platform)
    }

    pub(crate) fn open_on(
        game: Game,
        options: Options,
        fit: impl Fn(Platform) -> Platform,
    ) -> Self {
        let transcript = Transcript::default();
        let runtime = Runtime::new(game, fit(Platform::new(transcript.clone())), options).unwrap();
        let mut play = Self { runtime, transcript, now: Duration::ZERO };
        while matches!(play.frame(0.0, []), Phase::Loading(_)) {}
        play
    }

    pub(crate) fn lockstep(main: &str) -> Self {
        Self::open(Game::open(Arc::new(project(main))).unwrap(), Options::lockstep(None))
    }

    pub(crate) fn live(main: &str) -> Self {
        let mut play =
            Self::open(Game::open(Arc::new(project(main))).unwrap(), Options::real_time(1));
        play.frame(0.0, []);
        play
    }

    /// One frame, this many ticks' worth of time after the last.
    pub(crate) fn frame(&mut self, ticks: f64, input: impl IntoIterator<Item = Event>) -> Phase {
        self.now += Duration::from_nanos((ticks * 1e9 / 60.0).ceil() as u64);
        self.runtime.frame(self.now, input).unwrap()
    }

    /// One tick, after any loading that comes before it. Gives what it printed.
    pub(crate) fn tick(&mut self, input: impl IntoIterator<Item = Event>) -> Vec<String> {
        let (before, printed) = (self.runtime.ticks(), self.transcript.printed().len());
        let mut phase = self.frame(1.0, input);
        while self.runtime.ticks() == before && matches!(phase, Phase::Running | Phase::Loading(_))
        {
            phase = self.frame(1.0, []);
        }
        assert_eq!(self.transcript.faults(), []);
        self.transcript.printed().split_off(printed)
    }
}

/// As many seeds as `FLOPTLE_SEEDS` says, or else the usual number.
pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("FLOPTLE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
