//! The shaders that Chromium has labelled, from `wgsl/cases.jsonl` beside the sample art.

use std::path::Path;

use floptle_wgsl::{ErrorKind, check_wgsl};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    name: String,
    kind: String,
    source: String,
    browser: String,
    line: Option<u32>,
}

fn cases() -> Vec<Case> {
    let samples = std::env::var_os("FLOPTLE_SAMPLES").unwrap_or("../shared/samples".into());
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(samples);
    let path = samples.with_file_name("wgsl").join("cases.jsonl");
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}; set FLOPTLE_SAMPLES", path.display()));
    let cases: Vec<Case> =
        text.lines().map(|line| serde_json::from_str(line).expect("a case")).collect();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn every_verdict_is_chromiums() {
    let disagrees = |case: &Case| check_wgsl(&case.source).is_ok() != (case.browser == "accept");
    let wrong: Vec<String> = cases().into_iter().filter(disagrees).map(|case| case.name).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn uniformity_faults_are_on_chromiums_line_and_are_explained() {
    for case in cases().iter().filter(|it| it.kind.starts_with("uniformity") && it.line.is_some()) {
        let error = crate::refusal(&case.source);
        assert_eq!(
            (error.kind, Some(error.line)),
            (ErrorKind::Uniformity, case.line),
            "{}",
            case.name
        );
        assert!(error.cure.is_some() && error.notes.len() >= 2, "{error}");
        let origin = &error.notes[error.notes.len() - 1].message;
        assert!(origin.contains("between invocations") && !origin.contains("``"), "{error}");
    }
}
