//! Directives and declarations.

use super::attributes::Site;
use super::filters::Rules;
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use super::{DeclId, DeclKind, Global};
use crate::ErrorKind;
use crate::fault::{Fault, Span};

/// The language features that have been in browsers long enough to rely on.
const LANGUAGE_FEATURES: [&str; 4] = [
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "unrestricted_pointer_parameters",
];

const MAX_PARAMETERS: usize = 255;
const MAX_MEMBERS: usize = 16_383;
/// naga's time and memory grow with functions times variables, so this check caps both.
const MAX_GLOBALS: usize = 32_768;
const MAX_GLOBAL_VARIABLES: usize = 4096;
/// naga's time grows with the square of a function's expressions, and of those outside functions.
const MAX_EXPRESSIONS_IN_SCOPE: usize = 250_000;
const MAX_EXPRESSIONS: usize = 2 * MAX_EXPRESSIONS_IN_SCOPE;

fn at_most(limit: usize, count: usize, what: &str, span: Span) -> Parsed<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Box::new(Fault::new(ErrorKind::TooLarge, span, format!("more than {limit} {what}"))))
}

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Parsed<()> {
        self.directives()?;
        let (mut variables, mut outside_functions) = (0, 0);
        while self.peek().kind != TokenKind::End {
            if self.eat(";") {
                continue;
            }
            let first_expr = self.ast.exprs.len();
            let decl = self.global()?;
            self.ast.globals.push(Global { decl, exprs: first_expr..self.ast.exprs.len() });
            let declared = &self.ast.decls[decl];
            self.ast.global_names.insert(declared.name, decl);
            variables += usize::from(matches!(declared.kind, DeclKind::Var));
            at_most(MAX_GLOBALS, self.ast.globals.len(), "declarations", declared.span)?;
            at_most(MAX_GLOBAL_VARIABLES, variables, "module-scope variables", declared.span)?;
            let mut in_scope = self.ast.exprs.len() - first_expr;
            if !matches!(declared.kind, DeclKind::Function { .. }) {
                outside_functions += in_scope;
                in_scope = outside_functions;
            }
            at_most(MAX_EXPRESSIONS_IN_SCOPE, in_scope, "expressions in one scope", declared.span)?;
            at_most(MAX_EXPRESSIONS, self.ast.exprs.len(), "expressions", declared.span)?;
        }
        Ok(())
    }

    fn directives(&mut self) -> Parsed<()> {
        let mut rules = Rules::default();
        loop {
            let start = self.start();
            if self.eat("diagnostic") {
                self.diagnostic_filter(&mut rules, true)?;
                self.expect(";")?;
            } else if self.eat("enable") {
                let name = self.word()?;
                let message = format!("`{}` needs native wgpu or an optional feature", name.text);
                let fault = Fault::new(ErrorKind::Unportable, name.span(), message);
                return Err(Box::new(fault.cure("do without the extension in a web build")));
            } else if self.eat("requires") {
                if self.at(";") {
                    return Err(self.expected("a language feature"));
                }
                self.list(";", Self::language_feature)?;
                self.edits.replace(self.span_from(start), " ");
            } else {
                return Ok(());
            }
        }
    }

    fn language_feature(&mut self) -> Parsed<()> {
        let name = self.word()?;
        if !LANGUAGE_FEATURES.contains(&name.text) {
            let message = format!("not every browser has the language feature `{}`", name.text);
            self.faults.push(Fault::new(ErrorKind::Unportable, name.span(), message));
        }
        Ok(())
    }

    fn global(&mut self) -> Parsed<DeclId> {
        let outer = self.ast.filters.current();
        let attributes = self.attributes()?;
        let keyword = self.peek();
        let site = match keyword.text {
            "fn" => Site::Function,
            "var" => Site::Variable,
            "override" => Site::Override,
            _ => Site::Other,
        };
        self.place(&attributes, site);
        let decl = match keyword.text {
            "fn" => self.scoped(Self::function)?,
            "struct" => self.structure()?,
            "alias" => self.alias()?,
            "const_assert" => self.assertion()?,
            "const" => self.value_declaration(DeclKind::Const)?,
            "override" => self.value_declaration(DeclKind::Override)?,
            "var" => self.value_declaration(DeclKind::Var)?,
            "diagnostic" | "enable" | "requires" => {
                let message = "a directive must come before every declaration";
                return Err(Box::new(Fault::new(ErrorKind::Syntax, keyword.span(), message)));
            }
            _ => return Err(self.expected("a declaration")),
        };
        if !matches!(keyword.text, "fn" | "struct") {
            self.expect(";")?;
        }
        self.ast.filters.set(self.start(), outer);
        Ok(decl)
    }

    /// A `const`, `override`, `let` or `var`, from its keyword up to its semicolon.
    pub(super) fn value_declaration(&mut self, kind: DeclKind) -> Parsed<DeclId> {
        if self.advance().text == "var" {
            self.template_list()?;
        }
        let name = self.word()?;
        let decl = self.add_decl(kind, name);
        if self.eat(":") {
            self.ast.decls[decl].ty = Some(self.name()?);
        }
        if self.eat("=") {
            self.ast.decls[decl].init = Some(self.expression()?);
            self.ast.decls[decl].end = self.span_from(0).end;
        }
        Ok(decl)
    }

    pub(super) fn assertion(&mut self) -> Parsed<DeclId> {
        let keyword = self.advance();
        // naga would stop at the first `)` of `const_assert (a) && b`.
        self.edits.insert(keyword.span().end, "(");
        let decl = self.add_decl(DeclKind::Assertion, keyword);
        self.ast.decls[decl].init = Some(self.expression()?);
        self.edits.insert(self.span_from(0).end, ")");
        Ok(decl)
    }

    fn alias(&mut self) -> Parsed<DeclId> {
        self.advance();
        let name = self.word()?;
        let decl = self.add_decl(DeclKind::Alias, name);
        self.expect("=")?;
        self.ast.decls[decl].ty = Some(self.name()?);
        Ok(decl)
    }

    /// A member or a parameter.
    fn typed_name(&mut self, kind: DeclKind, site: Site) -> Parsed<DeclId> {
        let attributes = self.attributes()?;
        self.place(&attributes, site);
        let name = self.word()?;
        let decl = self.add_decl(kind, name);
        self.expect(":")?;
        self.ast.decls[decl].ty = Some(self.name()?);
        Ok(decl)
    }

    fn structure(&mut self) -> Parsed<DeclId> {
        self.advance();
        let name = self.word()?;
        self.expect("{")?;
        let first = self.ast.decls.len();
        self.list("}", |parser| parser.typed_name(DeclKind::Member, Site::Member))?;
        let members = first..self.ast.decls.len();
        at_most(MAX_MEMBERS, members.len(), "members", name.span())?;
        Ok(self.add_decl(DeclKind::Struct { members }, name))
    }

    fn function(&mut self) -> Parsed<DeclId> {
        self.advance();
        let name = self.word()?;
        self.expect("(")?;
        let parameters =
            self.list(")", |it| it.typed_name(DeclKind::Parameter, Site::Interface))?;
        at_most(MAX_PARAMETERS, parameters.len(), "parameters", name.span())?;
        let mut result = None;
        if self.eat("->") {
            let attributes = self.attributes()?;
            self.place(&attributes, Site::Interface);
            result = Some(self.name()?);
        }
        parameters.into_iter().for_each(|parameter| self.bring_into_scope(parameter));
        let body = self.block()?;
        let end = self.span_from(0).end;
        let decl = self.add_decl(DeclKind::Function { body, end: Span::new(end - 1, end) }, name);
        self.ast.decls[decl].ty = result;
        Ok(decl)
    }
}
