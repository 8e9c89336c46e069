//! Reads numbers as C's `strtod` and `strtoull` do in its default locale, on every platform.

/// All of `text` as a decimal or hexadecimal number, an infinity or a NaN.
pub(crate) fn number(text: &[u8]) -> Option<f64> {
    let (is_negative, text) = split_sign(trim(text)?);
    let size = match (strip_any_case(text, "0x"), strip_any_case(text, "nan(")) {
        (Some(digits), _) => hexadecimal(digits)?,
        (_, Some(rest)) => {
            let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            rest.strip_suffix(')')?.bytes().all(is_word).then_some(f64::NAN)?
        }
        _ if text.starts_with(['+', '-']) => return None,
        _ => text.parse().ok()?,
    };
    Some(if is_negative { -size } else { size })
}

/// All of `text` as digits in a base from 2 to 36. Too large a number gives the largest, and a
/// negative one wraps.
pub(crate) fn whole_number(text: &[u8], base: u32) -> Option<u64> {
    let (is_negative, text) = split_sign(trim(text)?);
    let digits = strip_any_case(text, "0x").filter(|_| base == 16).unwrap_or(text);
    let mut size = Some(0_u64);
    for digit in digits.chars() {
        let digit = digit.to_digit(base)?;
        size = size.and_then(|size| size.checked_mul(base.into())?.checked_add(digit.into()));
    }
    let signed = size.map(|size| if is_negative { size.wrapping_neg() } else { size });
    (!digits.is_empty()).then_some(signed.unwrap_or(u64::MAX))
}

fn trim(text: &[u8]) -> Option<&str> {
    Some(str::from_utf8(text).ok()?.trim_matches(|c| matches!(c, ' ' | '\t'..='\r')))
}

/// Whether it is negative, and the rest.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn strip_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// What follows `0x`, such as `1.8p-3`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (is_negative, power) = split_sign(power);
    if power.is_empty() || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    // No string has digits enough to make up for a power this large.
    let add_digit =
        |sum: i64, digit: char| Some((sum * 10 + i64::from(digit.to_digit(10)?)).min(1 << 40));
    let power = power.chars().try_fold(0, add_digit)?;

    let mut exponent = if is_negative { -power } else { power } - 4 * fraction.len() as i64;
    let mut mantissa = 0_u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // The last bit is below those that are kept, and stands for all that follows it.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(nearest(mantissa, exponent))
}

/// `mantissa` times 2 to the `exponent`, rounded once.
fn nearest(mantissa: u64, exponent: i64) -> f64 {
    let bits = i64::from(u64::BITS - mantissa.leading_zeros());
    // A number holds 53 bits, and none below 2^-1074.
    let dropped = (bits - 53).max(-1074 - exponent).clamp(0, 65);
    let wide = u128::from(mantissa);
    let (kept, twice_the_rest) = (wide >> dropped, (wide & ((1 << dropped) - 1)) << 1);
    let rounds_up = twice_the_rest + (kept & 1) > 1 << dropped;
    let scale = (exponent + dropped).clamp(-2000, 2000) as i32;
    libm::ldexp((kept as u64 + u64::from(rounds_up)) as f64, scale)
}
