//! What the encoders look up, laid out as `fit.wgsl` says. The numbers are those of Khronos's Data
//! Format Specification.

/// How many ranges of endpoints there is room for.
const RANGES: usize = 8;

/// Which texels are in the second subset, for each of BC7's partitions.
const BC7_PARTITIONS: [u16; 64] = [
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800,
    0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE,
    0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC,
    0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660,
    0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718,
    0xCCF0, 0x0FCC, 0x7744, 0xEE22,
];

/// The texel of that subset whose index is a bit shorter, as a hexadecimal digit.
const BC7_ANCHORS: &[u8; 64] = b"fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";

/// A range of endpoints: how many codes it has, and the value of each.
type Range = (u32, fn(u32) -> u32);

/// For each range and each value, the nearest code and above it that code's own value.
fn nearest_codes(ranges: &[Range]) -> Vec<u32> {
    let mut table = Vec::new();
    for &(count, decode) in ranges {
        let codes: Vec<_> = (0..count).map(|code| code | decode(code) << 8).collect();
        let nearest = |value: u32| codes.iter().min_by_key(|entry| (*entry >> 8).abs_diff(value));
        table.extend((0..256).filter_map(nearest));
    }
    table.resize(RANGES * 256, 0);
    table
}

/// A number of `BITS` bits, with its top ones repeated to make eight.
fn widened<const BITS: u32>(code: u32) -> u32 {
    code << (8 - BITS) | code << (8 - BITS) >> BITS
}

pub(super) fn for_bc() -> Vec<u32> {
    let mut table = nearest_codes(&[
        (256, widened::<8>),
        (128, widened::<7>),
        (64, widened::<6>),
        (32, widened::<5>),
        // With a P-bit of 1.
        (128, |code| code << 1 | 1),
        (64, |code| widened::<7>(code << 1 | 1)),
    ]);
    table.push(BC7_PARTITIONS.len() as u32);
    for (number, (mask, anchor)) in (0..).zip(BC7_PARTITIONS.into_iter().zip(BC7_ANCHORS)) {
        table.push(
            u32::from(mask) | number << 16 | char::from(*anchor).to_digit(16).unwrap_or(0) << 26,
        );
    }
    table
}

/// The value of an ASTC code, which is a trit or a quint above `bits` bits.
fn unquantized(code: u32, bits: u32, step: u32, low_bits: fn(u32) -> u32) -> u32 {
    let (flip, rest) = ((code & 1) * 0x1FF, (code % (1 << bits)) >> 1);
    let spread = ((code >> bits) * step + (rest << (10 - bits) | low_bits(rest))) ^ flip;
    flip & 0x80 | spread >> 2
}

pub(super) fn for_astc() -> Vec<u32> {
    let mut table = nearest_codes(&[
        (256, widened::<8>),
        (192, |code| unquantized(code, 6, 5, |rest| rest >> 4)),
        (160, |code| unquantized(code, 5, 6, |rest| rest >> 3)),
        (48, |code| unquantized(code, 4, 22, |rest| rest)),
        (40, |code| unquantized(code, 3, 26, |rest| rest << 1 | rest >> 1)),
        (16, widened::<4>),
    ]);
    // The last two ranges' room has the packings. The smallest is kept, as a short group drops top bits.
    (0..256).rev().for_each(|packed| table[6 * 256 + trits(packed) as usize] = packed);
    (0..128).rev().for_each(|packed| table[7 * 256 + quints(packed) as usize] = packed);

    let mut partitions: Vec<u32> = Vec::new();
    for seed in 0..1024 {
        let mask = astc_partition(seed);
        let is_same = |other: u32| matches!((other ^ mask) & 0xFFFF, 0 | 0xFFFF);
        if !is_same(0) && !partitions.iter().copied().any(is_same) {
            partitions.push(mask | seed << 16);
        }
    }
    table.push(partitions.len() as u32);
    table.extend(partitions);
    table
}

/// The five trits that a byte stands for, as one number in base 3.
fn trits(packed: u32) -> u32 {
    let (low, t3, t4) = match (packed >> 2 & 7, packed >> 5 & 3) {
        (7, _) => (packed >> 5 << 2 | packed & 3, 2, 2),
        (_, 3) => (packed & 31, packed >> 7, 2),
        (_, t3) => (packed & 31, t3, packed >> 7),
    };
    let [t0, t1, t2] = match (low & 3, low >> 2 & 3) {
        (3, t0) => [t0.min(2), low >> 4, 2],
        (t0, 3) => [t0, 2, 2],
        (t0, t1) => [t0, t1, low >> 4],
    };
    t0 + 3 * (t1 + 3 * (t2 + 3 * (t3 + 3 * t4)))
}

/// The three quints that seven bits stand for, as one number in base 5.
fn quints(packed: u32) -> u32 {
    let (low, q2) = match (packed >> 1 & 3, packed >> 5) {
        (3, 0) => return 24 + 25 * if packed & 1 == 1 { 4 } else { packed >> 3 },
        (3, top) => (packed & 0b11001 | (3 - top) << 1, 4),
        (_, top) => (packed & 31, top),
    };
    let [q0, q1] = if low & 7 == 5 { [low >> 3, 4] } else { [low & 7, low >> 3] };
    q0 + 5 * (q1 + 5 * q2)
}

/// Which texels of a 4×4 block are in the second of two partitions.
fn astc_partition(seed: u32) -> u32 {
    let mut hash = (seed + 1024).wrapping_mul(0xEEDE_0891);
    hash ^= hash >> 5;
    hash = hash.wrapping_add(hash << 16);
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;
    let mut shifts = [5; 2];
    shifts[(!seed & 1) as usize] -= seed >> 1 & 1;
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| (hash >> (4 * at) & 15).pow(2) >> shifts[at % 2]);
    let is_second = |texel: &u32| {
        let (x, y) = (texel % 4 * 2, texel / 4 * 2);
        (a * x + b * y + (hash >> 14)) & 63 < (c * x + d * y + (hash >> 10)) & 63
    };
    (0..16).filter(is_second).map(|texel| 1 << texel).sum()
}
