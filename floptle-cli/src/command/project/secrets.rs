//! Recognises keys, tokens and passwords, by a file's name and by what it holds.

use floptle_fs::GamePath;
use floptle_player::FileKind;
use memchr::memmem;

const KEY_EXTENSIONS: [&str; 11] =
    ["env", "gpg", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk"];
const KEY_NAMES: [&str; 5] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "privkey"];

/// A game may have `secrets.json` too, so these words count only where no script names the file.
const PRIVATE_WORDS: [&str; 9] = [
    "apikey",
    "apikeys",
    "credential",
    "credentials",
    "password",
    "passwords",
    "privatekey",
    "secret",
    "secrets",
];

/// How services start their secret tokens, and the fewest characters that follow.
const TOKENS: [(&str, usize); 17] = [
    ("AGE-SECRET-KEY-1", 50),
    ("AKIA", 16),
    ("gho_", 36),
    ("ghp_", 36),
    ("ghs_", 36),
    ("github_pat_", 50),
    ("glpat-", 20),
    ("GOCSPX-", 24),
    ("hf_", 34),
    ("npm_", 36),
    ("rk_live_", 20),
    ("sk_live_", 20),
    ("sk-", 40),
    ("SG.", 22),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("ya29.", 40),
];

/// How the names of secret settings end, without their punctuation.
const SETTINGS: [&str; 9] = [
    "accesskey",
    "accesstoken",
    "apikey",
    "apitoken",
    "authtoken",
    "secret",
    "password",
    "privatekey",
    "secretkey",
];
const SHORTEST_SECRET: usize = 16;

pub(super) fn is_named_as_a_key(path: &GamePath) -> bool {
    let folded = path.folded();
    let name = folded.rsplit('/').next().unwrap_or_default();
    FileKind::of(path) == FileKind::Other
        && (KEY_NAMES.iter().any(|key| name.starts_with(key))
            || path.extension().is_some_and(|last| KEY_EXTENSIONS.contains(&&last[..])))
}

/// Whether a script's or data file's name suggests that it is private, as `api_key.txt` does.
pub(super) fn sounds_private(path: &GamePath) -> bool {
    let folded = path.folded();
    let stem =
        folded.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let letters: String = stem.chars().filter(char::is_ascii_alphanumeric).collect();
    matches!(FileKind::of(path), FileKind::Script | FileKind::Other)
        && PRIVATE_WORDS.iter().any(|word| letters.ends_with(word))
}

/// Whether a file of this kind holds a private key or a service's secret token. A data file may
/// also give a long, random value to a setting such as `api_key`.
pub(super) fn holds_a_key(bytes: &[u8], kind: FileKind) -> bool {
    // Windows tools save text as UTF-16, in which ASCII has a zero beside each letter.
    if let [0xFF, 0xFE, wide @ ..] | [0xFE, 0xFF, wide @ ..] = bytes {
        let narrow: Vec<u8> = wide.iter().copied().filter(|byte| (1..128).contains(byte)).collect();
        return holds_a_key(&narrow, kind);
    }
    has_private_key(bytes)
        || has_token(bytes)
        || kind == FileKind::Other && has_secret_setting(bytes)
}

/// The run of bytes that `belongs` accepts at the start of `bytes`, up to a length that no test needs.
fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().take(128).take_while(|byte| belongs(byte)).count()]
}

fn looks_random(text: &[u8]) -> bool {
    let longest_word = text.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max();
    longest_word >= Some(12)
        && text.iter().any(u8::is_ascii_digit)
        && text.iter().any(u8::is_ascii_alphabetic)
}

fn has_private_key(bytes: &[u8]) -> bool {
    let headers =
        ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----", "PuTTY-User-Key-File-"];
    headers.iter().any(|header| memmem::find(bytes, header.as_bytes()).is_some())
}

fn has_token(bytes: &[u8]) -> bool {
    TOKENS.iter().any(|&(start, length)| {
        memmem::find_iter(bytes, start).any(|at| {
            let is_inside_a_word =
                at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || b"+/".contains(&bytes[at - 1]));
            let rest = run(&bytes[at + start.len()..], |it| {
                it.is_ascii_alphanumeric() || b"-_".contains(it)
            });
            let fits = match start {
                "AKIA" => rest.len() == length && !rest.iter().any(u8::is_ascii_lowercase),
                _ => rest.len() >= length && looks_random(rest),
            };
            fits && !is_inside_a_word
        })
    })
}

fn has_secret_setting(bytes: &[u8]) -> bool {
    let is_padding = |byte: &u8| b" \t\"'".contains(byte);
    memchr::memchr2_iter(b'=', b':', bytes).any(|at| {
        let value = &bytes[at + 1..][run(&bytes[at + 1..], is_padding).len()..];
        let value = run(value, |byte| byte.is_ascii_alphanumeric() || b"+/=_.-".contains(byte));
        let name = || {
            let letters =
                bytes[at.saturating_sub(24)..at].iter().filter(|it| it.is_ascii_alphabetic());
            letters.map(|letter| char::from(letter.to_ascii_lowercase())).collect::<String>()
        };
        value.len() >= SHORTEST_SECRET
            && looks_random(value)
            && SETTINGS.iter().any(|setting| name().ends_with(setting))
    })
}

#[cfg(test)]
mod tests {
    use std::hash::{DefaultHasher, Hash, Hasher};

    use super::*;

    #[test]
    fn a_key_is_found_among_any_other_text() {
        let parts =
            ["AKIA", "sk-", "api_key", "=", ":", "\"", " ", "\n", "é", "a1", "-----", "\u{feff}"];
        let key = format!("\n{}_{}\n", "ghp", "a1".repeat(18));
        for seed in 0..2000 {
            let part = |index: u32| {
                let mut hasher = DefaultHasher::new();
                (seed, index).hash(&mut hasher);
                parts[hasher.finish() as usize % parts.len()]
            };
            let [before, after] = [0..3, 3..6].map(|range| range.map(part).collect::<String>());
            assert!(!holds_a_key(format!("{before}{after}").as_bytes(), FileKind::Other));
            assert!(holds_a_key(format!("{before}{key}{after}").as_bytes(), FileKind::Other));
        }
    }
}
