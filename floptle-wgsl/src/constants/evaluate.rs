//! Works out what each expression is: a type, a constant, or something known only later.

use std::rc::Rc;

use naga::BinaryOperator as Op;

use super::value::{Kind, Lane, Numbers, Shape, Type, Value};
use super::{builtins, operators, packing};
use crate::syntax::{Ast, DeclId, DeclKind, ExprId, ExprKind};

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Type(Type),
    Constant(Value),
    /// Known once a pipeline is made. The kind is given where it is plain to see.
    Override(Option<Kind>),
    /// Known only as the shader runs, or not a value at all.
    Runtime,
}

impl Meaning {
    pub(super) fn value(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    pub(super) fn numbers(&self) -> Option<&Numbers> {
        self.value()?.numbers()
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        match self {
            Self::Type(ty) => ty.kind(),
            Self::Constant(value) => value.kind(),
            Self::Override(kind) => *kind,
            Self::Runtime => None,
        }
    }
}

/// The meanings found so far. Whatever has not been reached counts as [`Meaning::Runtime`].
pub(super) struct Meanings<'a> {
    ast: &'a Ast<'a>,
    pub exprs: Vec<Meaning>,
    decls: Vec<Option<Meaning>>,
}

impl<'a> Meanings<'a> {
    pub(super) fn new(ast: &'a Ast<'a>) -> Self {
        Self {
            ast,
            exprs: vec![Meaning::Runtime; ast.exprs.len()],
            decls: vec![None; ast.decls.len()],
        }
    }

    /// Finds the meaning of `id`, once those of its operands and of the names in it are known.
    pub(super) fn evaluate(&mut self, id: ExprId) {
        let kind = &self.ast.exprs[id].kind;
        self.exprs[id] = match kind {
            ExprKind::Literal(literal) => Meaning::Constant(Value::Numbers((*literal).into())),
            ExprKind::Name { decl: Some(decl), template, .. } if template.is_empty() => {
                self.declared(*decl)
            }
            ExprKind::Name { decl: Some(_), .. } => Meaning::Runtime,
            ExprKind::Name { name, template, .. } => {
                let element = template.first().map(|&it| self.type_of(it));
                let ty = if let Some(None) = element {
                    None
                } else {
                    Type::named(name, element.flatten())
                };
                ty.map_or(Meaning::Runtime, Meaning::Type)
            }
            _ if self.is_runtime(kind) => Meaning::Runtime,
            _ if kind.operands().any(|it| self.exprs[it].value().is_none()) => {
                Meaning::Override(self.override_kind(kind))
            }
            _ => Meaning::Constant(self.fold(kind).unwrap_or(Value::Unknown)),
        };
    }

