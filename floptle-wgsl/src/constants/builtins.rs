//! Built-in functions of constants. Outside its domain a function gives a value that is not finite.

use super::value::{Kind, Lane, Numbers, Shape, Value};
use super::{integers, operators, packing};

/// Whether naga cannot evaluate `name`, and so must be given its result.
pub(super) fn naga_lacks(name: &str) -> bool {
    matches!(name, "bitcast" | "determinant" | "ldexp" | "mix" | "quantizeToF16" | "smoothstep")
        || name == "transpose"
        || name.starts_with("pack")
        || name.starts_with("unpack")
}

pub(super) fn is_derivative(name: &str) -> bool {
    name.starts_with("dpd") || name.starts_with("fwidth")
}

pub(super) fn call(name: &str, arguments: &[&Numbers]) -> Value {
    match (name, arguments) {
        ("modf" | "frexp", [value]) => split(name, value).unwrap_or(Value::Unknown),
        ("ldexp", [value, exponent]) => ldexp(value, exponent).into(),
        ("transpose" | "determinant", [matrix]) => of_matrix(name, matrix).into(),
        ("dot", [a, b]) => operators::dot(a, b).into(),
        ("dot4I8Packed" | "dot4U8Packed", [a, b]) => integers::packed_dot(name, a, b).into(),
        _ if integers::is_bit_function(name) => integers::bit_function(name, arguments).into(),
        ("select", [no, yes, condition]) => select(no, yes, condition).into(),
        ("all" | "any", [flags]) if flags.kind == Kind::Bool => {
            let lanes = flags.lanes.iter().map(|lane| lane.int());
            let result = if name == "all" { lanes.min() } else { lanes.max() };
            Value::Numbers(Numbers::new(Kind::Bool, Shape::Scalar, result.map(Lane::Int)))
        }
        (_, [value]) if name.contains("pack") || name == "quantizeToF16" => {
            packing::call(name, value).into()
        }
        _ => numeric(name, arguments).into(),
    }
}

/// The functions whose arguments share one type, which is a scalar or a vector.
fn numeric(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    let takes_integers = matches!(name, "abs" | "sign" | "min" | "max" | "clamp");
    let least = if takes_integers { Kind::AbstractInt } else { Kind::AbstractFloat };
    let kind = Kind::common(arguments.iter().map(|it| it.kind).chain([least]))?;
    let shape = arguments.first()?.shape;
    let fits = |(index, it): (usize, &&Numbers)| match (name, index) {
        ("refract", 2) => it.shape == Shape::Scalar,
        ("mix", 2) if it.shape == Shape::Scalar => true,
        _ => it.shape == shape,
    };
    if shape.is_matrix() || !arguments.iter().enumerate().all(fits) {
        return None;
    }
    let arguments: Vec<Numbers> =
        arguments.iter().map(|it| it.convert(kind)).collect::<Option<_>>()?;
    if let Some(too_large) = arguments.iter().find(|it| !it.is_finite()) {
        return Some(too_large.clone());
    }
    if matches!(
        name,
        "cross" | "distance" | "faceForward" | "length" | "normalize" | "reflect" | "refract"
    ) {
        return geometric(name, kind, shape, &arguments);
    }
    Numbers::from_fn(kind, shape, |index| {
        let lanes = arguments.iter().map(|it| it.lane(index));
        if kind.is_float() {
            of_floats(name, kind, &lanes.map(Lane::float).collect::<Vec<_>>()).map(Lane::Float)
        } else {
            of_integers(name, kind, &lanes.map(Lane::int).collect::<Vec<_>>()).map(Lane::Int)
        }
    })
}

fn of_integers(name: &str, kind: Kind, arguments: &[i64]) -> Option<i64> {
    Some(match (name, arguments) {
        ("abs", [x]) => x.wrapping_abs(),
        ("sign", [x]) if kind != Kind::U32 => x.signum(),
        ("min", [a, b]) => *a.min(b),
        ("max", [a, b]) => *a.max(b),
        ("clamp", [x, low, high]) if low <= high => *x.clamp(low, high),
        _ => return None,
    })
}

