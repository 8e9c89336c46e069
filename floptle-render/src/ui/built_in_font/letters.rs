//! The `letters` part: the rest of Latin, Greek and Cyrillic, and arrows, in the built-in font's strokes.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::LazyLock;

use glam::Vec2;

use super::{LETTERS, Letter, UNITS, letter, lines_of, point};
use crate::ui::typesetter::{Face, Glyph};

/// The height of a small letter, which marks are drawn for.
const X_HEIGHT: f32 = 10.0;
/// Between letters that one character stands for.
const GAP: f32 = 3.3;
/// The height of an arrow's shaft.
const AXIS: f32 = 6.0;

const HORN: char = '\u{31b}';
const OGONEK: char = '\u{328}';
const BREATHINGS: [char; 2] = ['\u{313}', '\u{314}'];
const TONES: [char; 2] = ['\u{300}', '\u{301}'];

pub(super) struct MoreLetters {
    letters: BTreeMap<char, Letter>,
    /// The letter and the mark that each accented letter is made of.
    pieces: BTreeMap<char, (char, Option<char>)>,
    /// A pointer, so that the code stays in this part.
    pub(super) attach: fn(&Self, Glyph, &mut Glyph) -> Option<Glyph>,
}

pub(super) fn more_letters() -> &'static MoreLetters {
    static MORE: LazyLock<MoreLetters> = LazyLock::new(MoreLetters::read);
    &MORE
}

pub(super) fn is_mark(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{483}'..='\u{489}')
}

impl MoreLetters {
    pub(super) fn get(&self, character: char) -> Option<&Letter> {
        self.letters.get(&character)
    }

    /// Puts a mark on the glyph before it. Gives the mark's glyph, unless one letter stands for both.
    fn attach(&self, mark: Glyph, base: &mut Glyph) -> Option<Glyph> {
        let [base_name, name] = [base.id, mark.id].map(|id| char::from_u32(id).unwrap_or_default());
        let (Some(under), Some(own), Face::BuiltIn) =
            (letter(base_name), self.get(name), base.face)
        else {
            return Some(mark);
        };
        let whole = self.pieces.iter().find(|(_, pieces)| **pieces == (base_name, Some(name)));
        if let Some((whole, own)) = whole.and_then(|(&whole, _)| Some((whole, letter(whole)?))) {
            (base.id, base.advance) = (whole.into(), own.advance());
            return None;
        }
        let shift = under.place_for(own) / UNITS;
        let offset = base.offset + Vec2::new(shift.x - base.advance, -shift.y);
        Some(Glyph { offset, advance: 0.0, joined: true, ..mark })
    }

    fn read() -> Self {
        let mut more =
            Self { letters: BTreeMap::new(), pieces: BTreeMap::new(), attach: Self::attach };
        let mut named = BTreeMap::new();
        for (name, items) in lines_of(include_str!("letters.txt")) {
            let mut letter = Letter::default();
            items.split('|').for_each(|item| letter.add_item(item, &named));
            let mut characters = name.trim_start_matches('◌').chars();
            if let (Some(character), None) = (characters.next(), characters.next()) {
                letter = letter.flush_left();
                more.letters.insert(character, letter.clone());
            }
            named.insert(name, letter);
        }
        for (mark, pairs) in lines_of(include_str!("accented.txt")) {
            for mut pair in pairs.split(' ').map(str::chars) {
                if let (Some(base), Some(whole)) = (pair.next(), pair.next()) {
                    more.pieces.insert(whole, (base, mark.chars().nth(1)));
                }
            }
        }
        for small in '\u{430}'..='\u{52f}' {
            let capital = small.to_uppercase().next().and_then(|capital| more.get(capital));
            if let Some(capital) = capital.filter(|_| !more.pieces.contains_key(&small)) {
                let letter = capital.clone().changed("s");
                more.letters.entry(small).or_insert(letter);
            }
        }
        for whole in more.pieces.keys().copied().collect::<Vec<_>>() {
            if let Some(letter) = more.accented(whole) {
                more.letters.entry(whole).or_insert(letter);
            }
        }
        more
    }

