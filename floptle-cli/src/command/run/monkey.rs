//! `floptle run --monkey`, and the short replay of an error that it meets.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use floptle_player::{
    Event, Fault, Game, Monkey, Options, Platform, PlayerId, Runtime, Transcript, desktop,
};

use crate::command::output_file::Format;

/// Cutting down stops after this long, with what it has.
const PATIENCE: Duration = Duration::from_secs(30);

/// Each event, and how many ticks came before it.
type Input = Vec<(u64, Event)>;

pub(super) struct MonkeyRun {
    seed: u64,
    monkey: Monkey,
    input: Input,
}

impl MonkeyRun {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, monkey: Monkey::new(seed, PlayerId::FIRST), input: Vec::new() }
    }

    pub(super) fn after_frame(&mut self, runtime: &mut Runtime) {
        let events = self.monkey.play(runtime);
        self.input.extend(events.iter().map(|event| (runtime.ticks(), event.clone())));
        runtime.give_input(PlayerId::FIRST, events);
    }

    /// Writes a replay of the least input that still leads a headless run to its first error.
    pub(super) fn explain(self, game: &Game, failed: &Runtime) -> Result<()> {
        let Some(error) = first_error(failed) else { return Ok(()) };
        let mut options = failed.options().clone().with_ticks(Some(failed.ticks()));
        (options.rewind, options.records) = (0, false);
        let mut search =
            Search { game, options, error, input: self.input, ends: Instant::now() + PATIENCE };
        let (count, ticks) = (search.input.len(), failed.ticks());
        if !search.accept(search.input.clone()) {
            eprintln!(
                "The error did not happen again with the network off; keep the run with --record."
            );
            return Ok(());
        }
        loop {
            let before = (search.input.len(), search.options.ticks);
            search.drop_events();
            search.close_gaps();
            if before == (search.input.len(), search.options.ticks) {
                break;
            }
        }
        search.options.records = true;
        let mut shortest = search.play(&search.input).context("the game cannot start again")?;
        let file = PathBuf::from(format!("monkey-{}.replay", self.seed));
        Format::Replay.write(&file, shortest.take_recording())?;
        eprintln!(
            "The monkey met an error after {ticks} ticks and {count} events. {} shows it in {} ticks and {} events; play it with --replay.",
            file.display(),
            shortest.ticks(),
            search.input.len(),
        );
        Ok(())
    }
}

fn first_error(runtime: &Runtime) -> Option<Fault> {
    runtime.faults().into_iter().find(|fault| !fault.is_warning())
}

struct Search<'a> {
    game: &'a Game,
    /// With the ticks that `input` takes to fail.
    options: Options,
    error: Fault,
    input: Input,
    ends: Instant,
}

impl Search<'_> {
    fn play(&self, input: &[(u64, Event)]) -> Option<Runtime> {
        let platform = Platform::new(Transcript::default());
        let mut runtime = Runtime::new(self.game.clone(), platform, self.options.clone()).ok()?;
        let mut rest = input.iter().peekable();
        let played = desktop::play_headless(&mut runtime, |runtime| {
            let tick = runtime.ticks();
            let due = std::iter::from_fn(|| rest.next_if(|it| it.0 <= tick));
            runtime.give_input(PlayerId::FIRST, due.map(|it| it.1.clone()));
            if runtime.has_failed() {
                runtime.quit();
            }
        });
        played.ok().map(|()| runtime)
    }

    /// Takes `input` as the best so far if it meets the same error.
    fn accept(&mut self, mut input: Input) -> bool {
        let is_same = |it: Fault| {
            (&it.file, it.line, it.kind) == (&self.error.file, self.error.line, self.error.kind)
        };
        let played = self.play(&input).filter(|runtime| first_error(runtime).is_some_and(is_same));
        let Some(ticks) = played.map(|runtime| runtime.ticks()) else { return false };
        input.retain(|event| event.0 < ticks);
        (self.input, self.options.ticks) = (input, Some(ticks));
        true
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.ends
    }

    /// Tries to do without ever shorter runs of events.
    fn drop_events(&mut self) {
        let mut length = self.input.len().next_power_of_two();
        while length > 0 {
            let mut start = 0;
            while start < self.input.len() && self.has_time() {
                let after = self.input.get(start + length..).unwrap_or_default();
                if !self.accept([&self.input[..start], after].concat()) {
                    start += length;
                }
            }
            length /= 2;
        }
    }

    /// Tries to shorten the wait before each event.
    fn close_gaps(&mut self) {
        for at in 0..self.input.len() {
            let mut cut = u64::MAX;
            while let Some(event) = self.input.get(at).filter(|_| self.has_time()) {
                cut = cut.min(event.0 - at.checked_sub(1).map_or(0, |before| self.input[before].0));
                if cut == 0 {
                    break;
                }
                let mut sooner = self.input.clone();
                sooner[at..].iter_mut().for_each(|event| event.0 -= cut);
                if !self.accept(sooner) {
                    cut /= 2;
                }
            }
        }
    }
}