    /// The name of the built-in function that `callee` is, if it is one.
    pub(super) fn builtin(&self, callee: ExprId) -> Option<&'a str> {
        match self.ast.exprs[callee].kind {
            ExprKind::Name { name, decl: None, .. } if self.type_of(callee).is_none() => Some(name),
            _ => None,
        }
    }

    /// The value of `left && ...` or `left || ...`, where `left` alone settles it.
    pub(super) fn short_circuit(&self, operator: Op, left: ExprId) -> Option<&Numbers> {
        let settling = match operator {
            Op::LogicalAnd => Lane::Int(0),
            Op::LogicalOr => Lane::Int(1),
            _ => return None,
        };
        self.exprs[left].numbers().filter(|it| it.kind == Kind::Bool && it.lanes == [settling])
    }

    fn type_of(&self, expr: ExprId) -> Option<Type> {
        if let Meaning::Type(ty) = self.exprs[expr] { Some(ty) } else { None }
    }

    fn stated_kind(&self, decl: DeclId) -> Option<Kind> {
        self.type_of(self.ast.decls[decl].ty?)?.kind()
    }

    pub(super) fn declared(&mut self, id: DeclId) -> Meaning {
        if let Some(known) = &self.decls[id] {
            return known.clone();
        }
        let decl = &self.ast.decls[id];
        let init = decl.init.map(|init| &self.exprs[init]);
        let meaning = match decl.kind {
            DeclKind::Const => Meaning::Constant(match init.and_then(Meaning::value) {
                Some(value) if decl.ty.is_some() => value.convert(self.stated_kind(id)),
                value => value.cloned().unwrap_or(Value::Unknown),
            }),
            DeclKind::Override => {
                Meaning::Override(self.stated_kind(id).or_else(|| Some(init?.kind()?.concrete())))
            }
            DeclKind::Alias => decl.ty.map_or(Meaning::Runtime, |ty| self.exprs[ty].clone()),
            DeclKind::Struct { .. } => Meaning::Type(Type::Struct(id)),
            _ => return Meaning::Runtime,
        };
        self.decls[id].insert(meaning).clone()
    }

    fn is_runtime(&self, expr: &ExprKind) -> bool {
        let is_runtime_call = |callee| match self.builtin(callee) {
            Some(name) => builtins::is_derivative(name) || name.ends_with("Barrier"),
            None => self.type_of(callee).is_none(),
        };
        expr.operands().any(|it| matches!(self.exprs[it], Meaning::Runtime | Meaning::Type(_)))
            || matches!(*expr, ExprKind::Call { callee, .. } if is_runtime_call(callee))
    }

    fn override_kind(&self, expr: &ExprKind) -> Option<Kind> {
        let kind = |operand: ExprId| self.exprs[operand].kind();
        match *expr {
            ExprKind::Call { callee, .. } if kind(callee).is_some() => kind(callee),
            ExprKind::Binary { operator: Op::ShiftLeft | Op::ShiftRight, left, .. } => kind(left),
            ExprKind::Call { callee, .. } if self.builtin(callee) == Some("select") => {
                Kind::common(expr.operands().take(2).filter_map(kind))
            }
            ExprKind::Call { callee, .. }
                if !matches!(self.builtin(callee), Some("abs" | "clamp" | "max" | "min")) =>
            {
                None
            }
            ExprKind::Index { base, .. } => kind(base),
            _ => Kind::common(expr.operands().map(kind).collect::<Option<Vec<_>>>()?),
        }
        .map(Kind::concrete)
    }

    /// Evaluates an expression whose operands are all constants.
    fn fold(&self, expr: &ExprKind) -> Option<Value> {
        let numbers = |id: ExprId| self.exprs[id].numbers();
        Some(match *expr {
            ExprKind::Unary { operator, operand } => {
                operators::unary(operator, numbers(operand)?).into()
            }
            ExprKind::Binary { operator, left, right } => {
                operators::binary(operator, numbers(left)?, numbers(right)?).into()
            }
            ExprKind::Index { base, index } => {
                let index = numbers(index)
                    .filter(|it| it.kind.is_integer() && it.shape == Shape::Scalar)?;
                let index = usize::try_from(index.lane(0).int()).ok()?;
                match self.exprs[base].value()? {
                    Value::Array(items) => items.get(index)?.clone(),
                    other => operators::index(other.numbers()?, index).into(),
                }
            }
            ExprKind::Member { base, name } => match self.exprs[base].value()? {
                Value::Struct(decl, values) => {
                    let position =
                        self.members(*decl).position(|it| self.ast.decls[it].name == name)?;
                    values.get(position)?.clone()
                }
                Value::Split(parts) if name == "fract" => Value::Numbers(parts.0.clone()),
                Value::Split(parts) if name == parts.1 => Value::Numbers(parts.2.clone()),
                other => operators::swizzle(other.numbers()?, name).into(),
            },
            ExprKind::Call { callee, ref arguments } => self.call(callee, arguments)?,
            ExprKind::Literal(_) | ExprKind::Name { .. } => return None,
        })
    }

    fn call(&self, callee: ExprId, arguments: &[ExprId]) -> Option<Value> {
        let values = || arguments.iter().filter_map(|&it| self.exprs[it].value());
        let numbers = || values().map(Value::numbers).collect::<Option<Vec<_>>>();
        let ExprKind::Name { name, template, .. } = &self.ast.exprs[callee].kind else {
            return None;
        };
        Some(match (self.type_of(callee), &template[..]) {
            (Some(Type::Numbers(shape, kind)), _) => {
                operators::construct(shape, kind, &numbers()?).into()
            }
            (Some(Type::Array(kind)), _) => {
                let kinds = || values().map(Value::kind).collect::<Option<Vec<_>>>();
                let kind = kind.or_else(|| Kind::common(kinds()?));
                Value::Array(all_known(values().map(|item| item.convert(kind)))?)
            }
            (Some(Type::Struct(decl)), _) => {
                let members = values().zip(self.members(decl));
                Value::Struct(
                    decl,
                    all_known(members.map(|(it, member)| it.convert(self.stated_kind(member))))?,
                )
            }
            (None, &[target]) if *name == "bitcast" && arguments.len() == 1 => {
                packing::bitcast(self.type_of(target)?, numbers()?[0]).into()
            }
            (None, []) => builtins::call(name, &numbers()?),
            (None, _) => return None,
        })
    }

    fn members(&self, decl: DeclId) -> std::ops::Range<DeclId> {
        match &self.ast.decls[decl].kind {
            DeclKind::Struct { members } => members.clone(),
            _ => 0..0,
        }
    }
}

/// An unknown part may be a fault, which naga must still see.
fn all_known(parts: impl Iterator<Item = Value>) -> Option<Rc<[Value]>> {
    parts.map(|part| (!matches!(part, Value::Unknown)).then_some(part)).collect()
}
