//! A parser that holds to WGSL's grammar, and the tree that it makes.
//!
//! The tree keeps what naga's IR loses, and little else. Expressions lie in one list, operands
//! before their operators, so a pass can visit them without recursion. Names are resolved.

mod attributes;
mod declarations;
mod expressions;
mod filters;
mod lexer;
mod numbers;
mod order;
mod parser;
mod predeclared;
mod statements;

use std::ops::Range;

pub(super) use filters::Filters;
pub(super) use lexer::is_line_break;
use naga::BinaryOperator;
pub(super) use numbers::Literal;
pub(super) use parser::{MAX_SOURCE_BYTES, parse};

use super::fault::Span;

/// An index into [`Ast::exprs`].
pub(super) type ExprId = usize;
/// An index into [`Ast::decls`].
pub(super) type DeclId = usize;

#[derive(Debug, Default)]
pub(super) struct Ast<'a> {
    pub source: &'a str,
    pub exprs: Vec<Expr<'a>>,
    /// Every named thing, at module scope or in a function.
    pub decls: Vec<Decl<'a>>,
    /// Each comes after those that it names.
    pub globals: Vec<Global>,
    pub global_names: naga::FastHashMap<&'a str, DeclId>,
    /// The attributes that take expressions.
    pub attributes: Vec<Attribute<'a>>,
    /// The right-hand sides of `_ = ...`.
    pub discarded: Vec<ExprId>,
    pub filters: Filters,
    /// In order of their starts.
    tails: Vec<Tail>,
    /// Whether a local takes a name that its own scope already has.
    pub has_redefinition: bool,
    /// The deepest that statements and expressions nest, together.
    pub depth: usize,
}

impl Ast<'_> {
    /// Where the module-scope declaration called `name` names itself.
    pub(super) fn global_span(&self, name: &str) -> Span {
        self.global_names.get(name).map(|&decl| self.decls[decl].span).unwrap_or_default()
    }

    /// A name like `wanted` that no module-scope declaration has.
    pub(super) fn unused_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.global_names.contains_key(name.as_str()) {
            name.push('_');
        }
        name
    }

    /// The tails that start within `span`.
    pub(super) fn tails_within(&self, span: Span) -> &[Tail] {
        let from_start = &self.tails[self.tails.partition_point(|it| it.span.start < span.start)..];
        &from_start[..from_start.partition_point(|it| it.span.start < span.end)]
    }
}

/// The text from a statement to the end of its block, if nothing later can name what it declares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tail {
    pub span: Span,
    pub is_in_loop: bool,
}

/// A declaration at module scope, and all the expressions inside it.
#[derive(Clone, Debug)]
pub(super) struct Global {
    pub decl: DeclId,
    pub exprs: Range<ExprId>,
}

#[derive(Debug)]
pub(super) struct Decl<'a> {
    pub kind: DeclKind,
    pub name: &'a str,
    /// The span of the name.
    pub span: Span,
    /// The offset at which its value ends, or else its name.
    pub end: usize,
    /// The stated type; for a function, that of its result.
    pub ty: Option<ExprId>,
    pub init: Option<ExprId>,
    /// Whether it is assigned to, or has its address taken.
    pub used_as_place: bool,
}

#[derive(Debug)]
pub(super) enum DeclKind {
    Const,
    Override,
    Let { keyword: Span },
    Var,
    Parameter,
    Member,
    Alias,
    Struct { members: Range<DeclId> },
    Function { body: Vec<Statement>, end: Span },
    Assertion,
}

#[derive(Debug)]
pub(super) struct Attribute<'a> {
    pub name: &'a str,
    pub arguments: Vec<ExprId>,
}

/// An expression or a type, which WGSL's grammar does not tell apart.
#[derive(Debug)]
pub(super) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// The length of the longest path down to a leaf.
    height: usize,
}

#[derive(Debug)]
pub(super) enum ExprKind<'a> {
    Literal(Literal),
    /// `decl` is `None` for a name that the language itself declares.
    Name {
        name: &'a str,
        decl: Option<DeclId>,
        template: Vec<ExprId>,
    },
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    Unary {
        operator: &'a str,
        operand: ExprId,
    },
    Binary {
        operator: BinaryOperator,
        left: ExprId,
        right: ExprId,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Member {
        base: ExprId,
        name: &'a str,
    },
}

impl ExprKind<'_> {
    /// The expressions directly inside this one, apart from a call's callee.
    pub(super) fn operands(&self) -> impl Iterator<Item = ExprId> {
        let (pair, list): (_, &[ExprId]) = match self {
            Self::Literal(_) => ([None, None], &[]),
            Self::Name { template: list, .. } | Self::Call { arguments: list, .. } => {
                ([None, None], list)
            }
            Self::Unary { operand: one, .. } | Self::Member { base: one, .. } => {
                ([Some(*one), None], &[])
            }
            Self::Binary { left, right, .. } | Self::Index { base: left, index: right } => {
                ([Some(*left), Some(*right)], &[])
            }
        };
        pair.into_iter().flatten().chain(list.iter().copied())
    }
}

/// A statement that steers control. The rest always go on to the next, and are left out.
#[derive(Debug)]
pub(super) enum Statement {
    Block(Vec<Statement>),
    /// Every arm, the last being the `else`, which may be empty.
    If(Vec<Vec<Statement>>),
    Switch(Vec<Vec<Statement>>),
    Loop(Box<Loop>),
    Break,
    /// A `break if`, or the condition of a `for` or a `while`.
    BreakIf,
    Continue(Span),
    Return,
}

#[derive(Debug, Default)]
pub(super) struct Loop {
    pub keyword: Span,
    pub body: Vec<Statement>,
    pub continuing: Vec<Statement>,
    pub continuing_start: usize,
    pub continuing_exprs: Range<ExprId>,
}
