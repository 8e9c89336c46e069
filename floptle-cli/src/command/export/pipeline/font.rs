//! Cuts a font down to the characters that its game can show.

use floptle_render::{Font, TextStyle, Ui};
use skera::{DEFAULT_LAYOUT_FEATURES, Plan, SubsetFlags, subset_font};
use skrifa::raw::collections::IntSet;
use skrifa::{FontRef, Tag};

/// The player reads none of these.
const UNUSED_TABLES: [&[u8; 4]; 9] =
    [b"DSIG", b"EBDT", b"EBLC", b"EBSC", b"Glat", b"Gloc", b"LTSH", b"Silf", b"SVG "];

/// `None` if the font has to ship whole, or would be no smaller. Scripts measure text, so a cut that
/// would set `characters` otherwise is not taken.
pub(super) fn cut(file: &[u8], characters: &str) -> Option<Vec<u8>> {
    let cut = subset(file, characters).filter(|cut| cut.len() < file.len())?;
    let set_in = |file: &[u8]| {
        let fonts = [Font::new(file.into()).ok()?];
        let style = |weight| TextStyle { fonts: &fonts, weight, ..TextStyle::default() };
        Some([400.0, 700.0].map(|weight| Ui::default().clusters(characters, &style(weight))))
    };
    (set_in(&cut)? == set_in(file)?).then_some(cut)
}

fn subset(file: &[u8], characters: &str) -> Option<Vec<u8>> {
    let font = FontRef::from_index(file, 0).ok()?;
    // Nothing follows Apple's ligatures to the glyphs that they need.
    if font.table_data(Tag::new(b"morx")).is_some() {
        return None;
    }
    // With every glyph's number unchanged, an old `kern` table is still right as it is.
    let flags = SubsetFlags::SUBSET_FLAGS_RETAIN_GIDS
        | SubsetFlags::SUBSET_FLAGS_PASSTHROUGH_UNRECOGNIZED
        | SubsetFlags::SUBSET_FLAGS_NO_HINTING;
    let plan = Plan::new(
        &IntSet::empty(),
        &characters.chars().map(u32::from).collect(),
        &font,
        flags,
        &UNUSED_TABLES.into_iter().map(Tag::new).collect(),
        &IntSet::all(),
        &DEFAULT_LAYOUT_FEATURES.iter().copied().collect(),
        // Its names hold its licence.
        &IntSet::all(),
        &IntSet::all(),
    );
    subset_font(&font, &plan).ok()
}
