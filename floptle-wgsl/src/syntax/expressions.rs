//! Expressions. Unlike C, WGSL gives many pairs of operators no order, and wants parentheses.

use naga::BinaryOperator as Op;

use super::lexer::{Token, TokenKind};
use super::parser::{Parsed, Parser};
use super::{Expr, ExprId, ExprKind, Literal, numbers};
use crate::ErrorKind;
use crate::fault::Fault;

/// The tallest expression that Chromium takes.
const MAX_HEIGHT: usize = 512;

/// Families of binary operators, from the loosest to the tightest in C's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Logical,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
}

#[derive(Clone, Copy)]
struct Operator<'a> {
    op: Op,
    family: Family,
    token: Token<'a>,
}

impl<'a> Operator<'a> {
    fn of(token: Token<'a>) -> Option<Self> {
        let (op, family) = match token.text.as_bytes() {
            _ if token.kind != TokenKind::Symbol => return None,
            b"||" => (Op::LogicalOr, Family::Logical),
            b"&&" => (Op::LogicalAnd, Family::Logical),
            b"|" => (Op::InclusiveOr, Family::Bitwise),
            b"^" => (Op::ExclusiveOr, Family::Bitwise),
            b"&" => (Op::And, Family::Bitwise),
            b"==" => (Op::Equal, Family::Comparison),
            b"!=" => (Op::NotEqual, Family::Comparison),
            b"<" => (Op::Less, Family::Comparison),
            b"<=" => (Op::LessEqual, Family::Comparison),
            b">" => (Op::Greater, Family::Comparison),
            b">=" => (Op::GreaterEqual, Family::Comparison),
            b"<<" => (Op::ShiftLeft, Family::Shift),
            b">>" => (Op::ShiftRight, Family::Shift),
            b"+" => (Op::Add, Family::Sum),
            b"-" => (Op::Subtract, Family::Sum),
            b"*" => (Op::Multiply, Family::Product),
            b"/" => (Op::Divide, Family::Product),
            b"%" => (Op::Modulo, Family::Product),
            _ => return None,
        };
        Some(Self { op, family, token })
    }

    /// Whether an operand of this operator may be made with `inner`, without parentheses.
    fn admits(self, inner: Self) -> bool {
        match self.family {
            Family::Logical => inner.op == self.op || inner.family >= Family::Comparison,
            Family::Bitwise => inner.op == self.op,
            Family::Comparison => inner.family >= Family::Shift,
            Family::Shift => false,
            Family::Sum | Family::Product => inner.family >= self.family,
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        self.binary(None).map(|(expr, _)| expr)
    }

    /// Parses the operators that bind tighter than `outer`, and also returns the last applied.
    fn binary(&mut self, outer: Option<Family>) -> Parsed<(ExprId, Option<Operator<'a>>)> {
        let start = self.start();
        let (mut left, mut left_operator) = (self.unary()?, None);
        while let Some(operator) = Operator::of(self.peek()).filter(|it| Some(it.family) > outer) {
            self.advance();
            let (right, right_operator) = self.binary(Some(operator.family))?;
            let mut inner = [left_operator, right_operator].into_iter().flatten();
            if let Some(inner) = inner.find(|&inner| !operator.admits(inner)) {
                self.refuse_mixing(operator.token, inner.token);
            }
            left = self.add_expr(ExprKind::Binary { operator: operator.op, left, right }, start)?;
            left_operator = Some(operator);
        }
        Ok((left, left_operator))
    }

    #[cold]
    fn refuse_mixing(&mut self, one: Token, other: Token) {
        let in_order = one.span().start < other.span().start;
        let (first, second) = if in_order { (one, other) } else { (other, one) };
        let (span, first, second) = (second.span(), first.text, second.text);
        let message = format!("`{first}` and `{second}` cannot be mixed without parentheses");
        let cure =
            format!("add parentheses: `(a {first} b) {second} c` or `a {first} (b {second} c)`");
        self.faults.push(Fault::new(ErrorKind::Syntax, span, message).cure(cure));
    }

    pub(super) fn unary(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        if !matches!(self.peek().text, "-" | "!" | "~" | "*" | "&") {
            let primary = self.primary()?;
            return self.accessors(primary, start);
        }
        let operator = self.advance().text;
        let operand = self.nested(Self::unary)?;
        if operator == "&" {
            self.use_as_place(operand);
        }
        self.add_expr(ExprKind::Unary { operator, operand }, start)
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let (token, start) = (self.peek(), self.start());
        let literal = match (token.kind, token.text) {
            (TokenKind::Number, text) => numbers::parse(text, token.span())?,
            (TokenKind::Word, text @ ("true" | "false")) => Literal::Bool(text == "true"),
            (TokenKind::Word, _) => return self.name_or_call(),
            (_, "(") => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                return self.expect(")").map(|()| inner);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        self.add_expr(ExprKind::Literal(literal), start)
    }

    fn name_or_call(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let callee = self.name()?;
        if !self.eat("(") {
            return Ok(callee);
        }
        let arguments = self.nested(|parser| parser.list(")", Self::expression))?;
        self.add_expr(ExprKind::Call { callee, arguments }, start)
    }

    /// A name with its template list, if it has one. Every type has this form.
    pub(super) fn name(&mut self) -> Parsed<ExprId> {
        let word = self.word()?;
        let template = self.template_list()?;
        let kind = ExprKind::Name { name: word.text, decl: self.local(word.text), template };
        self.add_expr(kind, word.span().start)
    }

    pub(super) fn template_list(&mut self) -> Parsed<Vec<ExprId>> {
        if self.peek().kind != TokenKind::TemplateStart {
            return Ok(Vec::new());
        }
        self.advance();
        self.nested(|parser| parser.list(">", Self::expression))
    }

    fn accessors(&mut self, mut base: ExprId, start: usize) -> Parsed<ExprId> {
        loop {
            let kind = if self.eat(".") {
                ExprKind::Member { base, name: self.word()?.text }
            } else if self.eat("[") {
                let index = self.nested(Self::expression)?;
                self.expect("]")?;
                ExprKind::Index { base, index }
            } else {
                return Ok(base);
            };
            base = self.add_expr(kind, start)?;
        }
    }

    /// Marks the local name at the root of something assigned to or pointed at.
    pub(super) fn use_as_place(&mut self, mut expr: ExprId) {
        while let ExprKind::Index { base, .. } | ExprKind::Member { base, .. } =
            self.ast.exprs[expr].kind
        {
            expr = base;
        }
        if let ExprKind::Name { decl: Some(decl), .. } = self.ast.exprs[expr].kind {
            self.ast.decls[decl].used_as_place = true;
        }
    }

    fn add_expr(&mut self, kind: ExprKind<'a>, start: usize) -> Parsed<ExprId> {
        let callee = if let ExprKind::Call { callee, .. } = kind { Some(callee) } else { None };
        let heights = kind.operands().chain(callee).map(|inner| self.ast.exprs[inner].height + 1);
        let height = heights.max().unwrap_or(0);
        if height > MAX_HEIGHT {
            return Err(self.too_deep("operators", MAX_HEIGHT));
        }
        self.ast.depth = self.ast.depth.max(self.statement_depth + height);
        self.ast.exprs.push(Expr { kind, span: self.span_from(start), height });
        Ok(self.ast.exprs.len() - 1)
    }
}
