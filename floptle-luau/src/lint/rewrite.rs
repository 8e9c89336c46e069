//! Words each finding, and writes its replacement.

use tree_sitter::Node;

use super::Finding;
use super::syntax::{children, line, operator};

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
    /// What the replacement leaves for the author to do.
    pub(super) advice: Option<&'static str>,
}

/// Part of a target, and the name of a new local to hold it.
type Local<'a> = (Node<'a>, String);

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
        let vectors = targets.iter().filter_map(|it| Some(it.component.as_ref()?.vector));
        let locals = self.locals_for_calls(statement, vectors);
        // The changes to one vector become one chain, which keeps `v.x, v.y = v.y, v.x` a swap.
        let mut assigned: Vec<(String, String)> = Vec::new();
        for target in targets {
            let value = self.new_value(statement, target, &locals);
            let Some(Component { vector, axis, .. }) = target.component else {
                assigned.push((self.text_of(target.node).to_owned(), value));
                continue;
            };
            let vector = self.text_with(vector, &locals);
            let axis = axis.map_or("X".to_owned(), str::to_uppercase);
            let change = format!(":with{axis}({value})");
            match assigned.iter_mut().find(|(known, _)| *known == vector) {
                Some((_, chain)) => chain.push_str(&change),
                None => assigned.push((vector.clone(), vector + &change)),
            }
        }
        let (left, right): (Vec<_>, Vec<_>) = assigned.into_iter().unzip();
        let mut replacement = format!("{} = {}", left.join(", "), right.join(", "));
        if !locals.is_empty() {
            let declare =
                |(node, name): &Local| format!("local {name} = {}; ", self.text_of(*node));
            replacement =
                format!("do {}{replacement} end", String::from_iter(locals.iter().map(declare)));
        }

        let vector = self.text_of(first.vector);
        let mut message = format!("`{vector}` is a vector, and a `fast` one cannot be changed");
        if first.axis.is_none() {
            message += "; choose `withX`, `withY` or `withZ` by the key";
        }
        message.extend(first.advice.into_iter().flat_map(|advice| ["; ", advice]));
        Some(self.finding(statement, message, replacement))
    }

    /// A replacement names its vector more than once, and each call in that must still run once.
    fn locals_for_calls<'t>(
        self,
        statement: Node<'_>,
        vectors: impl DoubleEndedIterator<Item = Node<'t>>,
    ) -> Vec<Local<'t>> {
        let names = (1..).map(|number| format!("part{number}"));
        let mut names = names.filter(|name| !self.text_of(statement).contains(name));
        let (mut unseen, mut locals) = (Vec::from_iter(vectors.rev()), Vec::new());
        while let Some(node) = unseen.pop() {
            if matches!(node.kind(), "dot_index_expression" | "bracket_index_expression") {
                unseen.extend(children(node).into_iter().rev());
            } else if holds_call(node) {
                locals.extend(names.next().map(|name| (node, name)));
            }
        }
        locals
    }

    /// The text of `node`, with the name of each local in place of what that holds.
    fn text_with(self, node: Node<'_>, locals: &[Local]) -> String {
        let (mut text, range) = (self.text_of(node).to_owned(), node.byte_range());
        for (part, name) in locals.iter().rev().filter(|it| range.contains(&it.0.start_byte())) {
            text.replace_range(
                part.start_byte() - range.start..part.end_byte() - range.start,
                name,
            );
        }
        text
    }

    fn new_value(self, statement: Node<'_>, target: &Target<'_>, locals: &[Local]) -> String {
        let Some(value) = target.value else { return "...".to_owned() };
        let (old, text) = (self.text_with(target.node, locals), self.text_of(value));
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

fn holds_call(node: Node<'_>) -> bool {
    let mut unseen = vec![node];
    let next = || unseen.pop().inspect(|node| unseen.extend(children(*node)));
    std::iter::from_fn(next).any(|node| node.kind() == "function_call")
}
