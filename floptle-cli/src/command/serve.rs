use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Verdict;
use crate::serve::{DEFAULT_PORT, Server};

/// Serve an export to this machine alone
#[derive(clap::Args)]
pub(super) struct Serve {
    /// The export's folder
    dir: PathBuf,
    /// The port on loopback; 0 takes any free one
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
}

impl Serve {
    pub(super) fn run(self) -> Result<Verdict> {
        let dir = self.dir.display();
        ensure!(
            self.dir.join("index.html").is_file(),
            "{dir} holds no index.html; serve what `floptle export --target web` wrote"
        );
        let server = Server::start(&self.dir, self.port)?;
        eprintln!("Serving {dir} at {} until Ctrl+C", server.url());
        server.wait()
    }
}
