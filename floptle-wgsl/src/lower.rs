//! Has naga turn the source into validated IR.

use std::panic::{AssertUnwindSafe, catch_unwind};

use naga::front::wgsl::{Frontend, Options, ParseError};
use naga::valid::{
    Capabilities, FunctionError, FunctionInfo, GlobalVariableError, ModuleInfo, ValidationError,
    ValidationFlags, Validator,
};
use naga::{Block, Expression, Function, Handle, Module, Statement, TypeInner, WithSpan};

use super::fault::{Fault, Faults, Span};
use super::rewrite::{Edits, SourceMap};
use super::syntax::Ast;
use super::{ErrorKind, pieces};

/// What every WebGPU device compiles.
const CAPABILITIES: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
    .union(Capabilities::TEXTURE_EXTERNAL);

const NAGA_LIMIT: &str = "this is naga's limit: a browser may accept it, but native wgpu does not";

/// A module that naga has found valid, with the way back to its source.
pub(super) struct Lowered<'a> {
    pub ast: &'a Ast<'a>,
    pub module: Module,
    info: ModuleInfo,
    map: SourceMap,
}

impl Lowered<'_> {
    pub(super) fn span(&self, span: naga::Span) -> Span {
        self.map.original(span)
    }

    /// Every function, each after those it calls. The entry points come last, in their order.
    pub(super) fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        let plain = self.module.functions.iter();
        let plain = plain.map(|(handle, function)| (function, &self.info[handle], false));
        let entries = self.module.entry_points.iter().enumerate();
        let entries = entries.map(|(at, it)| (&it.function, self.info.get_entry_point(at), true));
        let body = |(function, info, is_entry)| Body { lowered: self, function, info, is_entry };
        plain.chain(entries).map(body)
    }
}

/// One function of a [`Lowered`] module.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub lowered: &'a Lowered<'a>,
    pub function: &'a Function,
    info: &'a FunctionInfo,
    pub is_entry: bool,
}

impl<'a> Body<'a> {
    pub(super) fn span(self, expr: Handle<Expression>) -> Span {
        self.lowered.span(self.function.expressions.get_span(expr))
    }

    pub(super) fn type_of(self, expr: Handle<Expression>) -> &'a TypeInner {
        self.info[expr].ty.inner_with(&self.lowered.module.types)
    }

    pub(super) fn type_handle(self, expr: Handle<Expression>) -> Option<Handle<naga::Type>> {
        self.info[expr].ty.handle()
    }

    /// The variable or parameter that `pointer` points into.
    pub(super) fn root(self, mut pointer: Handle<Expression>) -> &'a Expression {
        loop {
            match &self.function.expressions[pointer] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                    pointer = *base;
                }
                root => return root,
            }
        }
    }
}

/// Visits every statement in `block` at any depth, reachable or not.
pub(super) fn each_statement(block: &Block, visit: &mut impl FnMut(&Statement, naga::Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        match statement {
            Statement::Block(inner) => each_statement(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                each_statement(first, visit);
                each_statement(second, visit);
            }
            Statement::Switch { cases, .. } => {
                cases.iter().for_each(|case| each_statement(&case.body, visit));
            }
            _ => {}
        }
    }
}

pub(super) fn lower<'a>(ast: &'a Ast<'a>, edits: Edits) -> Result<Lowered<'a>, Faults> {
    let (text, map) = edits.apply(ast.source);
    let run = || {
        let options = || Options { capabilities: CAPABILITIES, ..Options::new() };
        let read = |text: &str| Frontend::new_with_options(options()).parse(text);
        let joined = pieces::is_worthwhile(ast).then(|| pieces::read(&text, &|it| read(it).ok()));
        // Only the whole text can convict a shader.
        if let Some(Ok(valid)) = joined.flatten().map(validate) {
            return Ok(valid);
        }
        let module = read(&text).map_err(|error| parse_fault(&error, &map))?;
        validate(module).map_err(|error| validation_fault(&error, ast, &map))
    };
    // Nothing that `run` touches outlives it, so a panic in naga leaves nothing half-changed.
    let (module, info) = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        let fault = Fault::new(ErrorKind::NagaLimit, Span::default(), "naga fails on this shader");
        Err(fault.cure(NAGA_LIMIT))
    })?;
    Ok(Lowered { ast, module, info, map })
}

