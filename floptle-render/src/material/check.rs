//! Holds WGSL to a browser's rules, so that it fails on the desktop as it would in a page.

use super::{Linked, Prelude, Shader, ShaderError, ShaderKind};
use crate::CustomEffect;
use crate::check::{self, Extension, Report};

/// For each kind, entry points that call a shader as the passes do.
const ENTRIES: [(Prelude, &str); 3] = [
    (
        Prelude::Mesh,
        "@fragment fn entry(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
            return shaded(in, front);
        }",
    ),
    (
        Prelude::Pass,
        "@fragment fn entry(pixel: Pixel) -> @location(0) vec4f {
            load_params();
            return vec4f(apply_sky(sky_input(pixel.uv), vec3f()), 1.0);
        }",
    ),
    (
        Prelude::Pass,
        "@fragment fn entry(pixel: Pixel) -> @location(0) vec4f {
            load_params();
            return apply_effect(pixel.uv);
        }",
    ),
];

impl Shader {
    /// Checks it ahead of time, with no GPU.
    ///
    /// # Errors
    /// Returns what a browser would refuse, or the renderer could not supply.
    pub fn check(&self) -> Result<(), Report> {
        let (prelude, entry) = ENTRIES[self.kind() as usize];
        judge(self.name(), &Linked::new(entry, prelude, Some(&self.0)), 0, 0)
    }
}

impl CustomEffect {
    /// Checks it ahead of time, with no GPU.
    ///
    /// # Errors
    /// As [`Shader::check`].
    pub fn check(&self) -> Result<(), Report> {
        let shader = Shader::new(&self.name, &self.wgsl);
        match shader.and_then(|shader| shader.require(ShaderKind::Effect).map(|()| shader)) {
            Ok(shader) => shader.check(),
            Err(error) => Err(error.to_report(&self.wgsl)),
        }
    }
}

impl ShaderError {
    /// What [`Shader::new`] found in `wgsl`, as [`Shader::check`] would give it.
    pub fn to_report(&self, wgsl: &str) -> Report {
        let place = format!("{}:{}:{}: ", self.name, self.line, self.column);
        let message = self.report.strip_prefix(&place).unwrap_or(&self.report);
        check::Shader::new(wgsl).named(&self.name).refuse(self.line, self.column, message)
    }
}

impl From<Report> for ShaderError {
    fn from(report: Report) -> Self {
        let check::Error { file, line, column, .. } = report.first().clone();
        Self { name: file, line, column, report: report.to_string() }
    }
}

/// A pass's WGSL may declare the first `inputs` bindings of group 1, and the first `own` of group 2.
pub(crate) fn check_program(
    name: &str,
    linked: &Linked,
    inputs: u32,
    own: u32,
) -> Result<(), ShaderError> {
    Ok(judge(name, linked, inputs, own)?)
}

fn judge(name: &str, linked: &Linked, inputs: u32, own: u32) -> Result<(), Report> {
    let extension = Extension::new(linked.own_length).with_bindings(inputs, own);
    check::Shader::new(&linked.wgsl).named(name).extending(extension).check()
}
