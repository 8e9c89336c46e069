//! The values and types of constant expressions.

use std::fmt;
use std::rc::Rc;

use crate::syntax::{DeclId, Literal};

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    AbstractInt,
    I32,
    U32,
    AbstractFloat,
    F32,
}

impl Kind {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32)
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    /// The type that a value takes when nothing else decides.
    pub(super) fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            concrete => concrete,
        }
    }

    /// Whether a value becomes a `target` without being asked to.
    fn converts_to(self, target: Self) -> bool {
        match self {
            Self::AbstractInt => target != Self::Bool,
            Self::AbstractFloat => target.is_float(),
            _ => self == target,
        }
    }

    /// The one among `kinds` to which all the others convert.
    pub(super) fn common(kinds: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut kinds = kinds.into_iter();
        let first = kinds.next()?;
        kinds
            .try_fold(first, |a, b| a.converts_to(b).then_some(b).or(b.converts_to(a).then_some(a)))
    }

    /// Rounds to this type's precision. Whatever is out of its range becomes infinite.
    pub(super) fn round(self, value: f64) -> f64 {
        match self {
            Self::F32 if value.abs() > f32::MAX.into() => f64::INFINITY,
            Self::F32 => (value as f32).into(),
            _ => value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar,
    Vector(usize),
    Matrix { columns: usize, rows: usize },
}

impl Shape {
    pub(super) fn len(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(size) => size,
            Self::Matrix { columns, rows } => columns * rows,
        }
    }

    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix { .. })
    }
}

/// One component. A `bool` is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Lane {
    Int(i64),
    Float(f64),
}

