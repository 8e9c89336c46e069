//! What a shader declares: its functions, parameters and pictures.

use std::ops::Range;

use super::tokens::{Declaration, Token, declarations, joined, tokens, typed_names};
use super::{Shader, ShaderKind};

/// A byte of the shader, and what is wrong there.
type Fault = (usize, String);

/// A function that the renderer calls, if a shader defines it.
pub(super) struct Hook {
    pub(super) name: &'static str,
    kind: ShaderKind,
    /// Each argument's name and type.
    pub(super) arguments: &'static [(&'static str, &'static str)],
    pub(super) result: &'static str,
    /// What stands for it in a shader that does not.
    pub(super) default: &'static str,
}

pub(super) const HOOKS: [Hook; 5] = [
    Hook {
        name: "surface",
        kind: ShaderKind::Surface,
        arguments: &[("input", "SurfaceInput"), ("base", "Surface")],
        result: "Surface",
        default: "base",
    },
    Hook {
        name: "vertex",
        kind: ShaderKind::Surface,
        arguments: &[("input", "Vertex")],
        result: "Vertex",
        default: "input",
    },
    Hook {
        name: "lighting",
        kind: ShaderKind::Surface,
        arguments: &[("surface", "Surface"), ("light", "LightInput")],
        result: "vec3f",
        default: "standard_lighting(surface, light)",
    },
    Hook {
        name: "sky",
        kind: ShaderKind::Sky,
        arguments: &[("input", "SkyInput"), ("base", "vec3f")],
        result: "vec3f",
        default: "base",
    },
    Hook {
        name: "effect",
        kind: ShaderKind::Effect,
        arguments: &[("uv", "vec2f")],
        result: "vec4f",
        default: "source_at(uv)",
    },
];

/// The types that a parameter may have. Those from [`FIRST_VECTOR`] on are vectors.
pub(super) const PARAM_TYPES: [&str; 7] = ["f32", "i32", "u32", "bool", "vec2f", "vec3f", "vec4f"];
const FIRST_VECTOR: usize = 4;

pub(crate) struct Param {
    pub(super) name: String,
    /// An index into [`PARAM_TYPES`].
    pub(super) ty: usize,
    /// Its rows among the shader's values, one for each item.
    pub(super) rows: Range<usize>,
    pub(super) is_array: bool,
}

