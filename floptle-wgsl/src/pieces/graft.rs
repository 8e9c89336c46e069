//! Moves the IR of a piece into the function that it was cut from.

use naga::proc::TypeResolution;
use naga::{
    AtomicFunction, Block, Expression, Function, Handle, ImageQuery, LocalVariable, Module, Range,
    SampleLevel, Statement, Type, TypeInner,
};

use super::text::Piece;
use super::{Joiner, Local};
use crate::rewrite::SourceMap;
use crate::syntax::DeclKind;

/// Takes the last function of `read`, and gives its statements with their gaps filled.
pub(super) fn graft(
    joiner: &mut Joiner,
    mut read: Module,
    piece: &Piece,
    taken: &[Local],
    map: &SourceMap,
) -> Option<Block> {
    let own = std::mem::take(read.functions.iter_mut().next_back()?.1);
    let mut graft =
        Graft { joiner, piece, map, types: Vec::new(), expressions: Vec::new(), gaps_filled: 0 };
    graft.add_types(&read);

    graft.add_expressions(&own, taken)?;

    // The body is what the constants need, the piece in its braces, and a `return`.
    let mut body = own.body;
    let braces = body.len().checked_sub(2)?;
    let (Statement::Block(inside) | Statement::Loop { body: inside, .. }) = &mut body[braces]
    else {
        return None;
    };
    let inside = std::mem::take(inside);
    body.cull(braces..);
    body.extend_block(inside);
    graft.block(&mut body)?;
    // Should naga ever drop or move a marker, no statement may go unchecked.
    (graft.gaps_filled == piece.gaps.len()).then_some(body)
}

struct Graft<'a, 'b> {
    joiner: &'a mut Joiner<'b>,
    piece: &'a Piece,
    map: &'a SourceMap,
    /// The new handle for each of the piece's own.
    types: Vec<Handle<Type>>,
    expressions: Vec<Handle<Expression>>,
    gaps_filled: usize,
}

impl Graft<'_, '_> {
    fn span(&self, span: naga::Span) -> naga::Span {
        if span.is_defined() { self.map.original(span).into() } else { span }
    }

    fn add_types(&mut self, read: &Module) {
        let module = &mut *self.joiner.module;
        for special in read.special_types.predeclared_types.keys() {
            module.generate_predeclared_type(special.clone());
        }
        for (handle, ty) in read.types.iter() {
            let mut ty = ty.clone();
            match &mut ty.inner {
                TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => {
                    *base = self.types[base.index()];
                }
                TypeInner::Struct { members, .. } => {
                    members.iter_mut().for_each(|member| member.ty = self.types[member.ty.index()]);
                }
                _ => {}
            }
            let span = self.span(read.types.get_span(handle));
            self.types.push(self.joiner.module.types.insert(ty, span));
        }
    }

    fn add_expressions(&mut self, own: &Function, taken: &[Local]) -> Option<()> {
        let (mut variables, mut parameters) = (Vec::new(), Vec::new());
        let mut variable_types = own.local_variables.iter().map(|(_, variable)| variable.ty);
        for (&local, (handle, ty)) in self.piece.taken.iter().zip(taken) {
            let (handles, declared) = match self.joiner.plan.ast.decls[local].kind {
                DeclKind::Var => (&mut variables, variable_types.next()?),
                _ => {
                    let declared = own.arguments[parameters.len()].ty;
                    (&mut parameters, declared)
                }
            };
            // Under an alias, the name of a type can mean another.
            let declared = TypeResolution::Handle(self.types[declared.index()]);
            self.joiner.module.compare_types(ty, &declared).then(|| handles.push(*handle))?;
        }
        // The variables that it takes come first, and are in the function already.
        let mut added = Vec::new();
        for (handle, variable) in own.local_variables.iter().skip(variables.len()) {
            let variable =
                LocalVariable { ty: self.types[variable.ty.index()], ..variable.clone() };
            let span = self.span(own.local_variables.get_span(handle));
            added.push(self.joiner.function.local_variables.append(variable, span));
        }
        for (handle, expression) in own.expressions.iter() {
            let span_of = |handle| own.expressions.get_span(handle);
            let span = match *expression {
                // naga gives a load the span of its pointer, which an earlier piece may hold.
                Expression::Load { pointer } if span_of(pointer) == span_of(handle) => {
                    self.joiner.function.expressions.get_span(self.expressions[pointer.index()])
                }
                _ => self.span(span_of(handle)),
            };
            let mut expression = expression.clone();
            let known = match &mut expression {
                Expression::FunctionArgument(index) => Some(parameters[*index as usize]),
                Expression::LocalVariable(variable) => {
                    variables.get(variable.index()).copied().or_else(|| {
                        *variable = added[variable.index() - variables.len()];
                        None
                    })
                }
                other => self.expression(other).map(|()| None)?,
            };
            let arena = &mut self.joiner.function.expressions;
            self.expressions.push(known.unwrap_or_else(|| arena.append(expression, span)));
        }
        for variable in added {
            let init = &mut self.joiner.function.local_variables[variable].init;
            *init = init.map(|handle| self.expressions[handle.index()]);
        }
        Some(())
    }

