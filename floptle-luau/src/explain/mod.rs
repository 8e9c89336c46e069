//! Rewrites Luau's run-time errors in terms of the line that raised them.
//!
//! Luau says "attempt to index nil with 'x'". The line's tokens give every expression that `.x`
//! is read from, and the variables of the failed function rule out those that are not nil. If one
//! is left, it is named. If several are, the message stands: a wrong name is worse than none.

pub(crate) mod advice;
mod suspects;

use self::suspects::{Line, Misuse};
use crate::expression::Expression;
use crate::nearest::did_you_mean;
use crate::tokens::tokenize;

/// The variables of the function that failed.
pub(crate) trait Scope {
    /// What a name and its fields, such as `node.pos`, hold now.
    fn look_up(&self, path: &[&str]) -> Found;
}

pub(crate) enum Found {
    /// The last name of the path is nil, and these names beside it are not.
    Nil { neighbours: Vec<String> },
    /// Something other than nil, or a path that would have failed earlier.
    Innocent,
    /// Finding out would run a script's code.
    Unknown,
}

/// For an error whose function has already returned.
pub(crate) struct NoScope;

impl Scope for NoScope {
    fn look_up(&self, _: &[&str]) -> Found {
        Found::Unknown
    }
}

/// The engine's advice for globals that it lacks, by name.
pub(crate) type Hints = &'static [(&'static str, &'static str)];

/// A better message than `message`, if there is one.
pub(crate) fn explain(
    message: &str,
    source: Option<&str>,
    line: u32,
    (scope, hints): (&dyn Scope, Hints),
) -> Option<String> {
    if let Some(better) = advice::for_message(message) {
        return Some(better.to_owned());
    }
    let misuse = Misuse::of(message)?;
    let source = source?;
    let line = Line { source, tokens: &tokenize(source), number: line };
    let mut left = line.suspects(&misuse).into_iter().filter_map(|suspect| {
        match examine(&suspect.expression, scope) {
            Found::Innocent => None,
            Found::Unknown => Some((hint(&suspect.expression, &[], hints), suspect)),
            // A local has none, and is no missing library whatever it is called.
            Found::Nil { neighbours } if neighbours.is_empty() => Some((None, suspect)),
            Found::Nil { neighbours } => {
                Some((hint(&suspect.expression, &neighbours, hints), suspect))
            }
        }
        // Many things on a line may rightly be nil, so a bad argument needs a likely misspelling.
        .filter(|(hint, _)| hint.is_some() || misuse != Misuse::Argument)
    });
    let (hint, suspect) = left.next()?;
    let (name, hint) = (suspect.expression.text, hint.unwrap_or_default());
    if left.any(|(_, other)| other.expression.text != name) {
        return None;
    }
    Some(match misuse {
        Misuse::Argument => format!("{message}; `{name}` is nil{hint}"),
        Misuse::Method(method) => format!("`{name}` has no method `{method}`{hint}"),
        _ => format!("`{name}` is nil, and {}{hint}", suspect.use_made),
    })
}

fn examine(expression: &Expression<'_>, scope: &dyn Scope) -> Found {
    match scope.look_up(&expression.path) {
        found if expression.is_path => found,
        // If `f` is nil, `f(1)` was never worked out.
        Found::Nil { .. } => Found::Innocent,
        _ => Found::Unknown,
    }
}

fn hint(expression: &Expression<'_>, neighbours: &[String], hints: Hints) -> Option<String> {
    let path = Some(&expression.path).filter(|_| expression.is_path)?;
    let own = hints.iter().find(|hint| path[..] == [hint.0]).map(|hint| hint.1);
    match own.or_else(|| advice::for_missing(path)) {
        Some(advice) => Some(format!("; {advice}")),
        None => did_you_mean(path.last()?, neighbours),
    }
}
