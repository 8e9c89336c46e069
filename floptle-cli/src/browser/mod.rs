//! Drives headless Chromium through its DevTools protocol. Start with [`Browser::launch`].

mod connection;
mod tab;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tempfile::TempDir;

use connection::Connection;
pub use tab::{ConsoleLine, Tab};

/// How long any one thing may take. It is generous because a software GPU compiles slowly.
const PATIENCE: Duration = Duration::from_secs(240);

const PROGRAMS: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

/// WebGPU on SwiftShader. With fewer of these, GPU readback or screenshots come back blank.
const SOFTWARE_GPU: [&str; 6] = [
    "--enable-unsafe-webgpu",
    "--disable-dawn-features=allow_unsafe_apis",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
];

const QUIET: [&str; 11] = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
];

/// A headless Chromium with a software GPU and a fresh profile, which can reach only loopback.
#[derive(Debug)]
pub struct Browser {
    process: Child,
    profile: TempDir,
}

impl Browser {
    /// The browser named by `FLOPTLE_BROWSER`, or else the Chromium or Chrome of this machine.
    ///
    /// # Errors
    /// If there is none.
    pub fn find() -> Result<PathBuf> {
        let chosen = std::env::var_os("FLOPTLE_BROWSER").map(PathBuf::from);
        chosen.or_else(|| PROGRAMS.iter().find_map(|name| which::which(name).ok())).context(
            "no Chromium was found; install it (Debian: chromium), or set FLOPTLE_BROWSER to the \
             path of Chromium or Chrome",
        )
    }

    /// Starts the browser.
    ///
    /// # Errors
    /// If it is missing or does not start.
    pub fn launch() -> Result<Self> {
        let program = Self::find()?;
        let profile = tempfile::tempdir()?;
        let process = Command::new(&program)
            .args(SOFTWARE_GPU)
            .args(QUIET)
            // Chromium will not start as root with its sandbox on.
            .args(user::is_root().then_some("--no-sandbox"))
            .arg("--remote-debugging-port=0")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg("about:blank")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.path().join("stderr.txt"))?)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let mut browser = Self { process, profile };

        let deadline = Instant::now() + PATIENCE;
        while browser.endpoint().is_none() {
            if let Some(status) = browser.process.try_wait()? {
                let complaint = fs::read_to_string(browser.profile.path().join("stderr.txt"))?;
                bail!("{} stopped ({status}):\n{complaint}", program.display());
            }
            ensure!(Instant::now() < deadline, "{} did not start in time", program.display());
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(browser)
    }

    /// Opens an empty tab whose page is `width` by `height` pixels.
    ///
    /// # Errors
    /// If the browser does not answer.
    pub fn new_tab(&self, width: u32, height: u32) -> Result<Tab> {
        let (port, path) = self.endpoint().context("the browser has stopped")?;
        let request = json!({ "url": "about:blank", "newWindow": true });
        let target = Connection::open(port, &path)?.call("Target.createTarget", request)?;
        let id = target["targetId"].as_str().context("the browser opened no tab")?;
        Tab::new(Connection::open(port, &format!("/devtools/page/{id}"))?, width, height)
    }

    /// A window that a page has opened, whose address ends so.
    ///
    /// # Errors
    /// If the browser does not answer.
    pub fn find_tab(&self, ending: &str) -> Result<Option<Tab>> {
        let (port, path) = self.endpoint().context("the browser has stopped")?;
        let all = Connection::open(port, &path)?.call("Target.getTargets", json!({}))?;
        let mut targets = all["targetInfos"].as_array().into_iter().flatten();
        let found = targets.find(|it| it["url"].as_str().is_some_and(|url| url.ends_with(ending)));
        let Some(id) = found.and_then(|it| it["targetId"].as_str()) else { return Ok(None) };
        Tab::new(Connection::open(port, &format!("/devtools/page/{id}"))?, 480, 680).map(Some)
    }

    /// The port and path of the DevTools socket, once the browser has written them down.
    fn endpoint(&self) -> Option<(u16, String)> {
        let text = fs::read_to_string(self.profile.path().join("DevToolsActivePort")).ok()?;
        let (port, path) = text.split_once('\n')?;
        Some((port.trim().parse().ok()?, path.trim().into()))
    }

    /// Asks it to close, so that its child processes stop writing before the profile is deleted.
    fn close(&mut self) -> Result<()> {
        let (port, path) = self.endpoint().context("the browser has stopped")?;
        Connection::open(port, &path)?.call("Browser.close", json!({}))?;
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.process.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Each fails only if the browser has already gone.
        drop((self.close(), self.process.kill(), self.process.wait()));
    }
}

#[cfg(unix)]
mod user {
    pub(super) fn is_root() -> bool {
        rustix::process::geteuid().is_root()
    }
}

#[cfg(not(unix))]
mod user {
    pub(super) fn is_root() -> bool {
        false
    }
}
