//! Works out which expressions are vectors, by running the script on kinds in place of values.
//!
//! Statements are taken in the order they are written, each once. What a pass learns of fields,
//! parameters and results is kept for the next, so a use may come before what explains it.

mod places;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use self::places::{ITEM, Kind, Place};
use super::Finding;
use super::rewrite::{Component, Rewriter, Target};
use super::syntax::{children, operator};

/// Each pass follows a vector through one more function that is written before its caller.
const PASSES: usize = 5;
/// Deeper expressions are machine-made, and following them could overflow the stack.
const DEEPEST: usize = 200;
const VECTOR_METHODS: &[&str] = &["withX", "withY", "withZ", "cross", "normalize", "normalise"];

struct Flow<'a> {
    source: Rewriter<'a>,
    vector_fields: &'a [&'a str],
    kinds: FxHashMap<Place<'a>, Kind>,
    /// The locals in scope, innermost last, with the nodes that declare them.
    scope: Vec<(&'a str, Node<'a>)>,
    function: usize,
    depth: usize,
    findings: Vec<Finding>,
}

pub(super) fn find(source: Rewriter<'_>, tree: &Tree, vector_fields: &[&str]) -> Vec<Finding> {
    let (kinds, scope, findings) = Default::default();
    let mut flow =
        Flow { source, vector_fields, kinds, scope, function: usize::MAX, depth: 0, findings };
    for _ in 0..PASSES {
        flow.findings.clear();
        flow.visit(tree.root_node());
    }
    flow.findings
}

impl<'a> Flow<'a> {
    fn visit(&mut self, node: Node<'a>) -> Kind {
        if self.depth == DEEPEST {
            return Kind::Unknown;
        }
        self.depth += 1;
        let kind = self.expression(node).unwrap_or_else(|| {
            self.statement(node);
            Kind::Unknown
        });
        self.depth -= 1;
        kind
    }

    fn visit_all(&mut self, parent: Option<Node<'a>>) -> Vec<Kind> {
        parent.into_iter().flat_map(children).map(|child| self.visit(child)).collect()
    }

    fn visit_field(&mut self, node: Node<'a>, field: &str) -> Kind {
        node.child_by_field_name(field).map_or(Kind::Unknown, |child| self.visit(child))
    }

    fn statement(&mut self, node: Node<'a>) {
        let (outer, parts) = (self.scope.len(), children(node));
        match (node.kind(), parts.as_slice()) {
            ("variable_declaration", [inner]) if inner.kind() == "assignment_statement" => {
                let parts = children(*inner);
                let values = self.visit_all(parts.last().copied());
                self.declare_all(parts.first().copied(), &values);
            }
            ("variable_declaration", [names]) => self.declare_all(Some(*names), &[]),
            ("assignment_statement" | "update_statement", [targets, values]) => {
                self.assignment(node, *targets, *values);
            }
            ("function_declaration", [name, ..]) => {
                if operator(node) == "local" {
                    self.declare(*name, Kind::Unknown);
                }
                let owner = self.visit_field(*name, "table");
                self.store(*name, owner, Kind::Function(node.start_byte()));
                self.function(node);
            }
            ("for_generic_clause", [names, values]) => {
                let walked = self.visit_all(Some(*values)).first().copied().unwrap_or_default();
                self.declare_all(Some(*names), &[Kind::Unknown, self.field(walked, ITEM)]);
            }
            ("for_numeric_clause", [name, bounds @ ..]) => {
                bounds.iter().for_each(|bound| _ = self.visit(*bound));
                self.declare(*name, Kind::Scalar);
            }
            ("return_statement", [values]) => {
                let first = self.visit_all(Some(*values)).first().copied().unwrap_or_default();
                self.widen(Place::Result(self.function), first);
            }
            ("repeat_statement", [body, condition]) => {
                // The condition can see the body's locals.
                self.visit_all(Some(*body));
                self.visit(*condition);
                self.scope.truncate(outer);
            }
            _ => {
                parts.iter().for_each(|part| _ = self.visit(*part));
                self.scope.truncate(outer);
            }
        }
    }

    fn expression(&mut self, node: Node<'a>) -> Option<Kind> {
        Some(match node.kind() {
            "identifier" => self.kind_at(self.variable(node)),
            "number" | "true" | "false" | "string" => {
                self.visit_all(Some(node));
                Kind::Scalar
            }
            "dot_index_expression" | "bracket_index_expression" => {
                let owner = self.owner(node);
                self.field(owner, self.key(node))
            }
            "function_call" => self.call(node),
            "function_definition" => self.function(node),
            "table_constructor" => self.table(node),
            "binary_expression" => self.binary(node),
            "unary_expression" if operator(node) == "-" => self.visit_field(node, "operand"),
            "cast_expression" => match children(node).as_slice() {
                [value, annotation] => self.visit(*value).or(self.annotated(*annotation)),
                _ => Kind::Unknown,
            },
            "parenthesized_expression" => self.visit_all(Some(node)).pop().unwrap_or_default(),
            "if_expression" | "elseif_clause" | "else_clause" => {
                let kinds = self.visit_all(Some(node)).into_iter();
                kinds.skip(usize::from(node.kind() != "else_clause")).fold(Kind::Unknown, Kind::or)
            }
            _ => return None,
        })
    }

