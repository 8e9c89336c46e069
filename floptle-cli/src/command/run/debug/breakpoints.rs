//! The breakpoints that a client has set, and the lines that they fall on.

use std::collections::HashMap;

use floptle_player::debugging::Paused;
use serde_json::{Value, json};

pub(super) struct Breakpoint {
    id: u64,
    file: String,
    asked: u32,
    /// The first line from there that has code, if any does.
    line: Option<u32>,
    condition: Option<String>,
    /// What to print in place of stopping, with expressions in braces.
    message: Option<String>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: Vec<Breakpoint>,
    /// The lines with code in each script that has been loaded.
    lines: HashMap<String, Vec<u32>>,
    made: u64,
}

/// What a line's breakpoint asks for.
pub(super) enum Hit {
    Stop,
    Log(String),
    /// Its condition has this error, which stops too.
    Broken(String),
}

impl Breakpoints {
    /// Replaces those of a file, and describes each.
    pub(super) fn set(&mut self, file: &str, wanted: &[Value]) -> Vec<Value> {
        self.all.retain(|it| it.file != file);
        for wish in wanted {
            let text =
                |key: &str| wish[key].as_str().filter(|it| !it.trim().is_empty()).map(String::from);
            let asked =
                wish["line"].as_u64().and_then(|line| line.try_into().ok()).unwrap_or(u32::MAX);
            self.made += 1;
            let (condition, message) = (text("condition"), text("logMessage"));
            self.all.push(Breakpoint {
                id: self.made,
                file: file.into(),
                asked,
                line: Some(asked),
                condition,
                message,
            });
        }
        self.place(file)
    }

    /// Describes each breakpoint in a script that has just been loaded, unless nothing has changed.
    pub(super) fn loaded(&mut self, file: &str, lines: &[u32]) -> Vec<Value> {
        let is_new = self.lines.insert(file.into(), lines.into()).is_none_or(|old| old != lines);
        if is_new { self.place(file) } else { Vec::new() }
    }

    fn place(&mut self, file: &str) -> Vec<Value> {
        let lines = self.lines.get(file);
        let place = |point: &mut Breakpoint| {
            point.line = lines.map_or(point.line, |lines| {
                lines.iter().copied().find(|&line| line >= point.asked)
            });
            match point.line {
                Some(line) => json!({ "id": point.id, "verified": true, "line": line }),
                None => {
                    json!({ "id": point.id, "verified": false, "message": "there is no code from this line on" })
                }
            }
        };
        self.all.iter_mut().filter(|it| it.file == file).map(place).collect()
    }

    pub(super) fn clear(&mut self) {
        self.all.clear();
    }

    pub(super) fn hits(&self, paused: &Paused<'_>) -> Vec<Hit> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let (file, line) = paused.place();
        self.all
            .iter()
            .filter(|it| it.line == Some(line) && it.file == file)
            .filter_map(|it| it.hit(paused))
            .collect()
    }
}

impl Breakpoint {
    fn hit(&self, paused: &Paused<'_>) -> Option<Hit> {
        match self.condition.as_ref().map(|condition| paused.evaluate(0, condition)) {
            Some(Ok(value)) if !value.is_truthy => None,
            Some(Err(error)) => {
                Some(Hit::Broken(format!("the breakpoint's condition failed: {error}")))
            }
            _ => Some(
                self.message.as_ref().map_or(Hit::Stop, |message| Hit::Log(fill(message, paused))),
            ),
        }
    }
}

fn fill(mut rest: &str, paused: &Paused<'_>) -> String {
    let mut text = String::new();
    while let Some((before, (expression, after))) =
        rest.split_once('{').and_then(|it| Some((it.0, it.1.split_once('}')?)))
    {
        text.extend([
            before,
            &paused.evaluate(0, expression).map_or_else(|error| error, |it| it.value),
        ]);
        rest = after;
    }
    text + rest
}
