//! Keeps an option that names a file to write from destroying one of another kind.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_render::Picture;
use memchr::memmem;

/// A format is told by this many of a file's first bytes.
const HEAD_SIZE: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Png,
    Replay,
    Trace,
    JUnit,
    Lcov,
}

impl Format {
    /// Whether a file that starts with `bytes` is of this format.
    pub(super) fn starts(self, bytes: &[u8]) -> bool {
        match self {
            Self::Png => bytes.starts_with(b"\x89PNG"),
            Self::Trace => bytes.starts_with(b"{\"traceEvents\""),
            Self::JUnit => bytes.starts_with(b"<") && memmem::find(bytes, b"<testsuite").is_some(),
            Self::Lcov => bytes.starts_with(b"SF:") || bytes.starts_with(b"TN:"),
            Self::Replay => {
                let head = &bytes[..bytes.len().min(HEAD_SIZE)];
                let head =
                    head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
                let line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
                line.starts_with(b"{") && memmem::find(line, b"\"floptleReplay\"").is_some()
            }
        }
    }

    /// Fails if `file` holds anything but this format. A pipe or a device holds nothing.
    pub(super) fn ensure_replaceable(self, file: &Path) -> Result<()> {
        let mut head = Vec::new();
        if file.is_file() {
            File::open(file)
                .and_then(|old| old.take(HEAD_SIZE as u64).read_to_end(&mut head))
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        let name = match self {
            Self::Png => "a PNG picture",
            Self::Replay => "a replay",
            Self::Trace => "a trace",
            Self::JUnit => "a JUnit report",
            Self::Lcov => "a coverage report",
        };
        ensure!(
            head.is_empty() || self.starts(&head),
            "{} is not {name}, and would be overwritten; give another name",
            file.display()
        );
        Ok(())
    }

    pub(super) fn write(self, file: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.ensure_replaceable(file)?;
        fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))
    }
}

pub(super) fn write_png(file: &Path, picture: &Picture) -> Result<()> {
    Format::Png.write(file, picture.to_png())
}
