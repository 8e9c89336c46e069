//! What must hold for any shader. `cargo xtask shader-agreement` compares verdicts with Chromium.

use floptle_wgsl::{ErrorKind, check_wgsl};

use crate::generator::{Random, shader};

fn places(source: &str) -> Vec<(ErrorKind, u32, u32)> {
    let report = check_wgsl(source).err();
    report.iter().flat_map(|it| it.errors()).map(|it| (it.kind, it.line, it.column)).collect()
}

#[test]
fn the_generator_makes_well_typed_shaders_on_both_sides_of_the_rules() {
    let verdicts: Vec<_> =
        (0..300).map(|seed| places(&shader(seed)).first().map(|it| it.0)).collect();
    let count = |kind| verdicts.iter().filter(|&&verdict| verdict == kind).count();
    assert!(count(None) > 75 && count(Some(ErrorKind::Uniformity)) > 75);
    assert!(count(Some(ErrorKind::Aliasing)) > 0 && count(Some(ErrorKind::ControlFlow)) > 0);
    assert_eq!(count(Some(ErrorKind::Invalid)) + count(Some(ErrorKind::NagaLimit)), 0);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for source in (0..60).map(shader) {
        let expected = places(&source);
        assert_eq!(places(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), expected);
        assert_eq!(places(&source.replace('\n', " // é\r")), expected);
    }
}

#[test]
fn a_function_so_long_that_it_is_read_in_pieces_gets_the_same_errors() {
    let labelled = crate::table::cases().map(|(_, source)| source).step_by(4);
    for source in (0..24).map(shader).chain(labelled) {
        let [close, spaced] = [0, 17_000].map(|spaces| {
            let ending = format!(";{}\n", " ".repeat(spaces));
            source.replacen(';', &ending, 40)
        });
        assert_eq!(places(&spaced), places(&close), "{close}");
    }
}

#[test]
fn a_shader_cut_inside_a_function_is_refused() {
    for source in (0..3).map(shader) {
        let last_body = source.rfind("fn ").expect("a function") + 2;
        for end in last_body..source.trim_end().len() {
            assert!(check_wgsl(&source[..end]).is_err(), "{}", &source[..end]);
        }
    }
}

#[test]
fn a_damaged_shader_never_panics_and_its_errors_lie_within_it() {
    let scraps = [
        "<",
        ">",
        ">>=",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        "/*",
        "*/",
        "//",
        "@",
        "&",
        "*",
        ";",
        ",",
        ".",
        "_",
        "0x",
        "1e",
        "1e999",
        "0x1p-9999",
        "é",
        "\u{2028}",
        "\u{feff}",
        "\0",
        "let",
        "const",
        "continuing",
        "break",
        "if",
        "array",
        "vec3",
        "mat2x2",
        "bitcast<f32>",
        "mix",
        "-",
        "&&",
    ];
    for seed in 0..1500 {
        let (mut random, source) = (Random::new(seed), shader(seed % 50));
        let mut words: Vec<&str> = source.split_inclusive([' ', '(', '.']).collect();
        for _ in 0..=random.below(3) {
            let (at, other) = (random.below(words.len()), random.pick(&words));
            words[at] = if random.chance(50) { random.pick(&scraps) } else { other };
        }
        let damaged = words.concat();
        for (_, line, column) in places(&damaged) {
            assert!(line >= 1 && column >= 1 && line as usize <= damaged.lines().count() + 4);
        }
    }
}
