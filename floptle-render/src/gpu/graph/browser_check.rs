//! Holds a pass's WGSL to a browser's rules, so that it fails on the desktop as it would in a page.

use super::ShaderError;
use crate::check::Shader;

pub(super) fn check(name: &str, module: &str) -> Result<(), ShaderError> {
    Shader::new(module).named(name).check().map_err(|report| ShaderError {
        name: name.into(),
        line: report.first().line,
        column: report.first().column,
        report: report.to_string(),
    })
}
