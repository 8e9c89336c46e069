//! The WGSL that joins a shader to the prelude: its bindings, its parameters, and calls of its
//! functions. A name after `$` is the shader's.

use std::fmt::Write;

use super::reflect::{HOOKS, Interface, PARAM_TYPES, Param};

/// Where a shader's values are bound in group 2. Its pictures follow, and a material's own come before.
pub(crate) const FIRST_BINDING: u32 = 11;

/// What stands for a parameter's name among an object's own values.
#[inline]
pub(crate) fn param_key(name: &str, is_vector: bool) -> u32 {
    // FNV-1a, which the compiler works out for a name that is a literal.
    let hash = name
        .bytes()
        .fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619));
    (hash << 1) | u32::from(is_vector)
}

pub(super) fn write(shader: Option<&Interface>) -> String {
    let mut out = format!("const HAS_SHADER = {};\n", shader.is_some());
    for (index, hook) in HOOKS.iter().enumerate() {
        let (name, list, result) = (hook.name, hook.argument_list(), hook.result);
        let names: Vec<_> = hook.arguments.iter().map(|it| it.0).collect();
        let body = match shader.is_some_and(|shader| shader.hooks[index]) {
            true => format!("${name}({})", names.join(", ")),
            false => hook.default.into(),
        };
        let _ = writeln!(out, "fn apply_{name}({list}) -> {result} {{ return {body}; }}");
    }
    let (mut loads, mut cases) = (String::new(), String::new());
    if let Some(shader) = shader {
        write_bindings(&mut out, shader);
        if shader.has_struct && shader.has_defaults {
            loads += "params = $DEFAULTS;\n";
        }
        for param in shader.params.iter().filter(|_| shader.has_struct) {
            write_param(&mut loads, &mut cases, param, shader.has_defaults);
        }
    }
    let _ = writeln!(out, "fn load_params() {{ {loads} }}");
    let _ = writeln!(
        out,
        "fn set_param(key: u32, value: vec4f) {{ switch key {{ {cases} default {{}} }} }}"
    );
    out
}

fn write_bindings(out: &mut String, shader: &Interface) {
    let values = format!("@group(2) @binding({FIRST_BINDING}) var<uniform>");
    let rows = format!("array<vec4f, {}>", shader.rows().max(1));
    let _ = match shader.has_struct {
        true => writeln!(
            out,
            "struct ParamValues {{ rows: {rows}, given: vec4u }}\n{values} param_values: ParamValues;\n\
             var<private> params: $Params;"
        ),
        false if shader.params.is_empty() => Ok(()),
        false => writeln!(out, "{values} params: {rows};"),
    };
    for (binding, picture) in (FIRST_BINDING + 1..).zip(&shader.pictures) {
        let _ =
            writeln!(out, "@group(2) @binding({binding}) var ${}: {};", picture.name, picture.ty);
    }
}

fn write_param(loads: &mut String, cases: &mut String, param: &Param, has_defaults: bool) {
    let name = &param.name;
    let from = |row: &str| match PARAM_TYPES[param.ty] {
        "vec4f" => row.to_owned(),
        "vec3f" => format!("{row}.xyz"),
        "vec2f" => format!("{row}.xy"),
        scalar => format!("{scalar}({row}.x)"),
    };
    for (item, row) in param.rows.clone().enumerate() {
        let index = if param.is_array { format!("[{item}]") } else { String::new() };
        let load =
            format!("params.{name}{index} = {};", from(&format!("param_values.rows[{row}]")));
        let (word, bit) = (row / 32, 1_u32 << (row % 32));
        let _ = match has_defaults {
            true => writeln!(loads, "if (param_values.given[{word}] & {bit}u) != 0u {{ {load} }}"),
            false => writeln!(loads, "{load}"),
        };
    }
    if !param.is_array {
        let key = param_key(name, param.is_vector());
        let _ = writeln!(cases, "case {key}u {{ params.{name} = {}; }}", from("value"));
    }
}