    fn move_all<'h>(&self, handles: impl IntoIterator<Item = &'h mut Handle<Expression>>) {
        handles.into_iter().for_each(|handle| *handle = self.expressions[handle.index()]);
    }

    /// Gives none for what only native wgpu has.
    fn expression(&self, expression: &mut Expression) -> Option<()> {
        use Expression as E;
        if let E::ZeroValue(ty)
        | E::Compose { ty, .. }
        | E::Bitcast { ty, .. }
        | E::AtomicResult { ty, .. }
        | E::WorkGroupUniformLoadResult { ty } = expression
        {
            *ty = self.types[ty.index()];
        }
        match expression {
            E::Literal(_) | E::Constant(_) | E::Override(_) | E::ZeroValue(_) => {}
            E::GlobalVariable(_) | E::CallResult(_) => {}
            E::AtomicResult { .. } | E::WorkGroupUniformLoadResult { .. } => {}
            E::ImageQuery { image, query: ImageQuery::Size { level } } => {
                self.move_all([image].into_iter().chain(level));
            }
            E::AccessIndex { base: only, .. }
            | E::Splat { value: only, .. }
            | E::Swizzle { vector: only, .. }
            | E::Load { pointer: only }
            | E::ImageQuery { image: only, .. }
            | E::Unary { expr: only, .. }
            | E::Derivative { expr: only, .. }
            | E::Relational { argument: only, .. }
            | E::As { expr: only, .. }
            | E::Bitcast { expr: only, .. }
            | E::ArrayLength(only) => self.move_all([only]),
            E::Access { base: left, index: right } | E::Binary { left, right, .. } => {
                self.move_all([left, right]);
            }
            E::Compose { components, .. } => self.move_all(components),
            E::Select { condition, accept, reject } => self.move_all([condition, accept, reject]),
            E::Math { arg, arg1, arg2, arg3, .. } => {
                self.move_all([arg1, arg2, arg3].into_iter().flatten().chain([arg]));
            }
            E::ImageLoad { image, coordinate, array_index, sample, level } => {
                self.move_all([image, coordinate]);
                self.move_all([array_index, sample, level].into_iter().flatten());
            }
            E::ImageSample {
                image,
                sampler,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                ..
            } => {
                self.move_all([image, sampler, coordinate]);
                self.move_all([array_index, offset, depth_ref].into_iter().flatten());
                match level {
                    SampleLevel::Auto | SampleLevel::Zero => {}
                    SampleLevel::Exact(only) | SampleLevel::Bias(only) => self.move_all([only]),
                    SampleLevel::Gradient { x, y } => self.move_all([x, y]),
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn block(&mut self, block: &mut Block) -> Option<()> {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let (span, gaps) = (self.span(span), &self.piece.gaps);
            let gap = gaps.iter().find(|(gap, _)| span == gap.span.into());
            if let (Statement::Block(shown), Some((gap, passed))) = (&statement, gap) {
                let handles = shown.iter().filter_map(|statement| match statement {
                    Statement::If { condition, .. } => Some(self.expressions[condition.index()]),
                    _ => None,
                });
                self.joiner.locals.extend(passed.iter().copied().zip(handles));
                self.gaps_filled += 1;
                block.extend_block(self.joiner.join(*gap)?);
            } else if !matches!(&statement, Statement::Emit(range) if range.first_and_last().is_none())
            {
                self.statement(&mut statement)?;
                block.push(statement, span);
            }
        }
        Some(())
    }

    fn statement(&mut self, statement: &mut Statement) -> Option<()> {
        use Statement as S;
        match statement {
            S::Break | S::Continue | S::Kill | S::ControlBarrier(_) | S::MemoryBarrier(_) => {}
            S::Emit(range) => {
                let (mut first, mut last) = range.first_and_last()?;
                self.move_all([&mut first, &mut last]);
                *range = Range::new_from_bounds(first, last);
            }
            S::Block(inner) => self.block(inner)?,
            S::If { condition, accept, reject } => {
                self.move_all([condition]);
                [accept, reject].into_iter().try_for_each(|arm| self.block(arm))?;
            }
            S::Switch { selector, cases } => {
                self.move_all([selector]);
                cases.iter_mut().try_for_each(|case| self.block(&mut case.body))?;
            }
            S::Loop { body, continuing, break_if } => {
                self.move_all(break_if);
                [body, continuing].into_iter().try_for_each(|part| self.block(part))?;
            }
            S::Return { value } => self.move_all(value),
            S::Store { pointer, value } | S::WorkGroupUniformLoad { pointer, result: value } => {
                self.move_all([pointer, value]);
            }
            S::ImageStore { image, coordinate, array_index, value } => {
                self.move_all([image, coordinate, value].into_iter().chain(array_index));
            }
            S::Atomic { pointer, fun, value, result } => {
                self.move_all([pointer, value].into_iter().chain(result));
                if let AtomicFunction::Exchange { compare } = fun {
                    self.move_all(compare);
                }
            }
            S::Call { arguments, result, .. } => self.move_all(arguments.iter_mut().chain(result)),
            _ => return None,
        }
        Some(())
    }
}
