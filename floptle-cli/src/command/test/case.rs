//! Plays one test natively.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use floptle_fs::GamePath;
use floptle_luau::Coverage;
use floptle_player::{FileKind, Game, Options, Phase, Runtime, Transcript, desktop};

use super::pictures::Pictures;
use crate::command::project;

#[derive(Clone)]
pub(super) struct Case {
    pub(super) file: GamePath,
    pub(super) name: String,
    /// Its place in its script from 1, or 0 for the script's top level alone. A replay has none.
    pub(super) number: Option<u32>,
}

impl Case {
    pub(super) fn is_unlisted(&self) -> bool {
        self.number == Some(0)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.name)
    }
}

pub(super) struct Outcome {
    pub(super) case: Case,
    pub(super) failure: Option<String>,
    pub(super) printed: Vec<String>,
    pub(super) time: Duration,
    pub(super) ending: Ending,
}

#[derive(Default)]
pub(super) struct Ending {
    pub(super) ticks: u64,
    pub(super) digest: String,
    /// Each picture that was expected, and after which tick.
    pub(super) pictures: Vec<(String, u64)>,
    pub(super) coverage: Coverage,
    names: Vec<String>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(failure) = &self.failure else { return write!(f, "ok      {}", self.case) };
        write!(f, "FAILED  {}", self.case)?;
        let mut lines = self.printed.iter().chain([failure]).flat_map(|text| text.lines());
        lines.try_for_each(|line| write!(f, "\n        {line}"))
    }
}

pub(super) struct Runner {
    pub(super) game: Game,
    pub(super) folder: PathBuf,
    pub(super) pictures: Pictures,
    pub(super) size: [u32; 2],
    pub(super) most_ticks: u64,
    pub(super) counts_lines: bool,
}

impl Runner {
    pub(super) fn cases_in(&self, file: &GamePath) -> Vec<Case> {
        let case = |name: &str, number| Case { file: file.clone(), name: name.into(), number };
        if FileKind::of(file) != FileKind::Script {
            return vec![case("plays as it was recorded", None)];
        }
        match self.run(&case("starts", Some(0))) {
            Outcome { failure: Some(_), case, .. } => vec![case],
            Outcome { ending, .. } => {
                (1..).zip(&ending.names).map(|(at, name)| case(name, Some(at))).collect()
            }
        }
    }

    pub(super) fn run(&self, case: &Case) -> Outcome {
        let (began, transcript, mut ending) =
            (Instant::now(), Transcript::default(), Ending::default());
        let failure =
            self.play(case, &transcript, &mut ending).err().map(|error| format!("{error:#}"));
        Outcome {
            case: case.clone(),
            failure,
            printed: transcript.printed(),
            time: began.elapsed(),
            ending,
        }
    }

    fn play(&self, case: &Case, transcript: &Transcript, ending: &mut Ending) -> Result<()> {
        let mut options = Options::lockstep(case.number.map(|_| self.most_ticks));
        options.size = self.size;
        match case.number {
            Some(number) => options.test = Some((case.file.to_string(), number)),
            None => {
                options.replay = Some(project::open_replay(&self.folder.join(case.file.as_str()))?)
            }
        }
        let mut platform = desktop::headless_platform();
        platform.console = Box::new(transcript.clone());
        if self.counts_lines {
            platform = platform.with_coverage();
        }
        let mut runtime = Runtime::new(self.game.clone(), platform, options)?;
        let played = self.play_to_the_end(&mut runtime, &mut ending.pictures);
        (ending.ticks, ending.digest) = (runtime.ticks(), runtime.digest().to_string());
        ending.coverage = runtime.coverage();
        ending.names = runtime.test_run().unwrap_or_default().names;
        played
    }

    fn play_to_the_end(
        &self,
        runtime: &mut Runtime,
        pictures: &mut Vec<(String, u64)>,
    ) -> Result<()> {
        loop {
            let phase = runtime.frame(Duration::ZERO, [])?;
            if runtime.has_failed() {
                let errors = runtime.faults().into_iter().filter(|it| !it.is_warning());
                bail!(errors.map(|it| it.to_string()).collect::<Vec<_>>().join("\n"));
            }
            let run = runtime.test_run();
            let picture =
                run.as_ref().and_then(|run| Some((run.picture.clone()?, runtime.ticks())));
            if let Some(picture) =
                picture.filter(|it| runtime.has_opened() && pictures.last() != Some(it))
            {
                self.pictures.expect(&picture.0, &desktop::screenshot(runtime, self.size)?)?;
                pictures.push(picture);
            }
            if matches!(phase, Phase::Still | Phase::Quit) {
                let has_ended = run.is_none_or(|run| run.has_ended);
                ensure!(
                    has_ended || phase == Phase::Still,
                    "the game quit before the test had ended"
                );
                ensure!(
                    has_ended,
                    "it had not ended after {} ticks; give a longer --timeout",
                    runtime.ticks()
                );
                return Ok(());
            } else if runtime.keeps_real_time() {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}
