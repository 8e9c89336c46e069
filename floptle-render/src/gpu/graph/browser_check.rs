//! Holds a pass's WGSL to a browser's rules, so that it fails on the desktop as it would in a page.

use super::{Program, ShaderError};
use crate::CustomEffect;
use crate::check::{Extension, Report, Shader};

impl CustomEffect {
    /// Checks it ahead of time, with no GPU.
    ///
    /// # Errors
    /// Returns what a browser would refuse, or the renderer could not supply.
    pub fn check(&self) -> Result<(), Report> {
        judge(&self.name, &self.wgsl, &Program::module(&self.with_entry()), 0)
    }
}

/// `module` starts with `wgsl`, which may declare the first `bindings` of group 1.
pub(super) fn check(
    name: &str,
    wgsl: &str,
    module: &str,
    bindings: u32,
) -> Result<(), ShaderError> {
    judge(name, wgsl, module, bindings).map_err(|report| ShaderError {
        name: name.into(),
        line: report.first().line,
        column: report.first().column,
        report: report.to_string(),
    })
}

fn judge(name: &str, wgsl: &str, module: &str, bindings: u32) -> Result<(), Report> {
    let length = wgsl.trim_start_matches('\u{feff}').len();
    Shader::new(module).named(name).extending(Extension { length, bindings }).check()
}
