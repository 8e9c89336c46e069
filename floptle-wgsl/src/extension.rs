//! Rules for WGSL that the renderer completes with a prelude of its own, and draws with.

use naga::{AddressSpace, Expression, ImageClass, StorageAccess, TypeInner};

use super::ErrorKind;
use super::fault::{Fault, Faults};
use super::lower::{Body, Lowered};
use super::syntax::Ast;

/// What the renderer binds for a pass: its parameters, and its items.
const SPACES: [AddressSpace; 2] =
    [AddressSpace::Uniform, AddressSpace::Storage { access: StorageAccess::LOAD }];

/// The author's part of such a module, which comes first.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    /// Its length in bytes.
    pub length: usize,
    /// The bindings of group 1 that it may declare.
    pub bindings: u32,
}

impl Extension {
    /// naga would blame the prelude's line, which the author cannot see.
    pub(super) fn check_names(self, ast: &Ast) -> Result<(), Faults> {
        let globals = || ast.globals.iter().map(|global| &ast.decls[global.decl]);
        let taken: Vec<_> = globals().filter(|decl| decl.span.start >= self.length).collect();
        let mut faults = Faults::default();
        for own in globals().filter(|decl| decl.span.start < self.length && !decl.name.is_empty()) {
            if taken.iter().any(|decl| decl.name == own.name) {
                let message = format!("`{}` is one of the renderer's own names", own.name);
                faults.push(Fault::new(ErrorKind::Invalid, own.span, message).cure("rename it"));
            }
        }
        faults.finish()
    }

    /// What is valid WGSL, and that no pipeline of the renderer's would supply.
    pub(super) fn check_needs(self, lowered: &Lowered, faults: &mut Faults) {
        let mut refuse = |name: &Option<String>, message, cure| {
            let span = lowered.ast.global_span(name.as_deref().unwrap_or_default());
            if span.start < self.length {
                faults.push(Fault::new(ErrorKind::Invalid, span, message).cure(cure));
            }
        };
        for (_, constant) in lowered.module.overrides.iter().filter(|it| it.1.init.is_none()) {
            refuse(&constant.name, "nothing sets this override", "give it a value here");
        }
        for (_, variable) in lowered.module.global_variables.iter() {
            let Some(at) = variable.binding else { continue };
            if at.group != 1 || at.binding >= self.bindings {
                let cure = "take numbers from the parameters, and pictures from `source_at`";
                refuse(&variable.name, "the renderer binds nothing of yours here", cure);
            } else if SPACES.get(at.binding as usize) != Some(&variable.space) {
                let cure = "binding 0 is a `var<uniform>`, and binding 1 a `var<storage, read>`";
                refuse(&variable.name, "the renderer binds something else here", cure);
            }
        }
        lowered.bodies().for_each(|body| check_depth_samples(body, faults));
    }
}

/// The renderer's plain sampler filters. Native wgpu lets that read depth, and WebGPU does not.
fn check_depth_samples(body: Body, faults: &mut Faults) {
    for (handle, expression) in body.function.expressions.iter() {
        if let Expression::ImageSample { image, depth_ref: None, .. } = *expression
            && let TypeInner::Image { class: ImageClass::Depth { .. }, .. } = body.type_of(image)
        {
            let message = "a browser does not let a filtering sampler read depth";
            let fault = Fault::new(ErrorKind::Pipeline, body.span(handle), message);
            faults.push(fault.cure("use `depth_at` or `textureLoad`"));
        }
    }
}
