//! Holds each `#[repr(C)]` struct of the source to the WGSL struct that its comment names.

use std::fs;
use std::path::{Path, PathBuf};

use floptle_render::graph::{MeshProgram, Program};
use naga::{ArraySize, ScalarKind, TypeInner};

/// A field's name, its offset in 4-byte words, and the kind of each of its words.
type Field = (String, usize, String);

/// They are laid out for the CPU, or are only parts of others.
const WITHOUT_TWIN: [&str; 1] = ["Rect"];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn wgsl_words(module: &naga::Module, ty: naga::Handle<naga::Type>) -> String {
    let letter = |scalar: naga::Scalar| match scalar.kind {
        ScalarKind::Float => "f",
        ScalarKind::Uint => "u",
        _ => "i",
    };
    match &module.types[ty].inner {
        TypeInner::Scalar(scalar) => letter(*scalar).into(),
        TypeInner::Vector { size, scalar } => letter(*scalar).repeat(*size as usize),
        TypeInner::Matrix { columns, .. } => "ffff".repeat(*columns as usize),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            wgsl_words(module, *base).repeat(count.get() as usize)
        }
        TypeInner::Struct { members, .. } => {
            members.iter().map(|it| wgsl_words(module, it.ty)).collect()
        }
        other => panic!("{other:?}"),
    }
}

fn rust_words(source: &str, ty: &str) -> String {
    if let Some((item, count)) =
        ty.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.rsplit_once("; "))
    {
        let constant = || {
            let after =
                source.split_once(&format!("const {}: usize = ", count.rsplit("::").next()?))?.1;
            after.split(';').next()?.parse().ok()
        };
        return rust_words(source, item).repeat(count.parse().ok().or_else(constant).unwrap());
    }
    match ty {
        "f32" | "u32" | "i32" => ty[..1].into(),
        "IVec3" => "iii".into(),
        "UVec4" => "uuuu".into(),
        "Vec2" => "ff".into(),
        "Vec3" => "fff".into(),
        "Vec4" | "Quat" | "Color" | "Rect" => "ffff".into(),
        "Mat4" => "f".repeat(16),
        other => rust_fields(source, source.split_once(&format!("struct {other} {{")).unwrap().1)
            .into_iter()
            .map(|it| it.2)
            .collect(),
    }
}

/// A `Pod` has no hidden padding, so each field starts where the last ends.
fn rust_fields(source: &str, body: &str) -> Vec<Field> {
    let lines = body.split("\n}").next().unwrap().lines().filter(|line| !line.contains("//"));
    let mut offset = 0;
    let fields = lines.filter_map(|line| line.strip_suffix(',')?.split_once(": "));
    let field = |(name, ty): (&str, &str)| {
        let words = rust_words(source, ty);
        offset += words.len();
        (name.rsplit(' ').next().unwrap().to_owned(), offset - words.len(), words)
    };
    fields.map(field).collect()
}

#[test]
fn each_rust_struct_is_laid_out_as_its_wgsl_twin() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let all = [vec![root.join("../floptle-model/src/light.rs")], files(&root.join("src"))].concat();
    let rust = all.iter().filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let source: String = rust.map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut checked = 0;
    for (at, _) in source.match_indices("#[repr(C)]") {
        let (name, body) = source[at..].split_once("struct ").unwrap().1.split_once(" {").unwrap();
        if WITHOUT_TWIN.contains(&name) {
            continue;
        }
        let comment = source[..at].rsplit("\n\n").next().unwrap();
        let [_, twin, " in ", file, ..] = comment.split('`').collect::<Vec<_>>()[..] else {
            panic!("{name} names no twin")
        };
        let path = all.iter().find(|path| path.ends_with(file)).unwrap();
        let wgsl = match path.parent().unwrap().ends_with("prelude") {
            // It is whole only with what is written for a material.
            true if file == "extensions.wgsl" => {
                let text = fs::read_to_string(path).unwrap();
                text[..=text.find('}').unwrap()].into()
            }
            true => MeshProgram::module(""),
            false if file == "fit.wgsl" => {
                let parts = [file, "bc.wgsl"].map(|it| fs::read_to_string(path.with_file_name(it)));
                parts.map(Result::unwrap).concat()
            }
            false => Program::module(&fs::read_to_string(path).unwrap()),
        };
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let found = module.types.iter().find(|it| it.1.name.as_deref() == Some(twin)).unwrap();
        let TypeInner::Struct { members, span } = &found.1.inner else {
            panic!("{twin} is no struct")
        };
        let field = |it: &naga::StructMember| {
            (it.name.clone().unwrap(), it.offset as usize / 4, wgsl_words(&module, it.ty))
        };

        let mut fields = rust_fields(&source, body);
        assert_eq!(
            fields.iter().map(|it| it.2.len() * 4).sum::<usize>(),
            *span as usize,
            "{name}'s size"
        );
        fields.retain(|it| !it.0.starts_with("padding"));
        assert_eq!(fields, Vec::from_iter(members.iter().map(field)), "{name}");
        checked += 1;
    }
    assert!(checked >= 11, "{checked}");
}
