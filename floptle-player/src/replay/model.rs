//! Predicts each event from those before it, so that only the surprise is stored.
//!
//! Every constant here is part of the format: a change to one needs a new version.

use super::packed::{END, LENGTH_BITS, MAX_NUMBERS, Packed, SYMBOL_BITS, layout};
use super::range_coder::RangeCoder;

const CONTEXT_BITS: u32 = 16;

/// The chance of a bit follows about this many of the last in its context.
const MEMORY: u16 = 250;

/// What a writer and a reader both learn as they go.
pub(super) struct Model {
    /// By the hash of a context: the chance of a 1, and how many bits have been seen.
    chances: Vec<(u16, u16)>,
    last_symbol: usize,
    /// The symbol that last came after each symbol.
    successors: Vec<usize>,
    /// For each number of each symbol.
    predictors: Vec<Predictor>,
}

/// A normalised least-mean-squares filter over a number's last changes. It learns to follow a
/// smooth movement and to see through noise. Its sums and products are the same on any processor.
#[derive(Clone, Copy, Default)]
struct Predictor {
    last: i32,
    changes: [f32; 6],
    weights: [f32; 6],
    /// The size of its recent errors.
    error: f32,
}

fn mix(context: u32, value: u32) -> u32 {
    (context.rotate_left(13) ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b1)
}

impl Model {
    pub(super) fn new() -> Self {
        Self {
            chances: vec![(1 << 15, 0); 1 << CONTEXT_BITS],
            last_symbol: END,
            successors: vec![END; 1 << SYMBOL_BITS],
            predictors: vec![Predictor::default(); MAX_NUMBERS << SYMBOL_BITS],
        }
    }

    /// Writes `event`, or reads into it.
    pub(super) fn code(&mut self, coder: &mut RangeCoder, event: &mut Packed) {
        let (last, expected) = (self.last_symbol as u32, self.successors[self.last_symbol]);
        let context = mix(mix(1, last), expected as u32);
        let symbol = match self.bit(coder, context, event.symbol == expected) {
            true => expected,
            false => self.bits(coder, mix(2, last), SYMBOL_BITS, event.symbol as u32) as usize,
        };
        self.successors[self.last_symbol] = symbol;
        (self.last_symbol, event.symbol) = (symbol, symbol);

        let (has_bytes, numbers) = layout(symbol);
        // Like controls learn together: the four axes of a pad, or four fingers.
        let family = if symbol < 16 { symbol } else { symbol & !3 } as u32;
        if has_bytes {
            let length = self.bits(coder, mix(3, family), LENGTH_BITS, event.bytes.len() as u32);
            event.bytes.resize(length as usize, 0);
            let mut context = mix(mix(4, family), length);
            for byte in &mut event.bytes {
                *byte = self.bits(coder, context, 8, (*byte).into()) as u8;
                context = mix(context, (*byte).into());
            }
        }
        for (index, number) in event.numbers[..numbers].iter_mut().enumerate() {
            let context = mix(mix(5, family), index as u32);
            *number = self.number(coder, context, symbol * MAX_NUMBERS + index, *number);
        }
    }

    fn number(&mut self, coder: &mut RangeCoder, context: u32, index: usize, number: i32) -> i32 {
        let Predictor { last, mut changes, mut weights, error } = self.predictors[index];
        let (mut guess, mut energy) = (0.0, 2.0);
        for (change, weight) in changes.iter().zip(weights) {
            guess += change * weight;
            energy += change * change;
        }
        let rounded = (guess + 0.5_f32.copysign(guess)) as i32;
        // With this sign, a positive miss is on the side to which the guess leant.
        let sign = if guess < rounded as f32 { -1 } else { 1 };
        let expected = last.wrapping_add(rounded);
        let context = mix(context, ((error * error * 8.0) as u32).leading_zeros());
        let miss = self.signed(coder, context, number.wrapping_sub(expected).wrapping_mul(sign));
        let number = expected.wrapping_add(miss.wrapping_mul(sign));

        let change = number.wrapping_sub(last) as f32;
        let surprise = change - guess;
        // A jump counts towards the energy, so that it does not undo what has been learnt.
        let rate = 0.08 * surprise / (energy + surprise * surprise);
        for (weight, change) in weights.iter_mut().zip(changes) {
            *weight += rate * change;
        }
        changes.copy_within(..5, 1);
        changes[0] = change;
        let error = error * 0.7 + surprise.abs().min(error * 8.0 + 8.0) * 0.3;
        self.predictors[index] = Predictor { last: number, changes, weights, error };
        number
    }

    /// As an Elias gamma code, with a sign.
    fn signed(&mut self, coder: &mut RangeCoder, context: u32, value: i32) -> i32 {
        let (size, mut length) = (value.unsigned_abs(), 0);
        while length < 32 && self.bit(coder, mix(context, length), size >> length != 0) {
            length += 1;
        }
        if length == 0 {
            return 0;
        }
        let is_negative = self.bit(coder, mix(context, 32 + length.min(2)), value < 0);
        let mut read = 1;
        for place in (0..length - 1).rev() {
            let bit = size >> place & 1 != 0;
            let bit = match read {
                1 => self.bit(coder, mix(context, 64 + length), bit),
                _ => coder.bit(1 << 15, bit),
            };
            read = read << 1 | i32::from(bit);
        }
        if is_negative { read.wrapping_neg() } else { read }
    }

    fn bits(&mut self, coder: &mut RangeCoder, context: u32, count: u32, value: u32) -> u32 {
        let mut read = 1;
        for place in (0..count).rev() {
            let bit = self.bit(coder, mix(context, read), value >> place & 1 != 0);
            read = read << 1 | u32::from(bit);
        }
        read - (1 << count)
    }

    fn bit(&mut self, coder: &mut RangeCoder, context: u32, bit: bool) -> bool {
        let (chance, seen) = &mut self.chances[(context >> (32 - CONTEXT_BITS)) as usize];
        let bit = coder.bit(*chance, bit);
        let step = ((if bit { 65_535 } else { 1 }) - i32::from(*chance)) * 4;
        *chance = (i32::from(*chance) + step / (i32::from(*seen) * 4 + 5)) as u16;
        *seen = MEMORY.min(*seen + 1);
        bit
    }
}
