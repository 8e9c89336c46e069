use std::fmt;

use floptle_fs::to_nfc;
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

/// Picks files, in any letter case. With no slash it may match at any depth, and one that matches
/// a folder picks all that is in it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern {
    text: String,
    matcher: GlobMatcher,
}

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, globset::Error> {
        // Brackets are far more often part of a name than a set of letters.
        let slashed = to_nfc(text.trim()).replace('\\', "/").replace('[', "[[]");
        let own = slashed.trim_end_matches('/');
        let glob = match own.contains('/') {
            true => own.trim_start_matches("./").trim_start_matches('/').into(),
            false => format!("**/{own}"),
        };
        let glob =
            GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build()?;
        Ok(Self { text, matcher: glob.compile_matcher() })
    }
}

impl Pattern {
    pub(crate) fn picks(&self, path: impl AsRef<str>) -> bool {
        self.matched(path.as_ref()).is_some()
    }

    /// The outermost folder of `path` that it matches, or else `path` if it matches that.
    pub(crate) fn matched<'a>(&self, path: &'a str) -> Option<&'a str> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        folders.chain([path]).find(|name| self.matcher.is_match(name))
    }

    /// Whether it picks `path` by the file's own name, and not as one of all in a folder or of a
    /// kind. With `by_kind`, an extension will do.
    pub(crate) fn names(&self, path: &str, by_kind: bool) -> bool {
        let last = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        let spelt = last.rsplit_once('.').filter(|_| !by_kind).map_or(last, |(stem, _)| stem);
        spelt.contains(char::is_alphanumeric) && self.matcher.is_match(path)
    }

    /// Where two pick one file, the longer is taken to be the more particular.
    fn rank(&self) -> (usize, &str) {
        (self.text.len(), &self.text)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl Ord for Pattern {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Pattern {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
