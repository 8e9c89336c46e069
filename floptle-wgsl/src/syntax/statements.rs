//! Statements.

use super::attributes::Site;
use super::parser::{Parsed, Parser};
use super::{DeclKind, ExprKind, Loop, Statement, Tail};
use crate::ErrorKind;
use crate::fault::{Fault, Span};

/// How deep Chromium lets statements lie. A block counts, and so does each `else if`.
const MAX_DEPTH: usize = 127;

impl Parser<'_> {
    /// Parses something that may have `@diagnostic` attributes before it.
    fn filtered<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.ast.filters.current();
        if self.at("@") {
            let start = self.start();
            let attributes = self.attributes()?;
            self.place(&attributes, Site::Statement);
            // naga does not parse them here.
            self.edits.replace(self.span_from(start), " ");
        }
        let parsed = parse(self)?;
        self.ast.filters.set(self.start(), outer);
        Ok(parsed)
    }

    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.statement_depth == MAX_DEPTH {
            return Err(self.too_deep("statements", MAX_DEPTH));
        }
        self.statement_depth += 1;
        self.ast.depth = self.ast.depth.max(self.statement_depth);
        let parsed = parse(self);
        self.statement_depth -= 1;
        parsed
    }

    fn looping<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.is_in_loop, true);
        let parsed = self.deeper(parse);
        self.is_in_loop = outer;
        parsed
    }

    /// Parses braces, and between them whatever `inside` takes.
    fn braced<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.filtered(|parser| {
            parser.expect("{")?;
            let parsed = parser.nested(|parser| parser.scoped(inside))?;
            parser.expect("}").map(|()| parsed)
        })
    }

    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.deeper(|parser| parser.braced(Self::statements))
    }

    /// Parses up to the end of a block, or of the part of a loop before `continuing`.
    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let (mut block, mut starts) = (Vec::new(), Vec::new());
        while !self.at("}") && !self.at("continuing") {
            if !self.eat(";") {
                starts.push(self.start());
                block.extend(self.statement()?);
            }
        }
        // A `continuing` sees the locals before it, and a `break if` stands only in one.
        if self.at("}") && !matches!(block.last(), Some(Statement::BreakIf)) {
            let (end, is_in_loop) = (self.start(), self.is_in_loop);
            let tail = |start| Tail { span: Span::new(start, end), is_in_loop };
            self.ast.tails.extend(starts.into_iter().map(tail));
        }
        Ok(block)
    }

    fn statement(&mut self) -> Parsed<Option<Statement>> {
        if !matches!(self.peek().text, "@" | "{" | "if" | "switch" | "loop" | "for" | "while") {
            return self.deeper(Self::plain_statement);
        }
        let compound = |parser: &mut Self| match parser.peek().text {
            "if" => parser.deeper(Self::if_arms).map(Statement::If),
            "switch" => parser.deeper(Self::switch_cases).map(Statement::Switch),
            "loop" => parser.looping(Self::plain_loop).map(Statement::Loop),
            "for" | "while" => parser.looping(Self::loop_with_header).map(Statement::Loop),
            _ => parser.block().map(Statement::Block),
        };
        self.filtered(compound).map(Some)
    }

    /// A statement that ends in a semicolon.
    fn plain_statement(&mut self) -> Parsed<Option<Statement>> {
        let span = self.peek().span();
        let statement = if self.eat("return") {
            self.expression_unless(";")?;
            Some(Statement::Return)
        } else if self.eat("break") {
            match self.eat("if") {
                true => self.expression().map(|_| Some(Statement::BreakIf))?,
                false => Some(Statement::Break),
            }
        } else if self.eat("continue") {
            Some(Statement::Continue(span))
        } else if self.at("const_assert") {
            self.assertion().map(|_| None)?
        } else if self.eat("discard") {
            None
        } else {
            self.simple_statement().map(|()| None)?
        };
        self.expect(";").map(|()| statement)
    }

    /// Parses an expression, and returns true, unless `end` comes first.
    fn expression_unless(&mut self, end: &str) -> Parsed<bool> {
        if self.at(end) { Ok(false) } else { self.expression().map(|_| true) }
    }

    /// A declaration, an assignment or a call: what may stand in the header of a `for`.
    fn simple_statement(&mut self) -> Parsed<()> {
        let keyword = self.peek().span();
        let kind = match self.peek().text {
            "let" => DeclKind::Let { keyword },
            "const" => DeclKind::Const,
            "var" => DeclKind::Var,
            _ => return self.assignment_or_call(),
        };
        if self.peek_second().text == "<" && self.local("function").is_some() {
            let message = "`function` is a local name here, and not an address space";
            return Err(Box::new(Fault::new(ErrorKind::Invalid, keyword, message)));
        }
        self.value_declaration(kind).map(|decl| self.bring_into_scope(decl))
    }

    fn assignment_or_call(&mut self) -> Parsed<()> {
        if self.eat("_") {
            self.expect("=")?;
            return self.expression().map(|value| self.ast.discarded.push(value));
        }
        let target = self.unary()?;
        if matches!(self.ast.exprs[target].kind, ExprKind::Call { .. }) {
            return Ok(());
        }
        self.use_as_place(target);
        match self.peek().text {
            "++" | "--" => self.advance(),
            "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                self.advance();
                return self.expression().map(drop);
            }
            _ => return Err(self.expected("an assignment")),
        };
        Ok(())
    }

    fn if_arms(&mut self) -> Parsed<Vec<Vec<Statement>>> {
        self.expect("if")?;
        self.expression()?;
        let first = self.block()?;
        let mut arms = match self.eat("else") {
            true if self.at("if") => self.deeper(Self::if_arms)?,
            true => vec![self.block()?],
            false => vec![Vec::new()],
        };
        arms.insert(0, first);
        Ok(arms)
    }

    fn switch_cases(&mut self) -> Parsed<Vec<Vec<Statement>>> {
        self.expect("switch")?;
        self.expression()?;
        self.braced(|parser| {
            let mut cases = vec![parser.deeper(Self::case)?];
            while !parser.at("}") {
                cases.push(parser.deeper(Self::case)?);
            }
            Ok(cases)
        })
    }

    fn case(&mut self) -> Parsed<Vec<Statement>> {
        if !self.eat("default") {
            self.expect("case")?;
            loop {
                if !self.eat("default") {
                    self.expression()?;
                }
                if !self.eat(",") || matches!(self.peek().text, ":" | "{" | "@") {
                    break;
                }
            }
        }
        self.eat(":");
        self.block()
    }

    fn plain_loop(&mut self) -> Parsed<Box<Loop>> {
        let mut repeated = Box::new(Loop { keyword: self.advance().span(), ..Loop::default() });
        let inside = |parser: &mut Self| {
            repeated.body = parser.statements()?;
            if parser.eat("continuing") {
                let first_expr = parser.ast.exprs.len();
                repeated.continuing_start = parser.start();
                repeated.continuing = parser.block()?;
                repeated.continuing_exprs = first_expr..parser.ast.exprs.len();
            }
            Ok(repeated)
        };
        self.deeper(|parser| parser.braced(inside))
    }

    fn loop_with_header(&mut self) -> Parsed<Box<Loop>> {
        let keyword = self.advance();
        self.scoped(|parser| {
            let has_condition = match keyword.text {
                "for" => parser.for_header()?,
                _ => parser.expression().map(|_| true)?,
            };
            let mut body = parser.block()?;
            if has_condition {
                body.insert(0, Statement::BreakIf);
            }
            Ok(Box::new(Loop { keyword: keyword.span(), body, ..Loop::default() }))
        })
    }

    /// Returns whether the header has a condition.
    fn for_header(&mut self) -> Parsed<bool> {
        self.expect("(")?;
        if !self.at(";") {
            self.simple_statement()?;
        }
        self.expect(";")?;
        let has_condition = self.expression_unless(";")?;
        self.expect(";")?;
        if !self.at(")") {
            self.assignment_or_call()?;
        }
        self.expect(")").map(|()| has_condition)
    }
}
