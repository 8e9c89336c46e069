//! The built-in functions that work on a constant's bits.

use half::f16;

use super::value::{Kind, Lane, Numbers, Shape, Type};

pub(super) fn bitcast(target: Type, value: &Numbers) -> Option<Numbers> {
    let Type::Numbers(shape, Some(kind)) = target else { return None };
    if shape != value.shape || shape.is_matrix() || [kind, value.kind].contains(&Kind::Bool) {
        return None;
    }
    // An abstract integer is a `u32` only on its way to one.
    let unsigned = || value.convert(Kind::U32).filter(|_| kind == Kind::U32);
    let value = value.convert(value.kind.concrete()).or_else(unsigned)?;
    Numbers::from_fn(kind, shape, |index| {
        let bits = match value.lanes[index] {
            Lane::Int(int) => int as u32,
            Lane::Float(float) if float.is_finite() => (float as f32).to_bits(),
            Lane::Float(_) => return None,
        };
        let float = Lane::Float(f32::from_bits(bits).into());
        Some(if kind == Kind::F32 { float } else { Lane::Int(bits.into()) })
    })
}

/// How one component is stored in a packed word.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Half,
    Normalized,
    Wrapped,
    Clamped,
}

/// `quantizeToF16`, and every `pack` and `unpack`.
pub(super) fn call(name: &str, value: &Numbers) -> Option<Numbers> {
    let to_half = |x: f64| (x.abs() <= f16::MAX.to_f64()).then(|| f16::from_f64(x));
    if name == "quantizeToF16" {
        let value = value.convert(Kind::F32).filter(|it| !it.shape.is_matrix())?;
        let lanes = value.lanes.iter().map(|it| to_half(it.float()).map_or(f64::NAN, f16::to_f64));
        return Some(Numbers::floats(Kind::F32, value.shape, lanes));
    }
    let (prefix, format) = name.split_once("pack")?;
    let (kind, encoding) = match format {
        "2x16float" => (Kind::F32, Encoding::Half),
        "4xI8" => (Kind::I32, Encoding::Wrapped),
        "4xU8" => (Kind::U32, Encoding::Wrapped),
        "4xI8Clamp" => (Kind::I32, Encoding::Clamped),
        "4xU8Clamp" => (Kind::U32, Encoding::Clamped),
        _ => (Kind::F32, Encoding::Normalized),
    };
    let count = if format.starts_with('2') { 2 } else { 4 };
    let bits = 32 / count;
    let mask = (1_i64 << bits) - 1;
    let is_signed = kind == Kind::I32 || format.ends_with("snorm");
    let (low, high) = if is_signed { (!(mask >> 1), mask >> 1) } else { (0, mask) };

    if prefix == "un" {
        let word = value.convert(Kind::U32).filter(|it| it.shape == Shape::Scalar)?.lane(0).int();
        return Numbers::from_fn(kind, Shape::Vector(count), |index| {
            let field = (word >> (index * bits)) & mask;
            let field = if field > high { field - mask - 1 } else { field };
            Some(match encoding {
                Encoding::Half => Lane::Float(f16::from_bits(field as u16).to_f64()),
                Encoding::Normalized => Lane::Float((field as f64 / high as f64).max(-1.0)),
                Encoding::Wrapped | Encoding::Clamped => Lane::Int(field),
            })
        });
    }
    let value = value.convert(kind).filter(|it| it.shape == Shape::Vector(count))?;
    let word = value.lanes.iter().rev().try_fold(0, |word, lane| {
        let field = match encoding {
            _ if !lane.float().is_finite() => return None,
            Encoding::Half => to_half(lane.float())?.to_bits().into(),
            Encoding::Normalized => {
                let unit = lane.float().clamp(low.signum() as f64, 1.0);
                (unit * high as f64 + 0.5).floor() as i64
            }
            Encoding::Wrapped => lane.int(),
            Encoding::Clamped => lane.int().clamp(low, high),
        };
        Some(word << bits | field & mask)
    });
    Some(match word {
        Some(word) => Numbers::new(Kind::U32, Shape::Scalar, [Lane::Int(word)]),
        None => Numbers::floats(Kind::F32, Shape::Scalar, [f64::NAN]),
    })
}
