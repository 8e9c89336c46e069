//! Text: order, breaks, weights, outlines, spans and colour glyphs.

use floptle_render::glam::Vec2;
use floptle_render::*;

use crate::bar_font::{self, bar_font};
use crate::studio::*;

fn font_of(letters: &str) -> [Font; 1] {
    let mut letters = Vec::from_iter(letters.chars().map(|letter| (letter, 500)));
    letters.sort_unstable();
    letters.dedup();
    [Font::new(bar_font(&letters, Vec::new())).unwrap()]
}

/// Each line's characters from left to right, where a line holds `room` of them.
fn seen(text: &str, room: f32) -> Vec<String> {
    let fonts = font_of(text);
    let style = TextStyle { fonts: &fonts, size: 1.0, wrap: Some(room), ..TextStyle::default() };
    let mut clusters = Ui::default().clusters(text, &style);
    clusters.retain(|it| it.leading != it.trailing);
    clusters.sort_by_key(|it| (it.line, it.leading.min(it.trailing).round() as i32));
    let lines = clusters.chunk_by(|a, b| a.line == b.line);
    lines
        .map(|line| line.iter().filter_map(|it| text[it.start..].chars().next()).collect())
        .collect()
}

fn draw(studio: &mut Studio, spans: &[Span], style: TextStyle) -> Picture {
    studio.scene.ui.clear();
    studio.scene.ui.spans(Vec2::new(8.0, 0.0), spans, &TextStyle { size: 40.0, ..style });
    studio.shoot()
}

/// How many pixels of a row through the letters have this colour.
fn run_of(picture: &Picture, color: [u8; 3]) -> usize {
    (0..SIDE).filter(|&x| picture.pixel(x, 30)[..3] == color).count()
}

#[test]
fn numbers_and_brackets_keep_their_order_among_hebrew_letters() {
    for (text, wanted) in [
        ("A אב 3 ג", "A ג 3 בא"),
        ("אב 35% ג", "ג 35% בא"),
        ("אב 3 5 ג", "ג 5 3 בא"),
        ("אב A (3)", "A (3) בא"),
        ("A \u{2067}אב B!\u{2069} 3", "A !B בא 3"),
    ] {
        assert_eq!(seen(text, 99.0), [wanted], "{text}");
    }
    assert_eq!(seen("אב גד AB CD", 8.0), ["AB דג בא", "CD"]);
}

#[test]
fn a_bracket_is_mirrored_where_text_reads_leftward() {
    let fonts = [Font::new(bar_font(&[('א', 0), ('(', 100), (')', 500)], Vec::new())).unwrap()];
    let (mut studio, style) = (Studio::plain(), TextStyle { fonts: &fonts, ..Default::default() });
    let widths =
        ["(", "א("].map(|text| run_of(&draw(&mut studio, &[text.into()], style), [255; 3]));
    assert_eq!(widths, [4, 20]);
}

#[test]
fn lines_break_where_unicode_lets_them() {
    assert_eq!(seen("あああああ。ああ", 5.0), ["ああああ", "あ。ああ"]);
    assert_eq!(seen("ああああ「あ」", 5.0), ["ああああ", "「あ」"]);
    assert_eq!(seen("ab-cdef g\u{a0}hi !", 6.0), ["ab-", "cdef", "g\u{a0}hi !"]);
    assert_eq!(seen("abcdefg", 3.0), ["abc", "def", "g"]);
}

#[test]
fn a_variable_font_is_regular_unless_told_and_any_other_can_be_bold() {
    let mut studio = Studio::plain();
    let mut widths = |more| {
        let fonts = [Font::new(bar_font(&[('H', 100)], more)).unwrap()];
        let style = TextStyle { fonts: &fonts, ..TextStyle::default() };
        [None, Some(100.0), Some(900.0)].map(|weight| {
            let picture = draw(&mut studio, &[Span { weight, .."H".into() }], style);
            (0..SIDE).filter(|&x| picture.pixel(x, 30)[0] > 128).count()
        })
    };
    assert_eq!(widths(bar_font::weights()), [16, 4, 36]);
    assert_eq!(widths(Vec::new()), [4, 4, 6]);
}

