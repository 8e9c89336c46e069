//! Reads a definitions file, as far as a check of names needs.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::tokens::{Kind, Token, bracketed, tokenize};

/// Types nest no deeper than this, and one name stands for another no more often.
const DEEPEST: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) enum Type {
    #[default]
    Unknown,
    /// Nothing that has members: a number, a literal, nil.
    Plain,
    Named(Rc<str>),
    /// A table with just these members, or one of the engine's classes.
    Table(Rc<BTreeMap<String, Type>>),
    List(Rc<Type>),
    /// The parameters, less any `self`, and the first result.
    Function(Rc<(Vec<Type>, Type)>),
    /// A union or an intersection. Either may have the members of any part.
    Any(Rc<[Type]>),
}

/// The globals and types of an engine, from its definitions file for luau-lsp.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub(super) globals: BTreeMap<String, Type>,
    types: BTreeMap<String, Type>,
}

impl Definitions {
    /// Adds what a definitions file declares. Whatever it cannot read is taken to be anything.
    pub fn add(&mut self, text: &str) {
        let tokens = tokenize(text);
        let mut reader = Reader { rest: &tokens, depth: 0 };
        while !reader.rest.is_empty() {
            if reader.take("declare") {
                if reader.take("function") {
                    self.globals.insert(reader.next().into(), reader.signature(":"));
                } else if reader.take("class") || reader.take("extern") && reader.take("type") {
                    let name = reader.next().into();
                    let is_derived = reader.take("extends") && !reader.next().is_empty();
                    reader.take("with");
                    let members = reader.members("end");
                    self.types.insert(name, if is_derived { Type::Unknown } else { members });
                } else if let (name, true) = (reader.next(), reader.take(":")) {
                    self.globals.insert(name.into(), reader.any_type());
                }
            } else if reader.next() == "type" {
                let name = reader.next().into();
                reader.skip_generics();
                if reader.take("=") {
                    self.types.insert(name, reader.any_type());
                }
            }
        }
    }

    /// What a type may be, with its names looked up and nothing that is plain.
    pub(super) fn forms(&self, of: &Type) -> Vec<Type> {
        let (mut forms, mut due) = (Vec::new(), vec![(of.clone(), 0)]);
        while let Some((next, depth)) = due.pop() {
            match next {
                _ if depth > DEEPEST || forms.len() > 1_000 => return vec![Type::Unknown],
                Type::Plain => {}
                Type::Named(name) => {
                    due.push((self.types.get(&*name).cloned().unwrap_or_default(), depth + 1));
                }
                Type::Any(parts) => due.extend(parts.iter().map(|it| (it.clone(), depth + 1))),
                form => forms.push(form),
            }
        }
        forms
    }

    /// The members that a type may have, if they are all known.
    pub(super) fn members(&self, of: &Type) -> Option<BTreeMap<String, Type>> {
        let (forms, mut members) = (self.forms(of), BTreeMap::new());
        for form in &forms {
            match form {
                Type::Table(own) => {
                    for (name, kind) in own.iter() {
                        let earlier = members.remove(name);
                        let both = earlier.map(|earlier| Type::Any([earlier, kind.clone()].into()));
                        members.insert(name.clone(), both.unwrap_or_else(|| kind.clone()));
                    }
                }
                Type::Unknown => return None,
                _ => {}
            }
        }
        Some(members).filter(|members| !members.is_empty())
    }
}

struct Reader<'a> {
    rest: &'a [Token<'a>],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", |token| token.text)
    }

    fn take(&mut self, text: &str) -> bool {
        self.peek(0) == text && !self.next().is_empty()
    }

    fn skip_generics(&mut self) {
        if self.peek(0) == "<" {
            self.rest = &self.rest[bracketed(self.rest).unwrap_or(self.rest.len())..];
        }
    }

    fn any_type(&mut self) -> Type {
        if self.depth == DEEPEST {
            self.next();
            return Type::Unknown;
        }
        self.depth += 1;
        _ = self.take("|") || self.take("&");
        let mut parts = vec![self.simple_type()];
        while self.take("?") || matches!(self.peek(0), "|" | "&") {
            if self.take("|") || self.take("&") {
                parts.push(self.simple_type());
            }
        }
        self.depth -= 1;
        if parts.len() == 1 { parts.remove(0) } else { Type::Any(parts.into()) }
    }

    fn simple_type(&mut self) -> Type {
        self.take("...");
        match (self.peek(0), self.rest.first().map(|token| token.kind)) {
            ("(" | "<", _) => return self.signature("->"),
            ("{", _) if matches!(self.peek(1), "[" | "}") || self.peek(2) == ":" => {
                self.next();
                return self.members("}");
            }
            ("{", _) => {
                self.next();
                let item = self.any_type();
                self.take("}");
                return Type::List(item.into());
            }
            ("number" | "string" | "boolean" | "buffer" | "thread", _)
            | (_, Some(Kind::String | Kind::Keyword)) => {
                self.next();
                return Type::Plain;
            }
            _ => {}
        }
        let name = self.next();
        self.skip_generics();
        Type::Named(name.into())
    }

    /// A function's parameters and, after `arrow`, its results; or else a type in brackets.
    fn signature(&mut self, arrow: &str) -> Type {
        self.skip_generics();
        let mut parameters = Vec::new();
        self.take("(");
        while !self.take(")") && !self.rest.is_empty() {
            let is_self = self.peek(0) == "self";
            if self.peek(1) == ":" {
                self.rest = &self.rest[2..];
            }
            parameters.extend(Some(self.any_type()).filter(|_| !is_self));
            self.take(",");
        }
        match self.take(arrow) {
            true => Type::Function((parameters, self.any_type()).into()),
            false => parameters.into_iter().next().unwrap_or(Type::Plain),
        }
    }

    fn members(&mut self, end: &str) -> Type {
        let (mut members, mut is_open) = (BTreeMap::new(), false);
        while !self.take(end) && !self.rest.is_empty() {
            let is_method = self.take("function");
            let name = self.next();
            if name == "[" {
                is_open = true;
                self.any_type();
                self.take("]");
            }
            let kind =
                if is_method || !self.take(":") { self.signature(":") } else { self.any_type() };
            members.insert(name.into(), kind);
            self.take(",");
        }
        if is_open { Type::Unknown } else { Type::Table(members.into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn any_text_is_read_to_its_end() {
        let pieces: Vec<_> =
            "declare extern type class with end function a b self : = | & ? -> ... , < > \
                              ( ) { } [ ] 'x' nil"
                .split(' ')
                .collect();
        let mut random = Random(3);
        for _ in 0..10_000 {
            let mut piece = || pieces[random.between(0, pieces.len() as i64 - 1) as usize];
            let mut definitions = Definitions::default();
            definitions.add(&[(); 24].map(|()| piece()).join(" "));
            for (name, global) in &definitions.globals {
                assert!(definitions.members(global).is_none_or(|it| !it.is_empty()), "{name}");
            }
        }
    }
}
