//! Constant expressions: the faults that naga misses, and the values that it cannot find.
//!
//! Evaluation is partial. Whatever is ill-typed, or is a fault that naga reports itself, comes out
//! as unknown and reaches naga unchanged.

mod builtins;
mod evaluate;
mod integers;
mod operators;

mod packing;
mod value;
mod weight;

use naga::BinaryOperator as Op;

use self::evaluate::{Meaning, Meanings};
use self::value::{Kind, Numbers, Shape, Type, Value};
use self::weight::Weights;
use super::ErrorKind;
use super::fault::{Fault, Faults, Span};
use super::rewrite::Edits;
use super::syntax::{Ast, Attribute, DeclId, DeclKind, ExprId, ExprKind};

const LARGEST_F32: &str = "the largest `f32` is 0x1.fffffep127, about 3.4028234e38";

/// Checks every constant expression, and adds the edits that make naga agree on what is constant.
pub(super) fn check(ast: &Ast, edits: &mut Edits) -> Result<(), Faults> {
    let mut checker = Checker {
        ast,
        edits,
        meanings: Meanings::new(ast),
        weights: Weights::new(ast),
        may_stay_abstract: vec![false; ast.exprs.len()],
        faults: Faults::default(),
    };
    for global in &ast.globals {
        global.exprs.clone().try_for_each(|expr| checker.expression(expr))?;
    }
    (0..ast.decls.len()).for_each(|decl| checker.declaration(decl));
    ast.attributes.iter().for_each(|attribute| checker.attribute(attribute));
    ast.discarded.iter().for_each(|&expr| checker.may_stay_abstract[expr] = true);
    (0..ast.exprs.len()).for_each(|expr| checker.fits_f32(expr));
    checker.restate_override_expressions();
    checker.faults.finish()
}

struct Checker<'a> {
    ast: &'a Ast<'a>,
    edits: &'a mut Edits,
    meanings: Meanings<'a>,
    weights: Weights<'a>,
    /// Marks the constants whose use does not turn them into a 32-bit type.
    may_stay_abstract: Vec<bool>,
    faults: Faults,
}

