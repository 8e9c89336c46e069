mod destination;
mod pack;
mod record;
mod web;

use std::path::PathBuf;

use anyhow::Result;
use indicatif::DecimalBytes;

pub(super) use self::record::Record;
pub(super) use self::web::for_web;
use super::Verdict;

/// Write a game in the form that people play
#[derive(clap::Args)]
pub(super) struct Export {
    /// The project's folder
    path: PathBuf,
    /// The form to write
    #[arg(long)]
    target: Target,
    /// A new or empty folder, or an earlier export to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// index.html and its files, for any static host
    Web,
}

impl Export {
    pub(super) fn run(self) -> Result<Verdict> {
        let sizes = match self.target {
            Target::Web => for_web(&self.path, &self.out)?,
        };
        let (game, player) = (DecimalBytes(sizes.game), DecimalBytes(sizes.player));
        let out = self.out.display();
        eprintln!("Exported to {out}: {game} of game, and {player} of player before gzip.");
        Ok(Verdict::Sound)
    }
}
