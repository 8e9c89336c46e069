//! `floptle test`.

mod case;
mod coverage;
mod in_browser;
mod junit;
mod pictures;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use floptle_player::{FileKind, TICKS_PER_SECOND};
use rayon::prelude::*;

use self::case::{Case, Outcome, Runner};
use self::in_browser::InBrowser;
use self::pictures::Pictures;
use super::output_file::Format;
use super::project::{Project, clutter};
use super::{Verdict, parse_size, say};

/// As the main thread has, since Luau's calls may nest as deep as that allows.
const STACK_BYTES: usize = 8 << 20;

/// Run each test in a project's tests folder against a fresh copy of the game
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle test my-game
  floptle test my-game --filter jump --coverage lcov.info
  floptle test my-game --browser --junit report.xml")]
pub(super) struct Test {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only the tests with this in their name or their file's, in any case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run each in Chromium too, where it must end in the same state
    #[arg(long)]
    browser: bool,
    /// Store the pictures that are new or differ, and pass
    #[arg(long)]
    update: bool,
    /// Write how often each line ran, in LCOV's format
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Fail a test that has not ended after this much game time
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The size of the screen
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "640x360")]
    size: [u32; 2],
}

impl Test {
    pub(super) fn run(self) -> Result<Verdict> {
        self.junit.iter().try_for_each(|file| Format::JUnit.ensure_replaceable(file))?;
        self.coverage.iter().try_for_each(|file| Format::Lcov.ensure_replaceable(file))?;
        let project = Project::with_tests(&self.path)?;
        let runner = Runner {
            game: project.game.clone(),
            folder: self.path.clone(),
            pictures: Pictures::new(&self.path, self.update),
            size: self.size,
            most_ticks: u64::from(self.timeout) * u64::from(TICKS_PER_SECOND),
            counts_lines: self.coverage.is_some(),
        };
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
        let cases = pool.install(|| self.cases(&project, &runner))?;
        let browser = self.browser.then(|| InBrowser::start(&self.path)).transpose()?;

        let mut outcomes: Vec<Outcome> = Vec::new();
        for of_file in cases.chunk_by(|a, b| a.file == b.file) {
            let native: Vec<_> =
                pool.install(|| of_file.par_iter().map(|it| runner.run(it)).collect());
            for mut outcome in native {
                if let Some(browser) = browser.as_ref().filter(|_| outcome.failure.is_none()) {
                    outcome.failure =
                        browser.repeat(&runner, &outcome).err().map(|it| format!("{it:#}"));
                }
                say(&outcome)?;
                outcomes.push(outcome);
            }
        }

        if let Some(file) = &self.junit {
            Format::JUnit.write(file, junit::report(&outcomes))?;
        }
        if let Some(file) = &self.coverage {
            let lines = coverage::of_game(&project, &outcomes)?;
            Format::Lcov.write(file, coverage::lcov(&self.path, &lines))?;
            say(coverage::summary(&lines))?;
        }
        let failed = outcomes.iter().filter(|it| it.failure.is_some()).count();
        say(format_args!("{} passed, {failed} failed", outcomes.len() - failed))?;
        Ok(Verdict::faulty_if(failed > 0))
    }

    fn cases(&self, project: &Project, runner: &Runner) -> Result<Vec<Case>> {
        let mut files = project.game.files.list()?;
        files.retain(|it| FileKind::of(it) == FileKind::Script);
        let replays = project.everything.list()?.into_iter();
        files.extend(replays.filter(|it| it.extension().as_deref() == Some("replay")));
        files.retain(|it| clutter::is_in_tests(it) && it.as_str().matches('/').count() == 1);
        files.sort();
        let mut cases: Vec<_> =
            files.par_iter().flat_map_iter(|file| runner.cases_in(file)).collect();
        ensure!(
            !cases.is_empty(),
            "{} has no tests; write `test(name, body)` in a file such as tests/game.luau",
            self.path.display()
        );
        if let Some(filter) = &self.filter {
            let (count, wanted) = (cases.len(), filter.to_lowercase());
            // A file that cannot list its tests may have one that is wanted.
            cases.retain(|it| it.is_unlisted() || it.to_string().to_lowercase().contains(&wanted));
            ensure!(!cases.is_empty(), "none of the {count} tests has `{filter}` in its name");
        }
        Ok(cases)
    }
}
