//! The parser's state: its place in the tokens, the names in scope, and how deep it is.

use naga::FastHashMap;

use super::lexer::{Token, TokenKind, tokenize};
use super::{Ast, Decl, DeclId, DeclKind, ExprKind, order, predeclared};
use crate::ErrorKind;
use crate::fault::{Fault, Faults, Span};
use crate::rewrite::Edits;

pub(crate) const MAX_SOURCE_BYTES: usize = 4 << 20;
/// How many brackets, braces and prefix operators Chromium lets stand open at once.
const MAX_OPEN: usize = 127;

/// Boxed, to keep the frames of the recursive descent small.
pub(super) type Parsed<T> = Result<T, Box<Fault>>;

/// Returns the tree, and the edits without which naga would not parse the same text.
pub(crate) fn parse(source: &str) -> Result<(Ast<'_>, Edits), Faults> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the shader is over {} MiB long", MAX_SOURCE_BYTES >> 20);
        return Err(Fault::new(ErrorKind::TooLarge, Span::default(), message).into());
    }
    let tokens = tokenize(source)?;
    if tokens.len() == 1 {
        return Err(Fault::new(ErrorKind::Syntax, Span::default(), "the shader is empty").into());
    }
    let ast = Ast { source, exprs: Vec::with_capacity(tokens.len() / 2), ..Ast::default() };
    let mut parser = Parser { tokens, ast, ..Parser::default() };
    match parser.module() {
        Ok(()) => parser.resolve_globals(),
        Err(fault) => parser.faults.push(*fault),
    }
    parser.faults.finish()?;
    parser.ast.tails.sort_unstable_by_key(|tail| tail.span.start);
    parser.ast.globals = order::dependencies_first(&parser.ast);
    Ok((parser.ast, parser.edits))
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    locals: FastHashMap<&'a str, DeclId>,
    /// Each local name in scope, with the declaration that it hides.
    hidden: Vec<(&'a str, Option<DeclId>)>,
    /// The first declaration of each open scope: the parameters', the body's, and so on.
    scopes: Vec<DeclId>,
    open: usize,
    pub is_in_loop: bool,
    pub statement_depth: usize,
    pub ast: Ast<'a>,
    pub edits: Edits,
    /// Faults after which parsing can go on.
    pub faults: Faults,
}

impl<'a> Parser<'a> {
    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    pub(super) fn peek_second(&self) -> Token<'a> {
        self.tokens[(self.position + 1).min(self.tokens.len() - 1)]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    pub(super) fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn word(&mut self) -> Parsed<Token<'a>> {
        match self.peek().kind {
            TokenKind::Word => Ok(self.advance()),
            _ => Err(self.expected("a name")),
        }
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str) -> Box<Fault> {
        let found = self.peek();
        let message = match found.kind {
            TokenKind::End => format!("expected {wanted}, but the shader ends here"),
            _ => format!("expected {wanted}, found `{}`", found.text),
        };
        Box::new(Fault::new(ErrorKind::Syntax, found.span(), message))
    }

    /// Where the next token starts.
    pub(super) fn start(&self) -> usize {
        self.peek().span().start
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.tokens[self.position.saturating_sub(1)].span().end)
    }

    /// Parses items up to and including `close`, with commas between and perhaps after them.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.at(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close).map(|()| items)
    }

    /// Parses something one level further in. Every cycle of the descent passes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.open == MAX_OPEN {
            return Err(self.too_deep("brackets and blocks", MAX_OPEN));
        }
        self.open += 1;
        let parsed = parse(self);
        self.open -= 1;
        parsed
    }

    #[cold]
    pub(super) fn too_deep(&self, what: &str, limit: usize) -> Box<Fault> {
        let message = format!("{what} nest more than {limit} deep here");
        let cure = "move the inner part into a function or a `let`";
        Box::new(Fault::new(ErrorKind::TooLarge, self.peek().span(), message).cure(cure))
    }

    /// Parses something whose local names end with it.
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.hidden.len();
        self.scopes.push(self.ast.decls.len());
        let parsed = parse(self);
        self.scopes.pop();
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(decl) => self.locals.insert(name, decl),
                None => self.locals.remove(name),
            };
        }
        parsed
    }

    pub(super) fn add_decl(&mut self, kind: DeclKind, name: Token<'a>) -> DeclId {
        let (name, span) = (name.text, name.span());
        self.ast.decls.push(Decl {
            kind,
            name,
            span,
            end: span.end,
            ty: None,
            init: None,
            used_as_place: false,
        });
        self.ast.decls.len() - 1
    }

    pub(super) fn bring_into_scope(&mut self, decl: DeclId) {
        let name = self.ast.decls[decl].name;
        let hidden = self.locals.insert(name, decl);
        // The parameters share the scope of the body's own statements.
        let scope = if self.scopes.len() == 2 { self.scopes.first() } else { self.scopes.last() };
        self.ast.has_redefinition |= hidden.zip(scope).is_some_and(|(it, first)| it >= *first);
        self.hidden.push((name, hidden));
    }

    pub(super) fn local(&self, name: &str) -> Option<DeclId> {
        self.locals.get(name).copied()
    }

    /// Module-scope names may be used before they are declared, so they are resolved last.
    fn resolve_globals(&mut self) {
        for expr in &mut self.ast.exprs {
            if let ExprKind::Name { name, decl: decl @ None, template } = &mut expr.kind {
                *decl = self.ast.global_names.get(name).copied();
                if decl.is_none() && !predeclared::contains(name, !template.is_empty()) {
                    self.faults.push(predeclared::unknown(name, expr.span));
                }
            }
        }
    }
}
