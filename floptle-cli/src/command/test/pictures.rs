//! The pictures that tests are held against.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use floptle_render::Picture;

use crate::command::compare::difference::Difference;
use crate::command::output_file::write_png;

pub(super) struct Pictures {
    folder: PathBuf,
    updates: bool,
}

impl Pictures {
    pub(super) fn new(project: &Path, updates: bool) -> Self {
        Self { folder: project.join("tests").join("pictures"), updates }
    }

    pub(super) fn expect(&self, name: &str, seen: &Picture) -> Result<()> {
        match self.difference(name, seen) {
            Ok(difference) if difference.is_small() => Ok(()),
            _ if self.updates => {
                write(&self.file(name), seen).inspect(|file| eprintln!("wrote {file}")).map(drop)
            }
            _ => self.compare(name, seen),
        }
    }

    /// A picture that differs is kept in a hidden folder, with a map of where.
    pub(super) fn compare(&self, name: &str, seen: &Picture) -> Result<()> {
        let failed = self.folder.join(".failed");
        let why = match self.difference(name, seen) {
            Ok(difference) if difference.is_small() => return Ok(()),
            Ok(difference) => {
                write(&failed.join(format!("{name}.difference.png")), &difference.picture)?;
                difference.to_string()
            }
            Err(error) => format!("{error:#}"),
        };
        let kept = write(&failed.join(format!("{name}.png")), seen)?;
        bail!(
            "the picture `{name}`: {why}; look at {kept}, and if it is right, store it with --update"
        )
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.png"))
    }

    fn difference(&self, name: &str, seen: &Picture) -> Result<Difference> {
        let file = self.file(name);
        let stored = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        Difference::between(&Picture::decode(&stored)?, seen)
    }
}

fn write(file: &Path, picture: &Picture) -> Result<String> {
    let name = file.display().to_string();
    file.parent()
        .map(fs::create_dir_all)
        .transpose()
        .with_context(|| format!("cannot write {name}"))?;
    write_png(file, picture).map(|()| name)
}
