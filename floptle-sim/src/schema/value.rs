//! The values that fields hold, and how each Rust type stands for one.

use std::ops::RangeInclusive;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_model::Color;
use glam::{DQuat, DVec3, DVec4};

use crate::suggestion::suggest;
use crate::{Buffer, Error, Hasher};

/// What a field or an attribute holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing, in a field that may be left unset.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// Always finite in a field.
    Number(f64),
    /// Always finite in a field.
    Vector(DVec3),
    /// In sRGB, with its opacity last.
    Color(DVec4),
    /// Of unit length.
    Rotation(DQuat),
    /// Text, or the name of a choice.
    Text(Arc<str>),
    /// A file of the game.
    File(GamePath),
    /// Many numbers.
    Buffer(Box<Buffer>),
    /// Values in order.
    List(Vec<Value>),
    /// Keys and their values: an attribute, or a shader's parameters.
    Table(Vec<(Value, Value)>),
}

/// Which values a field takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// [`Value::Bool`].
    Bool,
    /// [`Value::Number`].
    Number,
    /// [`Value::Number`], with no fraction.
    Whole,
    /// [`Value::Vector`].
    Vector,
    /// [`Value::Color`], opaque.
    Rgb,
    /// [`Value::Color`].
    Rgba,
    /// [`Value::Rotation`].
    Rotation,
    /// [`Value::Text`].
    Text,
    /// [`Value::Text`] that is one of these.
    Choice(&'static [&'static str]),
    /// [`Value::File`] that names a picture.
    Picture,
    /// [`Value::File`] that names a shader.
    Shader,
    /// A model's file.
    Model,
    /// [`Value::Table`], as [`Params`](crate::Params) has it.
    Params,
    /// [`Value::Buffer`].
    Buffer,
    /// The same, which a script may give as a height map's file.
    Heights,
    /// [`Value::List`].
    List(&'static Kind),
    /// [`Value::List`] that is not empty. A script may give one item alone.
    OneOrMore(&'static Kind),
}

impl Kind {
    /// Whether a tween can move it.
    pub fn is_continuous(self) -> bool {
        match self {
            Self::OneOrMore(item) => item.is_continuous(),
            _ => matches!(
                self,
                Self::Number
                    | Self::Vector
                    | Self::Rgb
                    | Self::Rgba
                    | Self::Rotation
                    | Self::Params
            ),
        }
    }

    /// `name` is the field's, and `range` holds for each number in it.
    pub(crate) fn check(
        self,
        name: &str,
        range: &RangeInclusive<f64>,
        value: &Value,
    ) -> Result<(), Error> {
        let fits = match (self, value) {
            (Self::Number | Self::Whole, &Value::Number(number)) => {
                if !range.contains(&number) || (self == Self::Whole && number.fract() != 0.0) {
                    let (whole, (least, most)) = (
                        if self == Self::Whole { "whole " } else { "" },
                        range.clone().into_inner(),
                    );
                    let bounds = if most < f64::MAX {
                        format!(" from {least} to {most}")
                    } else {
                        String::new()
                    };
                    return Err(format!("expected a {whole}number{bounds}, got {number}").into());
                }
                true
            }
            (Self::Choice(names), Value::Text(given)) if !names.contains(&&**given) => {
                let hint = suggest(given, names.iter().copied());
                return Err(format!("there is no {name} `{given}`{hint}").into());
            }
            (Self::List(item) | Self::OneOrMore(item), Value::List(items)) => {
                items.iter().try_for_each(|each| item.check(name, range, each))?;
                !items.is_empty() || matches!(self, Self::List(_))
            }
            (Self::Vector, Value::Vector(vector)) => vector.is_finite(),
            (Self::Rgb, Value::Color(color)) => color.is_finite() && color.w == 1.0,
            (Self::Rgba, Value::Color(color)) => color.is_finite(),
            (Self::Rotation, Value::Rotation(rotation)) => rotation.is_normalized(),
            (Self::Bool, Value::Bool(_))
            | (Self::Buffer | Self::Heights, Value::Buffer(_))
            | (Self::Text | Self::Choice(_), Value::Text(_))
            | (Self::Picture | Self::Shader | Self::Model, Value::File(_)) => true,
            (Self::Params, Value::Table(entries)) => return super::params::check(entries),
            _ => false,
        };
        if fits { Ok(()) } else { Err(format!("expected {}", self.phrase()).into()) }
    }

    /// What it is, as in "a list of vectors".
    pub fn phrase(self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Number => "a number".into(),
            Self::Whole => "a whole number".into(),
            Self::Vector => "a vector".into(),
            Self::Rgb => "a colour with no opacity".into(),
            Self::Rgba => "a colour".into(),
            Self::Rotation => "a rotation".into(),
            Self::Text => "a string".into(),
            Self::Choice(names) => format!("one of {}", names.join(", ")),
            Self::Picture => "a picture's file".into(),
            Self::Shader => "a shader's file".into(),
            Self::Model => "a model's file".into(),
            Self::Buffer => "a buffer".into(),
            Self::Heights => "a height map's file, or a buffer".into(),
            Self::Params => "a table of names and values".into(),
            Self::List(item) => format!("a list, each {}", item.phrase()),
            Self::OneOrMore(item) => format!("{}, or a list of at least one", item.phrase()),
        }
    }
}

