//! Reads `verdicts.txt`. It uses only `std`, so that the comparison with Chromium can include it.

/// What every case may use. `n` is non-uniform and `o` is uniform.
const PRELUDE: &str = "var<private> n: f32; override o: f32; alias Two = array<f32, 2>;
    @group(3) @binding(0) var t: texture_2d<f32>; @group(3) @binding(1) var s: sampler;
    fn need() { _ = dpdx(1.0); }
    fn clear(p: ptr<function, Two>) -> f32 { *p = Two(); return 0; }
    fn spoil(p: ptr<function, Two>) -> f32 { p[0] = n; return 0; }
    fn first(p: ptr<function, Two>, unused: f32) -> f32 { return p[0]; }";

/// Each case's verdict, which is `accept` or the kind of its first error, and its whole source.
pub(crate) fn cases() -> impl Iterator<Item = (&'static str, String)> {
    let lines = include_str!("verdicts.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).map(|(verdict, text)| {
        let text = text.trim();
        let module = match text.starts_with('{') {
            true => format!("fn f(i: i32, u: u32, x: f32, b: bool) {text}"),
            false => text.to_owned(),
        };
        (verdict, format!("{module}\n{PRELUDE}"))
    })
}
