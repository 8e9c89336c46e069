//! Which variables each function reaches, and whether a call lets it reach one by two names.

use naga::{Expression, Function, GlobalVariable, Handle, Module, Statement};

use crate::ErrorKind;
use crate::fault::{Fault, Faults};
use crate::lower::{Body, Lowered, each_statement};

/// A set of small indices.
#[derive(Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn contains(&self, index: usize) -> bool {
        self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    fn insert(&mut self, index: usize) {
        self.0.resize(self.0.len().max(index / 64 + 1), 0);
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// The module-scope variables and the pointer parameters that a function reads, or writes.
#[derive(Default)]
struct Accessed {
    globals: Bits,
    parameters: Bits,
}

impl Accessed {
    fn insert(&mut self, root: &Expression) {
        match *root {
            Expression::GlobalVariable(global) => self.globals.insert(global.index()),
            Expression::FunctionArgument(index) => self.parameters.insert(index as usize),
            _ => {}
        }
    }
}

/// What a function does, itself or through those it calls.
#[derive(Default)]
struct Effects {
    /// Naming a variable is enough to make it part of an entry point's interface.
    named: Bits,
    read: Accessed,
    written: Accessed,
}

/// The effects of every function, in the order of [`Lowered::bodies`].
pub(crate) struct Usage(Vec<Effects>);

impl Usage {
    pub(super) fn check(lowered: &Lowered, faults: &mut Faults) -> Self {
        let mut usage = Self(Vec::new());
        for body in lowered.bodies() {
            let effects = usage.effects(body, faults);
            usage.0.push(effects);
        }
        usage
    }

    /// The module-scope variables in the interface of the entry point at `index`.
    pub(crate) fn globals<'a>(
        &'a self,
        module: &'a Module,
        index: usize,
    ) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> {
        let named = &self.0[module.functions.len() + index].named;
        module.global_variables.iter().filter(|(handle, _)| named.contains(handle.index()))
    }

    fn effects(&self, body: Body, faults: &mut Faults) -> Effects {
        let mut effects = Effects::default();
        for (_, expression) in body.function.expressions.iter() {
            match *expression {
                Expression::GlobalVariable(global) => effects.named.insert(global.index()),
                Expression::Load { pointer } => effects.read.insert(body.root(pointer)),
                _ => {}
            }
        }
        each_statement(&body.function.body, &mut |statement, span| match statement {
            Statement::Store { pointer, .. } => effects.written.insert(body.root(*pointer)),
            Statement::Call { function, arguments, .. } => {
                let callee = &self.0[function.index()];
                effects.named.add(&callee.named);
                effects.read.globals.add(&callee.read.globals);
                effects.written.globals.add(&callee.written.globals);
                let mut earlier = Vec::new();
                for (index, &argument) in arguments.iter().enumerate() {
                    let writes = callee.written.parameters.contains(index);
                    if writes || callee.read.parameters.contains(index) {
                        let root = body.root(argument);
                        if writes { &mut effects.written } else { &mut effects.read }.insert(root);
                        if let Some(other) = other_route(callee, root, writes, &earlier) {
                            faults.push(aliasing(body.lowered, *function, span, other));
                        }
                        earlier.push((root, writes));
                    }
                }
            }
            _ => {}
        });
        effects
    }
}

/// How else `callee` reaches `root`, where one of the two routes writes it.
fn other_route(
    callee: &Effects,
    root: &Expression,
    writes: bool,
    earlier: &[(&Expression, bool)],
) -> Option<&'static str> {
    if earlier.iter().any(|&(other, other_writes)| other == root && (writes || other_writes)) {
        return Some("through two of its parameters");
    }
    let Expression::GlobalVariable(global) = root else { return None };
    let clashes = callee.written.globals.contains(global.index())
        || (writes && callee.read.globals.contains(global.index()));
    clashes.then_some("both through a parameter and by name")
}

fn aliasing(lowered: &Lowered, callee: Handle<Function>, call: naga::Span, route: &str) -> Fault {
    let name = lowered.module.functions[callee].name.as_deref().unwrap_or_default();
    let message = format!("`{name}` would reach one variable {route}, and it writes that variable");
    let cure = "pass a pointer to a copy; two parts of one array or struct count as one variable";
    Fault::new(ErrorKind::Aliasing, lowered.span(call), message).cure(cure)
}
