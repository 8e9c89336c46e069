//! Writes the parts of the type definitions that follow from the components' descriptions.

use floptle_sim::{ComponentId, Description, Field, Kind, Schema, Setter};

const MARK: &str = "-- From the components:";

/// [`TYPE_DEFINITIONS`](super::TYPE_DEFINITIONS), for a player that has added components of its own.
pub fn type_definitions(schema: &Schema) -> String {
    // The marks come in pairs, and what stands between each pair is written afresh.
    let (mut parts, mut text) = ([types(schema), methods(schema)].into_iter(), String::new());
    let mut is_written = true;
    for line in super::TYPE_DEFINITIONS.lines() {
        let is_mark = line.trim_start().starts_with(MARK);
        if is_written || is_mark {
            text.extend([line, "\n"]);
        }
        is_written ^= is_mark;
        if is_mark && !is_written {
            text.extend(parts.next());
        }
    }
    text
}

fn types(schema: &Schema) -> String {
    let own = &schema[ComponentId::NODE];
    let mut spawn: Vec<_> = own.fields.iter().map(option).collect();
    let mut tween: Vec<_> = own.fields.iter().filter(is_movable).map(option).collect();
    let mut text = String::new();
    for (_, component) in schema.components() {
        let (name, title, fields) = (component.name, component.title(), &component.fields);
        spawn.push(format!("{name}: ({})?", given(component)));
        let movable: Vec<_> = fields.iter().filter(is_movable).map(option).collect();
        match component.setter {
            _ if movable.is_empty() => {}
            Setter::Merge => tween.push(format!("{name}: {{ {} }}?", movable.join(", "))),
            Setter::Single => tween.push(format!("{name}: {}?", luau_type(fields[0].kind))),
            Setter::Replace => {}
        }
        if component.setter != Setter::Single {
            text += &table(&format!("{title}Options"), fields.iter().map(option));
            let read = fields.iter().filter(|it| !matches!(it.kind, Kind::Buffer | Kind::Heights));
            text += &table(&format!("{title}Fields"), read.map(reading));
        }
    }
    text + &table("NodeOptions", spawn) + &table("TweenTargets", tween)
}

fn methods(schema: &Schema) -> String {
    let pair = |(_, component): (_, &Description)| {
        let (title, given) = (component.title(), given(component));
        let (argument, got) = match component.setter {
            Setter::Single => (format!("value: ({given})?"), luau_type(component.fields[0].kind)),
            _ => (format!("options: {given}"), format!("{title}Fields")),
        };
        format!(
            "    function set{title}(self, {argument}): ()\n    function get{title}(self): {got}?\n"
        )
    };
    schema.components().map(pair).collect()
}

fn table(name: &str, members: impl IntoIterator<Item = String>) -> String {
    let members: String =
        members.into_iter().flat_map(|it| ["    ".into(), it, ",\n".into()]).collect();
    format!("export type {name} = {{\n{members}}}\n")
}

fn is_movable(field: &&Field) -> bool {
    field.kind.is_continuous()
}

/// What a component's setter takes.
fn given(component: &Description) -> String {
    match component.setter {
        Setter::Single if component.fields[0].kind == Kind::Bool => "boolean".into(),
        Setter::Single => format!("{} | boolean", luau_type(component.fields[0].kind)),
        _ => format!("{}Options | boolean", component.title()),
    }
}

fn option(field: &Field) -> String {
    let (name, kind) = (&field.name, luau_type(field.kind));
    if field.is_optional {
        format!("{name}: ({kind} | false)?")
    } else {
        format!("{name}: {kind}?")
    }
}

fn reading(field: &Field) -> String {
    let kind = match field.kind {
        Kind::OneOrMore(item) => Kind::List(item),
        kind => kind,
    };
    format!("{}: {}{}", field.name, luau_type(kind), if field.is_optional { "?" } else { "" })
}

fn luau_type(kind: Kind) -> String {
    match kind {
        Kind::Bool => "boolean".into(),
        Kind::Number | Kind::Whole => "number".into(),
        Kind::Vector => "Vec3".into(),
        Kind::Rgb | Kind::Rgba => "Color".into(),
        Kind::Rotation => "Quat".into(),
        Kind::Text | Kind::Picture | Kind::Shader | Kind::Model => "string".into(),
        Kind::Buffer => "buffer".into(),
        Kind::Heights => "(string | buffer)".into(),
        Kind::Params => "ShaderParams".into(),
        Kind::Choice(names) => format!("(\"{}\")", names.join("\" | \"")),
        Kind::List(item) => format!("{{ {} }}", luau_type(*item)),
        Kind::OneOrMore(item) => format!("({0} | {{ {0} }})", luau_type(*item)),
    }
}