fn validate(mut module: Module) -> Result<(Module, ModuleInfo), Box<WithSpan<ValidationError>>> {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, it)| it).chain(entries) {
        remove_added_returns(&mut function.body);
    }
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(flags, CAPABILITIES).validate(&module)?;
    Ok((module, info))
}

/// naga ends each path through a function with a bare `return`. That changes how the last statement
/// behaves, and is refused for having no value even after a loop that only `return` leaves.
fn remove_added_returns(block: &mut Block) {
    let is_added = block.span_iter().last().is_some_and(|(_, span)| !span.is_defined());
    match block.last_mut() {
        Some(Statement::Return { value: None }) if is_added => block.cull(block.len() - 1..),
        Some(Statement::Block(inner)) => remove_added_returns(inner),
        Some(Statement::If { accept, reject, .. }) => {
            remove_added_returns(accept);
            remove_added_returns(reject);
        }
        Some(Statement::Switch { cases, .. }) => {
            cases.iter_mut().for_each(|case| remove_added_returns(&mut case.body));
        }
        _ => {}
    }
}

fn parse_fault(error: &ParseError, map: &SourceMap) -> Fault {
    let mut labels = error.labels().filter(|(span, _)| span.is_defined());
    let (span, label) = labels.next().unwrap_or_default();
    let message = error.message();
    let mut fault = Fault::new(ErrorKind::Invalid, map.original(span), message);
    fault.notes = labels.take(4).map(|(span, text)| (map.original(span), text.into())).collect();
    fault.notes.retain(|(_, text)| !text.is_empty());

    let is_limit = |text: &str| {
        ["Not implemented", "not yet", "recursion limit", "assignments to swizzles"]
            .iter()
            .any(|sign| text.contains(sign))
    };
    let advice: Vec<&str> = error.notes().collect();
    if is_limit(message) || advice.iter().copied().any(is_limit) {
        Fault { kind: ErrorKind::NagaLimit, ..fault }.cure(NAGA_LIMIT)
    } else if !advice.is_empty() {
        fault.cure(advice.join("\n      "))
    } else if label != "see msg" && !message.contains(label) {
        Fault { message: format!("{message}: {label}"), ..fault }
    } else {
        fault
    }
}

fn validation_fault(error: &WithSpan<ValidationError>, ast: &Ast, map: &SourceMap) -> Fault {
    // The first spans and causes name only the function or the variable.
    let span = match (error.spans().last(), error.as_inner()) {
        (Some((span, _)), _) => map.original(*span),
        (None, ValidationError::EntryPoint { name, .. }) => ast.global_span(name),
        (None, _) => Span::default(),
    };
    let outermost: &dyn std::error::Error = error.as_inner();
    let causes = std::iter::successors(Some(outermost), |cause| cause.source());
    let mut causes: Vec<String> = causes.map(ToString::to_string).collect();
    let vague = causes.iter().take_while(|cause| cause.ends_with("is invalid")).count();
    causes.drain(..vague.min(causes.len() - 1));
    let fault = Fault::new(ErrorKind::Invalid, span, causes.join(": "));
    match error.as_inner() {
        ValidationError::Function {
            source: FunctionError::InvalidArgumentPointerSpace { .. },
            name,
            ..
        } => {
            let message = "naga takes only `function` and `private` pointers as parameters";
            Fault::new(ErrorKind::NagaLimit, ast.global_span(name), message).cure(NAGA_LIMIT)
        }
        ValidationError::GlobalVariable {
            source: GlobalVariableError::Alignment(naga::AddressSpace::Uniform, ..),
            ..
        } => Fault { kind: ErrorKind::Unportable, ..fault }.cure(
            "in a uniform buffer, arrays, their elements and nested structs start on multiples of \
             16 bytes: use `vec4f` elements, `@align(16)` or a storage buffer",
        ),
        _ => fault,
    }
}
