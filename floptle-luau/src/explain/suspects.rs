//! Lists the expressions on a line that could have caused an error about nil.

use crate::expression::{Expression, ends_operand};
use crate::tokens::{Kind, Token};

/// What an error says was done.
#[derive(PartialEq, Eq)]
pub(super) enum Misuse<'a> {
    /// Nil was indexed, by this name if the key was a string.
    Index(Option<&'a str>),
    Call,
    /// This method was called on a table that lacks it.
    Method(&'a str),
    /// Nil was on one of these sides of one of these operators.
    Operand {
        operators: &'static [&'static str],
        left: bool,
        right: bool,
    },
    /// A function was given nil.
    Argument,
}

impl<'a> Misuse<'a> {
    pub(super) fn of(message: &'a str) -> Option<Self> {
        let Some(attempt) = message.strip_prefix("attempt to ") else {
            return message.contains("got nil").then_some(Self::Argument);
        };
        let operand = |operators, left, right| Some(Self::Operand { operators, left, right });
        let about_nil = attempt.split(' ').any(|word| word == "nil");
        if let Some(key) = attempt.strip_prefix("index nil with ") {
            Some(Self::Index(key.strip_prefix('\'').and_then(|key| key.strip_suffix('\''))))
        } else if let Some(rest) = attempt.strip_prefix("call missing method '") {
            Some(Self::Method(rest.split('\'').next()?))
        } else if !about_nil {
            None
        } else if let Some(rest) = attempt.strip_prefix("perform arithmetic (") {
            let (operation, types) = rest.split_once(") on ")?;
            let left = types.starts_with("nil") && operation != "unm";
            operand(operators(operation)?, left, !left)
        } else {
            match attempt.split(' ').next()? {
                "call" => Some(Self::Call),
                "concatenate" => operand(&["..", "..="], true, true),
                "compare" => operand(&["<", "<=", ">", ">="], true, true),
                "get" => operand(&["#"], false, true),
                "iterate" => operand(&["in"], false, true),
                _ => None,
            }
        }
    }
}

fn operators(operation: &str) -> Option<&'static [&'static str]> {
    Some(match operation {
        "add" => &["+", "+="],
        "sub" | "unm" => &["-", "-="],
        "mul" => &["*", "*="],
        "div" => &["/", "/="],
        "idiv" => &["//", "//="],
        "mod" => &["%", "%="],
        "pow" => &["^", "^="],
        _ => return None,
    })
}

pub(super) struct Suspect<'a> {
    pub(super) expression: Expression<'a>,
    /// Completes "`a` is nil, and ...".
    pub(super) use_made: String,
}

pub(super) struct Line<'a> {
    pub(super) source: &'a str,
    /// Of the whole file, since an expression may start on an earlier line.
    pub(super) tokens: &'a [Token<'a>],
    pub(super) number: u32,
}

impl<'a> Line<'a> {
    pub(super) fn suspects(&self, misuse: &Misuse<'_>) -> Vec<Suspect<'a>> {
        /// A line longer than this is minified, and names nothing that its author would know.
        const MOST_TOKENS: usize = 400;

        let first = self.tokens.partition_point(|token| token.line < self.number);
        let end = self.tokens.partition_point(|token| token.line <= self.number);
        if end - first > MOST_TOKENS {
            return Vec::new();
        }
        let suspects_at = |at| match *misuse {
            Misuse::Index(key) => [self.indexed(at, key), None],
            Misuse::Call => [self.called(at), None],
            Misuse::Method(name) => [self.receiver(at, name), None],
            Misuse::Argument => [self.passed(at), None],
            Misuse::Operand { operators, left, right } => self.operands(at, operators, left, right),
        };
        (first..end).flat_map(suspects_at).flatten().collect()
    }

    fn indexed(&self, at: usize, key: Option<&str>) -> Option<Suspect<'a>> {
        let token = &self.tokens[at];
        if token.text == "[" {
            return suspect(self.before(at)?, "it was indexed");
        }
        let (dot, name) = (at.checked_sub(1)?, key.filter(|key| *key == token.text)?);
        let written = self.tokens.get(at + 1).is_some_and(|next| next.text == "=");
        let use_made = match self.tokens[dot].text {
            ":" => format!("`:{name}()` was called on it"),
            "." if written => format!("`.{name}` was written to it"),
            "." => format!("`.{name}` was read from it"),
            _ => return None,
        };
        suspect(self.before(dot)?, use_made)
    }

    fn called(&self, at: usize) -> Option<Suspect<'a>> {
        let token = &self.tokens[at];
        let opens_call = matches!(token.text, "(" | "{") || token.kind == Kind::String;
        let callee = self.before(at).filter(|_| opens_call)?;
        let text_at = |index: Option<usize>| index.map(|index| self.tokens[index].text);
        let is_method = text_at(at.checked_sub(2)) == Some(":");
        let is_definition = text_at(callee.first.checked_sub(1)) == Some("function");
        suspect(Some(callee).filter(|_| !is_method && !is_definition)?, "it was called")
    }

    fn receiver(&self, at: usize, method: &str) -> Option<Suspect<'a>> {
        let name = Some(self.tokens[at].text).filter(|name| *name == method)?;
        let colon = at.checked_sub(1).filter(|&colon| self.tokens[colon].text == ":")?;
        let mut receiver = self.before(colon)?;
        // It is the method that is nil, so that is what to look up.
        receiver.path.extend(Some(name).filter(|_| receiver.is_path));
        suspect(receiver, "")
    }

    fn passed(&self, at: usize) -> Option<Suspect<'a>> {
        let precedes_value = matches!(self.tokens[at].text, "(" | "," | "=");
        suspect(self.after(at).filter(|_| precedes_value)?, "")
    }

    fn operands(
        &self,
        at: usize,
        operators: &[&str],
        left: bool,
        right: bool,
    ) -> [Option<Suspect<'a>>; 2] {
        let operator = self.tokens[at].text;
        if !operators.contains(&operator) {
            return [None, None];
        }
        let use_made = match operator {
            "in" => "a `for` loop was run over it".to_owned(),
            "#" => "its length was taken".to_owned(),
            ".." | "..=" => "it was joined to a string".to_owned(),
            "<" | "<=" | ">" | ">=" => format!("it was compared with `{operator}`"),
            _ => format!("it was used in arithmetic with `{operator}`"),
        };
        let sides = [self.before(at).filter(|_| left), self.after(at).filter(|_| right)];
        sides.map(|side| suspect(side?, use_made.as_str()))
    }

    fn before(&self, at: usize) -> Option<Expression<'a>> {
        self.tokens[..at].last().filter(|t| ends_operand(t))?;
        Expression::before(self.source, self.tokens, at)
    }

    fn after(&self, at: usize) -> Option<Expression<'a>> {
        Expression::at(self.source, self.tokens, at + 1)
    }
}

fn suspect(expression: Expression<'_>, use_made: impl Into<String>) -> Option<Suspect<'_>> {
    Some(Suspect { expression, use_made: use_made.into() })
}
