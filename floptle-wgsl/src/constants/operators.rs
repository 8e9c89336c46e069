//! Operators, constructors and swizzles. `None` means ill-typed, or a fault that naga reports.

use naga::BinaryOperator as Op;

use super::value::{Kind, Lane, Numbers, Shape};

pub(super) fn unary(operator: &str, operand: &Numbers) -> Option<Numbers> {
    let Numbers { kind, shape, lanes } = operand;
    Numbers::from_fn(*kind, *shape, |index| match (operator, lanes[index]) {
        _ if shape.is_matrix() => None,
        ("-", Lane::Float(value)) => Some(Lane::Float(-value)),
        ("-", Lane::Int(value)) if kind.concrete() == Kind::I32 => {
            value.checked_neg().map(Lane::Int)
        }
        ("~", Lane::Int(value)) if kind.is_integer() => Some(Lane::Int(!value)),
        ("!", Lane::Int(value)) if *kind == Kind::Bool => Some(Lane::Int(1 - value)),
        _ => None,
    })
}

pub(super) fn binary(op: Op, left: &Numbers, right: &Numbers) -> Option<Numbers> {
    if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
        return shift(op, left, &right.convert(Kind::U32)?);
    }
    let kind = Kind::common([left.kind, right.kind])?;
    let (left, right) = (left.convert(kind)?, right.convert(kind)?);
    if !(left.is_finite() && right.is_finite()) {
        return Some(if left.is_finite() { right } else { left });
    }
    let is_arithmetic =
        matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo);
    let shape = match (left.shape, right.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) if op == Op::Multiply => shape,
        (a, b) if a.is_matrix() || b.is_matrix() => match op {
            Op::Multiply => return product(&left, &right),
            Op::Add | Op::Subtract if a == b => a,
            _ => return None,
        },
        (Shape::Scalar, shape) | (shape, Shape::Scalar) if is_arithmetic => shape,
        (a, b) if a == b => a,
        _ => return None,
    };
    let pair = |index| (left.lane(index), right.lane(index));
    let compare = |holds: fn(&Lane, &Lane) -> bool| {
        let lanes = (0..shape.len()).map(pair).map(|(a, b)| Lane::Int(holds(&a, &b).into()));
        Some(Numbers::new(Kind::Bool, shape, lanes))
    };
    let is_bool = kind == Kind::Bool;
    match op {
        Op::Equal => compare(Lane::eq),
        Op::NotEqual => compare(Lane::ne),
        Op::Less if !is_bool => compare(Lane::lt),
        Op::LessEqual if !is_bool => compare(Lane::le),
        Op::Greater if !is_bool => compare(Lane::gt),
        Op::GreaterEqual if !is_bool => compare(Lane::ge),
        Op::LogicalAnd | Op::LogicalOr if !is_bool || shape != Shape::Scalar => None,
        Op::ExclusiveOr if is_bool => None,
        _ if is_bool && is_arithmetic => None,
        _ => Numbers::from_fn(kind, shape, |index| match pair(index) {
            (Lane::Int(a), Lane::Int(b)) => integer(op, kind, a, b).map(Lane::Int),
            (a, b) => float(op, kind, a.float(), b.float()).map(Lane::Float),
        }),
    }
}

fn integer(op: Op, kind: Kind, a: i64, b: i64) -> Option<i64> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        Op::Multiply if kind == Kind::AbstractInt => a.checked_mul(b),
        Op::Multiply => Some(a.wrapping_mul(b)),
        Op::Divide | Op::Modulo if (kind, a, b) == (Kind::I32, i32::MIN.into(), -1) => None,
        Op::Divide => a.checked_div(b),
        Op::Modulo => a.checked_rem(b),
        Op::And | Op::LogicalAnd => Some(a & b),
        Op::InclusiveOr | Op::LogicalOr => Some(a | b),
        Op::ExclusiveOr => Some(a ^ b),
        _ => None,
    }
}

fn float(op: Op, kind: Kind, a: f64, b: f64) -> Option<f64> {
    match op {
        Op::Add => Some(a + b),
        Op::Subtract => Some(a - b),
        Op::Multiply => Some(a * b),
        Op::Divide => Some(a / b),
        Op::Modulo => Some(a - b * kind.round(a / b).trunc()),
        _ => None,
    }
}

fn shift(op: Op, value: &Numbers, by: &Numbers) -> Option<Numbers> {
    if !value.kind.is_integer() || value.shape != by.shape {
        return None;
    }
    let width = if value.kind == Kind::AbstractInt { 64 } else { 32 };
    let lanes = (0..value.shape.len()).map(|index| {
        let (value, by) = (i128::from(value.lane(index).int()), by.lane(index).int());
        let shifted =
            (by < width).then(|| if op == Op::ShiftLeft { value << by } else { value >> by });
        shifted?.try_into().ok().map(Lane::Int)
    });
    let lanes: Vec<Lane> = lanes.collect::<Option<_>>()?;
    Numbers { kind: Kind::AbstractInt, shape: value.shape, lanes }.convert(value.kind)
}