fn of_floats(name: &str, kind: Kind, arguments: &[f64]) -> Option<f64> {
    // A step that overflows is an error even where the whole would not.
    let round = |value| kind.round(value);
    Some(match (name, arguments) {
        (_, &[x]) => of_one_float(name, x)?,
        ("atan2", &[y, x]) => y.atan2(x),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("pow", &[base, power]) if base > 0.0 || (base == 0.0 && power > 0.0) => base.powf(power),
        ("step", &[edge, x]) => (edge <= x).into(),
        ("clamp", &[x, low, high]) if low <= high => x.clamp(low, high),
        ("fma", &[a, b, c]) => round(a * b) + c,
        ("mix", &[a, b, t]) => round(a * round(1.0 - t)) + round(b * t),
        ("smoothstep", &[low, high, x]) => {
            let width = round(high - low);
            let t = round(round(x - low) / width);
            let eased = |t: f64| t * t * (3.0 - 2.0 * t);
            if t.is_finite() && width.is_finite() { eased(t.clamp(0.0, 1.0)) } else { f64::NAN }
        }
        _ => return None,
    })
}

fn of_one_float(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "abs" => x.abs(),
        "acos" => x.acos(),
        "acosh" => x.acosh(),
        "asin" => x.asin(),
        "asinh" => x.asinh(),
        "atan" => x.atan(),
        "atanh" => x.atanh(),
        "ceil" => x.ceil(),
        "cos" => x.cos(),
        "cosh" => x.cosh(),
        "degrees" => x.to_degrees(),
        "exp" => x.exp(),
        "exp2" => x.exp2(),
        "floor" => x.floor(),
        "fract" => x - x.floor(),
        "inverseSqrt" => x.sqrt().recip(),
        "log" => x.ln(),
        "log2" => x.log2(),
        "radians" => x.to_radians(),
        "round" => x.round_ties_even(),
        "saturate" => x.clamp(0.0, 1.0),
        "sign" if x == 0.0 => 0.0,
        "sign" => x.signum(),
        "sin" => x.sin(),
        "sinh" => x.sinh(),
        "sqrt" => x.sqrt(),
        "tan" => x.tan(),
        "tanh" => x.tanh(),
        "trunc" => x.trunc(),
        _ => return None,
    })
}

fn geometric(name: &str, kind: Kind, shape: Shape, arguments: &[Numbers]) -> Option<Numbers> {
    let floats = |it: &Numbers| it.lanes.iter().map(|lane| lane.float()).collect::<Vec<_>>();
    let dot = |a: &[f64], b: &[f64]| kind.round(a.iter().zip(b).map(|(a, b)| a * b).sum());
    let length = |v: &[f64]| if let [x] = v { x.abs() } else { dot(v, v).sqrt() };
    let scalar = |value| Numbers::floats(kind, Shape::Scalar, [value]);
    let blend = |s: f64, a: &[f64], t: f64, b: &[f64]| {
        Numbers::floats(
            kind,
            shape,
            a.iter().zip(b).map(|(a, b)| kind.round(s * a) + kind.round(t * b)),
        )
    };
    Some(match (name, &arguments.iter().map(floats).collect::<Vec<_>>()[..], shape) {
        ("length", [v], _) => scalar(length(v)),
        ("distance", [a, b], _) => {
            scalar(length(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>()))
        }
        ("normalize", [v], Shape::Vector(_)) if length(v).is_infinite() => scalar(f64::NAN),
        ("normalize", [v], Shape::Vector(_)) => {
            Numbers::floats(kind, shape, v.iter().map(|x| x / length(v)))
        }
        ("faceForward", [v, a, b], Shape::Vector(_)) => {
            blend(if dot(a, b) < 0.0 { 1.0 } else { -1.0 }, v, 0.0, v)
        }
        ("reflect", [ray, normal], Shape::Vector(_)) => {
            blend(1.0, ray, -2.0 * dot(ray, normal), normal)
        }
        ("refract", [ray, normal, ratio], Shape::Vector(_)) => {
            let (ratio, cosine) = (ratio[0], dot(ray, normal));
            let squared = kind.round(1.0 - ratio * ratio * (1.0 - cosine * cosine));
            match squared < 0.0 {
                true => blend(0.0, ray, 0.0, normal),
                false => blend(ratio, ray, -(ratio * cosine + squared.sqrt()), normal),
            }
        }
        ("cross", [a, b], Shape::Vector(3)) => {
            let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
            Numbers::floats(kind, shape, lanes)
        }
        _ => return None,
    })
}

