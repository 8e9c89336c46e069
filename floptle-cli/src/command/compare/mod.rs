pub(super) mod difference;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use floptle_player::desktop::{self, Terminal};
use floptle_player::{Console, Game, Options, Platform, Runtime, Transcript};
use floptle_render::Picture;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use self::difference::{Difference, is_blank};
use super::export::{Export, Shipment};
use super::{Verdict, parse_size, project};
use crate::browser::Browser;
use crate::serve::Server;
use crate::toolchain::Cache;

/// Play a project natively and its export in Chromium, and compare picture and state
#[derive(clap::Args)]
#[command(after_help = "Example:
  floptle compare my-game --all-scenes")]
pub(super) struct Compare {
    /// The project's folder
    path: PathBuf,
    /// How many ticks to play [default: 90, or all of a replay]
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Play this recording on both
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Start in this scene
    #[arg(long, value_name = "NAME", conflicts_with = "replay")]
    scene: Option<String>,
    /// Compare the opening, and then each script under scenes/ or given to scene.switch
    #[arg(long, conflicts_with_all = ["replay", "scene"])]
    all_scenes: bool,
    /// Have the page go back this many ticks after each one, and play them again
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Options::MAX_REWIND)))]
    rewind: u32,
    /// The size of the pictures
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "640x360")]
    size: [u32; 2],
    /// Where to keep desktop.png, web.png and difference.png [default: in the cache folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// What one platform made of the game.
pub(super) struct Played {
    pub(super) picture: Picture,
    pub(super) digest: String,
    printed: Vec<String>,
    pub(super) errors: Vec<String>,
}

/// Opens a page whose address has `still`, and waits for that.
pub(super) fn play_page(browser: &Browser, address: &str, size: [u32; 2]) -> Result<Played> {
    let mut tab = browser.new_tab(size[0], size[1])?;
    tab.go(address)?;
    tab.wait_for("['still', 'failed'].includes(window.floptle?.state)")?;
    if let Some(message) = tab.eval("floptle.error?.message")?.as_str() {
        bail!("the game failed in the browser: {message}");
    }
    let picture = Picture::decode(&tab.screenshot()?)?;
    let digest = tab.eval("floptle.digest()")?.as_str().unwrap_or_default().into();
    let console = tab.console();
    let lines =
        |level| console.iter().filter(|it| it.level == level).map(|it| it.text.clone()).collect();
    tab.go("about:blank")?;
    Ok(Played { picture, digest, printed: lines("log"), errors: lines("error") })
}

impl Compare {
    pub(super) fn run(self) -> Result<Verdict> {
        Browser::find()?;
        let site = tempfile::tempdir()?;
        let mut shipment = Shipment::open(&self.path)?;
        let page = &mut shipment.project.settings.page;
        page.rewind |= self.rewind > 0;
        page.replays = self.replay.is_some().then_some(true).or(page.replays);
        let game = Export::for_web(&self.path, site.path()).write(shipment)?.0.project.game;
        let (server, browser) = (Server::start(site.path(), 0)?, Browser::launch()?);
        self.replay.as_ref().map(|file| fs::copy(file, site.path().join("replay"))).transpose()?;
        let mut verdicts = vec![self.compare(&game, self.scene.as_deref(), &server, &browser)?];
        let scenes = if self.all_scenes { game.scenes()? } else { Vec::new() };
        let first = self.scene.as_deref().unwrap_or("main.luau");
        for scene in scenes.iter().filter(|scene| scene.as_str() != first) {
            eprintln!("\n{scene}");
            verdicts.push(
                self.compare(&game, Some(scene.as_str()), &server, &browser).unwrap_or_else(
                    |error| {
                        eprintln!("FAILED  {error:#}");
                        Verdict::Faulty
                    },
                ),
            );
        }
        Ok(Verdict::faulty_if(verdicts.contains(&Verdict::Faulty)))
    }

