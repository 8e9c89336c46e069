//! Reads numbers as C's `strtod` and `strtoull` do in its default locale, on every platform.
//!
//! Rust's own parser would add a table of 10 kB to a page's download.

/// All of `text` as a decimal or hexadecimal number, an infinity or a NaN.
pub(crate) fn number(text: &[u8]) -> Option<f64> {
    let (is_negative, text) = split_sign(trim(text));
    let size = match (strip_any_case(text, b"0x"), strip_any_case(text, b"nan")) {
        (Some(rest), _) => Numeral::read(rest, 16, b'p')?.hexadecimal(),
        (_, Some([])) => f64::NAN,
        (_, Some([b'(', payload @ .., b')'])) => {
            let is_word = |&byte: &u8| byte.is_ascii_alphanumeric() || byte == b'_';
            payload.iter().all(is_word).then_some(f64::NAN)?
        }
        _ if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") => {
            f64::INFINITY
        }
        _ => Numeral::read(text, 10, b'e')?.decimal(),
    };
    Some(if is_negative { -size } else { size })
}

/// All of `text` as digits in a base from 2 to 36. Too large a number gives the largest, and a
/// negative one wraps.
pub(crate) fn whole_number(text: &[u8], base: u32) -> Option<u64> {
    let (is_negative, text) = split_sign(trim(text));
    let digits = strip_any_case(text, b"0x").filter(|_| base == 16).unwrap_or(text);
    let mut size = Some(0_u64);
    for &digit in digits {
        let digit = char::from(digit).to_digit(base)?;
        size = size.and_then(|size| size.checked_mul(base.into())?.checked_add(digit.into()));
    }
    let signed = size.map(|size| if is_negative { size.wrapping_neg() } else { size });
    (!digits.is_empty()).then_some(signed.unwrap_or(u64::MAX))
}

fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t'..=b'\r', rest @ ..] | [rest @ .., b' ' | b'\t'..=b'\r'] = text {
        text = rest;
    }
    text
}

/// Whether it is negative, and the rest.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn strip_any_case<'a>(text: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Digits, maybe with a point among them and a power after them.
struct Numeral {
    /// The digits as a whole number, in parts of 32 bits with the lowest first.
    parts: Vec<u32>,
    /// Whether a fraction has been cut off that.
    is_inexact: bool,
    /// How many digits it has, from the first that is not zero.
    digits: i64,
    /// How many places the point is to the right of its last digit.
    places: i64,
    power: i64,
}

impl Numeral {
    /// No number that is halfway between two others has this many digits.
    const MOST_DIGITS: i64 = 800;

    fn read(text: &[u8], base: u32, power_mark: u8) -> Option<Self> {
        let mut pieces = text.splitn(2, |byte| byte.to_ascii_lowercase() == power_mark);
        let (digits, (is_negative, power)) =
            (pieces.next()?, split_sign(pieces.next().unwrap_or(b"0")));
        if power.is_empty() || matches!(digits, b"" | b".") {
            return None;
        }
        // No string has digits enough to make up for a power this large.
        let add = |sum: i64, &digit: &u8| {
            Some((sum * 10 + i64::from(char::from(digit).to_digit(10)?)).min(1 << 40))
        };
        let power = power.iter().try_fold(0, add)? * if is_negative { -1 } else { 1 };

        let mut numeral =
            Self { parts: Vec::new(), is_inexact: false, digits: 0, places: 0, power };
        let mut is_fraction = false;
        for &byte in digits {
            if byte == b'.' && !is_fraction {
                is_fraction = true;
                continue;
            }
            let digit = char::from(byte).to_digit(base)?;
            numeral.places -= i64::from(is_fraction);
            if numeral.digits < Self::MOST_DIGITS {
                numeral.multiply_add(base, digit);
                numeral.digits += i64::from(!numeral.parts.is_empty());
            } else {
                numeral.is_inexact |= digit != 0;
                numeral.places += 1;
            }
        }
        Some(numeral)
    }

    fn multiply_add(&mut self, factor: u32, mut carry: u32) {
        for part in &mut self.parts {
            let product = u64::from(*part) * u64::from(factor) + u64::from(carry);
            (*part, carry) = (product as u32, (product >> 32) as u32);
        }
        if carry != 0 {
            self.parts.push(carry);
        }
    }

