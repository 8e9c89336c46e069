//! A small font made of pen strokes, which is there even in a build that reads no font files.

mod letters;

use std::hint::black_box;
use std::sync::LazyLock;

use glam::Vec2;

use self::letters::{MoreLetters, is_mark, more_letters};
use super::atlas::Bitmap;
use super::typesetter::{Glyph, Pen, is_breaking_space};

static FLOPTLE_PART_LETTERS: Option<fn() -> &'static MoreLetters> = Some(more_letters);

/// The units of `strokes.txt` in one size.
const UNITS: f32 = 21.0;
const PEN_RADIUS: f32 = 0.9;
const DOT_RADIUS: f32 = 1.25;
/// How much each unit of weight above 400 adds to both.
const RADIUS_PER_WEIGHT: f32 = 1.0 / 750.0;
/// The space on each side of a letter's strokes.
const MARGIN: f32 = 2.0;
const SPACE: f32 = 6.0;
/// How much higher an accent sits on a capital.
const CAPITAL_LIFT: f32 = 3.5;
/// How many straight pieces stand for a curve.
const CURVE_PIECES: u32 = 6;

/// Each accent, the letters that take it, and what they become.
const ACCENTED: [(char, &str, &str); 7] = [
    ('`', "AEIOUaeıou", "ÀÈÌÒÙàèìòù"),
    ('´', "AEIOUYaeıouy", "ÁÉÍÓÚÝáéíóúý"),
    ('ˆ', "AEIOUaeıou", "ÂÊÎÔÛâêîôû"),
    ('˜', "ANOano", "ÃÑÕãñõ"),
    ('¨', "AEIOUaeıouy", "ÄËÏÖÜäëïöüÿ"),
    ('˚', "Aa", "Åå"),
    ('¸', "Cc", "Çç"),
];

#[derive(Clone, Default)]
struct Letter {
    /// Straight strokes, with y up from the baseline. One of no length is a dot.
    strokes: Vec<[Vec2; 2]>,
    width: f32,
}

/// The letters that every build has.
struct BasicLetters {
    /// By their codes.
    latin_1: Vec<Option<Letter>>,
    others: Vec<(char, Letter)>,
}

static LETTERS: LazyLock<BasicLetters> = LazyLock::new(|| {
    let mut letters = BasicLetters { latin_1: vec![None; 256], others: Vec::new() };
    for (name, paths) in lines_of(include_str!("strokes.txt")) {
        let mut letter = Letter::default();
        paths.split('|').for_each(|path| letter.trace(path));
        letters.insert(name.chars().next().unwrap_or_default(), letter);
    }
    for (accent, bases, results) in ACCENTED {
        for (base, result) in bases.chars().zip(results.chars()) {
            let [mut letter, mark] =
                [base, accent].map(|name| letters.get(name).cloned().unwrap_or_default());
            let lift = if base.is_ascii_uppercase() && accent != '¸' { CAPITAL_LIFT } else { 0.0 };
            let width = letter.width;
            letter.add(&mark, Vec2::new((width - mark.width) / 2.0, lift));
            letters.insert(result, Letter { width, ..letter });
        }
    }
    letters
});

impl BasicLetters {
    fn insert(&mut self, character: char, letter: Letter) {
        match self.latin_1.get_mut(character as usize) {
            Some(place) => *place = Some(letter),
            None => self.others.push((character, letter)),
        }
    }

    fn get(&self, character: char) -> Option<&Letter> {
        match self.latin_1.get(character as usize) {
            Some(letter) => letter.as_ref(),
            None => self.others.iter().find(|other| other.0 == character).map(|other| &other.1),
        }
    }
}

/// Each line's first word, and the rest of it.
fn lines_of(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.lines().filter(|line| !line.starts_with("//")).filter_map(|line| line.split_once(' '))
}

fn point(word: &str) -> Option<Vec2> {
    let (x, y) = word.trim_start_matches('~').split_once(',')?;
    Some(Vec2::new(number(x), number(y)))
}

