//! Finds the names in a script that the engine does not have: globals, members, options and callbacks.
//!
//! Types flow forwards from the definitions, through locals that are given one value. Whatever is in
//! doubt is taken to be anything, since a false alarm costs more than a miss.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::functions::declared_by;
use super::syntax::{children, descendants, is_function, line, operator, parse, sides};
use super::types::{Definitions, Type};
use crate::explain::advice;
use crate::nearest::{did_you_mean, offer};
use crate::{Host, Settings, source};

/// Deeper expressions are machine-made, and following them could overflow the stack.
const DEEPEST: usize = 200;

/// What Roblox, its test runners and other Luas have, which a library may use in a part that is for them.
const FOREIGN: &str = "Axes BrickColor CFrame Color3 ColorSequence ColorSequenceKeypoint Content DateTime Enum Faces \
    Font Instance NumberRange NumberSequence NumberSequenceKeypoint OverlapParams PhysicalProperties Random Ray \
    RaycastParams Rect Region3 Region3int16 SharedTable TweenInfo UDim UDim2 Vector2int16 Vector3int16 \
    afterAll afterEach beforeAll beforeEach describe expect it \
    arg elapsedTime game jit module settings stats task tick version workspace \
    debug.getinfo debug.profilebegin debug.profileend debug.resetmemorycategory debug.setmemorycategory \
    math.maxinteger math.mininteger math.tointeger math.type os.exit os.getenv";

/// What an engine's scripts may use.
#[derive(Clone, Debug)]
pub struct Rules {
    /// Those of the sandbox at first. Add the engine's.
    pub definitions: Definitions,
    /// The global functions that the engine calls.
    pub callbacks: Vec<String>,
    /// The type of a callback's first parameter, such as `Node`.
    pub subject: String,
    /// Advice for globals that the engine lacks, as [`Host::set_hints`] takes it.
    pub hints: &'static [(&'static str, &'static str)],
}

impl Default for Rules {
    fn default() -> Self {
        let mut definitions = Definitions::default();
        let host = Host::new((), Settings::default()).expect("Luau starts");
        for (name, value) in host.lua().globals().pairs::<String, mlua::Value>().flatten() {
            let library = value.as_table().filter(|table| table.is_readonly());
            let names = library.map(|table| table.pairs::<String, mlua::Value>().flatten());
            let members = names.map(|names| names.map(|(name, _)| (name, Type::Unknown)).collect());
            definitions
                .globals
                .insert(name, members.map_or(Type::Unknown, |it| Type::Table(Rc::new(it))));
        }
        Self { definitions, callbacks: Vec::new(), subject: String::new(), hints: &[] }
    }
}

/// What [`check_script`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// In order of line.
    pub mistakes: Vec<Mistake>,
    /// Each call of a function or method of the engine's, for checks that need the game's files.
    pub calls: Vec<CallSite>,
}

/// A name that cannot be right.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The cause and the cure.
    pub message: String,
}

/// A call of one of the engine's functions or methods.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallSite {
    /// From 1.
    pub line: u32,
    /// `scene.spawn`, or for a method `play`.
    pub name: String,
    /// What a method is called on.
    pub receiver: Origin,
    /// As far as they are spelt out.
    pub arguments: Vec<Written>,
}

/// Where a value came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// It could be anywhere.
    #[default]
    Unknown,
    /// It is a callback's first parameter.
    Subject,
    /// The call at this place in [`Checked::calls`] gave it.
    Call(usize),
}

/// A value as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Written {
    /// Anything that has to be worked out.
    #[default]
    Other,
    /// A whole string with no escapes, and its line.
    Text(String, u32),
    /// A table's fields that have names, each with its line, and then its items.
    Table(BTreeMap<String, (Written, u32)>, Vec<Written>),
}