    fn assignment(&mut self, statement: Node<'a>, targets: Node<'a>, values: Node<'a>) {
        let kinds = self.visit_all(Some(values));
        let (targets, values) = (children(targets), children(values));
        let mut checked = Vec::new();
        for (index, &node) in targets.iter().enumerate() {
            let owner = self.owner(node);
            let vector = node.child_by_field_name("table").filter(|_| owner == Kind::Vector);
            let vector = vector.map(unwrapped);
            let component = vector.map(|vector| Component {
                vector,
                axis: Some(self.key(node)).filter(|key| *key != ITEM),
                advice: self.advice(vector),
            });
            let value = values.get(index).copied().filter(|_| values.len() == targets.len());
            checked.push(Target { node, value, component });
            // `v *= 2` leaves a vector a vector.
            let kind = kinds.get(index).copied().unwrap_or_default();
            if statement.kind() == "assignment_statement" || kind == Kind::Vector {
                self.store(node, owner, kind);
            }
        }
        self.findings.extend(self.source.assignment(statement, &checked));
    }

    fn binary(&mut self, node: Node<'a>) -> Kind {
        if let Some((value, name)) = self.compared_type(node) {
            let kind = self.visit(value);
            // A test for any other type gives the same answer with either kind of vector.
            if matches!(
                (kind, name),
                (Kind::Vector, "vector") | (Kind::Vector | Kind::Unknown, "userdata")
            ) {
                self.findings.push(self.source.type_test(node, value));
            }
            return Kind::Scalar;
        }
        let (left, right) = (self.visit_field(node, "left"), self.visit_field(node, "right"));
        match operator(node) {
            "and" => right,
            "or" => left.or(right),
            "+" | "-" | "*" | "/" | "//" if left.or(right) == Kind::Vector => Kind::Vector,
            _ => Kind::Unknown,
        }
    }

    /// The parts of `type(value) == "name"`, written either way round.
    fn compared_type(&self, node: Node<'a>) -> Option<(Node<'a>, &'a str)> {
        let sides = children(node);
        let name = sides.iter().find(|side| side.kind() == "string")?;
        let call = sides.iter().find(|side| self.global_called(**side) == Some("type"))?;
        let value = *children(call.child_by_field_name("arguments")?).first()?;
        matches!(operator(node), "==" | "~=").then(|| (value, self.unquoted(*name)))
    }

    fn call(&mut self, node: Node<'a>) -> Kind {
        let (Some(callee), Some(list)) =
            (node.child_by_field_name("name"), node.child_by_field_name("arguments"))
        else {
            return Kind::Unknown;
        };
        let (function, receiver) = match callee.kind() {
            "method_index_expression" => {
                let receiver = self.owner(callee);
                (self.field(receiver, self.key(callee)), Some(receiver))
            }
            _ => (self.visit(callee), None),
        };
        let arguments: Vec<_> = receiver.into_iter().chain(self.visit_all(Some(list))).collect();
        if let Kind::Function(function) = function {
            for (index, &kind) in arguments.iter().enumerate() {
                self.widen(Place::Argument(function, index), kind);
            }
            return self.kind_at(Place::Result(function));
        }
        match (self.global_called(node), arguments.as_slice()) {
            (Some("vec3"), _) => Kind::Vector,
            (Some("type"), [Kind::Vector]) => {
                self.findings.push(self.source.type_test(node, children(list)[0]));
                Kind::Scalar
            }
            // These stand for their table, whose items a loop then takes.
            (Some("pairs" | "ipairs" | "setmetatable" | "assert" | "table.clone"), [first, ..]) => {
                *first
            }
            (Some("table.insert"), [Kind::Table(table), .., item]) => {
                self.widen(Place::Field(*table, ITEM), *item);
                Kind::Unknown
            }
            _ if receiver.is_some() && VECTOR_METHODS.contains(&self.key(callee)) => Kind::Vector,
            _ if receiver == Some(Kind::Vector) && self.key(callee) == "lerp" => Kind::Vector,
            _ => Kind::Unknown,
        }
    }

    fn function(&mut self, node: Node<'a>) -> Kind {
        let (id, outer) = (node.start_byte(), self.scope.len());
        let outer_function = std::mem::replace(&mut self.function, id);
        let name = node.child_by_field_name("name");
        let after_self = usize::from(name.is_some_and(|it| it.kind() == "method_index_expression"));
        let parameters = node.child_by_field_name("parameters").into_iter().flat_map(children);
        for (parameter, index) in parameters.zip(after_self..) {
            self.declare_all(Some(parameter), &[self.kind_at(Place::Argument(id, index))]);
        }
        let result = node.child_by_field_name("parameters").and_then(|it| it.next_named_sibling());
        self.widen(Place::Result(id), result.map_or(Kind::Unknown, |it| self.annotated(it)));
        self.visit_field(node, "body");
        self.scope.truncate(outer);
        self.function = outer_function;
        Kind::Function(id)
    }

    fn table(&mut self, node: Node<'a>) -> Kind {
        let table = Kind::Table(node.start_byte());
        for field in children(node) {
            let key = match field.child_by_field_name("name") {
                Some(name) if operator(field) == "=" => self.source.text_of(name),
                Some(name) if name.kind() == "string" => self.unquoted(name),
                _ => ITEM,
            };
            let kind = self.visit_field(field, "value");
            self.store_field(table, key, kind);
        }
        table
    }
}

/// What is inside any parentheses and casts, which cannot be assigned to themselves.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    let is_wrapper = matches!(node.kind(), "parenthesized_expression" | "cast_expression");
    children(node).first().filter(|_| is_wrapper).map_or(node, |inner| unwrapped(*inner))
}