impl Lane {
    pub(super) fn int(self) -> i64 {
        match self {
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    pub(super) fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

/// A scalar, a vector, or a matrix column by column.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Numbers {
    pub kind: Kind,
    pub shape: Shape,
    pub lanes: Vec<Lane>,
}

impl Numbers {
    /// Fits each lane to `kind`: concrete integers wrap and floats round.
    pub(super) fn new(kind: Kind, shape: Shape, lanes: impl IntoIterator<Item = Lane>) -> Self {
        let fit = |lane: Lane| match kind {
            Kind::Bool => Lane::Int((lane.float() != 0.0).into()),
            Kind::AbstractInt => Lane::Int(lane.int()),
            Kind::I32 => Lane::Int((lane.int() as i32).into()),
            Kind::U32 => Lane::Int((lane.int() as u32).into()),
            Kind::AbstractFloat | Kind::F32 => Lane::Float(kind.round(lane.float())),
        };
        Self { kind, shape, lanes: lanes.into_iter().map(fit).collect() }
    }

    pub(super) fn floats(kind: Kind, shape: Shape, lanes: impl IntoIterator<Item = f64>) -> Self {
        Self::new(kind, shape, lanes.into_iter().map(Lane::Float))
    }

    /// Makes each lane from its index, and fails if any lane does.
    pub(super) fn from_fn(
        kind: Kind,
        shape: Shape,
        lane: impl FnMut(usize) -> Option<Lane>,
    ) -> Option<Self> {
        let numbers = Self::new(kind, shape, (0..shape.len()).map_while(lane));
        (numbers.lanes.len() == shape.len()).then_some(numbers)
    }

    /// The lane at `index`, a scalar standing for all of them.
    pub(super) fn lane(&self, index: usize) -> Lane {
        self.lanes[if self.shape == Shape::Scalar { 0 } else { index }]
    }

    /// The conversion that happens unasked, which cannot change an integer's value.
    pub(super) fn convert(&self, kind: Kind) -> Option<Self> {
        let converted = Self::new(kind, self.shape, self.lanes.iter().copied());
        let is_exact = kind.is_float() || converted.lanes == self.lanes;
        (self.kind.converts_to(kind) && is_exact).then_some(converted)
    }

    pub(super) fn is_finite(&self) -> bool {
        self.lanes.iter().all(|lane| lane.float().is_finite())
    }
}

impl From<Literal> for Numbers {
    fn from(literal: Literal) -> Self {
        let (kind, lane) = match literal {
            Literal::Bool(value) => (Kind::Bool, Lane::Int(value.into())),
            Literal::AbstractInt(value) => (Kind::AbstractInt, Lane::Int(value)),
            Literal::I32(value) => (Kind::I32, Lane::Int(value.into())),
            Literal::U32(value) => (Kind::U32, Lane::Int(value.into())),
            Literal::AbstractFloat(value) => (Kind::AbstractFloat, Lane::Float(value)),
            Literal::F32(value) => (Kind::F32, Lane::Float(value)),
        };
        Self::new(kind, Shape::Scalar, [lane])
    }
}

/// WGSL for the same value and type.
impl fmt::Display for Numbers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.shape {
            Shape::Scalar => write!(out, "(")?,
            Shape::Vector(size) => write!(out, "vec{size}(")?,
            Shape::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}(")?,
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            match self.kind {
                Kind::Bool => write!(out, "{}", lane.int() != 0),
                Kind::AbstractInt => write!(out, "{}", lane.int()),
                Kind::I32 if lane.int() == i64::from(i32::MIN) => write!(out, "~{}i", i32::MAX),
                Kind::I32 => write!(out, "{}i", lane.int()),
                Kind::U32 => write!(out, "{}u", lane.int()),
                Kind::AbstractFloat => write!(out, "{:?}", lane.float()),
                Kind::F32 => write!(out, "{:?}f", lane.float()),
            }?;
        }
        write!(out, ")")
    }
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// Ill-typed, or not worked out here. Either way naga has the last word.
    Unknown,
    Numbers(Numbers),
    Array(Rc<[Value]>),
    /// A struct's declaration, and its members, of which the zero value lists none.
    Struct(DeclId, Rc<[Value]>),
    /// What `modf` and `frexp` return: `fract`, and a second member with its name.
    Split(Rc<(Numbers, &'static str, Numbers)>),
}

impl Value {
    pub(super) fn numbers(&self) -> Option<&Numbers> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// The scalar type at the bottom of any arrays.
    pub(super) fn kind(&self) -> Option<Kind> {
        match self {
            Self::Array(items) => items.first()?.kind(),
            other => other.numbers().map(|numbers| numbers.kind),
        }
    }

    /// Converts to a type whose scalars are `kind`. Types with no one kind never convert.
    pub(super) fn convert(&self, kind: Option<Kind>) -> Self {
        match (self, kind) {
            (Self::Numbers(numbers), Some(kind)) => numbers.convert(kind).into(),
            (Self::Array(items), Some(_)) if kind != self.kind() => {
                Self::Array(items.iter().map(|item| item.convert(kind)).collect())
            }
            (Self::Numbers(_), None) => Self::Unknown,
            _ => self.clone(),
        }
    }

    /// Whether `test` holds for any numbers in this value.
    pub(super) fn any(&self, test: &impl Fn(&Numbers) -> bool) -> bool {
        match self {
            Self::Unknown => false,
            Self::Numbers(numbers) => test(numbers),
            Self::Array(items) | Self::Struct(_, items) => items.iter().any(|it| it.any(test)),
            Self::Split(parts) => test(&parts.0) || test(&parts.2),
        }
    }
}

impl From<Option<Numbers>> for Value {
    fn from(numbers: Option<Numbers>) -> Self {
        numbers.map_or(Self::Unknown, Self::Numbers)
    }
}

/// As much of a type as evaluation needs. A kind of `None` is inferred, or is not one kind.
#[derive(Clone, Copy, Debug)]
pub(super) enum Type {
    Numbers(Shape, Option<Kind>),
    Array(Option<Kind>),
    Struct(DeclId),
}

impl Type {
    /// The predeclared type called `name`, given its first template argument.
    pub(super) fn named(name: &str, element: Option<Self>) -> Option<Self> {
        let size = |digit: &u8| usize::from(digit - b'0');
        let (shape, suffix) = match name.as_bytes() {
            b"array" => return Some(Self::Array(element.and_then(Self::kind))),
            b"bool" => return Some(Self::Numbers(Shape::Scalar, Some(Kind::Bool))),
            [suffix, b'3', b'2'] => (Shape::Scalar, Some(suffix)),
            [b'v', b'e', b'c', n @ b'2'..=b'4', rest @ ..] => {
                (Shape::Vector(size(n)), rest.first())
            }
            [b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4', rest @ ..] => {
                (Shape::Matrix { columns: size(c), rows: size(r) }, rest.first())
            }
            _ => return None,
        };
        let kind = match (suffix, element) {
            (Some(b'f'), None) => Some(Kind::F32),
            (Some(b'i'), None) => Some(Kind::I32),
            (Some(b'u'), None) => Some(Kind::U32),
            (None, Some(Self::Numbers(Shape::Scalar, kind))) => kind,
            (None, None) => None,
            _ => return None,
        };
        Some(Self::Numbers(shape, kind))
    }

    pub(super) fn kind(self) -> Option<Kind> {
        match self {
            Self::Numbers(_, kind) | Self::Array(kind) => kind,
            Self::Struct(_) => None,
        }
    }
}