impl Letter {
    /// In sizes.
    fn advance(&self) -> f32 {
        (self.width + MARGIN * 2.0) / UNITS
    }

    fn add(&mut self, other: &Self, shift: Vec2) {
        other.strokes.iter().for_each(|ends| self.add_stroke(ends.map(|end| end + shift)));
    }

    fn add_stroke(&mut self, [from, to]: [Vec2; 2]) {
        self.width = self.width.max(from.x).max(to.x);
        self.strokes.push([from, to]);
    }

    /// Follows points. One marked `~` only pulls the path towards itself.
    fn trace(&mut self, path: &str) {
        let points = path.split(' ').filter_map(|word| Some((point(word)?, word.starts_with('~'))));
        let points: Vec<_> = points.collect();
        let Some(&(mut pen, _)) = points.first() else { return };
        if points.len() == 1 {
            self.add_stroke([pen; 2]);
        }
        for (index, &(point, pulls)) in points.iter().enumerate() {
            let (start, mut end) = (pen, point);
            if pulls && let Some(&(next, next_pulls)) = points.get(index + 1) {
                end = if next_pulls { point.midpoint(next) } else { next };
            }
            let pieces = if pulls { CURVE_PIECES } else { u32::from(start != end) };
            for share in (1..=pieces).map(|piece| piece as f32 / pieces as f32) {
                let reached = start.lerp(point, share).lerp(point.lerp(end, share), share);
                self.add_stroke([pen, reached]);
                pen = reached;
            }
            pen = end;
        }
    }
}

/// Reads a number with at most one decimal. The standard parser would bring ten kilobytes of tables to a web player.
fn number(text: &str) -> f32 {
    let digits = text
        .bytes()
        .filter(u8::is_ascii_digit)
        .fold(0.0, |sum, digit| sum * 10.0 + f32::from(digit - b'0'));
    let tenths = if text.contains('.') { digits } else { digits * 10.0 };
    tenths / if text.starts_with('-') { -10.0 } else { 10.0 }
}

/// What the built-in font can do for a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every build draws it, or it needs no drawing.
    Basic,
    /// It is among the letters that a web player has only if its game may show them.
    Extended,
    /// It is drawn as an empty box.
    Missing,
}

impl Coverage {
    /// Of one character.
    pub fn of(character: char) -> Self {
        let is_blank = is_invisible(character) || character.is_whitespace();
        if is_blank || LETTERS.get(stand_in(character)).is_some() {
            Self::Basic
        } else if letter(character).is_some() {
            Self::Extended
        } else {
            Self::Missing
        }
    }
}

fn more() -> Option<&'static MoreLetters> {
    black_box(&FLOPTLE_PART_LETTERS).map(|letters| letters())
}

fn letter(character: char) -> Option<&'static Letter> {
    LETTERS.get(character).or_else(|| more()?.get(character))
}

fn stand_in(character: char) -> char {
    match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => character,
    }
}

/// Whether it only steers the text about it, as a joiner or a mark of direction does.
pub(super) fn is_invisible(character: char) -> bool {
    match character {
        '\t' => false,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => true,
        '\u{ad}' | '\u{61c}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => true,
        _ => character.is_control() || matches!(character, '\u{e0000}'..='\u{e0fff}'),
    }
}

/// Adds a character's glyph to those of its paragraph: an empty box if the font lacks it, and nothing
/// if it is invisible. `blank` has its place in the text.
pub(super) fn shape(character: char, blank: Glyph, glyphs: &mut Vec<Glyph>, first: usize) {
    if character.is_whitespace() && (character == '\t' || !character.is_control()) {
        let advance = SPACE / UNITS * if character == '\t' { 4.0 } else { 1.0 };
        return glyphs.push(Glyph { advance, is_space: is_breaking_space(character), ..blank });
    } else if is_invisible(character) {
        return;
    }
    let find = |character| Some((character, letter(character)?));
    let found = find(stand_in(character)).or_else(|| find(char::REPLACEMENT_CHARACTER));
    let Some((character, own)) = found else { return };
    let glyph = Glyph { id: character.into(), advance: own.advance(), ..blank };
    let base = glyphs[first..].last_mut().filter(|_| is_mark(character));
    match base.and_then(|base| Some((more()?, base))) {
        Some((more, base)) => {
            let mark = (more.attach)(more, glyph, base);
            glyphs.extend(mark);
        }
        None => glyphs.push(glyph),
    }
}

