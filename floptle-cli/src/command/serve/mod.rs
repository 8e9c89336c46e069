mod project;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use floptle_net::relay::{Config, Relay};

use floptle_player::Manifest;

use super::Verdict;
use crate::serve::{DEFAULT_PORT, Server};

/// Serve an export to this machine alone, or a project as a page that follows your edits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle serve my-game
  floptle serve site
  floptle serve site --relay")]
pub(super) struct Serve {
    /// The folder of the export or the project
    dir: PathBuf,
    /// The port on loopback; 0 takes any free one
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Also start a relay on loopback, to try online play
    #[arg(long)]
    relay: bool,
    /// The relay's port, for WebSockets and for QUIC; 0 takes any free ones
    #[arg(long, value_name = "PORT", default_value_t = Config::default().ws_port, requires = "relay")]
    relay_port: u16,
}

impl Serve {
    pub(super) fn run(self) -> Result<Verdict> {
        let dir = self.dir.display();
        let is_project = self.dir.join(Manifest::FILE).is_file();
        ensure!(
            is_project || self.dir.join("index.html").is_file(),
            "{dir} holds no index.html; serve a project, or what `floptle export --target web` wrote"
        );
        let config =
            Config { port: self.relay_port, ws_port: self.relay_port, ..Config::default() };
        let relay = self.relay.then(|| Relay::start(&config)).transpose()?;
        if let Some(relay) = &relay {
            eprintln!("The relay is at {} and {}", relay.websocket(), relay.quic());
        }
        let greet = |server: &Server| eprintln!("Serving {dir} at {} until Ctrl+C", server.url());
        if is_project {
            return project::serve(&self.dir, self.port, greet).map(|()| Verdict::Sound);
        }
        let server = Server::start(&self.dir, self.port)?;
        greet(&server);
        server.wait()
    }
}
