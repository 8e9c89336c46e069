//! Parses a script that Luau's compiler has accepted.

use tree_sitter::{Node, Parser, Tree};

use super::simplify::simplify;
use crate::{Fault, FaultKind, Location};

pub(super) fn parse(file: &str, text: &str) -> Result<Tree, Box<Fault>> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_luau::LANGUAGE.into()).expect("the grammar suits the library");
    let tree = parser.parse(simplify(text), None).expect("the parser has a language");
    let mut node = tree.root_node();
    if !node.has_error() {
        return Ok(tree);
    }
    // A lint that passed over what it could not read would call the file clean.
    while let Some(inner) = children(node).into_iter().find(Node::has_error) {
        node = inner;
    }
    let place = Location { file: file.to_owned(), line: line(node) };
    let message = "this is valid Luau that the lint cannot read; check the file by eye";
    Err(Box::new(Fault::new(FaultKind::Load, place, message).quoting(text)))
}

/// The named children of a node, less comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// The operator of a unary or binary expression, or of an assignment.
pub(super) fn operator(node: Node<'_>) -> &str {
    let token = node.children(&mut node.walk()).find(|child| !child.is_named());
    token.map_or("", |token| token.kind())
}

pub(super) fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// Each node under `node`, and itself, in the order that they start. `enters` says whose insides count.
pub(super) fn descendants<'a>(node: Node<'a>, enters: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let (mut found, mut due) = (Vec::new(), vec![node]);
    while let Some(next) = due.pop() {
        if next == node || enters(next) {
            let first = due.len();
            due.extend(next.children(&mut next.walk()).filter(|child| child.kind() != "comment"));
            due[first..].reverse();
        }
        found.push(next);
    }
    found
}

pub(super) fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "function_declaration" | "function_definition")
}

/// The names and the values of a `local` statement or an assignment.
pub(super) fn sides(statement: Node<'_>) -> [Vec<Node<'_>>; 2] {
    let parts = match children(statement)[..] {
        [inner] if inner.kind() == "assignment_statement" => children(inner),
        ref parts => parts.into(),
    };
    let names =
        parts.first().map(|list| list.children_by_field_name("name", &mut list.walk()).collect());
    [names.unwrap_or_default(), parts.get(1).copied().map(children).unwrap_or_default()]
}
