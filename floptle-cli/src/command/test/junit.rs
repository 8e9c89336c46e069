//! Results in the form that CI services read.

use std::fmt::Write;

use super::case::Outcome;

pub(super) fn report(outcomes: &[Outcome]) -> String {
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", totals(outcomes));
    for suite in outcomes.chunk_by(|a, b| a.case.file == b.case.file) {
        let file = escape(suite[0].case.file.as_str());
        _ = writeln!(xml, "  <testsuite name=\"{file}\" {}>", totals(suite));
        for Outcome { case, failure, printed, time, .. } in suite {
            let (name, time) = (escape(&case.name), time.as_secs_f64());
            _ = writeln!(
                xml,
                "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" time=\"{time:.3}\">"
            );
            if let Some(failure) = failure {
                let message = escape(failure.lines().next().unwrap_or_default());
                _ = writeln!(
                    xml,
                    "      <failure message=\"{message}\">{}</failure>",
                    escape(failure)
                );
            }
            if !printed.is_empty() {
                _ = writeln!(xml, "      <system-out>{}</system-out>", escape(&printed.join("\n")));
            }
            xml += "    </testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn totals(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|it| it.failure.is_some()).count();
    let time: f64 = outcomes.iter().map(|it| it.time.as_secs_f64()).sum();
    format!("tests=\"{}\" failures=\"{failures}\" time=\"{time:.3}\"", outcomes.len())
}

/// XML cannot hold most control characters, even escaped.
fn escape(text: &str) -> String {
    let is_barred = |c: char| {
        c < ' ' && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    quick_xml::escape::escape(text.replace(is_barred, "\u{fffd}")).into()
}
