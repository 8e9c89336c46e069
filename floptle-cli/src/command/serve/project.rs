//! Serves a project as a page that follows its edits.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_fs::GamePath;
use floptle_player::{EDIT_CALL, Edit, FileKind, Game, Manifest, desktop};
use serde_json::{Value, json};

use crate::command::export::{Export, Purpose, Shipment};
use crate::command::project::Project;
use crate::command::watch::{self, Scope};
use crate::content_hash::ContentHash;
use crate::serve::Server;
use crate::toolchain::Cache;

/// A page that asks for news is told that there is none after this long.
const LONGEST_POLL: Duration = Duration::from_secs(20);
/// So many of the latest announcements are kept. A page that is further behind loads again.
const MOST_KEPT: usize = 32;

/// What open pages have been told.
struct News {
    run: u64,
    announcements: Mutex<Vec<Value>>,
    has_grown: Condvar,
}

impl News {
    fn all(&self) -> MutexGuard<'_, Vec<Value>> {
        self.announcements.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn announce(&self, announcement: Value) {
        let mut all = self.all();
        all.push(announcement);
        all.iter_mut()
            .rev()
            .nth(MOST_KEPT)
            .into_iter()
            .for_each(|old| *old = json!({ "reload": true }));
        self.has_grown.notify_all();
    }

    fn report(&self, error: &anyhow::Error) {
        eprintln!("error: {error:#}");
        self.announce(json!({ "error": format!("{error:#}") }));
    }

    fn answer(&self, address: &str) -> Option<String> {
        let (run, seen) = address.strip_prefix("/.edits/")?.split_once('/')?;
        let seen: usize = seen.parse().ok()?;
        if run != self.run.to_string() {
            return Some(json!([{ "reload": true }]).to_string());
        }
        let (all, _) = self
            .has_grown
            .wait_timeout_while(self.all(), LONGEST_POLL, |all| all.len() <= seen)
            .ok()?;
        Some(json!(all.get(seen..).unwrap_or_default()).to_string())
    }
}

/// Calls `greet` once the page can be opened, and then serves until the process is stopped.
pub(super) fn serve(folder: &Path, port: u16, greet: impl FnOnce(&Server)) -> Result<()> {
    // Not among the temporary files, since Ctrl+C would leave one more there each time.
    let name = ContentHash::of(format!("{:?} {port}", folder.canonicalize()?).as_bytes());
    let site = Cache::of_user()?.folder().join("serve").join(name);
    std::fs::create_dir_all(&site)?;
    let news = Arc::new(News {
        run: desktop::random_seed(),
        announcements: Mutex::default(),
        has_grown: Condvar::new(),
    });
    let asked = Arc::clone(&news);
    let server = Server::with_answers(&site, port, move |address| asked.answer(address))?;
    // The port is ours, so no other server has this folder.
    std::fs::remove_dir_all(&site)?;

    let (mut game, mut edits) = open(folder)?;
    export(folder, &site, &news, 0)?;
    greet(&server);
    let mut shipped = BTreeSet::from_iter(game.files.list()?);
    while let Ok(mut batch) = edits.recv() {
        let listed = BTreeSet::from_iter(game.files.list().unwrap_or_default());
        // An edit can bring a file into the game by naming it.
        let added: Vec<_> = listed
            .difference(&shipped)
            .filter(|path| batch.iter().all(|it| it.path != **path))
            .cloned()
            .collect();
        batch.retain(|edit| listed.contains(&edit.path));
        if batch.is_empty() && added.is_empty() {
            continue;
        }
        let starts_again = batch.iter().any(|edit| edit.path.as_str() == Manifest::FILE);
        let mut follow = || {
            if starts_again {
                (game, edits) = open(folder)?;
            } else {
                news.announce(
                    json!({ "edits": BASE64_STANDARD.encode(encode(&game, &added, &batch)?) }),
                );
            }
            shipped.clone_from(&listed);
            // For pages that open from now on.
            export(folder, &site, &news, starts_again.into())
        };
        match follow() {
            Ok(()) if starts_again => news.announce(json!({ "reload": true })),
            Ok(()) => {}
            Err(error) => news.report(&error),
        }
    }
    Ok(())
}

fn open(folder: &Path) -> Result<(Game, std::sync::mpsc::Receiver<Vec<Edit>>)> {
    let Project { mut game, selection, .. } = Project::open(folder)?;
    let edits = watch::edits(folder, &mut game, Some(selection), Scope::Folder)?;
    Ok((game, edits))
}

/// `coming` counts the announcements that are yet to be made of what this export already holds.
fn export(folder: &Path, site: &Path, news: &News, coming: usize) -> Result<()> {
    let mut project = Project::open(folder)?;
    project.game.manifest.debug_keys = true;
    let (page, seen) = (&mut project.settings.page, news.all().len() + coming);
    page.offline = false;
    page.body += &format!(
        "<script type=\"module\">{}follow(\"{EDIT_CALL}\", \"{}\", {seen});</script>",
        include_str!("follow.js"),
        news.run
    );
    Export::for_web(folder, site).write(Shipment::new(project, Purpose::Editing)?).map(drop)
}

/// For each file: its path, its bytes, its swap, and why it has none. A file that is only added has
/// neither.
fn encode(game: &Game, added: &[GamePath], edits: &[Edit]) -> Result<Vec<u8>> {
    let (vectors, mut bytes) = (game.manifest.vectors, Vec::new());
    let added = added.iter().map(|path| (path, None));
    for (path, swap) in added.chain(edits.iter().map(|edit| (&edit.path, Some(&edit.swap)))) {
        let mut file = game.files.read(path)?;
        if FileKind::of(path) == FileKind::Script {
            file = floptle_luau::compile(path.as_str(), &file, vectors)?;
        }
        let (swap, why) = match swap {
            Some(Ok(swap)) => (swap.to_bytes(vectors)?, ""),
            Some(Err(why)) => (Vec::new(), &why[..]),
            None => (Vec::new(), ""),
        };
        for field in [path.as_str().as_bytes(), &file, &swap, why.as_bytes()] {
            bytes.extend(u32::try_from(field.len())?.to_le_bytes());
            bytes.extend_from_slice(field);
        }
    }
    Ok(bytes)
}