    fn divide(&mut self, divisor: u32) {
        let mut rest = 0;
        for part in self.parts.iter_mut().rev() {
            let dividend = rest << 32 | u64::from(*part);
            (*part, rest) = ((dividend / u64::from(divisor)) as u32, dividend % u64::from(divisor));
        }
        self.is_inexact |= rest != 0;
        self.parts.pop_if(|part| *part == 0);
    }

    fn hexadecimal(self) -> f64 {
        self.rounded(self.power + 4 * self.places)
    }

    fn decimal(mut self) -> f64 {
        // Past these bounds, every number is zero or infinite.
        let tens = (self.power + self.places).clamp(-330 - self.digits, 310);
        // A power of 10 is one of 5 and one of 2. Each division by 5 loses under 3 bits, and 64 must remain.
        let spare_parts = if tens < 0 { 3 - tens * 3 / 32 } else { 0 };
        self.parts.resize(self.parts.len() + spare_parts as usize, 0);
        self.parts.rotate_right(spare_parts as usize);
        for left in (1..=tens.abs()).rev().step_by(13) {
            let fives = 5_u32.pow(left.min(13) as u32);
            if tens < 0 { self.divide(fives) } else { self.multiply_add(fives, 0) }
        }
        self.rounded(tens - 32 * spare_parts)
    }

    /// The nearest number to the digits times 2 to the `exponent`, with ties to even.
    fn rounded(&self, exponent: i64) -> f64 {
        let (low, high) = self.parts.split_at(self.parts.len().saturating_sub(3));
        let high = high.iter().rev().fold(0, |sum, &part| sum << 32 | u128::from(part));
        // One more bit, below those that are kept, stands for all that follows.
        let wide = high << 1 | u128::from(self.is_inexact || low.iter().any(|&part| part != 0));
        let exponent = exponent + 32 * low.len() as i64 - 1;

        // A number holds 53 bits, and none below 2^-1074.
        let bits = i64::from(u128::BITS - wide.leading_zeros());
        let dropped = (bits - 53).max(-1074 - exponent).clamp(0, 100);
        let (kept, twice_the_rest) = (wide >> dropped, (wide & ((1 << dropped) - 1)) << 1);
        let rounds_up = twice_the_rest + (kept & 1) > 1 << dropped;
        let scale = (exponent + dropped).clamp(-2000, 2000) as i32;
        libm::ldexp((kept as u64 + u64::from(rounds_up)) as f64, scale)
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Random;

    #[track_caller]
    fn assert_reads_as_rust_does(text: &str) {
        let found = super::number(text.as_bytes()).map(f64::to_bits);
        assert_eq!(found, text.parse().ok().map(f64::to_bits), "{text}");
    }

    #[test]
    fn decimals_read_as_rusts_parser_reads_them() {
        let mut random = Random(1);
        for _ in 0..20_000 {
            let length = random.between(0, 25);
            let text: String = (0..length)
                .map(|_| b"00001234567899.e-"[random.between(0, 16) as usize] as char)
                .collect();
            assert_reads_as_rust_does(&text);
            let digits = text.replace(['.', 'e', '-'], "");
            assert_reads_as_rust_does(&format!("{digits}e{}", random.between(-360, 320)));
        }
    }

    #[test]
    fn a_tie_goes_to_even_and_any_later_digit_breaks_it() {
        let zeros = "0".repeat(900);
        let least = format!("{:.760e}", 5e-324);
        let ties = [
            "9007199254740993.",
            "9007199254740995.",
            "1.00000000000000011102230246251565404236316680908203125",
        ];
        for tie in ties {
            assert_reads_as_rust_does(&format!("{tie}{zeros}"));
            assert_reads_as_rust_does(&format!("{tie}{zeros}1"));
        }
        for text in [
            &least,
            "2.4703282292062327e-324",
            "2.4703282292062328e-324",
            "1.7976931348623158e308",
            "1.7976931348623159e308",
            "0e999",
            "0.0e-999",
        ] {
            assert_reads_as_rust_does(text);
        }
        assert_reads_as_rust_does(&format!("0.{zeros}1e901"));
        assert_reads_as_rust_does(&format!("1{zeros}e-900"));
    }
}