impl Param {
    pub(super) fn is_vector(&self) -> bool {
        self.ty >= FIRST_VECTOR
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PictureShape {
    Flat,
    Layers,
    Cube,
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Texel {
    /// Floats, which a picture gives as linear light.
    Color,
    /// Floats, which a picture gives as they are stored.
    Data,
    Unsigned,
    Signed,
}

pub(crate) struct PictureSlot {
    pub(crate) name: String,
    /// Its type, as it was written.
    pub(crate) ty: String,
    pub(crate) shape: PictureShape,
    pub(crate) texel: Texel,
    /// The bytes of its declaration, which is written anew with a binding.
    pub(super) span: Range<usize>,
}

pub(crate) struct Interface {
    pub(super) kind: ShaderKind,
    /// The byte at which the function that decides its kind is named.
    pub(super) at: usize,
    /// Which of [`HOOKS`] it defines.
    pub(super) hooks: [bool; HOOKS.len()],
    pub(super) params: Vec<Param>,
    /// Whether `params` is its `Params`, and not four vectors.
    pub(super) has_struct: bool,
    pub(super) has_defaults: bool,
    pub(crate) pictures: Vec<PictureSlot>,
    /// Whether it may leave holes, and so has to run for its shadow.
    pub(crate) may_cut: bool,
    pub(crate) reads_time: bool,
    pub(crate) reads_view: bool,
    pub(crate) reads_behind: bool,
    pub(crate) reach: Reach,
}

/// How far a shader may move a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    Unknown,
    Within(f32),
}

impl Reach {
    /// The radius that holds a sphere's vertices once they have been moved.
    pub(crate) fn widen(self, radius: f32) -> f32 {
        match self {
            Self::Unknown => radius * 2.0 + 1.0,
            Self::Within(distance) => radius + distance,
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        match (self, other) {
            (Self::Within(a), Self::Within(b)) => Self::Within(a.max(b)),
            (Self::Within(far), _) | (_, Self::Within(far)) if far > 1.0 => Self::Within(far),
            _ => Self::Unknown,
        }
    }
}

pub(super) fn is_partial(wgsl: &str) -> bool {
    let tokens = tokens(wgsl);
    let all = declarations(&tokens);
    let mut functions = all.iter().filter(|it| it.keyword.text == "fn");
    let is_stage = |pair: &[Token]| {
        pair[0].text == "@" && matches!(pair[1].text, "vertex" | "fragment" | "compute")
    };
    !tokens.windows(2).any(is_stage)
        && functions.any(|it| HOOKS.iter().any(|hook| hook.name == it.name.text))
}

impl Interface {
    pub(super) fn read(wgsl: &str) -> Result<Self, Fault> {
        let tokens = tokens(wgsl);
        let all = declarations(&tokens);
        let find = |keyword: &str, name: &str| {
            all.iter().find(|it| it.keyword.text == keyword && it.name.text == name)
        };
        let mentions = |words: &[&str]| tokens.iter().any(|it| words.contains(&it.text));
        if let Some(mark) = tokens.iter().find(|token| token.text.contains('$')) {
            return Err((mark.at, "`$` is not WGSL".into()));
        }

        // An effect comes first, and to it a function called `sky` is only a helper.
        let first = HOOKS.iter().filter(|hook| hook.kind == ShaderKind::Effect).chain(&HOOKS);
        let deciding = first.filter_map(|hook| Some((hook.kind, find("fn", hook.name)?))).next();
        let Some((kind, function)) = deciding else {
            let wanted = HOOKS[0].signature();
            return Err((0, format!("it defines no `surface`, `sky` or `effect`; add `{wanted}`")));
        };
        let mut hooks = [false; HOOKS.len()];
        for (is_defined, hook) in hooks.iter_mut().zip(&HOOKS).filter(|it| it.1.kind == kind) {
            if let Some(function) = find("fn", hook.name) {
                hook.check(function, &all)?;
                *is_defined = true;
            }
        }

        let declared = find("struct", "Params");
        let params = match declared {
            Some(declared) => read_params(declared, &all)?,
            None if kind == ShaderKind::Effect => {
                vec![Param { name: "params".into(), ty: 6, rows: 0..4, is_array: true }]
            }
            None => Vec::new(),
        };
        let reach = match find("const", "REACH") {
            _ if !hooks[1] => Reach::Within(0.0),
            Some(constant) => Reach::Within(read_reach(constant)?),
            None => Reach::Unknown,
        };
        Ok(Self {
            kind,
            at: function.name.at,
            hooks,
            params,
            has_struct: declared.is_some(),
            has_defaults: find("const", "DEFAULTS").is_some(),
            pictures: read_pictures(&all)?,
            may_cut: mentions(&["alpha", "cutoff", "discard"]),
            reads_time: mentions(&["time"]),
            reads_view: mentions(&["view", "to_eye", "toward_eye"]),
            reads_behind: kind == ShaderKind::Surface
                && mentions(&["color_behind", "depth_behind"]),
            reach,
        })
    }

    /// Whether a shadow depends on it, and so on all that it reads.
    pub(crate) fn shapes_shadow(&self) -> bool {
        self.may_cut || HOOKS.iter().zip(self.hooks).any(|(hook, has)| has && hook.name == "vertex")
    }

    /// How many rows its values take.
    pub(crate) fn rows(&self) -> usize {
        self.params.last().map_or(0, |last| last.rows.end)
    }
}

impl Hook {
    pub(super) fn argument_list(&self) -> String {
        let each = self.arguments.iter().map(|(name, ty)| format!("{name}: {ty}"));
        each.collect::<Vec<_>>().join(", ")
    }

    fn signature(&self) -> String {
        format!("fn {}({}) -> {}", self.name, self.argument_list(), self.result)
    }

    fn check(&self, function: &Declaration, all: &[Declaration]) -> Result<(), Fault> {
        let header = function.rest.split(|token| token.text == "{").next().unwrap_or_default();
        let close = header.iter().rposition(|token| token.text == ")").unwrap_or(0);
        let arguments = typed_names(header.get(1..close).unwrap_or_default());
        let result = joined(header.get(close + 3..).unwrap_or_default());
        let given = arguments.into_iter().map(|it| it.1).chain([result]).map(|ty| plain(ty, all));
        match given.eq(self.arguments.iter().map(|it| it.1).chain([self.result])) {
            true => Ok(()),
            false => Err((function.name.at, format!("write this as `{}`", self.signature()))),
        }
    }
}

/// A type's shortest spelling, through the shader's own aliases.
fn plain(mut ty: String, all: &[Declaration]) -> String {
    // Aliases that go round in a circle are left for the compiler to refuse.
    for _ in 0..8 {
        let alias = all.iter().find(|it| it.keyword.text == "alias" && it.name.text == ty);
        let Some([_, meaning @ .., _]) = alias.map(|alias| alias.rest) else { break };
        ty = joined(meaning);
    }
    match ty.strip_suffix("<f32>").filter(|vector| vector.starts_with("vec")) {
        Some(vector) => format!("{vector}f"),
        None => ty,
    }
}

fn read_params(declared: &Declaration, all: &[Declaration]) -> Result<Vec<Param>, Fault> {
    let [_, fields @ .., _] = declared.rest else { return Ok(Vec::new()) };
    let (mut params, mut row) = (Vec::new(), 0_usize);
    for (name, ty) in typed_names(fields) {
        let ty = plain(ty, all);
        let array = ty.strip_prefix("array<").and_then(|it| it.strip_suffix('>')?.rsplit_once(','));
        let (item, count) = array.unwrap_or((&ty, "1"));
        let item = plain(item.into(), all);
        let found = PARAM_TYPES.iter().position(|own| *own == item);
        let count = count.trim_end_matches(['u', 'i']).parse::<u32>().ok().filter(|&it| it > 0);
        let Some((found, count)) = found.zip(count) else {
            let cure = "use f32, i32, u32, bool, vec2f, vec3f or vec4f, or an array of one whose \
                        length is a number";
            return Err((name.at, format!("a parameter cannot be a `{ty}`; {cure}")));
        };
        let rows = row..row.saturating_add(count as usize);
        if rows.end > Shader::MAX_PARAMS {
            let most = Shader::MAX_PARAMS;
            return Err((name.at, format!("a shader may have {most} parameters or items in all")));
        }
        row = rows.end;
        params.push(Param { name: name.text.into(), ty: found, rows, is_array: array.is_some() });
    }
    Ok(params)
}

fn read_pictures(all: &[Declaration]) -> Result<Vec<PictureSlot>, Fault> {
    let mut pictures = Vec::new();
    let is_resource = |it: &&Declaration| it.keyword.text == "var" && !it.has_space;
    for declared in all.iter().filter(is_resource) {
        let refuse = |message: &str| Err((declared.name.at, message.into()));
        let [_, ty @ .., last] = declared.rest else { continue };
        let ty = plain(joined(ty), all);
        let (shape, texel) = ty.split_once('<').unwrap_or((&ty, ""));
        let shape = match shape {
            "texture_2d" | "data_texture" => PictureShape::Flat,
            "texture_2d_array" => PictureShape::Layers,
            "texture_cube" => PictureShape::Cube,
            "texture_3d" => PictureShape::Volume,
            "sampler" => {
                return refuse("use `smooth_sampler`, `repeat_sampler` or `crisp_sampler`");
            }
            _ if !shape.starts_with("texture") => return refuse("write `var<private>` here"),
            _ => return refuse("use a texture_2d, texture_2d_array, texture_cube or texture_3d"),
        };
        let texel = match texel {
            "" => Texel::Data,
            "u32>" => Texel::Unsigned,
            "i32>" => Texel::Signed,
            _ => Texel::Color,
        };
        if declared.has_attributes {
            return refuse("the renderer binds a picture; leave out `@group` and `@binding`");
        } else if pictures.len() == Shader::MAX_PICTURES {
            return refuse("a shader may have six pictures; put some in the layers of one");
        }
        let (name, span) = (declared.name.text.into(), declared.keyword.at..last.end());
        pictures.push(PictureSlot { name, ty, shape, texel, span });
    }
    Ok(pictures)
}

fn read_reach(constant: &Declaration) -> Result<f32, Fault> {
    let value = joined(constant.rest.rsplit(|token| token.text == "=").next().unwrap_or_default());
    let number = value.trim_end_matches([';', 'f']).parse().ok().filter(|it: &f32| *it >= 0.0);
    number.ok_or_else(|| {
        (constant.name.at, "write a plain number, as in `const REACH = 0.5;`".into())
    })
}