#[test]
fn an_outline_and_a_shadow_lie_under_the_letters() {
    let (mut studio, file) = (Studio::plain(), font_of("l"));
    for fonts in [&file[..], &[]] {
        let plain = TextStyle { fonts, ..TextStyle::default() };
        let inside = run_of(&draw(&mut studio, &["l".into()], plain), [255; 3]);
        let shadow = Some((Vec2::X * 40.0, GREEN));
        let style = TextStyle { outline: 4.0, outline_color: RED, shadow, ..plain };
        let picture = draw(&mut studio, &["l".into()], style);
        let [white, red, green] =
            [[255; 3], [255, 0, 0], [0, 255, 0]].map(|it| run_of(&picture, it));
        assert!(white == inside && (6..=8).contains(&red) && green == inside + 8, "{red} {green}");
    }
}

#[test]
fn spans_have_their_own_colours_fonts_and_pictures_and_wrap_as_one_text() {
    let (mut studio, fonts) = (Studio::plain(), font_of("<b>"));
    let image = Image::Picture(strip(&[[0, 0, 255, 255]]).picture);
    let red = Span { color: Some(RED), fonts: Some(&fonts), .."<".into() };
    let spans = [red, Span::new(Inline::Picture(Some(&image), 0.5)), "l".into()];
    let picture = draw(&mut studio, &spans, TextStyle { color: GREEN, ..TextStyle::default() });
    assert_eq!([[255, 0, 0], [0, 0, 255]].map(|color| run_of(&picture, color)), [20, 20]);
    assert!(run_of(&picture, [0, 255, 0]) > 0);
    assert_eq!(picture.pixel(48, 30), [0, 0, 255, 255]);

    let (ui, style) = (&mut studio.scene.ui, TextStyle { wrap: Some(70.0), ..Default::default() });
    let pieces = ["one tw", "", "o three"].map(Span::from);
    assert_eq!(ui.measure_spans(&pieces, &style), ui.measure("one two three", &style));
}

#[test]
fn emoji_keep_their_colours_in_each_format() {
    let mut studio = Studio::plain();
    let mut draw = |text: &str, bars: &[(char, i32)], more| {
        let fonts = [Font::new(bar_font(bars, more)).unwrap()];
        draw(
            &mut studio,
            &[text.into()],
            TextStyle { fonts: &fonts, color: GREEN, ..Default::default() },
        )
    };
    let bars = [('😀', 1000), ('1', 250)];
    let layered = draw("😀", &bars, bar_font::layers());
    assert_eq!([[0, 0, 255], [255, 0, 0]].map(|color| run_of(&layered, color)), [10, 30]);
    assert_eq!(draw("1", &bars, bar_font::layers()), draw("1", &[], Vec::new()), "a digit is text");

    let graded = draw("😀", &bars, bar_font::gradient());
    let [left, right] = [8, 47].map(|x| graded.pixel(x, 30));
    assert!(
        matches!([left, right], [[250..=255, 0, 0..6, _], [0..6, 0, 250..=255, _]]),
        "{left:?} {right:?}"
    );

    let png = Picture::new(10, 10, [255, 0, 255, 255].repeat(100)).unwrap().to_png();
    assert_eq!(run_of(&draw("😀", &bars[..1], bar_font::picture(&png)), [255, 0, 255]), 20);
}

#[test]
fn an_accent_is_drawn_alike_whether_or_not_it_is_composed() {
    let mut studio = Studio::plain();
    let mut draw = |text: &str| draw(&mut studio, &[text.into()], TextStyle::default());
    assert_eq!(draw("e\u{323}\u{302}и\u{306}"), draw("ệй"));
    assert_ne!(draw("я\u{301}"), draw("я"));
}
