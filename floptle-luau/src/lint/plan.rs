//! Works out how a running script gets from one version to the next.
//!
//! Functions are paired by name. Of the top level, only what is new or changed runs again, and only if it
//! can do so twice: the rest stays in the patch, switched off, so that its functions keep their numbers.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::functions::{Script, declared_by};
use super::syntax::{children, descendants, is_function, line, parse, sides};
use crate::compiler::compile_text;
use crate::{Code, Swap, Unswappable, VectorMode, source};

/// The functions, or libraries of them, that make a value and change nothing.
const PURE: &[&str] = &[
    "bit32",
    "buffer",
    "math",
    "quat",
    "random",
    "require",
    "setmetatable",
    "signal",
    "string",
    "table.clone",
    "table.create",
    "table.freeze",
    "tonumber",
    "tostring",
    "utf8",
    "vec3",
    "vector",
];

/// Stands for what a module returns, where that has no name.
const MODULE: &str = "_MODULE";

/// Plans the swap of `new` for the running version `old`. `run_once` names the callbacks, such as
/// `start`, whose changes would not show.
///
/// # Errors
///
/// If either version does not compile, one of those callbacks has changed, or the top level has in a way
/// that would repeat its effects.
pub fn plan_swap(
    file: &str,
    [old, new]: [&[u8]; 2],
    run_once: &[&str],
) -> Result<Swap, Unswappable> {
    let read = |bytes| {
        let text = source::decode(file, bytes)?;
        compile_text(file, text, VectorMode::Exact).and_then(|_| Ok((text, parse(file, text)?)))
    };
    let refuse = |fault: Box<crate::Fault>| Unswappable(fault.message);
    let ((old_text, old_tree), (text, tree)) =
        (read(old).map_err(refuse)?, read(new).map_err(refuse)?);
    let (old, new) = (Script::new(old_text, &old_tree), Script::new(text, &tree));
    for name in run_once {
        if callback(&old, name) != callback(&new, name) {
            return Err(Unswappable(format!("`{name}` has changed, and has already run")));
        }
    }
    let mut patch = Patch::new(&old, &new);
    patch.write().map_err(Unswappable)?;

    let successors = old.successors(&new);
    let mut functions = vec![String::new(); new.functions.len()];
    for (before, [number, _]) in old.functions.iter().zip(&successors).filter(|it| it.1[0] >= 0) {
        let (after, is_inner) = (new.functions[*number as usize].node, is_function(before.node));
        let uses_changed =
            new.variables_in(after, is_inner).iter().any(|it| patch.changed.contains(it));
        if uses_changed || old.words(before.node, is_inner) != new.words(after, is_inner) {
            functions[*number as usize].push('*');
        }
    }
    for (function, text) in new.functions.iter().zip(&mut functions) {
        let hidden = new.hidden_in(function.node).into_iter();
        text.extend(hidden.filter(|it| patch.variables.contains(it)).flat_map(|it| [" ", it]));
    }
    let patched = patch.text();
    compile_text(file, &patched, VectorMode::Exact).map_err(refuse)?;
    Ok(Swap {
        file: file.into(),
        code: text.into(),
        patch: Code::Source(patched.into()),
        successors,
        functions,
        variables: patch.variables.join(" "),
        returned: patch.returned.into(),
    })
}

fn statements<'a>(script: &Script<'a>) -> Vec<Node<'a>> {
    let mut all = script.functions.last().map(|top| children(top.node)).unwrap_or_default();
    all.retain(|it| !matches!(it.kind(), "hash_bang_line" | "empty_statement"));
    all
}

fn callback<'a>(script: &Script<'a>, name: &str) -> Option<Vec<&'a str>> {
    let function = script.functions.iter().rfind(|function| function.name == name)?;
    Some(script.words(function.node, false))
}

