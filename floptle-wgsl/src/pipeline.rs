//! Checks that a vertex stage and a fragment stage fit together.

use std::collections::BTreeMap;

use naga::{AddressSpace, Binding, Interpolation, Sampling, ShaderStage, TypeInner};

use super::fault::{Fault, Faults, Span};
use super::limits::{self, Varying};
use super::lower::Lowered;
use super::rules::Usage;
use super::{ErrorKind, Report, Shader};

/// Checks both modules, the two entry points against WebGPU's default limits, and that they agree
/// on inter-stage variables and on what each binding holds. The two may be the same [`Shader`].
///
/// ```
/// use floptle_wgsl::{Shader, check_render_pipeline};
///
/// let vertex = Shader::new("@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }");
/// let fragment = Shader::new("@fragment fn main(@location(0) uv: vec2f) {}");
/// let report = check_render_pipeline(vertex, fragment).unwrap_err();
/// assert!(report.first().message.contains("@location(0)"));
/// ```
///
/// # Errors
///
/// Returns what a browser would refuse. A disagreement is reported in the fragment shader.
pub fn check_render_pipeline(vertex: Shader, fragment: Shader) -> Result<(), Report> {
    let interface = |shader: Shader, stage| {
        shader.analyse(|lowered, usage| Interface::of(lowered, usage, stage, shader.entry_point))
    };
    let given = interface(vertex, ShaderStage::Vertex)?;
    let wanted = interface(fragment, ShaderStage::Fragment)?;

    let mut faults = Faults::default();
    for (location, input) in &wanted.variables {
        let problem = match given.variables.get(location) {
            None => "is not an output of the vertex stage",
            Some(output) if output.ty != input.ty => "has another type in the vertex stage",
            Some(output) if output != input => "has another `@interpolate` in the vertex stage",
            Some(_) => continue,
        };
        let message = format!("the input at `@location({location})` {problem}");
        faults.push(Fault::new(ErrorKind::Pipeline, wanted.span, message));
    }
    for (slot, (resource, span)) in &wanted.resources {
        if given.resources.get(slot).is_some_and(|(other, _)| other != resource) {
            let message = "the vertex stage has another kind of resource at this group and binding";
            faults.push(Fault::new(ErrorKind::Pipeline, *span, message));
        }
    }
    faults.finish().map_err(|faults| fragment.report(faults))
}

/// What one stage shares with the other.
struct Interface {
    span: Span,
    variables: BTreeMap<u32, Variable>,
    resources: BTreeMap<(u32, u32), (Resource, Span)>,
}

#[derive(PartialEq)]
struct Variable {
    ty: TypeInner,
    interpolation: Option<Interpolation>,
    sampling: Sampling,
}

#[derive(PartialEq)]
enum Resource {
    Buffer(AddressSpace),
    /// A texture or a sampler, whose type refers to nothing else in its module.
    Handle(TypeInner),
}

impl Interface {
    fn of(
        lowered: &Lowered,
        usage: &Usage,
        stage: ShaderStage,
        name: Option<&str>,
    ) -> Result<Self, Faults> {
        let module = &lowered.module;
        let index = find_entry_point(lowered, stage, name)?;
        let mut faults = Faults::default();
        limits::check(lowered, usage, index, &mut faults);
        faults.finish()?;

        let entry = &module.entry_points[index];
        let shared = if stage == ShaderStage::Vertex { limits::outputs } else { limits::inputs };
        let variable = |(binding, ty): Varying| {
            let &Binding::Location { location, interpolation, sampling, .. } = binding else {
                return None;
            };
            let is_flat = interpolation == Some(Interpolation::Flat);
            let sampling =
                sampling.unwrap_or(if is_flat { Sampling::First } else { Sampling::Center });
            Some((
                location,
                Variable { ty: module.types[ty].inner.clone(), interpolation, sampling },
            ))
        };
        let resources = usage.globals(module, index).filter_map(|(handle, global)| {
            let slot = global.binding?;
            let resource = match global.space {
                AddressSpace::Handle => Resource::Handle(module.types[global.ty].inner.clone()),
                space => Resource::Buffer(space),
            };
            let span = lowered.span(module.global_variables.get_span(handle));
            Some(((slot.group, slot.binding), (resource, span)))
        });
        Ok(Self {
            span: lowered.ast.global_span(&entry.name),
            variables: shared(module, entry).into_iter().filter_map(variable).collect(),
            resources: resources.collect(),
        })
    }
}

fn find_entry_point(
    lowered: &Lowered,
    stage: ShaderStage,
    name: Option<&str>,
) -> Result<usize, Fault> {
    let mut found = (lowered.module.entry_points.iter().enumerate())
        .filter(|(_, entry)| entry.stage == stage && name.is_none_or(|name| name == entry.name));
    let attribute = if stage == ShaderStage::Vertex { "@vertex" } else { "@fragment" };
    let message = match (found.next(), found.next(), name) {
        (Some((index, _)), None, _) => return Ok(index),
        (Some(_), Some(_), _) => format!("there are several `{attribute}` functions; name one"),
        (None, _, Some(name)) => format!("there is no `{attribute}` function called `{name}`"),
        (None, _, None) => format!("there is no `{attribute}` function"),
    };
    Err(Fault::new(ErrorKind::Pipeline, Span::default(), message))
}
