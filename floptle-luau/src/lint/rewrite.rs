//! Words each finding, and writes its replacement.

use tree_sitter::Node;

use super::Finding;
use super::syntax::{line, operator};

#[derive(Clone, Copy)]
pub(super) struct Rewriter<'a> {
    pub(super) file: &'a str,
    pub(super) text: &'a str,
}

/// One target of an assignment, with its value if the statement has one for each target.
pub(super) struct Target<'a> {
    pub(super) node: Node<'a>,
    pub(super) value: Option<Node<'a>>,
    pub(super) component: Option<Component<'a>>,
}

/// A target that is part of a vector.
pub(super) struct Component<'a> {
    pub(super) vector: Node<'a>,
    /// Such as `x`, or `None` for a key that is worked out at run time.
    pub(super) axis: Option<&'a str>,
    /// Whether something else may hold the same vector, and have seen the change.
    pub(super) is_parameter: bool,
}

impl<'a> Rewriter<'a> {
    pub(super) fn text_of(self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn finding(self, node: Node<'_>, message: String, replacement: String) -> Finding {
        let found = self.text_of(node).to_owned();
        Finding { file: self.file.to_owned(), line: line(node), message, found, replacement }
    }

    /// A finding for the statement, if any of its targets is a component.
    pub(super) fn assignment(self, statement: Node<'_>, targets: &[Target<'_>]) -> Option<Finding> {
        let first = targets.iter().find_map(|target| target.component.as_ref())?;
        // The changes to one vector become one chain, which keeps `v.x, v.y = v.y, v.x` a swap.
        let mut assigned: Vec<(&str, String)> = Vec::new();
        for target in targets {
            let value = self.new_value(statement, target);
            let Some(Component { vector, axis, .. }) = target.component else {
                assigned.push((self.text_of(target.node), value));
                continue;
            };
            let vector = self.text_of(vector);
            let axis = axis.map_or("X".to_owned(), str::to_uppercase);
            let change = format!(":with{axis}({value})");
            match assigned.iter_mut().find(|(known, _)| *known == vector) {
                Some((_, chain)) => chain.push_str(&change),
                None => assigned.push((vector, format!("{vector}{change}"))),
            }
        }
        let (left, right): (Vec<_>, Vec<_>) = assigned.into_iter().unzip();
        let replacement = format!("{} = {}", left.join(", "), right.join(", "));

        let vector = self.text_of(first.vector);
        let mut message = format!("`{vector}` is a vector, and a `fast` one cannot be changed");
        if first.axis.is_none() {
            message += "; choose `withX`, `withY` or `withZ` by the key";
        }
        if first.is_parameter {
            message += "; return the new one if the caller needs it";
        }
        Some(self.finding(statement, message, replacement))
    }

    fn new_value(self, statement: Node<'_>, target: &Target<'_>) -> String {
        let Some(value) = target.value else { return "...".to_owned() };
        let (old, text) = (self.text_of(target.node), self.text_of(value));
        let needs_brackets = matches!(value.kind(), "binary_expression" | "if_expression");
        match operator(statement).trim_end_matches('=') {
            "" => text.to_owned(),
            operator if needs_brackets => format!("{old} {operator} ({text})"),
            operator => format!("{old} {operator} {text}"),
        }
    }

    /// A finding for `type(value)`, or for a comparison of that with a string.
    pub(super) fn type_test(self, test: Node<'_>, value: Node<'_>) -> Finding {
        let value = self.text_of(value);
        let message = "`type` calls an `exact` vector \"userdata\" and a `fast` one \"vector\"";
        let replacement = match test.kind() {
            "binary_expression" => format!("typeof({value}) {} \"vector\"", operator(test)),
            _ => format!("typeof({value})"),
        };
        self.finding(test, message.to_owned(), replacement)
    }
}
