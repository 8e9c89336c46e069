//! The built-in functions that take only integers.

use super::value::{Kind, Lane, Numbers, Shape};
use super::{operators, packing};

pub(super) fn is_bit_function(name: &str) -> bool {
    name.starts_with("count") || name.starts_with("first") || name.ends_with("Bits")
}

/// The arguments are one or two values of one type, then perhaps an offset and a count of bits.
pub(super) fn bit_function(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    let (values, field) = arguments.split_at_checked(if name == "insertBits" { 2 } else { 1 })?;
    let (kind, shape) =
        (Kind::common(values.iter().map(|it| it.kind))?.concrete(), values[0].shape);
    let convert = |it: &Numbers, kind, shape| it.convert(kind).filter(|it| it.shape == shape);
    let values: Vec<_> = values.iter().map(|it| convert(it, kind, shape)).collect::<Option<_>>()?;
    let field = field.iter().map(|it| Some(convert(it, Kind::U32, Shape::Scalar)?.lane(0).int()));
    let field: Vec<i64> = field.collect::<Option<_>>()?;
    if !kind.is_integer() || field.iter().sum::<i64>() > 32 {
        return None;
    }
    Numbers::from_fn(kind, shape, |index| {
        let value = values[0].lane(index).int();
        let bits = value as u32;
        let position = |found: Option<u32>| found.map_or(-1, i64::from);
        Some(Lane::Int(match (name, &field[..]) {
            ("countOneBits", []) => bits.count_ones().into(),
            ("countLeadingZeros", []) => bits.leading_zeros().into(),
            ("countTrailingZeros", []) => bits.trailing_zeros().into(),
            ("reverseBits", []) => bits.reverse_bits().into(),
            ("firstLeadingBit", []) => {
                position(if value < 0 { !bits } else { bits }.checked_ilog2())
            }
            ("firstTrailingBit", []) => position((bits != 0).then(|| bits.trailing_zeros())),
            ("extractBits", [_, 0]) => 0,
            ("extractBits", [offset, count]) if kind == Kind::I32 => {
                value << (64 - offset - count) >> (64 - count)
            }
            ("extractBits", [offset, count]) => value >> offset & ((1 << count) - 1),
            ("insertBits", [offset, count]) => {
                let mask = ((1 << count) - 1) << offset;
                value & !mask | values[1].lane(index).int() << offset & mask
            }
            _ => return None,
        }))
    })
}

pub(super) fn packed_dot(name: &str, a: &Numbers, b: &Numbers) -> Option<Numbers> {
    let unpack = if name == "dot4I8Packed" { "unpack4xI8" } else { "unpack4xU8" };
    operators::dot(&packing::call(unpack, a)?, &packing::call(unpack, b)?)
}
