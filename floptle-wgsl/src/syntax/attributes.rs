//! Attributes, and where each may stand. naga ignores one that is out of place.

use super::Attribute;
use super::filters::Rules;
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use crate::ErrorKind;
use crate::fault::Fault;

const BUILT_IN_VALUES: [&str; 12] = [
    "vertex_index",
    "instance_index",
    "position",
    "front_facing",
    "frag_depth",
    "sample_index",
    "sample_mask",
    "local_invocation_id",
    "local_invocation_index",
    "global_invocation_id",
    "workgroup_id",
    "num_workgroups",
];

/// What a run of attributes is attached to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Function,
    /// A function's parameter or result.
    Interface,
    Member,
    Variable,
    Override,
    Statement,
    Other,
}

impl Site {
    fn takes(self, attribute: &str) -> bool {
        match attribute {
            "vertex" | "fragment" | "compute" | "workgroup_size" | "must_use" => {
                self == Self::Function
            }
            "diagnostic" => matches!(self, Self::Function | Self::Statement),
            "builtin" | "location" | "interpolate" | "invariant" => {
                matches!(self, Self::Interface | Self::Member)
            }
            "align" | "size" => self == Self::Member,
            "group" | "binding" => self == Self::Variable,
            "id" => self == Self::Override,
            _ => false,
        }
    }
}

impl<'a> Parser<'a> {
    /// Parses a run of attributes and returns their names, for [`Self::place`].
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Token<'a>>> {
        let mut names = Vec::new();
        let mut rules = Rules::default();
        while self.eat("@") {
            let name = self.word()?;
            match name.text {
                "vertex" | "fragment" | "compute" | "must_use" | "invariant" => {}
                "align" | "size" | "group" | "binding" | "id" | "location" | "workgroup_size" => {
                    self.expect("(")?;
                    let arguments = self.list(")", Self::expression)?;
                    self.ast.attributes.push(Attribute { name: name.text, arguments });
                }
                "diagnostic" => self.diagnostic_filter(&mut rules, false)?,
                "builtin" => self.built_in_value()?,
                "interpolate" => self.interpolation()?,
                _ => return Err(unportable(name, "an attribute")),
            }
            names.push(name);
        }
        Ok(names)
    }

    pub(super) fn place(&mut self, attributes: &[Token], site: Site) {
        let is_compute = attributes.iter().any(|name| name.text == "compute");
        for name in attributes {
            if !site.takes(name.text) || (name.text == "workgroup_size" && !is_compute) {
                let message = format!("`@{}` does not apply here", name.text);
                self.faults.push(Fault::new(ErrorKind::Syntax, name.span(), message));
            }
        }
    }

    fn words(&mut self) -> Parsed<Vec<Token<'a>>> {
        self.expect("(")?;
        self.list(")", Self::word)
    }

    fn built_in_value(&mut self) -> Parsed<()> {
        match self.words()?.into_iter().find(|word| !BUILT_IN_VALUES.contains(&word.text)) {
            Some(unknown) => Err(unportable(unknown, "a built-in value")),
            None => Ok(()),
        }
    }

    fn interpolation(&mut self) -> Parsed<()> {
        if let [kind, sampling] = self.words()?[..]
            && (kind.text == "flat") != matches!(sampling.text, "first" | "either")
        {
            let message = format!("`{}` does not go with `{}`", sampling.text, kind.text);
            let cure = "`flat` takes `first` or `either`; the others take `center`, `centroid` \
                or `sample`";
            self.faults.push(Fault::new(ErrorKind::Invalid, sampling.span(), message).cure(cure));
        }
        Ok(())
    }
}

fn unportable(name: Token, what: &str) -> Box<Fault> {
    let message = format!("`{}` is not {what} that every browser has", name.text);
    Box::new(Fault::new(ErrorKind::Unportable, name.span(), message))
}
