//! Tells from a game's scripts how much of the interface it uses.

use anyhow::Result;
use floptle_player::FileKind;

use super::Shipment;

/// The functions of `ui` that every player has.
const CORE: &[&str] = &[
    "button", "field", "hit", "image", "insets", "panel", "setSize", "size", "slider", "stick",
    "text", "theme",
];

/// The options that only a skin has.
const SKIN_OPTIONS: &[&str] = &[
    "gradient",
    "image",
    "opacity",
    "region",
    "rotation",
    "scale",
    "shadow",
    "slice",
    "style",
    "transition",
    "whenDisabled",
    "whenFocused",
    "whenHovered",
    "whenNew",
    "whenPressed",
    "whenSelected",
];

pub(super) fn has_widgets(game: &Shipment) -> Result<bool> {
    texts(game).map(|texts| needs_widgets(&texts))
}

pub(super) fn has_skins(game: &Shipment) -> Result<bool> {
    texts(game).map(|texts| needs_skins(&texts))
}

pub(super) fn has_settings(game: &Shipment) -> Result<bool> {
    let texts = texts(game)?;
    Ok(functions(&texts).any(|name| ["", "settings", "loadSettings"].contains(&name)))
}

/// Its scripts, and the data files that might hold options.
fn texts(game: &Shipment) -> Result<Vec<String>> {
    let paths = game.made.iter().map(|made| &made.path);
    let paths =
        paths.filter(|path| matches!(FileKind::of(path), FileKind::Script | FileKind::Other));
    paths
        .map(|path| Ok(String::from_utf8_lossy(&game.project.stored.read(path)?).into_owned()))
        .collect()
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// What stands before and after each place where `word` is a whole name.
fn around<'a>(texts: &'a [String], word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let places = texts.iter().flat_map(move |text| {
        text.match_indices(word).map(move |(at, _)| (&text[..at], &text[at + word.len()..]))
    });
    places.filter(|(before, after)| !before.ends_with(is_in_name) && !after.starts_with(is_in_name))
}

/// Each function of `ui` that is named. An empty name stands for a use of the whole table, which may reach any.
fn functions(texts: &[String]) -> impl Iterator<Item = &str> {
    let is_in_path =
        |(before, after): &(&str, &str)| before.ends_with('/') || after.starts_with('/');
    around(texts, "ui").filter(move |place| !is_in_path(place)).map(|(_, after)| {
        let member = after.trim_start().strip_prefix('.').unwrap_or_default().trim_start();
        member.split(|letter| !is_in_name(letter)).next().unwrap_or_default()
    })
}

fn needs_widgets(texts: &[String]) -> bool {
    let is_quoted = |(before, _): (&str, &str)| before.ends_with(['"', '\'', '`', '[']);
    functions(texts).any(|name| !CORE.contains(&name) && name != "style")
        || (functions(texts).next().is_some() && around(texts, "fit").any(is_quoted))
}

fn needs_skins(texts: &[String]) -> bool {
    // `ui.image(`, `shadow = true` and `scale = vec3(` are no skin's.
    let is_option = |(_, after): (&str, &str)| {
        let value = after.trim_start().strip_prefix('=').unwrap_or(after).trim_start();
        let is_call = after.starts_with('(');
        !is_call && !["true", "false", "vec3("].iter().any(|start| begins_with(value, start))
    };
    functions(texts).any(|name| ["", "style"].contains(&name))
        || (functions(texts).next().is_some()
            && SKIN_OPTIONS.iter().any(|word| around(texts, word).any(is_option)))
}

fn begins_with(value: &str, start: &str) -> bool {
    let ends_value = |rest: &str| start.ends_with('(') || rest.trim_start().starts_with([',', '}']);
    value.strip_prefix(start).is_some_and(ends_value)
}

#[test]
fn only_what_a_script_can_reach_is_needed() {
    for (script, needs) in [
        (
            "ui.text('quit', { shadow = true }) ui.image('ui/a.png') a.scale = vec3(1, 2, 1)",
            [false, false],
        ),
        ("local opacity, how = 1, 'fit'", [false, false]),
        ("ui . row({}, f)", [true, false]),
        ("ui.panel({ height = \"fit\" })", [true, false]),
        ("ui.panel({ shadow = { blur = 3 } })", [false, true]),
        ("look['opacity'] = 0.5 ui.text('a', look)", [false, true]),
        ("local draw = ui\ndraw.row({})", [true, true]),
    ] {
        let texts = [script.to_owned()];
        assert_eq!([needs_widgets(&texts), needs_skins(&texts)], needs, "{script}");
    }
}
