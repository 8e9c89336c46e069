use std::io::{Write, stderr, stdout};

use crate::{Console, Fault};

/// `print` goes to standard output, and faults to standard error. A closed pipe stops no game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terminal;

impl Terminal {
    /// Says how often each fault that repeated did so, for the end of a run.
    pub fn summarise(faults: &[Fault]) {
        for fault @ Fault { file, line, count, .. } in faults.iter().filter(|it| it.count > 1) {
            let which = match file.is_empty() {
                true => format!("\"{fault}\""),
                false => format!("the fault in {file} at line {line}"),
            };
            drop(writeln!(stderr(), "{which} happened {count} times"));
        }
    }
}

impl Console for Terminal {
    fn print(&mut self, line: &str) {
        drop(writeln!(stdout(), "{line}"));
    }

    fn report(&mut self, fault: &Fault) {
        let label = if fault.is_warning() { "" } else { "error: " };
        let mut first = fault.clone();
        first.count = 1;
        drop(writeln!(stderr(), "{label}{first}"));
    }

    fn note(&mut self, line: &str) {
        drop(writeln!(stderr(), "{line}"));
    }
}