/// A product of two matrices, or of a matrix and a vector.
fn product(left: &Numbers, right: &Numbers) -> Option<Numbers> {
    let (rows, inner) = match left.shape {
        Shape::Matrix { columns, rows } => (rows, columns),
        row => (1, row.len()),
    };
    let (right_rows, columns) = match right.shape {
        Shape::Matrix { columns, rows } => (rows, columns),
        column => (column.len(), 1),
    };
    let is_vector = rows == 1 || columns == 1;
    let shape =
        if is_vector { Shape::Vector(rows * columns) } else { Shape::Matrix { columns, rows } };
    let cell = |index: usize| {
        let (column, row) = (index / rows, index % rows);
        let term = |k| left.lane(k * rows + row).float() * right.lane(column * inner + k).float();
        (0..inner).map(|k| left.kind.round(term(k))).sum()
    };
    (inner == right_rows).then(|| Numbers::floats(left.kind, shape, (0..shape.len()).map(cell)))
}

pub(super) fn dot(a: &Numbers, b: &Numbers) -> Option<Numbers> {
    let Shape::Vector(size) = a.shape else { return None };
    let products = binary(Op::Multiply, a, b).filter(|_| a.shape == b.shape)?;
    (1..size)
        .try_fold(index(&products, 0)?, |sum, at| binary(Op::Add, &sum, &index(&products, at)?))
}

/// A call of a scalar, vector or matrix type, whose kind may be left to the arguments.
pub(super) fn construct(shape: Shape, kind: Option<Kind>, parts: &[&Numbers]) -> Option<Numbers> {
    let least = if shape.is_matrix() { Kind::AbstractFloat } else { Kind::AbstractInt };
    let inferred = || match Kind::common(parts.iter().map(|part| part.kind)) {
        None | Some(Kind::AbstractInt) => least,
        Some(kind) => kind,
    };
    let kind = kind.unwrap_or_else(inferred);
    if shape.is_matrix() && !kind.is_float() {
        return None;
    }
    let all = |wanted| parts.iter().all(|part| part.shape == wanted);
    let parts_fit = match (parts, shape) {
        ([], _) => return Numbers::from_fn(kind, shape, |_| Some(Lane::Int(0))),
        ([only], _) if only.shape == shape => return cast(only, kind),
        ([only], Shape::Vector(_)) if only.shape == Shape::Scalar => {
            let lane = only.convert(kind)?.lane(0);
            return Numbers::from_fn(kind, shape, |_| Some(lane));
        }
        (_, Shape::Matrix { rows, .. }) => all(Shape::Scalar) || all(Shape::Vector(rows)),
        _ => !parts.iter().any(|part| part.shape.is_matrix()),
    };
    let mut lanes = Vec::with_capacity(shape.len());
    for part in parts {
        lanes.extend(part.convert(kind)?.lanes);
    }
    (parts_fit && lanes.len() == shape.len()).then_some(Numbers { kind, shape, lanes })
}

fn cast(value: &Numbers, kind: Kind) -> Option<Numbers> {
    if value.kind == Kind::AbstractInt && kind != Kind::Bool {
        return value.convert(kind);
    }
    Numbers::from_fn(kind, value.shape, |index| match (value.lanes[index], kind) {
        (Lane::Float(float), Kind::I32) => Some(Lane::Int((float as i32).into())),
        (Lane::Float(float), Kind::U32) => Some(Lane::Int((float as u32).into())),
        (lane, _) => Some(lane),
    })
}

pub(super) fn index(base: &Numbers, index: usize) -> Option<Numbers> {
    let shape = match base.shape {
        Shape::Scalar => return None,
        Shape::Vector(_) => Shape::Scalar,
        Shape::Matrix { rows, .. } => Shape::Vector(rows),
    };
    Some(Numbers::new(base.kind, shape, base.lanes.chunks(shape.len()).nth(index)?.iter().copied()))
}

pub(super) fn swizzle(base: &Numbers, name: &str) -> Option<Numbers> {
    let shape = match (base.shape, name.len()) {
        (Shape::Vector(_), 1) => Shape::Scalar,
        (Shape::Vector(_), size @ 2..=4) => Shape::Vector(size),
        _ => return None,
    };
    let letters = if name.starts_with(['x', 'y', 'z', 'w']) { b"xyzw" } else { b"rgba" };
    Numbers::from_fn(base.kind, shape, |index| {
        let source = letters.iter().position(|&letter| letter == name.as_bytes()[index])?;
        base.lanes.get(source).copied()
    })
}