    fn accented(&self, whole: char) -> Option<Letter> {
        let (mut base, mut marks) = (whole, Vec::new());
        while let Some(&(simpler, mark)) = self.pieces.get(&base) {
            marks.extend(mark);
            base = simpler;
        }
        let mut letter = LETTERS.get(base).or_else(|| self.get(base))?.clone();
        let (mut above, mut last, mut is_beside) = (Letter::default(), ' ', false);
        for &name in marks.iter().rev() {
            let mark = self.get(name)?;
            if name == HORN {
                letter.add(mark, Vec2::new(letter.width - 0.5, letter.span(1).y - X_HEIGHT));
            } else if name == OGONEK {
                letter.add(mark, Vec2::X * (letter.width * 0.8 - 2.0));
            } else if mark.span(1).y < X_HEIGHT {
                letter.add(mark, letter.place_for(mark));
            } else if BREATHINGS.contains(&last) && TONES.contains(&name) {
                above.add(mark, Vec2::X * (above.width + 2.0));
            } else {
                let lift = if above.strokes.is_empty() { 0.0 } else { above.span(1).y - 11.0 };
                above.add(mark, Vec2::new((above.width - mark.width) / 2.0, lift));
                above = above.flush_left();
            }
            is_beside |= BREATHINGS.contains(&name) || TONES.contains(&name);
            last = name;
        }
        if above.strokes.is_empty() {
            return Some(letter.flush_left());
        } else if "ijіј".contains(base) {
            letter.strokes.retain(|[from, to]| from != to || from.y < X_HEIGHT);
        }
        // A Greek capital has its accents before it.
        let shift = match is_beside && matches!(base, 'Α'..='Ω' | 'ϒ') {
            true => Vec2::new(-above.width - 2.0, -1.5),
            false => letter.place_for(&above),
        };
        letter.add(&above, shift);
        Some(letter.flush_left())
    }
}

impl Letter {
    fn add_item(&mut self, item: &str, named: &BTreeMap<&str, Self>) {
        let mut words = item.split(' ');
        let Some(name) = words.next().and_then(|first| first.strip_prefix('=')) else {
            return self.trace(item);
        };
        let basic = || LETTERS.get(name.chars().next()?);
        let mut piece = named.get(name).or_else(basic).cloned().unwrap_or_default();
        let mut shift = Vec2::ZERO;
        for word in words {
            match word {
                "+" => shift.x += self.width + GAP,
                "j" => shift.x += self.width,
                "c" => shift.x += (self.width - piece.width) / 2.0,
                _ => match point(word) {
                    Some(by) => shift += by,
                    None => piece = piece.changed(word),
                },
            }
        }
        self.add(&piece, shift);
    }

    fn changed(self, how: &str) -> Self {
        let sums = Vec2::new(self.span(0).element_sum(), self.span(1).element_sum());
        let turned = |at: Vec2, by: Vec2| by.rotate(at - sums / 2.0) + Vec2::Y * AXIS;
        let changed = self.map(&|at| match how {
            "s" => at * Vec2::new(0.82, X_HEIGHT / 14.0),
            "b" => at * Vec2::new(1.25, 1.4),
            "t" => at * 0.6,
            "m" => at.with_x(sums.x - at.x),
            "f" => at.with_y(sums.y - at.y),
            "q" => turned(at, Vec2::Y),
            "e" => turned(at, Vec2::splat(FRAC_1_SQRT_2)),
            _ => sums - at,
        });
        changed.flush_left()
    }

    /// The least and the most of its x or its y.
    fn span(&self, axis: usize) -> Vec2 {
        let ends = self.strokes.as_flattened().iter().map(|end| end[axis]);
        Vec2::new(ends.clone().fold(f32::MAX, f32::min), ends.fold(f32::MIN, f32::max))
    }

    fn flush_left(self) -> Self {
        let left = self.span(0).x;
        self.map(&|at| at - Vec2::X * left)
    }

    fn map(mut self, change: &dyn Fn(Vec2) -> Vec2) -> Self {
        self.strokes.as_flattened_mut().iter_mut().for_each(|end| *end = change(*end));
        self.width = self.span(0).y;
        self
    }

    /// What moves a mark to the middle of this, and clear of its top or its foot.
    fn place_for(&self, mark: &Self) -> Vec2 {
        let lift = match mark.span(1).y > X_HEIGHT {
            true => (self.span(1).y - X_HEIGHT - 0.5).max(0.0),
            false => self.span(1).x.min(0.0),
        };
        Vec2::new((self.width - mark.width) / 2.0, lift)
    }
}
