//! What Git would ignore in a project, by its own `.gitignore` files and its repository's.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use floptle_fs::to_nfc;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Reads each folder's rules when it is first asked about.
pub(super) struct Gitignores {
    root: Arc<Folder>,
    /// By their paths in the project.
    folders: Mutex<HashMap<String, Arc<Folder>>>,
}

struct Folder {
    parent: Option<Arc<Folder>>,
    name: String,
    on_disk: PathBuf,
    rules: Gitignore,
    is_ignored: bool,
}

impl Gitignores {
    /// `project` is a folder's canonical path.
    pub(super) fn new(project: &Path) -> Self {
        let top =
            project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(project);
        let mut root = Folder::top(top);
        for name in project.strip_prefix(top).into_iter().flatten() {
            root = root.child(&to_nfc(&name.to_string_lossy()));
        }
        // A project that is ignored whole is no part of the repository around it.
        let root = if root.is_ignored { Folder::top(project) } else { root };
        Self { root, folders: Mutex::default() }
    }

    /// Whether the file or folder at this path in the project is ignored.
    pub(super) fn ignore(&self, path: &str, is_folder: bool) -> bool {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut folder, mut start) = (Arc::clone(&self.root), 0);
        for (end, _) in path.match_indices('/') {
            let known = folders.entry(path[..end].into());
            folder = Arc::clone(known.or_insert_with(|| folder.child(&path[start..end])));
            start = end + 1;
        }
        drop(folders);
        folder.ignores(&path[start..], is_folder)
    }
}

impl Folder {
    fn top(on_disk: &Path) -> Arc<Self> {
        let rules = read_rules(on_disk, &[".git/info/exclude", ".gitignore"]);
        let (name, on_disk) = (String::new(), on_disk.into());
        Arc::new(Self { parent: None, name, on_disk, rules, is_ignored: false })
    }

    fn child(self: &Arc<Self>, name: &str) -> Arc<Self> {
        let respelt = || {
            let mut entries = fs::read_dir(&self.on_disk).ok()?.flatten();
            entries.find(|it| to_nfc(&it.file_name().to_string_lossy()) == name).map(|it| it.path())
        };
        let usual = self.on_disk.join(name);
        let on_disk = if usual.exists() { usual } else { respelt().unwrap_or(usual) };
        let is_ignored = self.ignores(name, true);
        let rules = read_rules(&on_disk, if is_ignored { &[] } else { &[".gitignore"] });
        Arc::new(Self {
            parent: Some(Arc::clone(self)),
            name: name.into(),
            on_disk,
            rules,
            is_ignored,
        })
    }

    /// The nearest folder with a rule for the entry decides.
    fn ignores(&self, name: &str, is_folder: bool) -> bool {
        let (mut path, mut next) = (name.to_owned(), Some(self).filter(|own| !own.is_ignored));
        while let Some(folder) = next {
            let rule = folder.rules.matched(&path, is_folder);
            if !rule.is_none() {
                return rule.is_ignore();
            }
            (path, next) = (format!("{}/{path}", folder.name), folder.parent.as_deref());
        }
        self.is_ignored
    }
}

fn read_rules(folder: &Path, files: &[&str]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    // As Git does on Windows and macOS, so that a project ships the same files from every system.
    drop(builder.case_insensitive(true));
    let files = files.iter().map(|name| folder.join(name)).filter(|file| file.is_file());
    for bytes in files.filter_map(|file| fs::read(file).ok()) {
        for line in to_nfc(&String::from_utf8_lossy(&bytes))
            .trim_start_matches('\u{feff}')
            .split(['\r', '\n'])
        {
            // Git passes over a pattern that it cannot read, too.
            drop(builder.add_line(None, line));
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
