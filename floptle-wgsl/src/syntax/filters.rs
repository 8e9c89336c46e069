//! Diagnostic filters, which let an author take derivatives in non-uniform control flow.

use naga::FastHashMap;

use super::lexer::Token;
use super::parser::{Parsed, Parser};
use crate::ErrorKind;
use crate::fault::Fault;

/// Where in the text a non-uniform derivative is an error: the offsets at which that changes.
#[derive(Debug, Default)]
pub(crate) struct Filters(Vec<usize>);

impl Filters {
    pub(crate) fn derivatives_are_checked(&self, at: usize) -> bool {
        self.0.partition_point(|&change| change <= at).is_multiple_of(2)
    }

    pub(super) fn current(&self) -> bool {
        self.0.len().is_multiple_of(2)
    }

    pub(super) fn set(&mut self, from: usize, checked: bool) {
        if checked != self.current() {
            self.0.push(from);
        }
    }
}

/// The severity that one run of filters gives to each rule, whose name has one or two parts.
pub(super) type Rules<'a> = FastHashMap<(&'a str, Option<&'a str>), &'a str>;

impl<'a> Parser<'a> {
    fn rule_name(&mut self) -> Parsed<Token<'a>> {
        let name = self.peek().text;
        if name == "_" || name.starts_with("__") || naga::keywords::wgsl::RESERVED.contains(&name) {
            return Err(self.expected("the name of a rule"));
        }
        self.word()
    }

    /// Parses `(severity, rule)`. Only directives may name a rule twice, and then must agree.
    pub(super) fn diagnostic_filter(
        &mut self,
        rules: &mut Rules<'a>,
        is_directive: bool,
    ) -> Parsed<()> {
        self.expect("(")?;
        if !matches!(self.peek().text, "error" | "warning" | "info" | "off") {
            return Err(self.expected("`error`, `warning`, `info` or `off`"));
        }
        let severity = self.advance().text;
        self.expect(",")?;
        let name = self.rule_name()?;
        let rule = (name.text, if self.eat(".") { Some(self.rule_name()?.text) } else { None });
        self.eat(",");
        self.expect(")")?;

        if rules.insert(rule, severity).is_some_and(|old| !is_directive || old != severity) {
            let message = "this rule already has a filter here";
            self.faults.push(Fault::new(ErrorKind::Syntax, name.span(), message));
        }
        if severity == "error" && rule == ("chromium", Some("unreachable_code")) {
            let message = "this makes one browser refuse code that the others accept";
            self.faults.push(
                Fault::new(ErrorKind::Unportable, name.span(), message).cure("use `warning`"),
            );
        }
        if rule == ("derivative_uniformity", None) {
            self.ast.filters.set(name.span().start, severity == "error");
        }
        Ok(())
    }
}
