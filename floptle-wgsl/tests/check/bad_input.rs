//! Input that is empty, deep or huge. Each runs on a test thread's ordinary stack.

use floptle_wgsl::{ErrorKind, check_wgsl};

use crate::{Scalable, refusal};

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_shader_with_nothing_in_it_is_an_error() {
    for source in ["", " \r\n", "\u{feff}", "// soon\n/* later */"] {
        assert_eq!(refusal(source).message, "the shader is empty");
    }
}

/// Each shape, with the greatest depth at which Chromium accepts it.
const DEEP: [(Scalable, usize); 11] = [
    (|n| format!("fn f() {{ let a = {}; }}", nest("(", "1", ")", n)), 126),
    (|n| format!("fn f(x: f32) {{ let a = {}; }}", nest("abs(", "x", ")", n)), 126),
    (|n| format!("fn f(x: bool) {{ let a = {}; }}", nest("!", "x", "", n)), 126),
    (|n| format!("fn f(x: i32) {{ let a = {}; }}", nest("", "x", " + x", n)), 512),
    (|n| format!("fn f(x: vec2f) {{ let a = {}; }}", nest("", "x", ".yx", n)), 512),
    (|n| format!("fn f() {{ {} }}", nest("{", "", "}", n)), 126),
    (|n| format!("fn f() {{ {} }}", nest("if true {", "", "}", n)), 63),
    (|n| format!("fn f() {{ {} }}", nest("loop {", "", "break; }", n)), 62),
    (|n| format!("fn f() {{ {} }}", nest("switch 1 { default {", "", "} }", n)), 42),
    (|n| format!("fn f() {{ if true {{}} {} }}", nest("else if true {}", "", "", n)), 124),
    (|n| format!("alias T = {};", nest("array<", "f32", ", 1>", n)), 127),
];

#[test]
fn nesting_is_accepted_up_to_chromiums_limit_and_refused_past_it() {
    for (shape, limit) in DEEP {
        for depth in [1, 10, 20, 23, 24, 25, limit] {
            check_wgsl(&shape(depth)).expect("within the limit");
        }
        for depth in [limit + 1, 20_000] {
            assert_eq!(refusal(&shape(depth)).kind, ErrorKind::TooLarge, "{}", shape(2));
        }
    }
}

#[test]
fn kinds_of_depth_add_up_without_overflowing_the_stack() {
    let sum = nest("abs(", &nest("", "x", " + x", 440), ")", 60);
    check_wgsl(&format!(
        "fn f(x: f32) {{ {} }}",
        nest("if x > 0 {", &format!("_ = {sum};"), "}", 62)
    ))
    .expect("within the limits");
    let ladder = nest("a || a == a << a + a * (", "a", ")", 1000);
    assert!(check_wgsl(&format!("const b = {ladder};")).is_err());
}

#[test]
fn long_chains_of_declarations_are_followed() {
    for length in [198, 3000] {
        let constants = lines(length, |n| format!("const c{n} = c{} + 1;", n + 1));
        check_wgsl(&format!("{constants}const c{length} = 0;")).expect("valid");
    }
    let calls = lines(3000, |n| format!("fn g{n}(x: f32) {{ g{}(x); }}", n + 1));
    let ends = "fn g3000(x: f32) { if x > 0 { _ = dpdx(x); } }
        @fragment fn main(@location(0) x: f32) { g0(x); }";
    assert_eq!(refusal(&(calls + ends)).line, 3001);

    let structs = lines(3000, |n| format!("struct S{n} {{ inner: S{} }}", n + 1));
    assert_eq!(refusal(&(structs + "alias S3000 = f32;")).kind, ErrorKind::TooLarge);
}

#[test]
fn huge_input_is_refused() {
    let doubling = lines(60, |n| format!("const a{} = array(a{n}, a{n});", n + 1));
    let nesting = lines(20_000, |n| format!("const a{} = array(a{n});", n + 1));
    for source in [
        "é ".repeat(2 << 20),
        lines(40_000, |n| format!("fn g{n}() {{}}")),
        lines(5000, |n| format!("var<private> v{n}: f32;")),
        format!("fn f({}) {{}}", lines(256, |n| format!("p{n}: f32,"))),
        format!("const a = array({});", "1,".repeat(40_000)),
        format!("const a0 = 1; {doubling}"),
        format!("const a0 = 1; {nesting}"),
        "alias T = array<f32, 200000000>; const a = T()[5];".into(),
        format!("struct S {{ a: array<f32, 60000> }} fn f() {{ {} }}", "_ = S().a[1];".repeat(100)),
        format!("fn f(x: f32) {{ {} }}", "_ = x * x + x;".repeat(60_000)),
    ] {
        assert_eq!(refusal(&source).kind, ErrorKind::TooLarge);
    }
}

#[test]
fn a_report_stays_short_whatever_the_input() {
    let name = "x".repeat(10_000);
    let source = format!("fn f() {{ {} }}", format!("_ = {name};").repeat(100));
    let report = check_wgsl(&source).expect_err("undeclared");
    assert_eq!(report.errors().len(), 20);
    assert!(report.to_string().len() < 20_000);
}
