//! Repeats a test in Chromium.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::TempDir;

use super::case::{Outcome, Runner};
use crate::browser::Browser;
use crate::command::compare::play_page;
use crate::command::export::{Export, Purpose, Shipment};
use crate::command::project::Project;
use crate::serve::Server;

pub(super) struct InBrowser {
    browser: Browser,
    server: Server,
    site: TempDir,
}

impl InBrowser {
    pub(super) fn start(folder: &Path) -> Result<Self> {
        Browser::find()?;
        let (site, mut project) = (tempfile::tempdir()?, Project::with_tests(folder)?);
        (project.settings.page.replays, project.settings.page.offline) = (Some(true), false);
        Export::for_web(folder, site.path()).write(Shipment::new(project, Purpose::Tests)?)?;
        Ok(Self { server: Server::start(site.path(), 0)?, browser: Browser::launch()?, site })
    }

    /// Fails unless the page does as the native run did.
    pub(super) fn repeat(&self, runner: &Runner, native: &Outcome) -> Result<()> {
        let (file, ending) = (native.case.file.as_str(), &native.ending);
        let query = match native.case.number {
            Some(number) => {
                format!("test={number}:{}", utf8_percent_encode(file, NON_ALPHANUMERIC))
            }
            None => fs::copy(runner.folder.join(file), self.site.path().join("replay"))
                .map(|_| "replay=replay".into())?,
        };
        let play = |ticks| {
            play_page(
                &self.browser,
                &format!("{}?still={ticks}&{query}", self.server.url()),
                runner.size,
            )
        };
        let check = || {
            let played = play(ending.ticks)?;
            ensure!(played.errors.is_empty(), played.errors.join("\n"));
            ensure!(
                played.digest == ending.digest,
                "it ends in the state {}, and not {}",
                played.digest,
                ending.digest
            );
            ending
                .pictures
                .iter()
                .try_for_each(|(name, tick)| runner.pictures.compare(name, &play(*tick)?.picture))
        };
        check().context("in the browser")
    }
}
