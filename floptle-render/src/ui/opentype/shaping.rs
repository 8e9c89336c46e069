//! Cuts a paragraph into runs of one font, script and direction, and shapes each.

use std::ops::Range;

use glam::Vec2;
use swash::shape::{Direction, ShapeContext};
use swash::text::cluster::{CharCluster, Parser, Token};
use swash::text::{Codepoint, Script};
use unicode_bidi::ParagraphBidiInfo;
use unicode_segmentation::UnicodeSegmentation;

use crate::ui::built_in_font::is_invisible;
use crate::ui::typesetter::{Face, Glyph, Paragraph, is_breaking_space};
use crate::ui::{Font, Inline};

/// No character before this one reads leftward, or steers the direction.
const FIRST_LEFTWARD: char = '\u{590}';
const EMOJI_SELECTOR: char = '\u{fe0f}';
const TEXT_SELECTOR: char = '\u{fe0e}';

/// What the characters that are shaped together have in common. Colour is not among it, so a
/// span of colour leaves letters joined and kerned.
#[derive(Clone, Copy)]
struct Run<'a> {
    /// With its index in its span's fonts.
    font: Option<(usize, &'a Font)>,
    weight: f32,
    script: Script,
    level: u8,
}

impl PartialEq for Run<'_> {
    fn eq(&self, other: &Self) -> bool {
        let key = |run: &Self| {
            let font = run.font.map(|(index, font)| (index, font.identity()));
            (font, run.weight, run.script, run.level)
        };
        key(self) == key(other)
    }
}

/// As [`FontShaper::shape`](crate::ui::fonts::FontShaper::shape).
pub(super) fn shape(
    context: &mut ShapeContext,
    paragraph: &Paragraph,
    glyphs: &mut Vec<Glyph>,
) -> bool {
    let (text, style, first) = (paragraph.text, paragraph.style, glyphs.len());
    let is_mixed = text.chars().any(|character| character >= FIRST_LEFTWARD);
    let bidi = is_mixed.then(|| ParagraphBidiInfo::new(text, None));
    let levels = bidi.as_ref().map(|bidi| bidi.reordered_levels(0..text.len()));

    let (mut run, mut start) =
        (Run { font: None, weight: 0.0, script: Script::Latin, level: 0 }, 0);
    for (at, grapheme) in text.grapheme_indices(true) {
        let span = &paragraph.spans[paragraph.blank_at(at).span];
        let is_text = matches!(span.content, Inline::Text(_));
        let fonts = if is_text { span.fonts.unwrap_or(style.fonts) } else { &[] };
        let mut scripts = grapheme.chars().map(Codepoint::script);
        let script = scripts.find(|script| !matches!(script, Script::Common | Script::Inherited));
        let next = Run {
            font: font_for(grapheme, fonts).map(|index| (index, &fonts[index])),
            weight: span.weight_in(style),
            script: script.unwrap_or(run.script),
            level: levels.as_ref().map_or(0, |levels| levels[at].number()),
        };
        if next != run {
            shape_run(context, paragraph, start..at, run, glyphs, first);
            (run, start) = (next, at);
        }
    }
    shape_run(context, paragraph, start..text.len(), run, glyphs, first);
    if style.wrap.is_some() {
        mark_breaks(paragraph, &mut glyphs[first..]);
    }
    bidi.is_some_and(|bidi| bidi.paragraph_level.is_rtl())
}

/// The first font that has all of a grapheme, or else its first character. `None` is the built-in one.
fn font_for(grapheme: &str, fonts: &[Font]) -> Option<usize> {
    let base = grapheme.chars().next().filter(|&base| !is_invisible(base))?;
    // An emoji font has digits and a space only to make keycaps of.
    let suits = |font: &Font| !(grapheme.is_ascii() && font.has_colors && !font.has('A'));
    let has_base = |font: &Font| suits(font) && font.has(base);
    if grapheme.len() == base.len_utf8() {
        return fonts.iter().position(has_base);
    }
    let has_all = |font: &Font| grapheme.chars().all(|it| is_invisible(it) || font.has(it));
    // A variation selector asks for the emoji, or for the plain symbol.
    let asked = |font: &Font| {
        grapheme.contains(if font.has_colors { EMOJI_SELECTOR } else { TEXT_SELECTOR })
    };
    (fonts.iter().position(|font| asked(font) && has_all(font)))
        .or_else(|| fonts.iter().position(has_all))
        .or_else(|| fonts.iter().position(has_base))
}

