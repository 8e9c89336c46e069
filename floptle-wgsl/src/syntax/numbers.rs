//! Reads numeric literals. Finer points of their spelling, such as leading zeros, are naga's.

use crate::ErrorKind;
use crate::fault::{Fault, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Bool(bool),
    AbstractInt(i64),
    I32(i32),
    U32(u32),
    AbstractFloat(f64),
    /// Not yet rounded: a browser refuses a value above `f32::MAX` that would round down to it.
    F32(f64),
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// The length of the number that opens `text`, with any letters that are stuck to it.
pub(super) fn length(text: &str) -> usize {
    let exponent = if hex_digits(text).is_some() { b'p' } else { b'e' };
    let mut previous = b'0';
    let ends = |byte: u8| {
        let is_sign = matches!(byte, b'+' | b'-') && previous.to_ascii_lowercase() == exponent;
        previous = byte;
        !(is_sign || byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_')
    };
    text.bytes().position(ends).unwrap_or(text.len())
}

pub(super) fn parse(text: &str, span: Span) -> Result<Literal, Fault> {
    let hex = hex_digits(text);
    // In hexadecimal, `f` is a digit until an exponent has begun.
    let takes_f = hex.is_none() || text.contains(['p', 'P']);
    let is_suffix = |c| matches!(c, 'i' | 'u' | 'h' | 'l') || (c == 'f' && takes_f);
    let digits = hex.unwrap_or(text).trim_end_matches(is_suffix);
    let suffix = &hex.unwrap_or(text)[digits.len()..];

    let radix = if hex.is_some() { 16 } else { 10 };
    let is_whole = digits.chars().all(|c| c.is_digit(radix));
    let int = || i64::from_str_radix(digits, radix).ok();
    let float = || if hex.is_some() { hex_float(digits) } else { digits.parse().ok() };
    let literal = match suffix {
        "" if is_whole => int().map(Literal::AbstractInt),
        "" => float().map(Literal::AbstractFloat),
        "f" => float().map(Literal::F32),
        "i" => int().and_then(|value| value.try_into().ok()).map(Literal::I32),
        "u" => int().and_then(|value| value.try_into().ok()).map(Literal::U32),
        "h" | "li" | "lu" | "lf" => {
            let message = format!("`{text}` has a type that browsers do not all have");
            let cure = "use the suffix `f`, `i` or `u`, or none";
            return Err(Fault::new(ErrorKind::Unportable, span, message).cure(cure));
        }
        _ => None,
    };
    literal.ok_or_else(|| {
        match is_whole && !digits.is_empty() && matches!(suffix, "" | "i" | "u") {
            true => {
                Fault::new(ErrorKind::Constant, span, format!("`{text}` is too large for its type"))
            }
            false => Fault::new(ErrorKind::Syntax, span, format!("`{text}` is not a number")),
        }
    })
}

fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digit = |c: char| c.to_digit(16).map(f64::from);
    let whole = whole.chars().try_fold(0.0, |sum, c| Some(sum * 16.0 + digit(c)?))?;
    let fraction = fraction.chars().try_rfold(0.0, |sum, c| Some((sum + digit(c)?) / 16.0))?;
    // In two halves, since the power alone can overflow where the product does not.
    let exponent: i32 = exponent.parse().ok()?;
    let scale = |value: f64, power| if value == 0.0 { 0.0 } else { value * 2_f64.powi(power) };
    Some(scale(scale(whole + fraction, exponent / 2), exponent - exponent / 2))
}
