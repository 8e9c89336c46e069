//! Every call of the script API, each with what it needs beforehand.

use floptle_player::TYPE_DEFINITIONS;
use floptle_player::sim::{Kind, Schema, Setter};

/// Luau that is run once for each node, after `before` has been.
pub(crate) struct Call {
    pub(crate) code: String,
    pub(crate) before: String,
}

pub(crate) fn all() -> Vec<Call> {
    let mut calls = listed();
    let before_use_of = |object: &str| {
        let user = calls.iter().find(|call| call.code.starts_with(object));
        user.map(|call| call.before.clone()).unwrap_or_default()
    };
    let reads = fields().into_iter().map(|(object, field)| Call {
        code: format!("local _ = {object}.{field}"),
        before: before_use_of(&object),
    });
    let reads: Vec<_> = reads.collect();
    calls.extend(reads.into_iter().chain(of_components()));
    calls
}

fn listed() -> Vec<Call> {
    let (mut calls, mut before) = (Vec::new(), "");
    for line in
        include_str!("calls.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'))
    {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(heading) => before = heading,
            None => calls.push(Call { code: line.into(), before: before.into() }),
        }
    }
    calls
}

/// Each field of each of the engine's classes, as `("node", "pos")`.
fn fields() -> Vec<(String, &'static str)> {
    let classes = TYPE_DEFINITIONS.split("declare extern type ").skip(1);
    let classes = classes.filter_map(|text| text.split("\nend").next()?.split_once(" with\n"));
    let mut fields = Vec::new();
    for (class, members) in classes.filter(|(class, _)| !["Vec3", "Quat"].contains(class)) {
        let names = members.lines().filter_map(|line| Some(line.trim().split_once(':')?.0));
        let names = names.filter(|name| name.chars().all(char::is_alphanumeric));
        fields.extend(names.map(|name| (class.to_lowercase(), name)));
    }
    fields
}

fn of_components() -> Vec<Call> {
    let mut calls = Vec::new();
    for (_, component) in Schema::default().components() {
        let (name, title) = (component.name, component.title());
        let value = match name {
            "mesh" => "triangle",
            "hidden" => "{}",
            "layer" => "2",
            "terrain" => "{ columns = 33 }",
            "scatter" => "{ far = 10 }",
            "part" => "false",
            "outline" => "'#f80'",
            _ => "true",
        };
        let first = calls.len();
        let set = format!("node:set{title}({value})");
        calls.push(Call { code: set.clone(), before: String::new() });
        calls.push(Call { code: format!("node:get{title}()"), before: set });
        let movable = component.fields.iter().find(|field| field.kind == Kind::Number);
        if let Some(field) = movable.filter(|_| component.setter == Setter::Merge) {
            let target = format!("{{ {} = {} }}", field.name, field.range.start().max(1.0));
            let code = format!("node:tween(9, {{ {name} = {target} }})");
            calls.push(Call { code, before: format!("node:set{title}({target})") });
        }
        // A scene has few of these.
        for call in
            calls[first..].iter_mut().filter(|_| matches!(name, "view" | "terrain" | "scatter"))
        {
            for code in [&mut call.code, &mut call.before] {
                *code = format!("if i <= 100 then {code} end");
            }
        }
    }
    calls
}
