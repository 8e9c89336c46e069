//! Writes one item of `string.format` as C's `printf` does in its default locale.
//!
//! Where C leaves a flag's meaning open, as in `%05s`, the flag is ignored.

/// One conversion, such as `%-8.3f`.
#[derive(Default)]
pub(crate) struct Format {
    is_left: bool,
    has_zeros: bool,
    is_alternate: bool,
    /// What stands before a signed number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    letter: u8,
}

impl Format {
    /// Luau has checked `form`, and allows two digits each for the width and the precision.
    pub(crate) fn of(form: &[u8]) -> Self {
        let mut format = Self::default();
        for &byte in form {
            match byte {
                b'-' => format.is_left = true,
                b'#' => format.is_alternate = true,
                b'+' => format.plus = "+",
                b' ' if format.plus.is_empty() => format.plus = " ",
                b'.' => format.precision = Some(0),
                b'0' if format.width == 0 && format.precision.is_none() => format.has_zeros = true,
                b'0'..=b'9' => {
                    let number = format.precision.as_mut().unwrap_or(&mut format.width);
                    *number = *number * 10 + usize::from(byte - b'0');
                }
                _ => format.letter = byte,
            }
        }
        format
    }

    pub(crate) fn text(&self, text: &[u8]) -> Vec<u8> {
        self.pad("", 0, &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false)
    }

    /// `None` if the conversion is for whole numbers, and this one does not fit.
    pub(crate) fn number(&self, number: f64) -> Option<Vec<u8>> {
        const LEAST: f64 = i64::MIN as f64;

        match self.letter {
            b'c' => (number.abs() <= i32::MAX.into())
                .then(|| self.pad("", 0, &[number as i32 as u8], false)),
            b'd' | b'i' => (LEAST..-LEAST).contains(&number).then(|| {
                let whole = number as i64;
                self.whole(if whole < 0 { "-" } else { self.plus }, whole.unsigned_abs())
            }),
            b'o' | b'u' | b'x' | b'X' => (LEAST..-2.0 * LEAST).contains(&number).then(|| {
                self.whole("", if number < 0.0 { number as i64 as u64 } else { number as u64 })
            }),
            _ => Some(self.float(number)),
        }
    }

    fn whole(&self, sign: &str, size: u64) -> Vec<u8> {
        let (base, mark) = match self.letter {
            b'o' => (8, sign),
            b'x' | b'X' => (16, if self.is_alternate && size != 0 { "0x" } else { sign }),
            _ => (10, sign),
        };
        let (mut digits, mut start, mut left) = ([0; 22], 22, size);
        while left != 0 {
            start -= 1;
            digits[start] = b"0123456789abcdef"[(left % base) as usize];
            left /= base;
        }
        let digits = &digits[start..];
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len());
        let zeros = zeros.max(usize::from(self.is_alternate && base == 8));
        self.pad(mark, zeros, digits, self.precision.is_none())
    }

    fn float(&self, number: f64) -> Vec<u8> {
        // The sign of a NaN depends on the processor.
        let sign = if number.is_sign_negative() && !number.is_nan() { "-" } else { self.plus };
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        if !size.is_finite() {
            return self.pad(sign, 0, if size.is_nan() { b"nan" } else { b"inf" }, false);
        }
        let (mut digits, power) = match self.letter {
            b'f' => (format!("{size:.precision$}"), None),
            b'e' | b'E' => scientific(size, precision),
            _ => self.shortest(size, precision.max(1) as i32),
        };
        if self.is_alternate && !digits.contains('.') {
            digits.push('.');
        }
        if let Some(power) = power {
            digits += &format!("e{power:+03}");
        }
        self.pad(sign, 0, digits.as_bytes(), true)
    }

    /// For `%g`: the digits, and the power of ten unless they are written in full.
    fn shortest(&self, size: f64, significant: i32) -> (String, Option<i32>) {
        let (mut digits, power) = match scientific(size, significant as usize - 1) {
            (_, Some(power)) if (-4..significant).contains(&power) => {
                (format!("{size:.*}", (significant - 1 - power) as usize), None)
            }
            with_power => with_power,
        };
        if !self.is_alternate && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (digits, power)
    }

    /// Joins a sign or `0x`, a number of zeros and the rest, and fills the width.
    fn pad(&self, mark: &str, zeros: usize, body: &[u8], may_add_zeros: bool) -> Vec<u8> {
        let length = mark.len() + zeros + body.len();
        let gap = self.width.saturating_sub(length);
        let (spaces, zeros) = match (self.is_left, self.has_zeros && may_add_zeros) {
            (true, _) => (0, zeros),
            (false, true) => (0, zeros + gap),
            (false, false) => (gap, zeros),
        };
        let mut text = Vec::with_capacity(length + gap);
        text.resize(spaces, b' ');
        text.extend_from_slice(mark.as_bytes());
        text.resize(text.len() + zeros, b'0');
        text.extend_from_slice(body);
        text.resize(length + gap, b' ');
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }
}

/// The digits, and the power of ten.
fn scientific(size: f64, precision: usize) -> (String, Option<i32>) {
    let mut digits = format!("{size:.precision$e}");
    let power = digits.split_off(digits.find('e').unwrap_or_default());
    (digits, power[1..].parse().ok())
}
