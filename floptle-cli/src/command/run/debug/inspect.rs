//! Answers what a client asks about scripts that have stopped.

use std::path::Path;

use floptle_player::debugging::{Paused, Variable};
use serde_json::{Value, json};

const SCOPES: [&str; 3] = ["Locals", "Upvalues", "Globals"];
/// A reference from here on is to a value's members. Below it, one is to a scope of a call.
const FIRST_VALUE: u64 = 1 << 24;

/// Gives `None` for a command of another kind.
pub(super) fn answer(
    command: &str,
    arguments: &Value,
    paused: &Paused<'_>,
    root: &Path,
) -> Option<Result<Value, String>> {
    let number = |name: &str| arguments[name].as_u64().unwrap_or(0);
    // A call's id is its level, plus 1.
    let level = number("frameId").saturating_sub(1).min(FIRST_VALUE / 4);
    Some(Ok(match command {
        "stackTrace" => {
            let stack = paused.stack();
            let frames = (1..).zip(&stack).skip(number("startFrame") as usize).map(|(id, call)| {
                let (file, line) = (&call.place.file, call.place.line);
                let name = if call.function.is_empty() { format!("{file}:{line}") } else { call.function.clone() };
                json!({ "id": id, "name": name, "line": line, "column": 1, "source": source(root, file) })
            });
            let count =
                Some(number("levels") as usize).filter(|&count| count > 0).unwrap_or(usize::MAX);
            json!({ "stackFrames": Vec::from_iter(frames.take(count)), "totalFrames": stack.len() })
        }
        "scopes" => {
            let scopes = (level * 3 + 1..).zip(SCOPES);
            let scopes = scopes.map(
                |(id, name)| json!({ "name": name, "variablesReference": id, "expensive": false }),
            );
            json!({ "scopes": Vec::from_iter(scopes) })
        }
        "variables" => {
            let reference = number("variablesReference");
            let scope = reference.saturating_sub(1) as usize;
            let variables = match (reference.checked_sub(FIRST_VALUE), scope % 3) {
                (Some(handle), _) => paused.members(handle as u32),
                (_, 0) => paused.locals(scope / 3),
                (_, 1) => paused.upvalues(scope / 3),
                _ => paused.globals(scope / 3),
            };
            json!({ "variables": Vec::from_iter(variables.into_iter().map(|it| describe(it, "value"))) })
        }
        "evaluate" => {
            let value = paused
                .evaluate(level as usize, arguments["expression"].as_str().unwrap_or_default());
            return Some(value.map(|it| describe(it, "result")));
        }
        _ => return None,
    }))
}

pub(super) fn source(root: &Path, file: &str) -> Value {
    let path = file.split('/').fold(root.to_owned(), |path, part| path.join(part));
    // Editors do not know Windows's long form of a path.
    json!({ "name": file, "path": path.to_string_lossy().trim_start_matches(r"\\?\") })
}

fn describe(variable: Variable, key: &str) -> Value {
    let reference = variable.handle.map_or(0, |handle| FIRST_VALUE + u64::from(handle));
    json!({ "name": variable.name, key: variable.value, "type": variable.type_name, "variablesReference": reference })
}