/// Checks the names in a script that compiles. Nothing is found in one that the parser cannot read.
pub fn check_script(file: &str, source: &[u8], rules: &Rules) -> Checked {
    let Ok(text) = source::decode(file, source) else { return Checked::default() };
    let Ok(tree) = parse(file, text) else { return Checked::default() };
    let top = tree.root_node();
    let is_module = children(top).last().is_some_and(|last| last.kind() == "return_statement");
    let (scope, values, own_globals, optional, checked) = Default::default();
    let mut checker = Checker {
        text,
        rules,
        is_module,
        scope,
        values,
        own_globals,
        optional,
        checked,
        depth: 0,
        is_last_pass: false,
    };
    // The first pass learns what each variable is given, which may be after its use.
    checker.visit(top);
    (checker.checked, checker.is_last_pass) = (Checked::default(), true);
    checker.visit(top);
    checker.check_callbacks(top);
    checker.checked.mistakes.sort_by_key(|mistake| (mistake.line, mistake.column));
    checker.checked
}

#[derive(Clone, Default)]
struct Value {
    kind: Type,
    origin: Origin,
}

/// A local, by where it is declared, or one of the script's own globals.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable<'a> {
    Local(usize),
    Global(&'a str),
}

struct Checker<'a> {
    text: &'a str,
    rules: &'a Rules,
    is_module: bool,
    scope: Vec<(&'a str, usize)>,
    /// The one expression, by its offset, that gives each variable a value, or `None` if there are more.
    values: FxHashMap<Variable<'a>, Option<(usize, Value)>>,
    own_globals: FxHashSet<&'a str>,
    /// The globals and members that the script tests for, and so can do without.
    optional: FxHashSet<&'a str>,
    checked: Checked,
    depth: usize,
    is_last_pass: bool,
}

impl<'a> Checker<'a> {
    fn text_of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn blame(&mut self, node: Node<'_>, message: String) {
        if self.is_last_pass {
            let column = source::column(self.text, node.start_byte());
            self.checked.mistakes.push(Mistake { line: line(node), column, message });
        }
    }

