//! Walks a whole JPEG file, and counts its Huffman codes against its blocks.
//!
//! JPEG has no checksum, and a decoder makes pixels of anything. But where bytes were lost or
//! overwritten, the codes of a scan seldom end just where its blocks do.

use super::jpeg::{END, INTERVAL, RESTART, SCAN};

const HUFFMAN_TABLES: u8 = 0xC4;
const PROGRESSIVE: u8 = 0xC2;

/// Some cameras leave a few stray bytes after a scan. None of them writes progressive files.
const MOST_STRAY_BYTES: usize = 16;

/// A marker, and all up to the next that is not a restart.
pub(super) struct Segment<'a> {
    pub(super) kind: u8,
    pub(super) body: &'a [u8],
    /// The coded data that follows a scan's header.
    pub(super) data: &'a [u8],
}

/// Every segment before the end of the image, or before the first that is cut short.
pub(super) fn all_segments(file: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    let next_marker = |bytes: &[u8]| {
        bytes
            .windows(2)
            .position(|pair| pair[0] == 0xFF && !matches!(pair[1], 0 | 0xD0..=0xD7 | 0xFF))
    };
    let mut rest = file.get(2..).unwrap_or_default();
    std::iter::from_fn(move || {
        let [_, kind, high, low, after @ ..] = &rest[next_marker(rest)?..] else { return None };
        let length = usize::from(u16::from_be_bytes([*high, *low])).checked_sub(2)?;
        let (body, after) = after.split_at_checked(length).filter(|_| *kind != END)?;
        let coded = if *kind == SCAN { next_marker(after).unwrap_or(after.len()) } else { 0 };
        rest = &after[coded..];
        Some(Segment { kind: *kind, body, data: &after[..coded] })
    })
}

/// Whether each scan holds exactly its blocks. The file's size must have passed the limits.
pub(super) fn are_whole(file: &[u8]) -> bool {
    let mut frame = Frame::default();
    all_segments(file).all(|segment| frame.take(&segment).is_some())
        && frame.components.iter().all(|component| component.finished == u64::MAX)
}

#[derive(Default)]
struct Frame {
    size: [usize; 2],
    is_progressive: bool,
    components: Vec<Component>,
    /// For DC and then for AC, by number.
    tables: [[Option<Table>; 4]; 2],
    restart_interval: usize,
}

struct Component {
    id: u8,
    sampling: [usize; 2],
    /// A bit for each coefficient whose last bit a scan has given.
    finished: u64,
    /// For each block of a progressive file, a bit for each coefficient that is not zero so far.
    nonzero: Vec<u64>,
}

struct Table {
    /// How many codes there are of each length.
    counts: [u8; 16],
    symbols: Vec<u8>,
}

impl Frame {
    fn take(&mut self, segment: &Segment) -> Option<()> {
        let mut body = segment.body;
        let word = |at: usize| {
            Some(usize::from(u16::from_be_bytes(*segment.body.get(at..)?.first_chunk()?)))
        };
        match segment.kind {
            0xC0..=PROGRESSIVE if self.components.is_empty() => {
                (self.size, self.is_progressive) =
                    ([word(3)?, word(1)?], segment.kind == PROGRESSIVE);
                let component = |&[id, both, _]: &[u8; 3]| Component {
                    id,
                    sampling: [both >> 4, both & 15].map(|factor| factor.max(1).into()),
                    finished: 0,
                    nonzero: Vec::new(),
                };
                self.components = body.get(6..)?.as_chunks().0.iter().map(component).collect();
            }
            HUFFMAN_TABLES => {
                while let Some(&place) = body.split_off_first() {
                    let counts: [u8; 16] = body.split_off(..16)?.try_into().ok()?;
                    let symbols =
                        body.split_off(..counts.map(usize::from).iter().sum::<usize>())?.into();
                    let class = self.tables.get_mut(usize::from(place >> 4))?;
                    *class.get_mut(usize::from(place & 15))? = Some(Table { counts, symbols });
                }
            }
            INTERVAL => self.restart_interval = word(0)?,
            // A lossless file has no blocks.
            SCAN if !self.components.is_empty() => self.scan(body, segment.data)?,
            _ => {}
        }
        Some(())
    }

