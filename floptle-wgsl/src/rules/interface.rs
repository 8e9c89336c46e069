//! What goes in and out of a stage. naga looks only at the structs that an entry point uses.

use naga::{
    AddressSpace, Binding, BuiltIn, FastHashSet, GlobalVariable, ImageClass, Interpolation, Module,
    Scalar, ScalarKind, ShaderStage, StorageAccess, TypeInner, VectorSize,
};

use super::Usage;
use crate::ErrorKind;
use crate::fault::{Fault, Faults};
use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered, usage: &Usage, faults: &mut Faults) {
    let module = &lowered.module;
    let mut refuse = |owner: Option<&str>, message: &str| {
        let span = lowered.ast.global_span(owner.unwrap_or_default());
        faults.push(Fault::new(ErrorKind::Invalid, span, message));
    };
    for (_, ty) in module.types.iter() {
        let TypeInner::Struct { members, .. } = &ty.inner else { continue };
        let mut locations = FastHashSet::default();
        for member in members {
            let Some(binding) = &member.binding else { continue };
            let is_repeat = matches!(binding, Binding::Location { location, .. } if !locations.insert(location));
            let repeat = is_repeat.then_some("another member has the same `@location`");
            if let Some(why) = repeat.or(misfit(binding, &module.types[member.ty].inner)) {
                let name = member.name.as_deref().unwrap_or_default();
                refuse(ty.name.as_deref(), &format!("in member `{name}`, {why}"));
            }
        }
    }
    for entry in &module.entry_points {
        let inputs = entry.function.arguments.iter().map(|it| (&it.binding, it.ty));
        for (binding, ty) in
            inputs.chain(entry.function.result.iter().map(|it| (&it.binding, it.ty)))
        {
            if let Some(why) = binding.as_ref().and_then(|it| misfit(it, &module.types[ty].inner)) {
                refuse(Some(&entry.name), why);
            }
        }
    }
    for index in 0..module.entry_points.len() {
        check_globals(lowered, usage, index, faults);
    }
}

fn misfit(binding: &Binding, ty: &TypeInner) -> Option<&'static str> {
    match *binding {
        Binding::BuiltIn(built_in) => {
            (*ty != built_in_type(built_in)).then_some("the built-in value has the wrong type")
        }
        Binding::Location { interpolation, .. } => match ty.vector_size_and_scalar() {
            None | Some((_, Scalar::BOOL)) => {
                Some("`@location` needs a number or a vector of them")
            }
            Some((_, scalar)) => (scalar.kind != ScalarKind::Float
                && interpolation.is_some_and(|it| it != Interpolation::Flat))
            .then_some("an integer can only have `@interpolate(flat)`"),
        },
    }
}

fn built_in_type(built_in: BuiltIn) -> TypeInner {
    match built_in {
        BuiltIn::Position { .. } => {
            TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 }
        }
        BuiltIn::FrontFacing => TypeInner::Scalar(Scalar::BOOL),
        BuiltIn::FragDepth => TypeInner::Scalar(Scalar::F32),
        BuiltIn::LocalInvocationId
        | BuiltIn::GlobalInvocationId
        | BuiltIn::WorkGroupId
        | BuiltIn::NumWorkGroups => {
            TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 }
        }
        _ => TypeInner::Scalar(Scalar::U32),
    }
}

fn check_globals(lowered: &Lowered, usage: &Usage, index: usize, faults: &mut Faults) {
    let (module, entry) = (&lowered.module, &lowered.module.entry_points[index]);
    let mut bindings = FastHashSet::default();
    for (handle, global) in usage.globals(module, index) {
        let message =
            if global.space == AddressSpace::WorkGroup && entry.stage != ShaderStage::Compute {
                "only a compute shader can use `workgroup` memory"
            } else if entry.stage == ShaderStage::Vertex && is_writable_resource(module, global) {
                "a vertex shader cannot use a resource that can be written; declare it `read`"
            } else if global.binding.is_some_and(|binding| !bindings.insert(binding)) {
                "one entry point uses two resources with this group and binding"
            } else {
                continue;
            };
        let span = lowered.span(module.global_variables.get_span(handle));
        let fault = Fault::new(ErrorKind::Invalid, span, message);
        faults.push(fault.note(lowered.ast.global_span(&entry.name), "this entry point uses it"));
    }
}

fn is_writable_resource(module: &Module, global: &GlobalVariable) -> bool {
    match (global.space, &module.types[global.ty].inner) {
        (AddressSpace::Storage { access }, _)
        | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
            access.contains(StorageAccess::STORE)
        }
        _ => false,
    }
}