pub(super) fn draw(id: u32, pen: Pen) -> Bitmap {
    let Some(letter) = char::from_u32(id).and_then(letter) else { return Bitmap::default() };
    let scale = pen.size / UNITS;
    let extra = (pen.weight - 400.0) * RADIUS_PER_WEIGHT * scale + pen.outline;
    let to_pixels = |point: Vec2| Vec2::new(point.x + MARGIN, -point.y - PEN_RADIUS) * scale;
    let ends = letter.strokes.as_flattened().iter().copied().map(to_pixels);
    let reach = DOT_RADIUS * scale + extra + 0.5;
    let offset = (ends.clone().fold(Vec2::MAX, Vec2::min) - reach).floor();
    let extent = ((ends.fold(Vec2::MIN, Vec2::max) + reach).ceil() - offset).as_usizevec2();

    let mut pixels = vec![0; extent.x * extent.y];
    for stroke in &letter.strokes {
        let [from, to] = stroke.map(|end| to_pixels(end) - offset);
        let radius = if from == to { DOT_RADIUS } else { PEN_RADIUS } * scale + extra;
        let low = (from.min(to) - reach).as_usizevec2();
        let high = (from.max(to) + reach).ceil().as_usizevec2().min(extent);
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let center = Vec2::new(x as f32, y as f32) + 0.5;
            let share = (center - from).dot(to - from) / from.distance_squared(to).max(1e-9);
            let gap = center.distance(from.lerp(to, share.clamp(0.0, 1.0)));
            let pixel = &mut pixels[y * extent.x + x];
            *pixel = (((radius + 0.5 - gap) * 255.0) as u8).max(*pixel);
        }
    }
    Bitmap { offset, width: extent.x, pixels }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn assert_each_has_a_picture_of_its_own(characters: impl Iterator<Item = char>) {
        let mut seen = BTreeMap::new();
        for character in characters {
            let pen = Pen { size: 24.0, weight: 400.0, outline: 0.0 };
            let Bitmap { offset, pixels, .. } = draw(character.into(), pen);
            assert!(pixels.contains(&255), "{character} is blank");
            assert_eq!(seen.insert((offset.y as i32, pixels), character), None, "{character}");
        }
    }

    #[test]
    fn the_letters_of_an_alphabet_are_told_apart() {
        assert_each_has_a_picture_of_its_own(('!'..='~').chain("éÑçœŒ«»©\u{fffd}".chars()));
        assert_each_has_a_picture_of_its_own('Ā'..='ſ');
        assert_each_has_a_picture_of_its_own('Ạ'..='ỹ');
        assert_each_has_a_picture_of_its_own(('Α'..='Ρ').chain('Σ'..='ώ'));
        assert_each_has_a_picture_of_its_own('ἀ'..='ἕ');
        assert_each_has_a_picture_of_its_own('Ѐ'..='џ');
        assert_each_has_a_picture_of_its_own('←'..='⇿');
    }

    #[test]
    fn it_covers_latin_greek_cyrillic_and_arrows() {
        let blocks = [' '..='ʯ', 'Ͱ'..='ԯ', 'Ḁ'..='ῼ'];
        let letters = blocks.into_iter().flatten().filter(|letter| letter.is_alphabetic());
        let all = letters.chain('¡'..='ÿ').chain('←'..='⇿');
        assert_eq!(String::from_iter(all.filter(|&it| Coverage::of(it) == Coverage::Missing)), "");
        let others = ['a', '’', 'ł', '猫'].map(Coverage::of);
        assert_eq!(
            others,
            [Coverage::Basic, Coverage::Basic, Coverage::Extended, Coverage::Missing]
        );
    }
}