    fn variable(&self, name: Node<'_>) -> Variable<'a> {
        let name = self.text_of(name);
        let local = self.scope.iter().rfind(|local| local.0 == name);
        local.map_or(Variable::Global(name), |local| Variable::Local(local.1))
    }

    fn declare(&mut self, name: Node<'a>) {
        self.scope.push((self.text_of(name), name.start_byte()));
    }

    fn assign(&mut self, name: Node<'a>, value: Value) {
        let (variable, at) = (self.variable(name), name.start_byte());
        if let Variable::Global(global) = variable {
            self.own_globals.insert(global);
        }
        let known = self.values.entry(variable).or_insert(Some((at, Value::default())));
        *known = known.take().filter(|known| known.0 == at).map(|_| (at, value));
    }

    fn visit(&mut self, node: Node<'a>) -> Value {
        if self.depth == DEEPEST {
            return Value::default();
        }
        self.depth += 1;
        let value = match node.kind() {
            "identifier" => self.read_variable(node),
            "dot_index_expression" => self.member(node, "field").1,
            "function_call" => self.call(node),
            "parenthesized_expression" | "cast_expression" => {
                node.named_child(0).map(|inner| self.visit(inner)).unwrap_or_default()
            }
            _ => {
                self.statement(node);
                Value::default()
            }
        };
        self.depth -= 1;
        value
    }

    fn statement(&mut self, node: Node<'a>) {
        let outer = self.scope.len();
        match node.kind() {
            "variable_declaration" | "assignment_statement" | "for_generic_clause" => {
                self.assignment(node)
            }
            "function_declaration" | "function_definition" => self.function(node, &[]),
            "for_numeric_clause" => {
                children(node).into_iter().skip(1).for_each(|bound| drop(self.visit(bound)));
                declared_by(node).into_iter().for_each(|name| self.declare(name));
            }
            "field" if operator(node) == "=" => {
                drop(node.child_by_field_name("value").map(|it| self.visit(it)))
            }
            // Its condition can see its body's locals.
            "block" if node.parent().is_some_and(|it| it.kind() == "repeat_statement") => {
                children(node).into_iter().for_each(|inner| drop(self.visit(inner)));
            }
            _ => {
                children(node).into_iter().for_each(|inner| drop(self.visit(inner)));
                self.scope.truncate(outer);
            }
        }
    }

    fn assignment(&mut self, node: Node<'a>) {
        let [names, expressions] = sides(node);
        let mut values: Vec<_> = expressions.iter().map(|&it| self.visit(it)).collect();
        if node.kind() == "for_generic_clause" {
            let list = values.first().map(|list| self.rules.definitions.forms(&list.kind));
            let item = if let Some([Type::List(item)]) = list.as_deref() {
                (**item).clone()
            } else {
                Type::Unknown
            };
            values = vec![Value::default(), Value { kind: item, origin: Origin::Unknown }];
        }
        for (at, name) in names.into_iter().enumerate() {
            if node.kind() != "assignment_statement" {
                self.declare(name);
            }
            let is_nil =
                expressions.is_empty() || expressions.get(at).is_some_and(|it| it.kind() == "nil");
            match self.variable(name) {
                _ if name.kind() != "identifier" => drop(self.visit(name)),
                Variable::Global(global) if is_nil => drop(self.own_globals.insert(global)),
                _ if is_nil => {}
                _ => self.assign(name, values.get(at).cloned().unwrap_or_default()),
            }
        }
    }

    /// `given` has the types of its parameters, where the engine is to call it.
    fn function(&mut self, node: Node<'a>, given: &[Type]) {
        // A type function runs in the analyser, among types.
        if self.text[..node.start_byte()].ends_with("type ") {
            return;
        }
        let name = node.child_by_field_name("name");
        declared_by(node).into_iter().for_each(|name| self.declare(name));
        match name.and_then(|name| name.child_by_field_name("table")) {
            Some(owner) => drop(self.visit(owner)),
            None => name.into_iter().for_each(|name| self.assign(name, Value::default())),
        }
        let is_callback = name.is_some_and(|name| match self.variable(name) {
            Variable::Global(name) => {
                !self.is_module && self.rules.callbacks.iter().any(|it| it == name)
            }
            Variable::Local(_) => false,
        });
        let outer = self.scope.len();
        if name.is_some_and(|name| name.kind() == "method_index_expression") {
            self.scope.push(("self", node.start_byte()));
        }
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        for (at, parameter) in parameters.into_iter().flat_map(declared_by).enumerate() {
            let value = match is_callback && at == 0 {
                true => Value {
                    kind: Type::Named(self.rules.subject[..].into()),
                    origin: Origin::Subject,
                },
                false => {
                    Value { kind: given.get(at).cloned().unwrap_or_default(), ..Value::default() }
                }
            };
            self.declare(parameter);
            self.assign(parameter, value);
        }
        node.child_by_field_name("body").map(|body| self.visit(body));
        self.scope.truncate(outer);
    }

    /// Whether the script only asks if this is there.
    fn is_tested(&self, node: Node<'_>) -> bool {
        let Some(outer) = node.parent() else { return false };
        let is = |field| outer.child_by_field_name(field) == Some(node);
        let callee = outer.parent().and_then(|call| call.child_by_field_name("name"));
        match (outer.kind(), operator(outer)) {
            ("parenthesized_expression", _) => self.is_tested(outer),
            ("binary_expression", "and" | "or") => is("left") || self.is_tested(outer),
            ("binary_expression", "==" | "~=") => self.text_of(outer).contains("nil"),
            ("unary_expression", "not") => true,
            ("arguments", _) => {
                callee.is_some_and(|it| matches!(self.text_of(it), "type" | "typeof"))
            }
            _ => is("condition"),
        }
    }

    fn read_variable(&mut self, node: Node<'a>) -> Value {
        let variable = self.variable(node);
        if let Variable::Global(name) = variable {
            if !self.own_globals.contains(name) {
                return self.read_global(node, name);
            } else if self.rules.definitions.globals.contains_key(name) {
                return Value::default();
            }
        }
        self.values.get(&variable).cloned().flatten().map(|known| known.1).unwrap_or_default()
    }

    fn read_global(&mut self, node: Node<'a>, name: &'a str) -> Value {
        let Rules { definitions, hints, .. } = self.rules;
        if let Some(kind) = definitions.globals.get(name) {
            return Value { kind: kind.clone(), origin: Origin::Unknown };
        }
        let advice = hints.iter().find(|hint| hint.0 == name).map(|hint| hint.1);
        let advice = advice.or_else(|| advice::for_missing(&[name]));
        // A library may have a part for another engine, which it never reaches here.
        let is_foreign =
            self.is_module && advice.is_some() || self.is_foreign(name) || name == "script";
        if self.is_tested(node) && (advice.is_some() || self.nearest(name).is_none()) {
            self.optional.insert(name);
        } else if !is_foreign && !self.optional.contains(name) {
            let hint = advice.map(|advice| format!("; {advice}")).or_else(|| self.nearest(name));
            self.blame(node, format!("there is no global `{name}`{}", hint.unwrap_or_default()));
        }
        Value::default()
    }

    fn is_foreign(&self, name: &str) -> bool {
        self.is_module && FOREIGN.split_whitespace().any(|it| it == name)
    }

    fn nearest(&self, name: &str) -> Option<String> {
        let globals = self.rules.definitions.globals.keys().map(String::as_str);
        let locals = self.scope.iter().map(|local| local.0);
        did_you_mean(name, globals.chain(locals).chain(self.own_globals.iter().copied()))
    }

    /// Gives the owner and the member.
    fn member(&mut self, node: Node<'a>, role: &str) -> (Value, Value) {
        let (Some(table), Some(key)) =
            (node.child_by_field_name("table"), node.child_by_field_name(role))
        else {
            return Default::default();
        };
        let (owner, name, path) = (self.visit(table), self.text_of(key), self.text_of(node));
        let Some(mut members) = self.rules.definitions.members(&owner.kind) else {
            return (owner, Value::default());
        };
        let kind = members.remove(name);
        let nearest = || did_you_mean(name, members.keys()).unwrap_or_default();
        if kind.is_none() && self.is_tested(node) && (self.is_module || nearest().is_empty()) {
            self.optional.insert(path);
        } else if kind.is_none() && !self.optional.contains(path) && !self.is_foreign(path) {
            let sort = if role == "method" { "method" } else { "member" };
            let owner = self.text_of(table).lines().next().unwrap_or_default();
            self.blame(key, format!("`{owner}` has no {sort} `{name}`{}", nearest()));
        }
        (owner, Value { kind: kind.unwrap_or_default(), origin: Origin::Unknown })
    }

    fn call(&mut self, node: Node<'a>) -> Value {
        let (Some(callee), Some(list)) =
            (node.child_by_field_name("name"), node.child_by_field_name("arguments"))
        else {
            return Value::default();
        };
        let method = callee.child_by_field_name("method");
        let (receiver, function) = match method {
            Some(_) => self.member(callee, "method"),
            None => (Value::default(), self.visit(callee)),
        };
        let forms = self.rules.definitions.forms(&function.kind);
        let signature =
            if let [Type::Function(signature)] = &forms[..] { Some(signature) } else { None };
        let (arguments, mut first) = (children(list), None);
        for (at, &argument) in arguments.iter().enumerate() {
            let expected = signature.and_then(|it| it.0.get(at)).cloned().unwrap_or_default();
            first.get_or_insert(self.argument(argument, &expected));
        }
        if matches!(self.text_of(callee), "ipairs" | "pairs" | "assert") {
            return first.unwrap_or_default();
        } else if signature.is_none() && method.is_none() {
            return Value::default();
        }
        // A method of an unknown value may be the engine's too.
        self.checked.calls.push(CallSite {
            line: line(node),
            name: self.text_of(method.unwrap_or(callee)).into(),
            receiver: receiver.origin,
            arguments: arguments.iter().map(|&argument| self.written(argument, 0)).collect(),
        });
        let kind = signature.map(|it| it.1.clone()).unwrap_or_default();
        Value { kind, origin: Origin::Call(self.checked.calls.len() - 1) }
    }

    /// Visits what is given where the engine expects a type.
    fn argument(&mut self, node: Node<'a>, expected: &Type) -> Value {
        let forms = self.rules.definitions.forms(expected);
        if let (true, [Type::Function(signature)]) = (is_function(node), &forms[..]) {
            self.function(node, &signature.0);
            return Value::default();
        } else if node.kind() != "table_constructor"
            || forms.iter().any(|it| matches!(it, Type::Unknown))
        {
            return self.visit(node);
        }
        let members = self.rules.definitions.members(expected);
        let item = forms
            .iter()
            .find_map(|it| if let Type::List(item) = it { Some(&**item) } else { None });
        for field in children(node) {
            let (name, value) =
                (field.child_by_field_name("name"), field.child_by_field_name("value"));
            let kind = match (name.filter(|_| operator(field) == "="), &members) {
                (Some(name), Some(members)) => {
                    let key = self.text_of(name);
                    if !members.contains_key(key) {
                        let names: Vec<_> = members.keys().map(String::as_str).collect();
                        self.blame(
                            name,
                            format!("there is no option `{key}`{}", offer(key, &names)),
                        );
                    }
                    members.get(key)
                }
                (Some(_), None) => None,
                (None, _) => name.map_or(item, |name| {
                    self.visit(name);
                    None
                }),
            };
            value.map(|value| self.argument(value, kind.unwrap_or(&Type::Unknown)));
        }
        Value::default()
    }

    fn written(&self, node: Node<'a>, depth: usize) -> Written {
        let text = self.text_of(node);
        match node.kind() {
            "string" if text.starts_with(['"', '\'']) && !text.contains('\\') => {
                Written::Text(text[1..text.len() - 1].into(), line(node))
            }
            "table_constructor" if depth < 4 => {
                let (mut fields, mut items) = (BTreeMap::new(), Vec::new());
                for field in children(node) {
                    let value = field.child_by_field_name("value");
                    let value = value.map(|it| self.written(it, depth + 1)).unwrap_or_default();
                    match field.child_by_field_name("name").filter(|_| operator(field) == "=") {
                        Some(name) => {
                            drop(fields.insert(self.text_of(name).into(), (value, line(name))))
                        }
                        None => items.push(value),
                    }
                }
                Written::Table(fields, items)
            }
            _ => Written::Other,
        }
    }

    /// A function that is named as a callback is, but for its case or as a local, is never called.
    fn check_callbacks(&mut self, top: Node<'a>) {
        let fold = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let all = descendants(top, |_| true);
        for function in children(top)
            .into_iter()
            .filter(|it| is_function(*it) && !self.is_module)
            .collect::<Vec<_>>()
        {
            let Some(node) = function.child_by_field_name("name") else { continue };
            let (name, is_local) = (self.text_of(node), !declared_by(function).is_empty());
            let Some(callback) = self.rules.callbacks.iter().find(|it| fold(it) == fold(name))
            else {
                continue;
            };
            let is_mentioned = all
                .iter()
                .any(|it| *it != node && it.child_count() == 0 && self.text_of(*it) == name);
            if is_local && !is_mentioned {
                self.blame(
                    node,
                    format!(
                        "`{name}` is local, and so is never called; write `function {callback}`"
                    ),
                );
            } else if name != callback && !is_mentioned {
                self.blame(node, format!("`{name}` is never called; did you mean `{callback}`?"));
            }
        }
    }
}
