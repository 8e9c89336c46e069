//! A walk through the Vorbis setup header, made before lewton sees it.
//!
//! lewton trusts this header: a few bytes can make it ask for terabytes, divide by zero or index
//! past a table, and in a page a panic cannot be caught. It also keeps the modes to itself, which
//! are needed to tell a packet's length. Section numbers are those of the Vorbis I specification.

/// The most values that all the codebooks may hold. Real files stay far below.
const MOST_VALUES: u64 = 1 << 22;

/// Reads a packet's bits, lowest first.
pub(super) struct Bits<'a> {
    packet: &'a [u8],
    at: u64,
}

impl<'a> Bits<'a> {
    pub(super) fn new(packet: &'a [u8]) -> Self {
        Self { packet, at: 0 }
    }

    pub(super) fn read(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |value, bit| {
            let byte = self.packet.get(usize::try_from(self.at / 8).ok()?)?;
            let value = value | u64::from(byte >> (self.at % 8) & 1) << bit;
            self.at += 1;
            Some(value)
        })
    }

    pub(super) fn flag(&mut self) -> Option<bool> {
        Some(self.read(1)? == 1)
    }

    fn skip(&mut self, count: u64) {
        self.at += count;
    }

    /// A count, which is stored less one.
    fn count(&mut self, bits: u32) -> Option<u64> {
        Some(self.read(bits)? + 1)
    }
}

/// How many bits it takes to write `value`.
pub(super) fn width_of(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Book {
    Empty,
    Numbers,
    Vectors,
}

struct Walk<'a> {
    bits: Bits<'a>,
    books: Vec<Book>,
    values: u64,
}

/// Whether each mode uses the long block, or `None` if the header is not safe to decode with.
pub(super) fn long_modes(packet: &[u8], channels: u64) -> Option<Vec<bool>> {
    let bits = Bits::new(packet.strip_prefix(b"\x05vorbis")?);
    let mut walk = Walk { bits, books: Vec::new(), values: 0 };
    (0..walk.bits.count(8)?).try_for_each(|_| walk.codebook())?;
    let placeholders = walk.bits.count(6)?;
    walk.bits.skip(16 * placeholders);
    (0..walk.bits.count(6)?).try_for_each(|_| walk.floor())?;
    (0..walk.bits.count(6)?).try_for_each(|_| walk.residue())?;
    (0..walk.bits.count(6)?).try_for_each(|_| walk.mapping(channels))?;
    (0..walk.bits.count(6)?).map(|_| Some(walk.bits.read(41)? & 1 == 1)).collect()
}

impl Walk<'_> {
    /// Section 3.2.1.
    fn codebook(&mut self) -> Option<()> {
        self.bits.skip(24);
        let (dimensions, entries) = (self.bits.read(16)?, self.bits.read(24)?);
        self.values += entries * dimensions;
        require(dimensions > 0 && self.values <= MOST_VALUES)?;
        let used = self.codeword_lengths(entries)?;
        let multiplicands = match self.bits.read(4)? {
            0 => None,
            1 => {
                let fits = |root: &u64| root.saturating_pow(dimensions as u32) <= entries;
                Some((1..).take_while(fits).count() as u64)
            }
            _ => Some(entries * dimensions),
        };
        if let Some(count) = multiplicands {
            self.bits.skip(64);
            let width = self.bits.count(4)?;
            self.bits.skip(1 + count * width);
        }
        self.books.push(match multiplicands {
            _ if used == 0 => Book::Empty,
            None => Book::Numbers,
            Some(_) => Book::Vectors,
        });
        Some(())
    }

    /// Returns how many entries have a codeword.
    fn codeword_lengths(&mut self, entries: u64) -> Option<u64> {
        let mut used = 0;
        let is_ordered = self.bits.flag()?;
        if is_ordered {
            let mut length = self.bits.count(5)?;
            while used < entries {
                used += self.bits.read(width_of(entries - used))?;
                require(length <= 32 && used <= entries)?;
                length += 1;
            }
        } else {
            let is_sparse = self.bits.flag()?;
            for _ in 0..entries {
                if !is_sparse || self.bits.flag()? {
                    self.bits.read(5)?;
                    used += 1;
                }
            }
        }
        Some(used)
    }

    /// Reads the number of a codebook, which must hold at least what is `needed`.
    fn book(&mut self, needed: Book) -> Option<()> {
        let number = self.bits.read(8)?;
        require(*self.books.get(number as usize)? >= needed)
    }

    /// Sections 6.2.1 and 7.2.2.
    fn floor(&mut self) -> Option<()> {
        if self.bits.read(16)? == 0 {
            let (order, rate, map) = (self.bits.read(8)?, self.bits.read(16)?, self.bits.read(16)?);
            require(order > 1 && rate > 0 && map > 0)?;
            self.bits.skip(6 + 8);
            return (0..self.bits.count(4)?).try_for_each(|_| self.book(Book::Vectors));
        }
        let partitions = 0..self.bits.read(5)?;
        let classes: Vec<u64> = partitions.map(|_| self.bits.read(4)).collect::<Option<_>>()?;
        let mut points = 0;
        for class in 0..classes.iter().max().map_or(0, |last| last + 1) {
            let uses = classes.iter().filter(|&&used| used == class).count() as u64;
            points += uses * self.bits.count(3)?;
            let subclass_bits = self.bits.read(2)?;
            if subclass_bits > 0 {
                self.book(Book::Numbers)?;
            }
            for _ in 0..1 << subclass_bits {
                if let Some(number) = self.bits.read(8)?.checked_sub(1) {
                    require(*self.books.get(number as usize)? >= Book::Numbers)?;
                }
            }
        }
        self.bits.skip(2);
        let width = self.bits.read(4)?;
        self.bits.skip(points * width);
        Some(())
    }

    /// Section 8.6.1.
    fn residue(&mut self) -> Option<()> {
        self.bits.skip(16 + 3 * 24);
        let classes = self.bits.count(6)?;
        self.book(Book::Numbers)?;
        let mut books = 0;
        for _ in 0..classes {
            books += self.bits.read(3)?.count_ones();
            if self.bits.flag()? {
                books += self.bits.read(5)?.count_ones();
            }
        }
        (0..books).try_for_each(|_| self.book(Book::Vectors))
    }

    /// Section 4.2.4. lewton checks all of this part itself.
    fn mapping(&mut self, channels: u64) -> Option<()> {
        self.bits.skip(16);
        let submaps = if self.bits.flag()? { self.bits.count(4)? } else { 1 };
        let couplings = if self.bits.flag()? { self.bits.count(8)? } else { 0 };
        self.bits.skip(couplings * 2 * u64::from(width_of(channels - 1)) + 2);
        self.bits.skip(if submaps > 1 { 4 * channels } else { 0 } + 24 * submaps);
        Some(())
    }
}
