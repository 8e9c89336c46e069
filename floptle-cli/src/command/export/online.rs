//! What an export does for a game that plays online.

use std::time::Duration;

use anyhow::{Result, ensure};
use floptle_net::native::NativeHttp;
use floptle_net::{Address, CALLBACK_SCRIPT, Http, RegionList, Request, callback_page};
use floptle_player::{Manifest, ONLINE_GLOBALS};

use super::{Destination, Shipment, Target};

/// To be served at the manifest's `callback_url`.
const CALLBACK_PAGE: &str = "sign-in.html";

const REGIONS_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_REGION_LIST: usize = 1 << 20;

impl Shipment {
    /// Whether any script could reach the network. Nothing gives a script a global but its name.
    pub(super) fn goes_online(&self) -> Result<bool> {
        for script in self.scripts() {
            let source = self.project.stored.read(script)?;
            let source = String::from_utf8_lossy(&source);
            let mut names = floptle_luau::variable_reads(&source).into_iter();
            if names.any(|read| ONLINE_GLOBALS.contains(&read.variable)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps today's region list, for the players who cannot fetch it.
    pub(super) fn keep_regions(&mut self) -> Result<()> {
        let game = &mut self.project.game;
        game.known_regions()?;
        match game.manifest.online.regions_url().map(fetch_regions) {
            Some(Ok(list)) => game.manifest.online.set_fetched_regions(list),
            Some(Err(why)) => eprintln!(
                "warning: this export has no region list to fall back on, since `regions` cannot be fetched: {why}"
            ),
            None => {}
        }
        Ok(())
    }

    pub(super) fn write_callback_page(&self, prefix: &str, to: &mut Destination) -> Result<()> {
        let Manifest { title, online, .. } = &self.project.game.manifest;
        if online.callback_url().is_some() {
            let page = callback_page(title, &online.game_origins())?;
            to.write(&format!("{prefix}{}", CALLBACK_SCRIPT.0), CALLBACK_SCRIPT.1.as_bytes())?;
            to.write(&format!("{prefix}{CALLBACK_PAGE}"), page.as_bytes())?;
        }
        Ok(())
    }

    pub(super) fn relay_warning(&self, target: Target) -> Option<String> {
        let Address::Endpoint(relay) = self.project.game.manifest.online.relay()?.parse().ok()?
        else {
            return None;
        };
        let why = relay.check_for_page(true).err().filter(|_| target != Target::Desktop)?;
        Some(format!("{}: `relay`: {why}", Manifest::FILE))
    }
}

fn fetch_regions(url: &str) -> Result<String> {
    let mut http = NativeHttp::new();
    let (timeout, max_size) = (REGIONS_TIMEOUT, LARGEST_REGION_LIST);
    http.start(Request { timeout, max_size, ..Request::new("GET", url) })?;
    let response = loop {
        match http.poll() {
            Some((_, outcome)) => break outcome?,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    ensure!(response.is_ok(), "the server answered with status {}", response.status);
    let list = String::from_utf8(response.body)?;
    list.parse::<RegionList>()?;
    Ok(list)
}
