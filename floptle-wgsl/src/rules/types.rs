//! Which types may live in which address space, and which may be held as values.

use naga::{
    AddressSpace, ArraySize, Expression, Handle, ScalarKind, StorageAccess, Type, TypeInner,
};

use crate::ErrorKind;
use crate::fault::{Fault, Faults, Span};
use crate::lower::{Body, Lowered};

/// Chromium's bounds on types. Only a storage buffer may hold a longer array.
const MAX_DEPTH: u32 = 255;
const MAX_ELEMENTS: u32 = 65_535;

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
struct Contents {
    depth: u32,
    atomic: bool,
    boolean: bool,
    long_array: bool,
    override_sized: bool,
}

impl Contents {
    /// `known` has every type that `ty` refers to, since naga lists those first.
    fn of(ty: &TypeInner, known: &[Self]) -> Self {
        let none = Self::default();
        let boolean = ty.scalar_kind() == Some(ScalarKind::Bool);
        match ty {
            TypeInner::Scalar(_) => Self { boolean, ..none },
            TypeInner::Vector { .. } => Self { boolean, depth: 1, ..none },
            TypeInner::Matrix { .. } => Self { depth: 2, ..none },
            TypeInner::Atomic(_) => Self { atomic: true, ..none },
            TypeInner::Array { base, size, .. } => Self {
                long_array: matches!(size, ArraySize::Constant(count) if count.get() > MAX_ELEMENTS),
                override_sized: matches!(size, ArraySize::Pending(_)),
                ..none
            }
            .holding(known[base.index()]),
            TypeInner::Struct { members, .. } => {
                members.iter().fold(none, |so_far, member| so_far.holding(known[member.ty.index()]))
            }
            _ => none,
        }
    }

    fn holding(self, inner: Self) -> Self {
        Self {
            depth: self.depth.max(inner.depth + 1),
            atomic: self.atomic || inner.atomic,
            boolean: self.boolean || inner.boolean,
            long_array: self.long_array || inner.long_array,
            override_sized: self.override_sized || inner.override_sized,
        }
    }

    /// Why the type cannot live in `space`. A plain value has the rules of `function`.
    fn misfit(self, space: AddressSpace) -> Option<&'static str> {
        use AddressSpace::{Storage, Uniform, WorkGroup};
        let is_writable_buffer =
            matches!(space, Storage { access } if access.contains(StorageAccess::STORE));
        Some(if space == (Storage { access: StorageAccess::STORE }) {
            "a storage buffer is `read` or `read_write`, and never `write`"
        } else if self.atomic && space != WorkGroup && !is_writable_buffer {
            "an atomic must be in `workgroup` memory or a `read_write` storage buffer"
        } else if self.boolean && matches!(space, Storage { .. } | Uniform) {
            "a buffer cannot hold a `bool`; use a `u32`"
        } else if self.long_array && !matches!(space, Storage { .. }) {
            "only a storage buffer can hold an array of more than 65,535 elements"
        } else if self.override_sized && space != WorkGroup {
            "an array sized by an override can only be a `workgroup` variable, and cannot be copied"
        } else {
            return None;
        })
    }
}

struct Checker<'a> {
    contents: Vec<Contents>,
    faults: &'a mut Faults,
}

pub(super) fn check(lowered: &Lowered, faults: &mut Faults) {
    let module = &lowered.module;
    let mut checker = Checker { contents: Vec::with_capacity(module.types.len()), faults };
    for (handle, ty) in module.types.iter() {
        let contents = Contents::of(&ty.inner, &checker.contents);
        checker.contents.push(contents);
        let span = || type_span(lowered, handle);
        if contents.depth == MAX_DEPTH + 1 {
            let message = format!("types nest more than {MAX_DEPTH} deep here");
            checker.faults.push(Fault::new(ErrorKind::TooLarge, span(), message));
        }
        if let TypeInner::Pointer { base, space } = ty.inner {
            checker.place(base, space, span);
        }
    }
    for (handle, global) in module.global_variables.iter() {
        let span = || lowered.span(module.global_variables.get_span(handle));
        checker.place(global.ty, global.space, span);
    }
    for (handle, constant) in module.constants.iter() {
        let span = || lowered.span(module.constants.get_span(handle));
        checker.place(constant.ty, AddressSpace::Function, span);
    }
    lowered.bodies().for_each(|body| checker.function(body));
}

impl Checker<'_> {
    fn place(&mut self, ty: Handle<Type>, space: AddressSpace, span: impl FnOnce() -> Span) {
        if let Some(message) = self.contents[ty.index()].misfit(space) {
            self.faults.push(Fault::new(ErrorKind::Invalid, span(), message));
        }
    }

    fn function(&mut self, body: Body) {
        let locals = &body.function.local_variables;
        for (handle, local) in locals.iter() {
            self.place(local.ty, AddressSpace::Function, || {
                body.lowered.span(locals.get_span(handle))
            });
        }
        for (handle, expression) in body.function.expressions.iter() {
            // `atomicLoad` is a load too, in the IR.
            let is_copy = match expression {
                Expression::Load { .. } => !matches!(body.type_of(handle), TypeInner::Atomic(_)),
                Expression::FunctionArgument(_) | Expression::ZeroValue(_) => true,
                _ => false,
            };
            if let Some(ty) = body.type_handle(handle).filter(|_| is_copy) {
                self.place(ty, AddressSpace::Function, || body.span(handle));
            }
        }
    }
}

/// naga keeps no position for most types, so this gives the name of the type or of a user.
fn type_span(lowered: &Lowered, ty: Handle<Type>) -> Span {
    if let Some(name) = &lowered.module.types[ty].name {
        return lowered.ast.global_span(name);
    }
    let takes_it = |body: &Body| body.function.arguments.iter().any(|argument| argument.ty == ty);
    let name = lowered.bodies().find(takes_it).and_then(|body| body.function.name.as_deref());
    lowered.ast.global_span(name.unwrap_or_default())
}
