//! A set of small numbers, which is walked in order at a cost that follows how many it has.

#[derive(Default)]
pub(super) struct SlotSet {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
}

/// The places of a word's bits, counted from `base`.
pub(super) fn bits(mut word: u64, base: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| base + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

impl SlotSet {
    /// Makes room for the numbers below `count`.
    pub(super) fn reserve(&mut self, count: usize) {
        self.words.resize(self.words.len().max(count.div_ceil(64)), 0);
        self.summary.resize(self.words.len().div_ceil(64), 0);
    }

    /// A bit for each of the 64 numbers from `at * 64`.
    pub(super) fn word(&self, at: usize) -> u64 {
        self.words[at]
    }

    pub(super) fn set_word(&mut self, at: usize, word: u64) {
        self.words[at] = word;
        let summary = &mut self.summary[at / 64];
        *summary = *summary & !(1 << (at % 64)) | u64::from(word != 0) << (at % 64);
    }

    #[inline]
    pub(super) fn insert(&mut self, number: usize) {
        self.words[number / 64] |= 1 << (number % 64);
        self.summary[number / 4096] |= 1 << (number / 64 % 64);
    }

    pub(super) fn remove(&mut self, number: usize) {
        self.set_word(number / 64, self.words[number / 64] & !(1 << (number % 64)));
    }

    /// The places of the words that are not zero.
    pub(super) fn filled_words(&self) -> impl Iterator<Item = usize> {
        self.summary.iter().enumerate().flat_map(|(at, &word)| bits(word, at * 64))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        self.filled_words().flat_map(|at| bits(self.words[at], at * 64))
    }

    /// Empties it, and gives each number in order.
    #[inline]
    pub(super) fn drain(&mut self, mut each: impl FnMut(usize)) {
        for (at, summary) in self.summary.iter_mut().enumerate() {
            for at in bits(std::mem::take(summary), at * 64) {
                bits(std::mem::take(&mut self.words[at]), at * 64).for_each(&mut each);
            }
        }
    }
}
