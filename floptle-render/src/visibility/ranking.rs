//! The one sort that the renderer uses.
//!
//! Each use of the standard library's sort on another type adds kilobytes to a web player, so
//! everything is sorted by a whole-number key.

/// Indices in order of a key. Those with equal keys keep their own order.
#[derive(Debug, Default)]
pub struct Ranking(Vec<(u64, usize)>);

impl Ranking {
    /// Replaces the contents with these keys and indices, lowest key first.
    pub fn rank(&mut self, keyed: impl Iterator<Item = (u64, usize)>) -> &mut Self {
        self.0.clear();
        self.0.extend(keyed);
        self.0.sort_unstable();
        self
    }

    /// Keeps the first `count`, and puts them back in order of index.
    pub fn keep_first(&mut self, count: usize) {
        self.0.truncate(count);
        self.0.iter_mut().for_each(|(key, _)| *key = 0);
        self.0.sort_unstable();
    }

    /// The indices, in order.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.iter().map(|&(_, index)| index)
    }

    /// Runs of neighbours that are `alike`: the first of each, and all of it.
    pub fn runs(
        &self,
        alike: impl Fn(usize, usize) -> bool,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> {
        let runs = self.0.chunk_by(move |a, b| alike(a.1, b.1));
        runs.map(|run| (run[0].1, run.iter().map(|&(_, index)| index)))
    }

    /// A key that rises with `number`.
    pub fn rising(number: impl Into<f64>) -> u64 {
        // Adding zero makes -0 equal to 0. Negative floats order backwards, and below the rest.
        let bits = (number.into() + 0.0).to_bits();
        if bits >> 63 == 1 { !bits } else { bits | (1 << 63) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_order_as_their_numbers_do() {
        let numbers = [f64::NEG_INFINITY, -2.0, -1e-300, 0.0, 1e-300, 0.5, f64::INFINITY];
        assert!(numbers.map(Ranking::rising).is_sorted_by(|a, b| a < b));
        assert_eq!(Ranking::rising(-0.0), Ranking::rising(0.0));
    }
}
