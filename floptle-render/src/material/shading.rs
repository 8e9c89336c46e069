//! A shader, with values for its parameters.

use glam::{Vec2, Vec3, Vec4};

use super::Shader;
use super::reflect::{PARAM_TYPES, Param};
use crate::{Color, TextureHandle};

/// A shader, with values for its parameters and pictures. A material, a sprite, an emitter, the
/// sky and each screen effect can have one.
#[derive(Clone, Debug, PartialEq)]
pub struct Shading {
    shader: Shader,
    rows: Vec<Vec4>,
    /// A bit for each row that has been set.
    given: [u32; 4],
    pub(crate) pictures: Vec<Option<TextureHandle>>,
}

/// What a parameter is set to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParamValue {
    /// For an `f32`, `i32`, `u32` or `bool`.
    Number(f32),
    /// For a vector, which takes as many of its numbers as it has room for.
    Vector(Vec4),
    /// For the first items of an array, or for the numbers of a vector.
    List(Vec<ParamValue>),
    /// For a picture.
    Texture(TextureHandle),
}

macro_rules! param_values {
    ($($type:ty: $given:ident => $value:expr;)*) => {$(
        impl From<$type> for ParamValue {
            #[inline]
            fn from($given: $type) -> Self {
                $value
            }
        }
    )*};
}

param_values! {
    f32: it => Self::Number(it);
    bool: it => Self::Number(it.into());
    Vec2: it => Self::Vector(it.extend(0.0).extend(1.0));
    Vec3: it => Self::Vector(it.extend(1.0));
    Vec4: it => Self::Vector(it);
    Color: it => Self::Vector(it.to_array().into());
    TextureHandle: it => Self::Texture(it);
    &TextureHandle: it => Self::Texture(it.clone());
}

impl<T: Into<ParamValue>, const N: usize> From<[T; N]> for ParamValue {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}

impl ParamValue {
    /// Its numbers and whether they are a vector, unless it is more than one row.
    #[inline]
    pub(crate) fn row(&self) -> Option<(Vec4, bool)> {
        match self {
            Self::Number(number) => Some((Vec4::splat(*number), false)),
            Self::Vector(vector) => Some((*vector, true)),
            Self::List(items) => Self::vector_of(items).map(|vector| (vector, true)),
            Self::Texture(_) => None,
        }
    }

    fn vector_of(items: &[Self]) -> Option<Vec4> {
        let mut vector = Vec4::W;
        for (at, item) in items.iter().enumerate() {
            let Self::Number(number) = item else { return None };
            *vector.as_mut().get_mut(at)? = *number;
        }
        (items.len() > 1).then_some(vector)
    }
}

/// Why a parameter cannot be set.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ParamError {
    /// The name that was given.
    pub name: String,
    /// What is wrong, with the shader's name and the cure.
    pub message: String,
}

impl ParamError {
    pub(crate) fn new(name: &str, message: String) -> Self {
        Self { name: name.into(), message }
    }

    pub(crate) fn no_shader(name: &str) -> Self {
        Self::new(name, format!("there is no shader to take `{name}`; give the material one"))
    }
}

impl Shading {
    /// A shader whose parameters are its `DEFAULTS`, or else zero, and whose pictures are white.
    pub fn new(shader: &Shader) -> Self {
        let interface = &shader.0.interface;
        let (rows, pictures) =
            (vec![Vec4::ZERO; interface.rows()], vec![None; interface.pictures.len()]);
        Self { shader: shader.clone(), rows, given: [0; 4], pictures }
    }

    /// Its shader.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// Sets a field of the shader's `Params`, or one of its pictures.
    ///
    /// # Errors
    /// If it has none of that name, or the value is of another kind. Nothing then changes.
    pub fn set(&mut self, name: &str, value: impl Into<ParamValue>) -> Result<(), ParamError> {
        self.set_value(name, &value.into())
    }

    /// The same, for building one in an expression.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn with(mut self, name: &str, value: impl Into<ParamValue>) -> Result<Self, ParamError> {
        self.set(name, value).map(|()| self)
    }

    fn set_value(&mut self, name: &str, value: &ParamValue) -> Result<(), ParamError> {
        let shader = self.shader.clone();
        if let Some(at) = shader.0.interface.pictures.iter().position(|it| it.name == name) {
            let ParamValue::Texture(texture) = value else {
                return Err(shader.misfit(name, "a picture", "a picture"));
            };
            self.pictures[at] = Some(texture.clone());
            return Ok(());
        }
        let param = shader.param(name)?;
        let items = match value {
            ParamValue::List(items) if param.is_array => &items[..],
            one => std::slice::from_ref(one),
        };
        let row = |item: &ParamValue| item.row().filter(|it| it.1 == param.is_vector());
        if items.len() > param.rows.len() || !items.iter().all(|item| row(item).is_some()) {
            return Err(shader.wrong_value(param));
        }
        for (at, (numbers, _)) in param.rows.clone().zip(items.iter().filter_map(row)) {
            self.rows[at] = numbers;
            self.given[at / 32] |= 1 << (at % 32);
        }
        Ok(())
    }

    /// Appends what the shader's uniform buffer holds.
    pub(crate) fn write(&self, bytes: &mut Vec<u8>) {
        let rows = if self.rows.is_empty() { &[Vec4::ZERO] } else { &self.rows[..] };
        bytes.extend_from_slice(bytemuck::cast_slice(rows));
        bytes.extend_from_slice(bytemuck::cast_slice(&self.given));
    }
}

impl Shader {
    /// Whether it has a parameter that is one number or one vector, as an object's own must be.
    pub fn takes_per_object(&self, name: &str) -> bool {
        self.0.interface.params.iter().any(|param| param.name == name && !param.is_array)
    }

    /// Checks that one object can give a parameter a number or a vector of its own.
    pub(crate) fn check_per_object(
        &self,
        name: &str,
        is_vector: Option<bool>,
    ) -> Result<(), ParamError> {
        if self.params().any(|own| own == name) && !self.takes_per_object(name) {
            let message = format!(
                "`{name}` of {} is set for a material, and not for one object",
                self.name()
            );
            return Err(ParamError::new(name, message));
        }
        let param = self.param(name)?;
        if Some(param.is_vector()) == is_vector { Ok(()) } else { Err(self.wrong_value(param)) }
    }

    fn param(&self, name: &str) -> Result<&Param, ParamError> {
        self.0.interface.params.iter().find(|param| param.name == name).ok_or_else(|| {
            let names = self.params().collect::<Vec<_>>().join(", ");
            let cure = match &names[..] {
                "" => "declare it in `struct Params`".into(),
                names => format!("it has {names}"),
            };
            ParamError::new(name, format!("{} has no parameter `{name}`; {cure}", self.name()))
        })
    }

    fn wrong_value(&self, param: &Param) -> ParamError {
        let (ty, count) = (PARAM_TYPES[param.ty], param.rows.len());
        let one = if param.is_vector() { "a vector or a colour" } else { "a number" };
        match param.is_array {
            true => {
                let wanted = format!("a list of up to {count}, each {one}");
                self.misfit(&param.name, &format!("an array of {ty}"), &wanted)
            }
            false => self.misfit(&param.name, &format!("of type {ty}"), one),
        }
    }

    fn misfit(&self, name: &str, what: &str, wanted: &str) -> ParamError {
        ParamError::new(name, format!("`{name}` of {} is {what}; give it {wanted}", self.name()))
    }
}
