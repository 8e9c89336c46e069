//! The graph's rules for values and for memory.

use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, ImageClass, ImageQuery, SampleLevel,
    StorageAccess, TypeInner,
};

use super::Analysis;
use super::graph::{Cause, Label, Node, Origin};
use super::summary::{Builtin, Input};
use super::variables::Slot;
use crate::fault::Span;
use crate::limits::varyings;

impl Analysis<'_> {
    pub(super) fn value(&self, expr: Handle<Expression>) -> Node {
        self.values[expr.index()]
    }

    pub(super) fn varying(&mut self, cause: Cause, expr: Handle<Expression>) -> Node {
        let span = self.body.function.expressions.get_span(expr);
        self.graph.add(Label::Varying(Origin { cause, span }), [])
    }

    pub(super) fn parameters(&mut self) {
        let (module, function) = (&self.body.lowered.module, self.body.function);
        for (handle, expression) in function.expressions.iter() {
            let Expression::FunctionArgument(index) = *expression else { continue };
            let (index, parameter) = (index as usize, &function.arguments[index as usize]);
            if !self.body.is_entry {
                self.values[handle.index()] = self.input(Input::Value(index));
                if self.body.type_of(handle).pointer_space() == Some(AddressSpace::Function) {
                    let contents = self.input(Input::Contents(index));
                    self.variables.set(index, contents);
                    self.outputs.push((index, self.graph.add(Label::Plain, [])));
                }
            } else if varyings(module, &parameter.binding, parameter.ty).any(|(it, _)| varies(it)) {
                // The analysis does not tell one member of a struct from another.
                let is_struct = parameter.binding.is_none();
                let cause = if is_struct { Cause::StageInputStruct } else { Cause::StageInput };
                self.values[handle.index()] = self.varying(cause, handle);
            }
        }
    }

    fn input(&mut self, input: Input) -> Node {
        let node = self.graph.add(Label::Plain, []);
        self.inputs.push((input, node));
        node
    }

    pub(super) fn evaluate(&mut self, handle: Handle<Expression>, flow: Node) {
        let expressions = &self.body.function.expressions;
        self.values[handle.index()] = match expressions[handle] {
            Expression::Load { pointer } => {
                let contents = self.contents(pointer, handle, Span::default());
                self.graph.both(self.value(pointer), contents)
            }
            Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                let (lowered, span) = (self.body.lowered, expressions.get_span(handle));
                if lowered.ast.filters.derivatives_are_checked(lowered.span(span).start) {
                    self.demand(flow, Builtin::Derivative, span);
                }
                self.varying(Cause::Derivative, handle)
            }
            Expression::ImageLoad { image, .. } if is_read_write(self.body.type_of(image)) => {
                self.varying(Cause::WritableTexture, handle)
            }
            ref other => {
                let mut node = Node::UNIFORM;
                each_operand(other, |operand| node = self.graph.both(node, self.value(operand)));
                node
            }
        };
    }

    /// The tracked variable that `pointer` points into, if it is a pointer and there is one.
    pub(super) fn slot(&self, pointer: Handle<Expression>) -> Option<Slot> {
        match *self.body.root(pointer) {
            _ if self.body.type_of(pointer).pointer_space() != Some(AddressSpace::Function) => None,
            Expression::FunctionArgument(index) => Some(index as usize),
            Expression::LocalVariable(local) => {
                Some(self.body.function.arguments.len() + local.index())
            }
            _ => None,
        }
    }

    /// What the memory behind `pointer` holds for the expression `reader`, leaving aside the
    /// calls in `later`, which WGSL evaluates after it.
    pub(super) fn contents(
        &mut self,
        pointer: Handle<Expression>,
        reader: Handle<Expression>,
        later: Span,
    ) -> Node {
        const READ_ONLY: AddressSpace = AddressSpace::Storage { access: StorageAccess::LOAD };
        match (self.slot(pointer), self.body.type_of(pointer).pointer_space()) {
            (Some(slot), _) => {
                self.side_effects.before(later, slot).unwrap_or(self.variables.get(slot))
            }
            (_, Some(AddressSpace::Uniform | READ_ONLY)) => Node::UNIFORM,
            _ => self.varying(Cause::MutableGlobal, reader),
        }
    }

    /// Whether `pointer` points at only a part of its variable.
    pub(super) fn is_partial(&self, pointer: Handle<Expression>) -> bool {
        let expression = &self.body.function.expressions[pointer];
        matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. })
    }

    /// Makes `stored`, a fresh node, the value of the variable that `pointer` points into.
    pub(super) fn store(&mut self, pointer: Handle<Expression>, stored: Node, later: Span) {
        let Some(slot) = self.slot(pointer) else { return };

        if self.is_partial(pointer) {
            let other_parts = self.contents(pointer, pointer, later);
            self.graph.link(stored, other_parts);
        }
        self.variables.set(slot, stored);
    }
}

fn varies(input: &Binding) -> bool {
    !matches!(input, Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups))
}

fn is_read_write(image: &TypeInner) -> bool {
    matches!(image, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
        if access.contains(StorageAccess::LOAD | StorageAccess::STORE))
}

/// Visits the operands of each expression that portable WGSL can lower to.
fn each_operand(expression: &Expression, mut visit: impl FnMut(Handle<Expression>)) {
    let mut all = |operands: &[Option<_>]| operands.iter().flatten().copied().for_each(&mut visit);
    match *expression {
        Expression::Compose { ref components, .. } => components.iter().copied().for_each(visit),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Unary { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. }
        | Expression::ArrayLength(only) => visit(only),
        Expression::Access { base: left, index: right }
        | Expression::Binary { left, right, .. } => {
            all(&[Some(left), Some(right)]);
        }
        Expression::Select { condition, accept, reject } => {
            all(&[Some(condition), Some(accept), Some(reject)]);
        }
        Expression::Math { arg, arg1, arg2, arg3, .. } => all(&[Some(arg), arg1, arg2, arg3]),
        Expression::ImageQuery { image, query: ImageQuery::Size { level } } => {
            all(&[Some(image), level]);
        }
        Expression::ImageQuery { image, .. } => visit(image),
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            all(&[Some(image), Some(coordinate), array_index, sample, level]);
        }
        Expression::ImageSample {
            image,
            sampler,
            coordinate,
            array_index,
            level,
            depth_ref,
            ..
        } => {
            all(&[Some(image), Some(sampler), Some(coordinate), array_index, depth_ref]);
            match level {
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => all(&[Some(level)]),
                SampleLevel::Gradient { x, y } => all(&[Some(x), Some(y)]),
                SampleLevel::Auto | SampleLevel::Zero => {}
            }
        }
        _ => {}
    }
}