    fn compare(
        &self,
        game: &Game,
        scene: Option<&str>,
        server: &Server,
        browser: &Browser,
    ) -> Result<Verdict> {
        let (desktop, web) =
            (self.on_desktop(game, scene)?, self.in_browser(scene, server, browser)?);
        let difference = Difference::between(&desktop.picture, &web.picture)?;
        self.keep(
            scene.filter(|_| self.all_scenes),
            [&desktop.picture, &web.picture, &difference.picture],
        )?;

        let is_blank = is_blank(&desktop.picture) || is_blank(&web.picture);
        let checks = [
            (difference.is_small(), format!("picture: {difference}")),
            (!is_blank, format!("content: {}", if is_blank { "blank" } else { "not blank" })),
            (desktop.digest == web.digest, format!("state: {}", describe_states(&desktop, &web))),
            (desktop.errors.is_empty() && web.errors.is_empty(), "no errors".into()),
        ];
        for (has_passed, line) in &checks {
            eprintln!("{}  {line}", if *has_passed { "ok    " } else { "FAILED" });
        }
        Ok(Verdict::faulty_if(checks.iter().any(|check| !check.0)))
    }

    fn ticks(&self) -> u32 {
        self.ticks.unwrap_or(if self.replay.is_some() { 999_999_999 } else { 90 })
    }

    fn on_desktop(&self, game: &Game, scene: Option<&str>) -> Result<Played> {
        let (game, transcript) = (game.clone(), Transcript::default());
        let mut options = Options::lockstep(u64::from(self.ticks()));
        (options.size, options.scene) = (self.size, scene.map(Into::into));
        options.replay = self.replay.as_deref().map(project::open_replay).transpose()?;
        let mut runtime = Runtime::new(game, Platform::new(transcript.clone()), options)?;
        desktop::play_headless(&mut runtime, |_| ())?;
        transcript.faults().iter().for_each(|fault| Terminal.report(fault));
        Ok(Played {
            picture: desktop::screenshot(&mut runtime, self.size)?,
            digest: runtime.digest().to_string(),
            printed: transcript.printed(),
            errors: runtime
                .faults()
                .iter()
                .filter(|it| !it.is_warning())
                .map(ToString::to_string)
                .collect(),
        })
    }

    fn in_browser(
        &self,
        scene: Option<&str>,
        server: &Server,
        browser: &Browser,
    ) -> Result<Played> {
        let replay = if self.replay.is_some() { "&replay=replay" } else { "" };
        let scene = utf8_percent_encode(scene.unwrap_or_default(), NON_ALPHANUMERIC);
        let (url, ticks, rewind) = (server.url(), self.ticks(), self.rewind);
        let address = format!("{url}?still={ticks}{replay}&scene={scene}&rewind={rewind}");
        let played = play_page(browser, &address, self.size)?;
        played.errors.iter().for_each(|error| eprintln!("in the browser: {error}"));
        Ok(played)
    }

    fn keep(&self, scene: Option<&str>, pictures: [&Picture; 3]) -> Result<()> {
        // Not in the project, where the next export would pack them.
        let usual = || anyhow::Ok(Cache::of_user()?.folder().join("compare"));
        let folder = self
            .out
            .clone()
            .map_or_else(usual, Ok)?
            .join(scene.unwrap_or_default().trim_end_matches(".luau"));
        for (name, picture) in ["desktop.png", "web.png", "difference.png"].iter().zip(pictures) {
            let file = folder.join(name);
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot write {}", file.display()))?;
            super::output_file::write_png(&file, picture)?;
            eprintln!("wrote {}", file.display());
        }
        Ok(())
    }
}

fn describe_states(desktop: &Played, web: &Played) -> String {
    if desktop.digest == web.digest {
        return format!("{} on both", web.digest);
    }
    let digests = format!("{} on the desktop, {} in the browser", desktop.digest, web.digest);
    match desktop.printed.iter().zip(&web.printed).find(|(desktop, web)| desktop != web) {
        Some((desktop, web)) => format!("{digests}; one printed {desktop:?} and the other {web:?}"),
        None => digests,
    }
}
