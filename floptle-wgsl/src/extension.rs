//! Rules for WGSL that the renderer completes with a prelude of its own, and draws with.

use naga::{AddressSpace, Expression, ImageClass, StorageAccess, TypeInner};

use super::ErrorKind;
use super::fault::{Fault, Faults};
use super::lower::{Body, Lowered};

/// What the renderer binds for a pass: its parameters, and its items.
const SPACES: [AddressSpace; 2] =
    [AddressSpace::Uniform, AddressSpace::Storage { access: StorageAccess::LOAD }];

/// The author's part of such a module, which comes first. Errors are placed within it.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    length: usize,
    inputs: u32,
    own: u32,
}

impl Extension {
    /// A part of `length` bytes that may declare no bindings.
    pub fn new(length: usize) -> Self {
        Self { length, inputs: 0, own: 0 }
    }

    /// The same, but it may declare the first `inputs` bindings of group 1, which are a uniform and
    /// a storage buffer, and the first `own` of group 2, which may be anything.
    #[must_use]
    pub fn with_bindings(self, inputs: u32, own: u32) -> Self {
        Self { inputs, own, ..self }
    }

    /// Moves a fault from the prelude, which the author cannot see, to where the author caused it.
    pub(super) fn blame_author(self, mut fault: Fault) -> Fault {
        fault.notes.retain(|(span, _)| span.start < self.length);
        if fault.span.start >= self.length {
            fault.span = fault.notes.first().map(|note| note.0).unwrap_or_default();
        }
        fault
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
            if at.group == 2 && at.binding < self.own {
                continue;
            } else if at.group != 1 || at.binding >= self.inputs {
                let cure =
                    "take numbers from `struct Params`, and declare pictures with no binding";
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
