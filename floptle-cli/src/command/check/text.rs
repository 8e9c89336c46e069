//! Finds keys that string tables lack, and letters that no font has.

use std::collections::{BTreeMap, BTreeSet};

use floptle_fs::GamePath;
use floptle_luau::{string_literals, string_pieces, variable_reads};
use floptle_player::{FileKind, Game, PLURAL_FORMS, StringTable, placeholders, plural_forms};
use floptle_render::{Coverage, Font};

use super::findings::Finding;

/// A message lists this many things, and counts the rest.
const MOST_LISTED: usize = 20;

/// What is found in each script, and in each table that one loads.
pub(super) fn findings(game: &Game, paths: &[GamePath]) -> BTreeMap<GamePath, Vec<Finding>> {
    let of_kind = |kind| {
        let files = paths.iter().filter(move |path| FileKind::of(path) == kind);
        files.filter_map(|path| Some((path, game.files.read(path).ok()?)))
    };
    let fonts = Vec::from_iter(of_kind(FileKind::Font).filter_map(|(_, it)| Font::new(it).ok()));
    let scripts = of_kind(FileKind::Script);
    let scripts =
        Vec::from_iter(scripts.map(|(at, it)| (at, String::from_utf8_lossy(&it).into_owned())));

    let (mut found, mut tables) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    let mut has_all_tables = true;
    for (script, source) in &scripts {
        let loads = variable_reads(source).into_iter();
        let loads = loads.filter(|read| (read.variable, read.field) == ("locale", Some("load")));
        let literals = string_literals(source);
        for line in loads.map(|read| read.line) {
            let named =
                literals.iter().find(|it| it.line == line && it.callee.as_deref() == Some("load"));
            let Some(path) = named.and_then(|it| it.text.parse::<GamePath>().ok()) else {
                has_all_tables = false;
                continue;
            };
            let (place, finding) = match game.files.read(&path).map(|it| StringTable::parse(&it)) {
                _ if found.contains_key(&path) => continue,
                Ok(Ok(table)) => {
                    found.insert(path.clone(), in_table(&path, &table, &fonts));
                    tables.push(table);
                    continue;
                }
                Ok(Err(error)) => {
                    (path.clone(), Finding::at_line(&path, error.line, error.message))
                }
                Err(error) => ((*script).clone(), Finding::at_line(script, line, error)),
            };
            has_all_tables = false;
            found.entry(place).or_default().push(finding);
        }
    }

    let keys = tables.iter().flat_map(|table| table.rows.keys());
    let keys = BTreeSet::from_iter(keys.flat_map(|key| [key, stem(key)]));
    for (script, source) in &scripts {
        let own = found.entry((*script).clone()).or_default();
        let (names, literals) = (names_of_translate(source), string_literals(source));
        for literal in literals.iter().filter(|_| has_all_tables && !tables.is_empty()) {
            let is_key = literal.callee.as_deref().is_some_and(|callee| names.contains(&callee));
            if is_key && !keys.contains(&literal.text[..]) {
                let message =
                    format!("no string table has the key `{}`; add a row for it", literal.text);
                own.push(Finding::at_line(script, literal.line, message));
            }
        }
        let mut pieces = string_pieces(source);
        let printed = literals.iter().filter(|it| it.callee.as_deref() == Some("print"));
        let printed = BTreeSet::from_iter(printed.map(|it| &it.text));
        pieces.retain(|piece| !printed.contains(piece));
        let lacking = lacking_letters(pieces.iter().map(String::as_str), &fonts);
        own.extend(lacking.map(|message| Finding::warning(script, message)));
    }
    found
}

/// `translate`, and each name that a script gives it, as in `local tr = locale.translate`.
fn names_of_translate(source: &str) -> Vec<&str> {
    let aliases = source.lines().filter_map(|line| {
        let (name, value) = line.split("--").next()?.split_once('=')?;
        name.split([' ', '.', '\t'])
            .rfind(|it| !it.is_empty())
            .filter(|_| value.trim() == "locale.translate")
    });
    aliases.chain(["translate"]).collect()
}

/// A key without its plural form.
fn stem(key: &str) -> &str {
    key.rsplit_once('.').filter(|(_, form)| PLURAL_FORMS.contains(form)).map_or(key, |it| it.0)
}

fn in_table(path: &GamePath, table: &StringTable, fonts: &[Font]) -> Vec<Finding> {
    // `options.other` alone is no plural.
    let counted = table.rows.keys().filter(|key| stem(key) != *key && !key.ends_with(".other"));
    let plurals = BTreeSet::from_iter(counted.map(|key| stem(key)));
    let names_in =
        |text: &str| BTreeSet::from_iter(placeholders(text).map(|at| text[at].to_string()));
    let mut found = Vec::new();
    for language in &table.languages {
        let singles = table.rows.keys().filter(|key| !plurals.contains(stem(key))).cloned();
        let forms = plural_forms(language);
        let forms =
            plurals.iter().flat_map(|key| forms.iter().map(move |form| format!("{key}.{form}")));
        let wider = language.rsplit_once('-').map_or("", |it| it.0);
        let is_missing =
            |key: &String| table.cell(language, key).or(table.cell(wider, key)).is_none();
        let missing = Vec::from_iter(singles.chain(forms).filter(is_missing));
        if !missing.is_empty() {
            found.push(Finding::warning(path, format!("`{language}` lacks {}", listed(&missing))));
        }

        let texts = || {
            table.rows.iter().filter_map(|(key, row)| Some((key, row, table.cell(language, key)?)))
        };
        for (key, row, text) in texts() {
            let original = table.cell(&table.languages[0], key).unwrap_or(text);
            let (own, wanted) = (names_in(text), names_in(original));
            if let Some(name) = own.symmetric_difference(&wanted).find(|name| **name != "{count}") {
                let first = &table.languages[0];
                let message =
                    format!("only one of `{first}` and `{language}` has {name} in `{key}`");
                found.push(Finding::warning_at_line(path, row.line, message));
            }
        }
        let lacking = lacking_letters(texts().map(|(.., text)| text), fonts);
        found.extend(
            lacking.map(|message| Finding::warning(path, format!("in `{language}`, {message}"))),
        );
    }
    found
}

fn lacking_letters<'a>(texts: impl Iterator<Item = &'a str>, fonts: &[Font]) -> Option<String> {
    let is_lacking = |&letter: &char| {
        Coverage::of(letter) == Coverage::Missing && !fonts.iter().any(|font| font.has(letter))
    };
    let letters = BTreeSet::from_iter(texts.flat_map(str::chars)).into_iter().filter(is_lacking);
    let letters = Vec::from_iter(letters.map(String::from));
    (!letters.is_empty()).then(|| format!("no font has {}; add one that does", listed(&letters)))
}

fn listed(things: &[String]) -> String {
    let (shown, rest) = things.split_at(things.len().min(MOST_LISTED));
    match rest.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
