//! Lists a script's functions as Luau numbers them, and pairs those of two versions.

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::syntax::{children, descendants, is_function, line, operator, sides};

/// A version of a script.
pub(super) struct Script<'a> {
    pub(super) text: &'a str,
    /// Each comes after those inside it, so the top level is last.
    pub(super) functions: Vec<Function<'a>>,
}

pub(super) struct Function<'a> {
    pub(super) node: Node<'a>,
    /// What it is called, assigned to or passed to.
    pub(super) name: &'a str,
    inner: Vec<usize>,
}

impl<'a> Script<'a> {
    pub(super) fn new(text: &'a str, tree: &'a Tree) -> Self {
        let mut nodes = descendants(tree.root_node(), |_| true);
        nodes.retain(|node| is_function(*node));
        nodes.sort_by_key(|node| (node.end_byte(), std::cmp::Reverse(node.start_byte())));
        nodes.push(tree.root_node());
        let (mut script, mut orphans) = (Self { text, functions: Vec::new() }, Vec::<usize>::new());
        for node in nodes {
            let is_before =
                |&at: &usize| script.functions[at].node.start_byte() < node.start_byte();
            let inner = orphans.split_off(orphans.partition_point(is_before));
            orphans.push(script.functions.len());
            script.functions.push(Function { node, name: script.name_of(node), inner });
        }
        script
    }

    pub(super) fn text_of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn name_of(&self, function: Node<'_>) -> &'a str {
        let parents = std::iter::successors(Some(function), Node::parent).take(3);
        let named = parents.into_iter().find_map(|node| match node.kind() {
            "assignment_statement" => sides(node)[0].first().copied(),
            "function_declaration" | "field" | "function_call" => node.child_by_field_name("name"),
            _ => None,
        });
        named.map_or("", |name| self.text_of(name))
    }

    /// Its words, less space, comments, types and, unless `is_whole`, the functions inside it.
    pub(super) fn words(&self, node: Node<'a>, is_whole: bool) -> Vec<&'a str> {
        let is_shut = |it: Node<'_>| it.kind() == "string" || !is_whole && is_function(it);
        let all = descendants(node, |it| !is_shut(it)).into_iter();
        let word = |it: Node<'_>| match it.child_count() {
            _ if it != node && is_function(it) && !is_whole => Some("function"),
            count => (count == 0 || it.kind() == "string").then(|| self.text_of(it)),
        };
        all.filter_map(word).collect()
    }

    /// The names that it mentions, other than as fields.
    pub(super) fn variables_in(&self, node: Node<'a>, is_whole: bool) -> Vec<&'a str> {
        let all = descendants(node, |it| is_whole || !is_function(it)).into_iter();
        let is_field = |it: &Node<'_>| {
            let before = self.text[..it.start_byte()].trim_end();
            before.ends_with(['.', ':']) && !before.ends_with("..")
        };
        all.filter(|it| it.kind() == "identifier" && !is_field(it))
            .map(|it| self.text_of(it))
            .collect()
    }

    /// The names that are declared round a function, but not by a statement of the top level.
    pub(super) fn hidden_in(&self, function: Node<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for outer in std::iter::successors(function.parent(), Node::parent) {
            let declaring = match outer.kind() {
                "block" => children(outer),
                "for_statement" => Vec::from_iter(outer.child_by_field_name("clause")),
                _ => outer.child_by_field_name("parameters").map(children).unwrap_or_default(),
            };
            for node in declaring.into_iter().filter(|it| it.start_byte() <= function.start_byte())
            {
                names.extend(declared_by(node).into_iter().map(|name| self.text_of(name)));
            }
        }
        names
    }

    /// For each function, its number in `new` and how far it has moved, or -1.
    pub(super) fn successors(&self, new: &Self) -> Vec<[i32; 2]> {
        let mut successors = vec![[-1, 0]; self.functions.len()];
        let mut due = vec![(self.functions.len() - 1, new.functions.len() - 1)];
        while let Some((old_number, number)) = due.pop() {
            let (before, after) = (&self.functions[old_number], &new.functions[number]);
            let shift = line(after.node) as i32 - line(before.node) as i32;
            successors[old_number] =
                [number as i32, if is_function(after.node) { shift } else { 0 }];
            let mut namesakes = FxHashMap::<_, [Vec<usize>; 2]>::default();
            for (side, script, outer) in [(0, self, before), (1, new, after)] {
                for &inner in &outer.inner {
                    namesakes.entry(script.functions[inner].name).or_default()[side].push(inner);
                }
            }
            for [mut olds, mut news] in namesakes.into_values() {
                // Of several with one name, those that have not changed pair off first.
                olds.retain(|&old| {
                    let words = self.words(self.functions[old].node, true);
                    let same = news
                        .iter()
                        .position(|&it| new.words(new.functions[it].node, true) == words);
                    due.extend(same.map(|at| (old, news.remove(at))));
                    same.is_none()
                });
                if olds.len() == news.len() {
                    due.extend(olds.into_iter().zip(news));
                }
            }
        }
        successors
    }
}

/// The locals that a statement, a loop's clause or a parameter brings in.
pub(super) fn declared_by(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "variable_declaration" | "for_generic_clause" => sides(node)[0].clone(),
        "function_declaration" if operator(node) != "local" => Vec::new(),
        "function_declaration" | "for_numeric_clause" => {
            Vec::from_iter(node.child_by_field_name("name"))
        }
        "parameter" => Vec::from_iter(node.named_child(0)),
        _ => Vec::new(),
    }
}
