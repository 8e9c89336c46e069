use std::path::PathBuf;

use anyhow::{Context, Result};
use floptle_editor::{Loaded, Workspace};
use floptle_player::SceneFile;

use super::Verdict;
use super::project::{self, Project};

/// Place things in a project's scenes, play it, and go back in time
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle edit my-game
  floptle edit my-game/rooms/hall.scene")]
pub(super) struct Edit {
    /// A project's folder, or a scene or a replay in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Open this recording on the timeline
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

impl Edit {
    pub(super) fn run(self) -> Result<Verdict> {
        let root = project::source_folder(&self.path).with_context(|| {
            format!("{} is not in a project; make one with `floptle new`", self.path.display())
        })?;
        let named =
            self.path.is_file().then(|| project::open_file(&self.path)).transpose()?.map(|it| it.1);
        let is_replay =
            named.as_ref().is_some_and(|it| it.extension().as_deref() == Some("replay"));
        let replay = self.replay.as_ref().or(is_replay.then_some(&self.path));
        let replay = replay.map(|file| project::open_replay(file)).transpose()?;
        let folder = root.clone();
        let load = move || {
            let project = Project::open(&folder).map_err(|error| format!("{error:#}"))?;
            Ok(Loaded { all_files: project.all_converted(), game: project.game })
        };
        let workspace = Workspace::new(root).loading_with(load).with_tool(std::env::current_exe()?);
        floptle_editor::run(workspace, named.filter(SceneFile::is_at), replay)?;
        Ok(Verdict::Sound)
    }
}