/// What tells a statement from the others. A function's is its name, since its body is swapped.
fn identity<'a>(script: &Script<'a>, statement: Node<'a>) -> Vec<&'a str> {
    match statement.child_by_field_name("name").filter(|_| is_function(statement)) {
        Some(name) if declared_by(statement).is_empty() => vec!["function", script.text_of(name)],
        Some(name) => vec!["local", "function", script.text_of(name)],
        None => script.words(statement, false),
    }
}

fn is_pure(script: &Script<'_>, node: Node<'_>) -> bool {
    let all = descendants(node, |it| !is_function(it)).into_iter();
    all.filter(|it| it.kind() == "function_call").all(|call| {
        let name = call.child_by_field_name("name").map_or("", |name| script.text_of(name));
        let library = name.split('.').next().unwrap_or_default();
        PURE.contains(&name) || PURE.contains(&library)
    })
}

struct Patch<'a, 's> {
    old: &'s Script<'a>,
    new: &'s Script<'a>,
    /// The old statements that no new one has matched.
    unmatched: Vec<(Vec<&'a str>, Node<'a>)>,
    /// Text to put before an offset, in order.
    insertions: Vec<(usize, String)>,
    variables: Vec<&'a str>,
    /// The variables that get a new value, and those that could be made again if theirs is lost.
    changed: FxHashSet<&'a str>,
    known: FxHashSet<&'a str>,
    /// Those that some statement assigns to.
    assigned: FxHashSet<&'a str>,
    returned: &'a str,
    /// Where the word `return` of the top level starts.
    return_at: Option<usize>,
}

impl<'a, 's> Patch<'a, 's> {
    fn new(old: &'s Script<'a>, new: &'s Script<'a>) -> Self {
        let unmatched = statements(old).into_iter().map(|it| (identity(old, it), it)).collect();
        let all =
            new.functions.last().map(|top| descendants(top.node, |_| true)).unwrap_or_default();
        let assignments = all.into_iter().filter(|it| {
            matches!(it.kind(), "assignment_statement" | "update_statement")
                && it.parent().is_none_or(|outer| outer.kind() != "variable_declaration")
        });
        let assigned = assignments.flat_map(|it| sides(it)[0].clone()).map(|it| new.text_of(it));
        let returned = statements(new).pop().filter(|last| last.kind() == "return_statement");
        let returned = returned.and_then(|it| it.named_child(0)?.named_child(0));
        let returned =
            returned.filter(|it| it.kind() == "identifier").map_or(MODULE, |it| new.text_of(it));
        let (insertions, variables, changed, known, return_at) = Default::default();
        let assigned = assigned.collect();
        Self {
            old,
            new,
            unmatched,
            insertions,
            variables,
            changed,
            known,
            assigned,
            returned,
            return_at,
        }
    }

    fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.insertions.push((offset, text.into()));
    }

    fn write(&mut self) -> Result<(), String> {
        let all = statements(self.new);
        let is_old: Vec<_> = (all.iter())
            .map(|&statement| {
                let own = identity(self.new, statement);
                let same = self.unmatched.iter().position(|old| old.0 == own);
                same.map(|at| self.unmatched.remove(at)).is_some()
            })
            .collect();
        let mut last_words = String::new();
        for (words, gone) in &self.unmatched {
            match (gone.kind(), &words[..]) {
                ("function_declaration", ["function", name]) if !name.contains(['.', ':']) => {
                    last_words += &format!("{name} = nil ");
                }
                ("function_declaration" | "return_statement", _) => {}
                ("variable_declaration" | "assignment_statement", _)
                    if is_pure(self.old, *gone) => {}
                _ => return Err(format!("line {} of its top level has already run", line(*gone))),
            }
        }
        // Past a statement's last word may lie a type, which the parser has not seen.
        let ends = all.iter().skip(1).map(Node::start_byte).chain([self.new.text.len()]);
        for ((&statement, end), is_old) in all.iter().zip(ends).zip(is_old) {
            let after = self.statement(statement, is_old)?;
            let line_break = if end == self.new.text.len() { "\n" } else { "" };
            self.insert(end, format!("{line_break}{after} "));
        }
        let value = |name: &&str| match self.known.contains(name) {
            true => format!("{name} = {{ {name} }}, "),
            false => format!("{name} = _KEPT.{name} and {{ {name} }}, "),
        };
        let values: String = self.variables.iter().map(value).collect();
        self.insert(self.new.text.len(), format!("\n{last_words}return {{ {values} }}"));
        Ok(())
    }

    /// Switches a statement off unless it has to run, and gives what is to follow it.
    fn statement(&mut self, statement: Node<'a>, is_old: bool) -> Result<String, String> {
        let (new, start) = (self.new, statement.start_byte());
        let mut used = new.variables_in(statement, false);
        if is_function(statement) {
            used = statement
                .child_by_field_name("name")
                .map_or(Vec::new(), |it| new.variables_in(it, false));
        }
        let names: Vec<_> = declared_by(statement).into_iter().map(|it| new.text_of(it)).collect();
        used.retain(|name| !names.contains(name));
        if let Some(twice) = names.iter().find(|name| self.variables.contains(name)) {
            return Err(format!("its top level has two locals called `{twice}`"));
        }
        let (values, kind) = (sides(statement)[1].clone(), statement.kind());
        let is_pure = is_function(statement) || is_pure(new, statement);
        let is_constant = kind == "variable_declaration"
            && is_pure
            && names.iter().all(|name| !self.assigned.contains(name))
            && values.iter().all(|value| value.kind() != "table_constructor");
        let runs = !is_old || is_constant && used.iter().any(|name| self.changed.contains(name));
        let lost: Vec<_> = used
            .iter()
            .filter(|it| self.variables.contains(it) && !self.known.contains(*it))
            .collect();
        let can_repeat = is_pure
            && matches!(
                kind,
                "variable_declaration"
                    | "function_declaration"
                    | "assignment_statement"
                    | "return_statement"
            );
        if runs && !can_repeat {
            return Err(format!("line {} of its top level may not run twice", line(statement)));
        }
        let guard = |name| {
            format!(
                "if not _KEPT.{name} then return 'the value of `{name}` has not been kept' end "
            )
        };
        let (guards, is_remakeable) =
            (lost.iter().map(guard).collect::<String>(), is_pure && lost.is_empty());
        self.insert(start, if runs { guards } else { String::new() });
        self.variables.extend(&names);
        if runs {
            self.changed.extend(&names);
            self.known.extend(&names);
        }
        let keep = |name: &&str| format!("if _KEPT.{name} then {name} = _KEPT.{name}[1] end ");
        match kind {
            "return_statement" => self.last_statement(statement, runs),
            "variable_declaration" if runs => self.merge(&names, &values),
            _ if runs => Ok(String::new()),
            _ if names.is_empty() => {
                self.insert(start, "if false then ");
                Ok("end".into())
            }
            _ if values.is_empty() || is_function(statement) => {
                self.known.extend(
                    names
                        .iter()
                        .filter(|it| is_function(statement) || !self.assigned.contains(*it)),
                );
                Ok(names.iter().map(keep).collect())
            }
            _ => {
                self.keep_locals(&names, &values, is_remakeable);
                Ok(String::new())
            }
        }
    }

    /// Has each name of an unchanged `local` take the value that was kept.
    fn keep_locals(&mut self, names: &[&'a str], values: &[Node<'a>], is_remakeable: bool) {
        // A variable that only its own statement mentions is still as that made it.
        let top = self.old.functions.last().map(|top| self.old.variables_in(top.node, true));
        let is_untouched = |name| top.iter().flatten().filter(|it| **it == name).count() == 1;
        if let ([name], [value]) = (names, values)
            && is_remakeable
            && (is_untouched(*name)
                || value.kind() != "table_constructor" && !self.assigned.contains(name))
        {
            self.known.insert(name);
            return self
                .insert(value.start_byte(), format!("if _KEPT.{name} then _KEPT.{name}[1] else "));
        }
        let kept = |name: &&str| format!("_KEPT.{name} and _KEPT.{name}[1]");
        let (leading, rest) = names.split_at(names.len().saturating_sub(values.len()));
        for (at, value) in values.iter().enumerate() {
            let before = leading.iter().filter(|_| at == 0).map(|name| kept(name) + ", ");
            let own = rest.get(at).map_or("nil".into(), kept);
            self.insert(
                value.start_byte(),
                format!("{}if true then {own} else ", before.collect::<String>()),
            );
        }
    }

    /// Has a table whose constructor has changed stay the same table, with the fields that changed.
    fn merge(&self, names: &[&'a str], values: &[Node<'a>]) -> Result<String, String> {
        let refusal = || Err("what it returns has changed, and is already in use".into());
        let (&[name], &[table]) = (names, values) else {
            return if names.contains(&self.returned) { refusal() } else { Ok(String::new()) };
        };
        let earlier = self.unmatched.iter().find_map(|(_, old)| match old.kind() {
            "return_statement" if name == MODULE => old.named_child(0)?.named_child(0),
            "variable_declaration" if self.old.text_of(*sides(*old)[0].first()?) == name => {
                sides(*old)[1].first().copied()
            }
            _ => None,
        });
        let is_table = |it: &Node<'_>| it.kind() == "table_constructor";
        let Some(earlier) = earlier.filter(is_table).filter(|_| is_table(&table)) else {
            return if name == self.returned { refusal() } else { Ok(String::new()) };
        };
        let copying = match fields(self.old, earlier).zip(fields(self.new, table)) {
            Some((old, new)) => {
                let differing =
                    old.iter().chain(&new).filter(|it| !old.contains(it) || !new.contains(it));
                differing.map(|field| format!("_OLD.{0} = {name}.{0} ", field[0])).collect()
            }
            None => {
                format!("table.clear(_OLD) for _KEY, _VALUE in {name} do _OLD[_KEY] = _VALUE end ")
            }
        };
        Ok(format!(
            "do local _OLD = _KEPT.{name} and _KEPT.{name}[1] \
             if _OLD and table.isfrozen(_OLD) then return '`{name}` is frozen' \
             elseif _OLD then {copying} {name} = _OLD end end"
        ))
    }

    fn last_statement(&mut self, statement: Node<'a>, runs: bool) -> Result<String, String> {
        let values = statement.named_child(0).map(children).unwrap_or_default();
        self.return_at = Some(statement.start_byte());
        let switch = if runs && !values.is_empty() { "" } else { "if false then " };
        let filler = if values.is_empty() { "nil " } else { "" };
        self.insert(statement.start_byte(), format!("{switch}local {MODULE} = {filler}"));
        match runs {
            true if self.returned == MODULE => self.merge(&[MODULE], &values),
            true => Err("what it returns has changed, and is already in use".into()),
            false => Ok("end".into()),
        }
    }

    fn text(&self) -> String {
        let mut text = self.new.text.to_owned();
        self.return_at.inspect(|&at| text.replace_range(at..at + 6, "      "));
        let mut insertions: Vec<_> = self.insertions.iter().collect();
        insertions.sort_by_key(|insertion| insertion.0);
        let (mut patched, mut copied) = ("local _KEPT = ... ".to_owned(), 0);
        for (offset, insertion) in insertions {
            patched.extend([&text[copied..*offset], insertion]);
            copied = *offset;
        }
        patched
    }
}

/// The words of each field of a table, if every one has a name.
fn fields<'a>(script: &Script<'a>, table: Node<'a>) -> Option<Vec<Vec<&'a str>>> {
    let words = children(table).into_iter().map(|field| script.words(field, false));
    words.map(|words| (words.get(1) == Some(&"=")).then_some(words)).collect()
}
