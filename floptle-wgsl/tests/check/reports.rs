//! What an error says.

use floptle_wgsl::{ErrorKind, Shader, check_wgsl};

use crate::refusal;

#[test]
fn a_uniformity_error_leads_from_the_sample_to_the_value_that_varies() {
    let report = Shader::new(include_str!("water.wgsl")).named("water.wgsl").check();
    let expected = include_str!("water.txt").replace("\r\n", "\n");
    assert_eq!(report.expect_err("not uniform").to_string(), expected.trim_end());
}

#[test]
fn mixed_operators_are_all_reported_with_the_cure() {
    let report =
        check_wgsl("fn f(a: u32) {\n  _ = a & a | a;\n  _ = a << a + a;\n}").expect_err("mixed");
    let [first, second] = report.errors() else { panic!("{report}") };
    assert_eq!((first.line, first.column, second.line, second.column), (2, 13, 3, 14));
    assert_eq!(first.cure.as_deref(), Some("add parentheses: `(a & b) | c` or `a & (b | c)`"));
}

#[test]
fn a_position_counts_characters_and_is_not_moved_by_what_naga_is_shown() {
    let source = "fn f() { let é = mix(1.0,\n 2.0, 0.5); @diagnostic(off, a) { let ü: u32 = é; } }";
    let error = refusal(source);
    assert_eq!((error.line, error.column), (2, 39));
    assert!(error.to_string().contains("let ü: u32 = é;"));
}

#[test]
fn what_only_naga_cannot_do_is_called_its_limit() {
    for source in [
        "fn f(p: ptr<workgroup, f32>) { *p = 1; }",
        "const parts = modf(1.5);",
        "fn f() { var v = vec3f(); v.xy = vec2f(); }",
    ] {
        let error = refusal(source);
        assert_eq!(error.kind, ErrorKind::NagaLimit);
        assert!(error.to_string().contains("naga's limit"));
    }
}

/// The newest Chromium accepts these. A browser without `uniform_buffer_standard_layout` does not.
#[test]
fn uniform_buffers_keep_to_sixteen_bytes() {
    let uniform = |members: &str| {
        format!(
            "struct One {{ a: f32 }} struct U {{ {members} }} @group(0) @binding(0) var<uniform> u: U;"
        )
    };
    for (refused, accepted) in [
        ("a: array<f32, 4>", "a: array<vec4f, 4>"),
        ("a: array<vec2f, 4>", "a: array<vec3f, 4>"),
        ("a: array<One, 2>", "a: array<mat2x2f, 2>"),
        ("a: array<array<f32, 4>, 2>", "a: array<array<vec4f, 4>, 2>"),
        ("a: f32, b: One", "a: f32, @align(16) b: One"),
        ("a: One, b: f32", "a: One, @align(16) b: f32"),
        ("a: vec2f, b: array<mat2x2f, 2>", "a: vec4f, b: array<mat2x2f, 2>"),
    ] {
        let error = refusal(&uniform(refused));
        assert_eq!(error.kind, ErrorKind::Unportable, "{refused}");
        assert!(error.cure.is_some_and(|cure| cure.contains("16 bytes")));
        check_wgsl(&uniform(accepted)).expect("padded");
        check_wgsl(&uniform(refused).replace("uniform", "storage")).expect("in a storage buffer");
    }
}

#[test]
fn an_array_may_list_as_many_elements_as_the_manual_says() {
    let table = |count| format!("const TABLE = array({});", vec!["1"; count].join(","));
    assert!(floptle_wgsl::check_wgsl(&table(2047)).is_ok());
    let error = refusal(&table(2048));
    assert_eq!(error.kind, ErrorKind::TooLarge);
    assert!(error.to_string().contains("split the array"));
}
