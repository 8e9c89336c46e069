//! The parameters that a script or a shader declares.

use floptle_player::sim::{Field, Kind, Value};
use glam::{DVec3, DVec4};

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) field: Field,
    /// The comment above it or after it.
    pub(crate) about: String,
    /// The strings that it may be, if it names them.
    pub(crate) choices: Vec<String>,
}

/// Those of Luau's `type Params = { ... }`, or of WGSL's `struct Params { ... }` and its pictures.
pub(crate) fn parameters(source: &str) -> Vec<Parameter> {
    let starts = |(at, _): (usize, &str)| {
        let keyword = source[..at].split_whitespace().next_back()?;
        let rest = source[at + "Params".len()..].trim_start_matches([' ', '=', '\t', '\r', '\n']);
        rest.strip_prefix('{').filter(|_| ["type", "struct"].contains(&keyword))
    };
    let mut found =
        source.match_indices("Params").find_map(starts).map(members).unwrap_or_default();
    let pictures =
        source.lines().filter_map(|line| line.trim().strip_prefix("var ")?.split_once(':'));
    found.extend(
        pictures
            .filter(|it| it.1.trim().starts_with("texture_2d<"))
            .filter_map(|it| parameter(it.0, "picture", "")),
    );
    found
}

fn members(body: &str) -> Vec<Parameter> {
    let (mut found, mut depth, mut above) = (Vec::new(), 0, "");
    for line in body.lines() {
        let (code, comment) =
            line.split_once("--").or_else(|| line.split_once("//")).unwrap_or((line, ""));
        let (about, mut start) = (if comment.is_empty() { above } else { comment }, 0);
        above = if code.trim().is_empty() { comment } else { "" };
        let was_outside = depth == 0;
        for (at, letter) in code.char_indices().chain([(code.len(), ',')]) {
            match letter {
                ',' | ';' | '}' if depth == 0 => {
                    let member =
                        code[start..at].split_once(':').filter(|_| was_outside || start > 0);
                    found.extend(member.and_then(|(name, kind)| parameter(name, kind, about)));
                    start = at + 1;
                    if letter == '}' {
                        return found;
                    }
                }
                '{' | '(' | '<' => depth += 1,
                '}' | ')' => depth = (depth - 1).max(0),
                '>' if !code[..at].ends_with('-') => depth = (depth - 1).max(0),
                _ => {}
            }
        }
    }
    found
}

/// `None` for a type that has no widget.
fn parameter(name: &str, kind: &str, about: &str) -> Option<Parameter> {
    let kind = kind.trim().trim_end_matches('?').trim_matches(['(', ')']);
    let quoted = |word: &str| {
        Some(word.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.to_owned())
    };
    let choices: Vec<_> = kind.split('|').map(quoted).collect::<Option<_>>().unwrap_or_default();
    let (kind, default) = match kind {
        "number" | "f32" => (Kind::Number, Value::Number(0.0)),
        "i32" | "u32" => (Kind::Whole, Value::Number(0.0)),
        "boolean" | "bool" => (Kind::Bool, Value::Bool(false)),
        "Vec3" | "vector" | "vec3f" | "vec3<f32>" => (Kind::Vector, Value::Vector(DVec3::ZERO)),
        "vec2f" | "vec2<f32>" => {
            (Kind::List(&Kind::Number), Value::List(vec![Value::Number(0.0); 2]))
        }
        "vec4f" | "vec4<f32>" => {
            (Kind::List(&Kind::Number), Value::List(vec![Value::Number(0.0); 4]))
        }
        "Color" => (Kind::Rgb, Value::Color(DVec4::ONE)),
        "picture" => (Kind::Picture, Value::Nil),
        "string" => (Kind::Text, "".into()),
        _ => (Kind::Text, choices.first()?[..].into()),
    };
    let mut field = Field::new::<f64>("", "");
    (field.name, field.kind, field.default) = (name.trim().into(), kind, default);
    Some(Parameter { field, about: about.trim().into(), choices })
}

#[test]
fn parameters_are_read_with_their_kinds_and_comments() {
    let listed = |source| {
        Vec::from_iter(parameters(source).iter().map(|it| {
            format!("{} {:?} {:?} {}", it.field.name, it.field.kind, it.choices, it.about)
        }))
    };
    let script =
        "-- Takes Params.\r\nexport type Params = {\r\n -- Metres a second\r\n speed: number?,
        side: (\"left\" | 'right')?, -- Where, and so on
        inner: {
            hidden: number,
        }, done: (a: number) -> (), to: Vec3 }\nlocal x: number = 1";
    assert_eq!(
        listed(script),
        [
            "speed Number [] Metres a second",
            "side Text [\"left\", \"right\"] Where, and so on",
            "to Vector [] "
        ]
    );
    let shader =
        "struct Params { all: array<f32, 4>, glow: vec3<f32> }\nvar paint: texture_2d<f32>;";
    assert_eq!(listed(shader), ["glow Vector [] ", "paint Picture [] "]);
    (0..script.len()).for_each(|end| drop(parameters(&script[..end])));
}