fn select(no: &Numbers, yes: &Numbers, condition: &Numbers) -> Option<Numbers> {
    let kind = Kind::common([no.kind, yes.kind])?;
    let (choices, shape) = ([no.convert(kind)?, yes.convert(kind)?], no.shape);
    let fits = condition.kind == Kind::Bool && [Shape::Scalar, shape].contains(&condition.shape);
    let pick = |index| choices[condition.lane(index).int() as usize].lane(index);
    (fits && yes.shape == shape && !shape.is_matrix())
        .then(|| Numbers::new(kind, shape, (0..shape.len()).map(pick)))
}

fn as_floats(value: &Numbers) -> Option<Numbers> {
    let kind = Kind::common([value.kind, Kind::AbstractFloat])?;
    value.convert(kind).filter(|it| !it.shape.is_matrix())
}

fn ldexp(value: &Numbers, exponent: &Numbers) -> Option<Numbers> {
    let value = as_floats(value).filter(|it| it.shape == exponent.shape)?;
    let kind = match exponent.kind {
        Kind::AbstractInt => value.kind,
        Kind::I32 => Kind::F32,
        _ => return None,
    };
    let largest = if kind == Kind::F32 { f32::MAX_EXP } else { f64::MAX_EXP };
    Numbers::from_fn(kind, value.shape, |index| {
        let power = exponent.lane(index).float();
        let is_in_range = (i32::MIN.into()..=largest.into()).contains(&power);
        let scale = if is_in_range { (power - 1.0).exp2() } else { f64::NAN };
        Some(Lane::Float(kind.round(value.lane(index).float()) * scale * 2.0))
    })
}

fn split(name: &str, value: &Numbers) -> Option<Value> {
    let Numbers { kind, shape, lanes } = as_floats(value)?;
    let each = |kind, part: &dyn Fn(f64) -> f64| {
        Numbers::floats(kind, shape, lanes.iter().map(|lane| part(lane.float())))
    };
    let exponent = |x: f64| if x == 0.0 { 0.0 } else { x.abs().log2().floor() + 1.0 };
    let parts = if name == "modf" {
        (each(kind, &f64::fract), "whole", each(kind, &f64::trunc))
    } else {
        let whole = if kind == Kind::F32 { Kind::I32 } else { Kind::AbstractInt };
        (each(kind, &|x| x / exponent(x).exp2()), "exp", each(whole, &exponent))
    };
    Some(Value::Split(parts.into()))
}

fn of_matrix(name: &str, matrix: &Numbers) -> Option<Numbers> {
    let Shape::Matrix { columns, rows } = matrix.shape else { return None };
    if name == "transpose" {
        let shape = Shape::Matrix { columns: rows, rows: columns };
        let lane = |index| Some(matrix.lane(index % columns * rows + index / columns));
        return Numbers::from_fn(matrix.kind, shape, lane);
    }
    let all_rows: Vec<usize> = (0..rows).collect();
    (columns == rows)
        .then(|| Numbers::floats(matrix.kind, Shape::Scalar, [minor(matrix, &all_rows)]))
}

/// The determinant of `rows` of a square matrix, and as many of its last columns.
fn minor(matrix: &Numbers, rows: &[usize]) -> f64 {
    let size = matrix.lanes.len().isqrt();
    let term = |(position, &row): (usize, &usize)| {
        let others: Vec<usize> = rows.iter().copied().filter(|&other| other != row).collect();
        let sign = if position % 2 == 0 { 1.0 } else { -1.0 };
        let cell = matrix.lane((size - rows.len()) * size + row).float();
        matrix.kind.round(sign * cell * minor(matrix, &others))
    };
    if rows.is_empty() { 1.0 } else { rows.iter().enumerate().map(term).sum() }
}
