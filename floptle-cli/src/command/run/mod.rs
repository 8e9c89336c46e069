mod allocations;
mod recording;
mod tools;
mod watch;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use anyhow::{Result, ensure};
use floptle_player::desktop::{self, Terminal, WindowOptions};
use floptle_player::{Options, Runtime, TICKS_PER_SECOND, VectorMode};

use self::allocations::AllocationReport;
use self::recording::Recording;
use self::tools::Tools;
use super::output_file::{Format, write_png};
use super::project::Opened;
use super::{Verdict, parse_size, project, say};

/// A headless run for a screenshot ends here if it is given no end and the game never quits.
const SCREENSHOT_TICKS: u64 = 10 * TICKS_PER_SECOND as u64;

/// Play a project, an export, a lone .luau file or a model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle run my-game
  floptle run Knight.glb
  floptle run my-game --headless --ticks 120 --screenshot shot.png")]
pub(super) struct Run {
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Play with no window, as fast as possible, from a fixed seed
    #[arg(long)]
    headless: bool,
    /// Stop after this many ticks; there are 60 in a second
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The size of the window and the screenshot
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Use these vectors, whatever floptle.toml says
    #[arg(long, value_name = "exact|fast")]
    vec3: Option<VectorMode>,
    /// Start in this scene, once the main script has started; real saves are left alone
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// Play as someone whose system is in this language, such as fr or pt-BR
    #[arg(long, value_name = "CODE", conflicts_with = "replay")]
    language: Option<String>,
    /// Show what each script allocates in a frame
    #[arg(long)]
    alloc: bool,
    /// Write all that reaches the game from outside, to play again with --replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording, from the desktop or a page; real saves are left alone
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "scene", "vec3"])]
    replay: Option<PathBuf>,
    /// After each tick, go back this many and play them again; nothing should change
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Options::MAX_REWIND)))]
    rewind: u32,
    /// Print a hash of the game's state at the end
    #[arg(long)]
    digest: bool,
}

impl Run {
    pub(super) fn run(self) -> Result<Verdict> {
        let Opened { mut game, selection } = project::open(&self.path)?;
        ensure!(
            !game.is_export() || self.vec3.is_none_or(|vectors| vectors == game.manifest.vectors),
            "an export's scripts are compiled for its own vectors; give --vec3 the project's folder"
        );
        game.manifest.vectors = self.vec3.unwrap_or(game.manifest.vectors);
        let options = self.options()?;
        let size = options.size;
        self.screenshot.iter().try_for_each(|file| Format::Png.ensure_replaceable(file))?;
        let mut recording = self.record.as_deref().map(Recording::open).transpose()?;
        let mut allocations = self.alloc.then(AllocationReport::default);
        let mut after_frame = |runtime: &mut Runtime, recording: &mut Option<Recording>| {
            allocations.iter_mut().for_each(|report| report.observe(runtime));
            recording.iter_mut().for_each(|recording| recording.after_frame(runtime));
        };

        let mut runtime;
        if self.headless {
            runtime = Runtime::new(game, desktop::headless_platform(), options)?;
            desktop::play_headless(&mut runtime, |runtime| after_frame(runtime, &mut recording))?;
        } else {
            let (mut window, mut platform) =
                (WindowOptions::of(&game.manifest), desktop::platform(&game.manifest)?);
            if self.scene.is_some() {
                platform = platform.with_store(floptle_fs::MemoryStore::default());
            }
            window.size = self.size;
            let source = project::source_folder(&self.path).filter(|_| self.replay.is_none());
            let changes =
                source.map(|root| watch::changes(&root, &mut game, selection)).transpose()?;
            let mut tools = Tools::new();
            runtime = Runtime::new(game.clone(), platform, options.clone())?;
            desktop::play(&mut runtime, window, |runtime, frame| {
                after_frame(runtime, &mut recording);
                for changed in changes.iter().flat_map(Receiver::try_iter) {
                    let Some(recording) = &mut recording else {
                        tools.forgive(runtime);
                        runtime.reload(&changed);
                        continue;
                    };
                    let mut options = options.clone();
                    options.size = frame.size;
                    if let Err(error) = recording.follow_edit(runtime, &game, options, &changed) {
                        runtime.report(format!("{error:#}"));
                    }
                }
                tools.after_frame(runtime, frame);
            })?;
        }
        recording.map(Recording::finish).transpose()?;

        Terminal::summarise(&runtime.faults());
        if let Some(report) = allocations {
            eprint!("{report}");
        }
        if let Some(file) = &self.screenshot {
            write_png(file, &desktop::screenshot(&mut runtime, size)?)?;
        }
        if self.digest {
            say(format_args!("digest: {}", runtime.digest()))?;
        }
        Ok(Verdict::faulty_if(runtime.has_failed()))
    }

    fn options(&self) -> Result<Options> {
        let mut options = match self.headless {
            true => Options::lockstep(
                self.screenshot
                    .as_ref()
                    .filter(|_| self.replay.is_none())
                    .map(|_| SCREENSHOT_TICKS),
            ),
            false => Options::real_time(desktop::random_seed()),
        };
        options.ticks = self.ticks.or(options.ticks);
        options.size = self.size.unwrap_or(options.size);
        options.scene.clone_from(&self.scene);
        options.languages = match &self.language {
            None if !self.headless => desktop::languages(),
            given => given.iter().cloned().collect(),
        };
        options.rewind = self.rewind;
        options.records = self.record.is_some();
        options.replay = self.replay.as_deref().map(project::open_replay).transpose()?;
        Ok(options)
    }
}