impl Value {
    /// What lies `share` of the way to `end`, which may be past either.
    pub(crate) fn toward(&self, end: &Self, share: f64) -> Self {
        match (self, end) {
            _ if share == 1.0 => end.clone(),
            (Self::Number(a), Self::Number(b)) => Self::Number(a + (b - a) * share),
            (Self::Vector(a), Self::Vector(b)) => Self::Vector(a.lerp(*b, share)),
            (Self::Color(a), Self::Color(b)) => {
                let color = (*a + (*b - *a) * share).max(DVec4::ZERO);
                Self::Color(color.with_w(color.w.min(1.0)))
            }
            (Self::Rotation(a), Self::Rotation(b)) => {
                Self::Rotation(a.slerp(*b, share).normalize())
            }
            (Self::Table(a), Self::Table(b)) => {
                let from = |key: &Self| a.iter().find(|it| it.0 == *key).map(|it| &it.1);
                let entry = |(key, to): &(Self, Self)| {
                    (key.clone(), from(key).unwrap_or(to).toward(to, share))
                };
                Self::Table(b.iter().map(entry).collect())
            }
            // The shorter list is stretched to the longer.
            (Self::List(a), Self::List(b)) if !a.is_empty() && !b.is_empty() => {
                let count = a.len().max(b.len());
                let item =
                    |at: usize| a[at * a.len() / count].toward(&b[at * b.len() / count], share);
                Self::List((0..count).map(item).collect())
            }
            _ => end.clone(),
        }
    }

    /// Takes it into a hash.
    #[expect(clippy::should_implement_trait, reason = "the digest is the same on every platform")]
    pub fn hash(&self, hasher: &mut Hasher) {
        match self {
            Self::Nil => hasher.count(0),
            Self::Bool(value) => hasher.count(1 + u64::from(*value)),
            Self::Number(number) => hasher.numbers([3.0, *number]),
            Self::Vector(vector) => hasher.numbers([4.0, vector.x, vector.y, vector.z]),
            Self::Color(color) => hasher.numbers([5.0].into_iter().chain(color.to_array())),
            Self::Rotation(turn) => hasher.numbers([6.0].into_iter().chain(turn.to_array())),
            Self::Text(text) => hasher.text(text),
            Self::File(path) => hasher.text(path.as_str()),
            Self::Buffer(buffer) => hasher.count(buffer.digest()),
            Self::List(items) => {
                hasher.numbers([7.0, items.len() as f64]);
                items.iter().for_each(|item| item.hash(hasher));
            }
            Self::Table(entries) => {
                hasher.numbers([8.0, entries.len() as f64]);
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| it.hash(hasher));
            }
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A type that a component's field may have.
pub trait FieldType: Sized {
    /// The values that stand for it.
    const KIND: Kind;
    /// Whether [`Value::Nil`] does too.
    const IS_OPTIONAL: bool = false;

    /// As a value.
    fn to_value(&self) -> Value;
    /// `None` if the value is of another kind.
    fn from_value(value: Value) -> Option<Self>;
}

/// An opaque colour, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rgb(pub DVec3);

/// A colour in sRGB, with its opacity last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rgba(pub DVec4);

impl Rgba {
    /// Opaque white.
    pub const WHITE: Self = Self(DVec4::ONE);

    /// As the renderer takes it.
    pub fn to_linear(self) -> Color {
        let [r, g, b, a] = self.0.as_vec4().to_array();
        Color::srgb(r, g, b).with_alpha(a)
    }
}

/// A shader's file.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderFile(pub GamePath);

/// A model's file.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile(pub GamePath);

/// A list that is not empty.
#[derive(Clone, Debug, PartialEq)]
pub struct OneOrMore<T>(pub Vec<T>);

macro_rules! field_types {
    ($($type:ty: $kind:ident, $variant:ident, $own:ident => $to:expr, $from:expr;)*) => {$(
        impl FieldType for $type {
            const KIND: Kind = Kind::$kind;

            fn to_value(&self) -> Value {
                let $own = self;
                Value::$variant($to)
            }

            fn from_value(value: Value) -> Option<Self> {
                let Value::$variant($own) = value else { return None };
                Some($from)
            }
        }
    )*};
}

field_types! {
    bool: Bool, Bool, it => *it, it;
    f64: Number, Number, it => *it, it;
    u32: Whole, Number, it => f64::from(*it), it as u32;
    DVec3: Vector, Vector, it => *it, it;
    DQuat: Rotation, Rotation, it => *it, it;
    Rgb: Rgb, Color, it => it.0.extend(1.0), Rgb(it.truncate());
    Rgba: Rgba, Color, it => it.0, Rgba(it);
    Arc<str>: Text, Text, it => it.clone(), it;
    GamePath: Picture, File, it => it.clone(), it;
    ShaderFile: Shader, File, it => it.0.clone(), ShaderFile(it);
    ModelFile: Model, File, it => it.0.clone(), ModelFile(it);
}

impl<T: FieldType> FieldType for Option<T> {
    const KIND: Kind = T::KIND;
    const IS_OPTIONAL: bool = true;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::to_value)
    }

    fn from_value(value: Value) -> Option<Self> {
        Some(T::from_value(value))
    }
}

impl<T: FieldType> FieldType for Vec<T> {
    const KIND: Kind = Kind::List(&T::KIND);

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.into_iter().map(T::from_value).collect()
    }
}

impl<T: FieldType> FieldType for OneOrMore<T> {
    const KIND: Kind = Kind::OneOrMore(&T::KIND);

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: Value) -> Option<Self> {
        Vec::from_value(value).filter(|items| !items.is_empty()).map(Self)
    }
}