impl Checker<'_> {
    fn fault(&self, expr: ExprId, message: &str) -> Fault {
        Fault::new(ErrorKind::Constant, self.ast.exprs[expr].span, message)
    }

    fn expression(&mut self, id: ExprId) -> Result<(), Fault> {
        self.weights.add(id, &self.meanings)?;
        self.meanings.evaluate(id);
        let kind = &self.ast.exprs[id].kind;
        let Meaning::Constant(value) = &self.meanings.exprs[id] else {
            self.operands_made_concrete(kind);
            self.derivative_of_integer(kind);
            return Ok(());
        };
        kind.operands().for_each(|operand| self.may_stay_abstract[operand] = true);
        if value.any(&|numbers| !numbers.is_finite()) {
            let fault = self.fault(id, "this constant has no finite value in its type");
            self.faults.push(fault.cure(LARGEST_F32));
            self.meanings.exprs[id] = Meaning::Constant(Value::Unknown);
        }
        let value_of = |expr: ExprId| self.meanings.exprs[expr].value();
        match *kind {
            ExprKind::Binary { operator: op @ (Op::LogicalAnd | Op::LogicalOr), left, right } => {
                self.logical(id, op, left, right);
            }
            ExprKind::Call { callee, ref arguments }
                if matches!(self.meanings.exprs[callee], Meaning::Type(Type::Array(_)))
                    && self.kinds_clash(arguments) =>
            {
                self.faults.push(self.fault(id, "the elements of an array must all have one type"));
            }
            ExprKind::Call { callee, ref arguments } => match self.meanings.builtin(callee) {
                Some("bitcast") if value_of(id).and_then(Value::numbers).is_none() => {
                    arguments.iter().for_each(|&it| self.fits_i32(it))
                }
                Some(name) if builtins::naga_lacks(name) => self.spell_out(id),
                _ => {}
            },
            ExprKind::Member { base, .. } if matches!(value_of(base), Some(Value::Split(_))) => {
                self.spell_out(id);
            }
            ExprKind::Index { base, .. } if matches!(value_of(base), Some(Value::Struct(..))) => {
                self.faults.push(self.fault(id, "a struct cannot be indexed"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives naga the value of `id` in place of its text.
    fn spell_out(&mut self, id: ExprId) {
        if let Some(numbers) = self.meanings.exprs[id].numbers() {
            self.edits.replace(self.ast.exprs[id].span, numbers.to_string());
        }
    }

    /// In a function, naga turns `&&` and `||` into branches even when both sides are constant.
    fn logical(&mut self, id: ExprId, operator: Op, left: ExprId, right: ExprId) {
        if self.meanings.short_circuit(operator, left).is_some() {
            // The right side is never evaluated, but must still be a `bool`.
            self.faults.withdraw(self.ast.exprs[right].span);
            let is_bool = |it: &Numbers| it.kind == Kind::Bool && it.shape == Shape::Scalar;
            match self.meanings.exprs[right].value() {
                Some(Value::Numbers(numbers)) if is_bool(numbers) => {}
                Some(Value::Unknown) => {}
                _ => self.faults.push(self.fault(right, "this operand must be a `bool`")),
            }
        }
        self.spell_out(id);
    }

    /// Abstract integers become `i32` here, where nothing else gives them a type.
    fn operands_made_concrete(&mut self, expr: &ExprKind) {
        let is_abstract = |it: &ExprId| self.meanings.exprs[*it].kind() == Some(Kind::AbstractInt);
        let operands = match expr {
            ExprKind::Index { base: only, .. }
            | ExprKind::Binary { operator: Op::ShiftLeft | Op::ShiftRight, left: only, .. } => {
                Some(std::slice::from_ref(only))
            }
            ExprKind::Call { callee, arguments } => match self.meanings.builtin(*callee) {
                Some("select" | "insertBits") => arguments.get(..2),
                Some("extractBits") => arguments.get(..1),
                Some("ldexp") => arguments.get(1..),
                Some(name) if name.starts_with("texture") => {
                    // The last argument of `textureStore` takes the type of the texels.
                    let untyped = arguments.iter().rev().skip(usize::from(name == "textureStore"));
                    return untyped.for_each(|&argument| self.fits_i32(argument));
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(operands) = operands.filter(|all| all.iter().all(is_abstract)) {
            operands.iter().for_each(|&operand| self.fits_i32(operand));
        }
    }

    /// naga would make the `1` of `dpdx(1)` an `i32`.
    fn derivative_of_integer(&mut self, expr: &ExprKind) {
        if let ExprKind::Call { callee, arguments } = expr
            && self.meanings.builtin(*callee).is_some_and(builtins::is_derivative)
            && let [argument] = arguments[..]
            && let Some(numbers) = self.meanings.exprs[argument].numbers()
            && numbers.kind == Kind::AbstractInt
            && let Some(floats) = numbers.convert(Kind::F32)
        {
            self.edits.replace(self.ast.exprs[argument].span, floats.to_string());
        }
    }

    fn fits_i32(&mut self, id: ExprId) {
        let overflows =
            |it: &Numbers| it.kind == Kind::AbstractInt && it.convert(Kind::I32).is_none();
        if self.meanings.exprs[id].value().is_some_and(|value| value.any(&overflows)) {
            let fault = self.fault(id, "this integer becomes an `i32`, and does not fit in one");
            self.faults.push(fault.cure("for a `u32`, add the suffix `u`"));
        }
    }

    fn fits_f32(&mut self, id: ExprId) {
        let overflows = |it: &Numbers| {
            it.kind == Kind::AbstractFloat
                && it.lanes.iter().any(|lane| Kind::F32.round(lane.float()).is_infinite())
        };
        let value = self.meanings.exprs[id].value().filter(|_| !self.may_stay_abstract[id]);
        if value.is_some_and(|value| value.any(&overflows)) {
            let fault = self.fault(id, "this number becomes an `f32`, and does not fit in one");
            self.faults.push(fault.cure(LARGEST_F32));
        }
    }

    fn declaration(&mut self, id: DeclId) {
        let decl = &self.ast.decls[id];
        let Some(init) = decl.init else { return };
        match decl.kind {
            DeclKind::Const | DeclKind::Assertion => {
                self.may_stay_abstract[init] = decl.ty.is_none();
                // naga does not look at the right side of `false && ...` here.
                if self.meanings.exprs[init].value().is_none() {
                    self.faults.push(self.fault(init, "this must be a constant expression"));
                }
            }
            _ if decl.ty.is_none() => self.fits_i32(init),
            _ => {}
        }
        // naga sees through a `let` to a constant, and would refuse `let k = 0; x / k`. A `var`
        // that is never assigned means the same and hides it.
        if let DeclKind::Let { keyword } = decl.kind
            && self.meanings.exprs[init].value().is_some()
            && !decl.used_as_place
        {
            self.edits.replace(keyword, "var");
        }
    }

    /// naga checks the types in an override expression only inside a function, so this adds a
    /// function that holds a copy of each one at module scope.
    fn restate_override_expressions(&mut self) {
        let ast = self.ast;
        let initialisers = ast.globals.iter().flat_map(|global| {
            let decl = &ast.decls[global.decl];
            decl.init
                .into_iter()
                .chain(decl.ty.into_iter().flat_map(|ty| ast.exprs[ty].kind.operands()))
        });
        let arguments = ast.attributes.iter().flat_map(|it| it.arguments.iter().copied());
        let spans: Vec<Span> = initialisers
            .chain(arguments)
            .filter(|&it| matches!(self.meanings.exprs[it], Meaning::Override(_)))
            .map(|it| ast.exprs[it].span)
            .collect();
        let Some(&first) = spans.first() else { return };
        self.edits.append(first, format!("\nfn {}() {{", ast.unused_name("overrides")));
        for span in spans {
            self.edits.append(span, format!(" _ = {};", span.text(ast.source)));
        }
        self.edits.append(first, "}".into());
    }

    fn kinds_clash(&self, exprs: &[ExprId]) -> bool {
        let mut kinds = exprs.iter().filter_map(|&it| self.meanings.exprs[it].kind()).peekable();
        kinds.peek().is_some() && Kind::common(kinds).is_none()
    }

    fn attribute(&mut self, Attribute { name, arguments }: &Attribute) {
        if self.kinds_clash(arguments) {
            let message = format!("the arguments of `@{name}` must all have one type");
            let fault = self.fault(arguments[0], &message);
            self.faults.push(fault.cure("make them all `i32` or all `u32`"));
        } else if !arguments.iter().any(|&it| self.meanings.exprs[it].kind() == Some(Kind::U32)) {
            arguments.iter().for_each(|&argument| self.fits_i32(argument));
        }
    }
}
