//! Keeps a cutout's cover in its mipmaps.
//!
//! Averaging takes thin leaves below the cutoff, so a far bush would vanish. As Castaño does, each
//! level's alpha is scaled until as much of it passes as does of the full picture.

/// A level is measured at up to this many texels each way.
const MOST_SAMPLES: usize = 128;
/// A scale is sent to `mipmap.wgsl` in these parts of one.
const SCALE_UNIT: f32 = 1024.0;
const BINS: usize = 1024;

/// Measures a picture's alpha as its rows go by.
pub(super) struct Coverage {
    cutoff: f32,
    size: [usize; 2],
    next_row: usize,
    passed: u64,
    /// The first mipmap.
    half: Level,
}

struct Level {
    size: [usize; 2],
    /// The sum of the four alphas above each texel.
    sums: Vec<u16>,
}

impl Coverage {
    pub(super) fn new(size: [u32; 2], cutoff: f32) -> Self {
        let size = size.map(|side| side as usize);
        Self { cutoff, size, next_row: 0, passed: 0, half: Level::below(size) }
    }

    /// Takes the next whole rows of RGBA.
    pub(super) fn add_rows(&mut self, pixels: &[u8]) {
        let least = (self.cutoff * 255.0).ceil() as u8;
        for row in pixels.as_chunks::<4>().0.chunks_exact(self.size[0]) {
            self.passed += row.iter().filter(|pixel| pixel[3] >= least).count() as u64;
            self.half.add_row(self.size, self.next_row, |x| row[x][3].into());
            self.next_row += 1;
        }
    }

    /// What to scale the alpha of each level after the first by, in [`SCALE_UNIT`]s. There are none
    /// for a picture that is all solid or all hole.
    pub(super) fn scales(&self) -> Vec<u32> {
        let share = self.passed as f32 / (self.size[0] * self.size[1]) as f32;
        let (mut scales, mut smaller) = (Vec::new(), None);
        if share == 0.0 || share == 1.0 {
            return scales;
        }
        loop {
            let level: &Level = smaller.as_ref().unwrap_or(&self.half);
            scales.push((self.cutoff / level.threshold(share) * SCALE_UNIT) as u32);
            if level.size == [1, 1] {
                return scales;
            }
            let mut next = Level::below(level.size);
            for (y, row) in level.sums.chunks_exact(level.size[0]).enumerate() {
                next.add_row(level.size, y, |x| (row[x] + 2) / 4);
            }
            smaller = Some(next);
        }
    }
}

impl Level {
    fn below(larger: [usize; 2]) -> Self {
        let size = larger.map(|side| (side / 2).max(1));
        Self { size, sums: vec![0; size[0] * size[1]] }
    }

    /// Adds row `y` of the level above, whose size is `larger`.
    fn add_row(&mut self, larger: [usize; 2], y: usize, alpha: impl Fn(usize) -> u16) {
        let times = if larger[1] == 1 { 2 } else { 1 };
        let row = self.sums.chunks_exact_mut(self.size[0]).nth(y / 2).unwrap_or_default();
        for (x, sum) in row.iter_mut().enumerate() {
            *sum += (alpha(x * 2) + alpha((x * 2 + 1).min(larger[0] - 1))) * times;
        }
    }

    /// As `halve_cutout` in `mipmap.wgsl` has it, before its scale.
    fn alpha(&self, x: usize, y: usize) -> f32 {
        let (x, y) = (x.min(self.size[0] - 1), y.min(self.size[1] - 1));
        let alpha = f32::from(self.sums[y * self.size[0] + x]) / 1020.0;
        let bits = (x as u32).wrapping_mul(0x8da6_b343) ^ (y as u32).wrapping_mul(0xd816_3841);
        let noise = ((bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d) >> 24) as f32 / 255.0;
        alpha + alpha * (1.0 - alpha) * (noise - 0.5)
    }

    /// The alpha that `share` of the level reaches, once it is filtered.
    fn threshold(&self, share: f32) -> f32 {
        let (mut counts, mut total) = ([0_u32; BINS], 0.0);
        // An odd stride does not fall in step with a pattern.
        let [xs, ys] = self.size.map(|side| (0..side).step_by((side / MOST_SAMPLES) | 1));
        for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x, y))) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| self.alpha(x + (at & 1), y + (at >> 1)));
            for [near, far] in [[a, d], [b, c], [c, b], [d, a]] {
                let filtered = (near * 6.0 - far * 2.0 + (a + b + c + d) * 3.0) / 16.0;
                counts[((filtered * BINS as f32) as usize).min(BINS - 1)] += 1;
                total += 1.0;
            }
        }
        let mut left = share * total;
        let reached = counts.iter().rposition(|&count| {
            left -= count as f32;
            left <= 0.0
        });
        // A little lower, so that rounding cannot empty a level of one texel.
        (reached.unwrap_or(0) as f32 * 0.99).max(4.0) / BINS as f32
    }
}
