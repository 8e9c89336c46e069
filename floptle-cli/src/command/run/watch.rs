//! Notices when a project's files change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use floptle_fs::{Files, GamePath};

const PERIOD: Duration = Duration::from_millis(200);

/// Gives the files under `root` that have changed, once they have then been still for a moment,
/// since an editor may write one in several steps.
pub(super) fn changes(root: PathBuf, files: Arc<dyn Files>) -> Receiver<Vec<GamePath>> {
    let look = move || -> BTreeMap<GamePath, (SystemTime, u64)> {
        let stamp = |path: GamePath| {
            let about = root.join(path.as_str()).metadata().ok()?;
            Some((path, (about.modified().ok()?, about.len())))
        };
        files.list().unwrap_or_default().into_iter().filter_map(stamp).collect()
    };
    let (sender, receiver) = channel();
    let mut told = look();
    std::thread::spawn(move || {
        let mut last = told.clone();
        loop {
            std::thread::sleep(PERIOD);
            let now = look();
            if now == last && now != told {
                let changed = now.iter().filter(|&(path, stamp)| told.get(path) != Some(stamp));
                if sender.send(changed.map(|(path, _)| path.clone()).collect()).is_err() {
                    return;
                }
                told.clone_from(&now);
            }
            last = now;
        }
    });
    receiver
}