fn shape_run(
    context: &mut ShapeContext,
    paragraph: &Paragraph,
    bytes: Range<usize>,
    run: Run,
    glyphs: &mut Vec<Glyph>,
    first: usize,
) {
    let (mut text, is_leftward) = (&paragraph.text[bytes.clone()], run.level % 2 == 1);
    let mirrored: String;
    if is_leftward {
        let twin = |own: char| {
            let is_there = |twin| run.font.is_none_or(|(_, font)| font.has(twin));
            own.mirror().filter(|&twin| twin.len_utf8() == own.len_utf8() && is_there(twin))
        };
        mirrored = text.chars().map(|own| twin(own).unwrap_or(own)).collect();
        text = &mirrored;
    }
    let blank_at = |at| Glyph { level: run.level, ..paragraph.blank_at(bytes.start + at) };
    let Some((index, font)) = run.font else {
        for (at, character) in text.char_indices() {
            paragraph.add(character, blank_at(at), glyphs, first);
        }
        return;
    };
    let direction = if is_leftward { Direction::RightToLeft } else { Direction::LeftToRight };
    let builder = context.builder(font.tables()).normalized_coords(font.coordinates(run.weight));
    let mut shaper = builder.script(run.script).direction(direction).size(1.0).build();
    // An emoji font's ligatures, such as its keycaps, leave out the selector that asked for the font.
    let wanted = text.char_indices().filter(|&(_, ch)| !(font.has_colors && ch == EMOJI_SELECTOR));
    let tokens = wanted.map(|(at, ch)| Token {
        ch,
        offset: at as u32,
        len: ch.len_utf8() as u8,
        info: ch.properties().into(),
        data: 0,
    });
    let (mut parser, mut cluster) = (Parser::new(run.script, tokens), CharCluster::new());
    let letters = font.tables().charmap();
    while parser.next(&mut cluster) {
        cluster.map(|character| letters.map(character));
        shaper.add_cluster(&cluster);
    }
    shaper.shape_with(|cluster| {
        let start = cluster.source.start as usize;
        let Some(own) = text.get(start..).and_then(|rest| rest.chars().next()) else { return };
        let blank = blank_at(start);
        // A span that begins inside a grapheme may have other fonts.
        let fonts = paragraph.spans[blank.span].fonts.unwrap_or(paragraph.style.fonts);
        if fonts.get(index).is_some_and(|there| there.identity() == font.identity()) {
            glyphs.extend(cluster.glyphs.iter().enumerate().map(|(at, glyph)| Glyph {
                face: Face::File(index),
                id: glyph.id.into(),
                advance: glyph.advance,
                offset: Vec2::new(glyph.x, -glyph.y),
                is_space: is_breaking_space(own),
                joined: at > 0,
                ..blank
            }));
        }
    });
}

/// Marks where UAX 14 lets a line break. No hyphen is drawn, so a soft one is no such place.
fn mark_breaks(paragraph: &Paragraph, glyphs: &mut [Glyph]) {
    let breaks = unicode_linebreak::linebreaks(paragraph.text).map(|(at, _)| at);
    let mut glyphs = glyphs.iter_mut().filter(|glyph| !glyph.joined).peekable();
    for at in breaks.filter(|&at| !paragraph.text[..at].ends_with('\u{ad}')) {
        while glyphs.next_if(|glyph| glyph.start < paragraph.start + at).is_some() {}
        if let Some(glyph) = glyphs.peek_mut() {
            glyph.may_start_line = true;
        }
    }
}

/// Rule L2 of UAX 9, which leaves the glyphs of each cluster in their order.
pub(super) fn reorder(line: &mut [Glyph]) {
    let highest = line.iter().map(|glyph| glyph.level).max().unwrap_or(0);
    if highest > 0 {
        let clusters = line.chunk_by_mut(|_, next| next.joined);
        clusters.filter(|cluster| cluster[0].level % 2 == 1).for_each(<[Glyph]>::reverse);
    }
    for level in (1..=highest).rev() {
        let runs = line.split_mut(|glyph| glyph.level < level);
        runs.for_each(<[Glyph]>::reverse);
    }
}
