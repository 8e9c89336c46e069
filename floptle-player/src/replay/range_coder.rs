//! Arithmetic coding of one tick's bits as digits of base 91.
//!
//! A tick ends on a whole digit, so that a recording is complete after any tick. The room left in
//! its last digit is not wasted: it holds the tick's check.

use super::Check;

pub(super) const BASE: u64 = 91;

/// The worth of the first digit that is not yet written.
const UNIT: u64 = BASE.pow(5);

/// Writes or reads. One type does both, so that the two cannot come to differ.
pub(super) struct RangeCoder<'a> {
    low: u64,
    range: u64,
    /// The tick's digits so far. Only their count means anything to a reader.
    pub(super) digits: Vec<u8>,
    /// What is read, and how far above `low` it lies.
    source: Option<(&'a [u8], u64)>,
}

impl<'a> RangeCoder<'a> {
    pub(super) fn writer() -> Self {
        Self { low: 0, range: UNIT * BASE, digits: Vec::new(), source: None }
    }

    /// Reads zeros past the end of `source`.
    pub(super) fn reader(source: &'a [u8]) -> Self {
        let offset = (0..6).fold(0, |sum, index| sum * BASE + digit_at(source, index));
        Self { source: Some((source, offset)), ..Self::writer() }
    }

    /// Writes `bit`, or reads one in its place. `chance` is that of `true`, from 1 to 65,535.
    pub(super) fn bit(&mut self, chance: u16, bit: bool) -> bool {
        let split = (self.range >> 16) * u64::from(chance);
        let bit = self.source.map_or(bit, |(_, offset)| offset < split);
        if bit {
            self.range = split;
        } else {
            self.raise(split);
            self.range -= split;
        }
        while self.range < UNIT {
            self.shift();
        }
        bit
    }

    /// Ends the tick with as much of `digest` as fits, and `extra` digits more. Gives what was
    /// written or read, or `None` if no writer could have made these digits.
    pub(super) fn finish(&mut self, digest: u64, extra: usize) -> Option<Check> {
        while (self.low + self.range) / UNIT < self.low.div_ceil(UNIT) + 2 {
            self.shift();
        }
        let first = self.low.div_ceil(UNIT);
        let choices = (self.low + self.range) / UNIT - first;
        let mut check = Check { modulus: 1, remainder: 0 };
        for (first, choices) in
            std::iter::once((first, choices)).chain((0..extra).map(|_| (0, BASE)))
        {
            let choice = match self.source {
                Some((_, offset)) => ((self.low + offset) / UNIT).checked_sub(first)?,
                None => digest / check.modulus % choices,
            };
            if choice >= choices {
                return None;
            }
            check.remainder += choice * check.modulus;
            check.modulus *= choices;
            self.raise((first + choice) * UNIT - self.low);
            self.range = UNIT;
            self.shift();
        }
        Some(check)
    }

    fn raise(&mut self, by: u64) {
        self.low += by;
        if let Some((_, offset)) = &mut self.source {
            *offset -= by;
        }
    }

    fn shift(&mut self) {
        if let Some((source, offset)) = &mut self.source {
            *offset = *offset * BASE + digit_at(source, self.digits.len() + 6);
        }
        self.digits.push(0);
        let mut carry = self.low / UNIT;
        for digit in self.digits.iter_mut().rev() {
            carry += u64::from(*digit);
            (*digit, carry) = ((carry % BASE) as u8, carry / BASE);
            if carry == 0 {
                break;
            }
        }
        (self.low, self.range) = (self.low % UNIT * BASE, self.range * BASE);
    }
}

fn digit_at(source: &[u8], index: usize) -> u64 {
    source.get(index).map_or(0, |&digit| digit.into())
}
