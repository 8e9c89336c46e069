//! Runs the cases in `verdicts.txt`.

use floptle_wgsl::check_wgsl;

use crate::table;

#[test]
fn each_case_gets_its_verdict_for_the_right_reason() {
    let verdict = |source: &str| match check_wgsl(source) {
        Ok(()) => "accept".to_owned(),
        Err(report) => format!("{:?}", report.first().kind),
    };
    let wrong: Vec<String> = table::cases()
        .filter(|(expected, source)| verdict(source) != *expected)
        .map(|(expected, source)| format!("wanted {expected}: {source}\n{:?}", check_wgsl(&source)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