    fn scan(&mut self, header: &[u8], data: &[u8]) -> Option<()> {
        let (selectors, &[first, last, bits]) = header.get(1..)?.split_last_chunk()?;
        let band = u32::from(first.min(63))..=u32::from(last.min(63));
        let finished = match self.is_progressive {
            true if bits & 15 > 0 => 0,
            true => band.clone().fold(0, |all, index| all | 1 << index),
            false => u64::MAX,
        };
        let mut parts = Vec::new();
        for &[id, tables] in selectors.as_chunks().0 {
            let index = self.components.iter().position(|component| component.id == id)?;
            self.components[index].finished |= finished;
            parts.push((index, [tables >> 4, tables & 15].map(|number| usize::from(number & 3))));
        }
        // Motion JPEG leaves its tables to be understood.
        if self.tables.as_flattened().iter().all(Option::is_none) {
            return Some(());
        }
        let is_interleaved = parts.len() > 1;
        let own = self.components[parts.first()?.0].sampling;
        let along = |axis: usize| {
            let most = self.components.iter().map(|it| it.sampling[axis]).max().unwrap_or(1);
            (self.size[axis] * if is_interleaved { 1 } else { own[axis] }).div_ceil(8 * most)
        };
        let units = along(0) * along(1);

        let mut codes = Codes { data, at: 0, left: 0, empty_bands: 0 };
        for unit in 0..units {
            if unit > 0 && self.restart_interval > 0 && unit % self.restart_interval == 0 {
                codes.restart()?;
            }
            for &(index, [dc, ac]) in &parts {
                let (dc, ac) = (self.tables[0][dc].as_ref(), self.tables[1][ac].as_ref());
                let Component { sampling, nonzero, .. } = &mut self.components[index];
                for _ in 0..if is_interleaved { sampling[0] * sampling[1] } else { 1 } {
                    match (self.is_progressive, first, bits >> 4) {
                        (false, ..) => codes.dc(dc?).and_then(|()| codes.sequential_ac(ac?))?,
                        (true, 0, 0) => codes.dc(dc?)?,
                        (true, 0, _) => drop(codes.bits(1)?),
                        (true, _, earlier_bit) => {
                            nonzero.resize(nonzero.len().max(unit + 1), 0);
                            codes.progressive_ac(
                                ac?,
                                band.clone(),
                                earlier_bit > 0,
                                &mut nonzero[unit],
                            )?;
                        }
                    }
                }
            }
        }
        codes.is_spent(if self.is_progressive { 1 } else { MOST_STRAY_BYTES }).then_some(())
    }
}

/// A place in a scan's coded data.
struct Codes<'a> {
    data: &'a [u8],
    /// The next byte, and how many bits of the one before it are unread.
    at: usize,
    left: u8,
    /// How many more blocks of a progressive scan have no new coefficient.
    empty_bands: u32,
}

impl Codes<'_> {
    fn bit(&mut self) -> Option<u32> {
        if self.left == 0 {
            if self.at > 0 && self.data[self.at - 1] == 0xFF {
                self.at += 1;
            }
            // 0xFF is data only where a zero follows it.
            if *self.data.get(self.at)? == 0xFF && *self.data.get(self.at + 1)? != 0 {
                return None;
            }
            (self.at, self.left) = (self.at + 1, 8);
        }
        self.left -= 1;
        Some(u32::from(self.data[self.at - 1] >> self.left & 1))
    }

    fn bits(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |sum, _| Some(sum << 1 | self.bit()?))
    }

    /// The two halves of the next symbol: a run of zeros, and a size in bits.
    fn symbol(&mut self, table: &Table) -> Option<(u32, u32)> {
        let (mut code, mut index) = (0, 0);
        for count in table.counts.map(u32::from) {
            code = code << 1 | self.bit()?;
            if code < count {
                let symbol = u32::from(table.symbols[(index + code) as usize]);
                return Some((symbol >> 4, symbol & 15));
            }
            (code, index) = (code - count, index + count);
        }
        None
    }

    fn dc(&mut self, table: &Table) -> Option<()> {
        let (_, size) = self.symbol(table)?;
        self.bits(size).map(drop)
    }

    fn sequential_ac(&mut self, table: &Table) -> Option<()> {
        let mut index = 1;
        while index < 64 {
            let (run, size) = self.symbol(table)?;
            if size == 0 && run < 15 {
                break;
            }
            index += run + 1;
            if size > 0 && index > 64 {
                return None;
            }
            self.bits(size)?;
        }
        Some(())
    }

    /// One block's part of a scan. One that refines has a bit for each coefficient in `nonzero`,
    /// and its runs count only the others.
    fn progressive_ac(
        &mut self,
        table: &Table,
        mut band: std::ops::RangeInclusive<u32>,
        refines: bool,
        nonzero: &mut u64,
    ) -> Option<()> {
        let known = if refines { *nonzero } else { 0 };
        while self.empty_bands == 0 && !band.is_empty() {
            let (mut run, size) = self.symbol(table)?;
            if size == 0 && run < 15 {
                self.empty_bands = (1 << run) + self.bits(run)?;
                break;
            }
            self.bits(size)?;
            for index in band.by_ref() {
                if known >> index & 1 == 1 {
                    self.bit()?;
                } else if run == 0 {
                    *nonzero |= u64::from(size > 0) << index;
                    break;
                } else {
                    run -= 1;
                }
            }
        }
        if self.empty_bands > 0 {
            self.empty_bands -= 1;
            self.bits(band.filter(|index| known >> index & 1 == 1).count() as u32)?;
        }
        Some(())
    }

    fn restart(&mut self) -> Option<()> {
        let mut pairs = self.data[self.at..].windows(2).take(MOST_STRAY_BYTES);
        self.at += pairs.position(|pair| pair[0] == 0xFF && pair[1] & !7 == RESTART)? + 2;
        (self.left, self.empty_bands) = (0, 0);
        Some(())
    }

    /// Whether all that is left is padding. Zeros are not, if the last blocks were read from them.
    fn is_spent(&self, most_stray: usize) -> bool {
        let (read, rest) = self.data.split_at(self.at);
        let is_blank = rest.iter().all(|byte| matches!(byte, 0 | 0xFF));
        rest.len() <= most_stray || is_blank && !read.ends_with(&[0; 8])
    }
}
