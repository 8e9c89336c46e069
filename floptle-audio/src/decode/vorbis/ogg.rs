//! Walks the packets of an Ogg stream in memory. A position is a small value that can be kept and
//! returned to, which is what makes seeking exact.

use crate::Error;
use crate::decode::bytes_at;

const HEADER_SIZE: usize = 27;
const CHECKSUM: std::ops::Range<usize> = 22..26;
const FIRST_PAGE: u8 = 2;
const LAST_PAGE: u8 = 4;

pub(super) fn damaged(offset: usize, fault: &'static str) -> Error {
    Error::Damaged { format: "Ogg", offset, fault }
}

/// A page that lies wholly within its file.
#[derive(Clone, Copy)]
pub(super) struct Page {
    pub(super) start: usize,
    /// The position in frames at the end of the last packet that ends here.
    pub(super) granule: i64,
    body: usize,
    end: usize,
    flags: u8,
    serial: [u8; 4],
    number: u32,
}

impl Page {
    fn at(file: &[u8], start: usize) -> Result<Self, Error> {
        let read = || {
            let header: [u8; HEADER_SIZE] = bytes_at(file, start)?;
            let body = start + HEADER_SIZE + usize::from(header[26]);
            let sizes = file.get(start + HEADER_SIZE..body)?;
            let end = body + sizes.iter().map(|&size| usize::from(size)).sum::<usize>();
            let granule = i64::from_le_bytes(bytes_at(&header, 6)?);
            let serial = bytes_at(&header, 14)?;
            let number = u32::from_le_bytes(bytes_at(&header, 18)?);
            let page = Self { start, granule, body, end, flags: header[5], serial, number };
            (end <= file.len()).then_some(page)
        };
        let page = read().ok_or(damaged(start, "it is cut short"))?;
        if !file[start..].starts_with(b"OggS\0") || !has_right_checksum(&file[start..page.end]) {
            return Err(damaged(start, "a page fails its checksum"));
        }
        Ok(page)
    }

    pub(super) fn is_last(self) -> bool {
        self.flags & LAST_PAGE != 0
    }
}

fn has_right_checksum(page: &[u8]) -> bool {
    static TABLE: [u32; 256] = {
        let mut table = [0; 256];
        let mut step = 0;
        while step < 256 * 8 {
            let crc = if step % 8 == 0 { (step as u32 / 8) << 24 } else { table[step / 8] };
            table[step / 8] = (crc << 1) ^ ((crc >> 31) * 0x04C1_1DB7);
            step += 1;
        }
        table
    };
    let add = |crc: u32, byte: &u8| (crc << 8) ^ TABLE[usize::from((crc >> 24) as u8 ^ byte)];
    let parts = [&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]];
    parts.iter().fold(0, |crc, part| part.iter().fold(crc, add)).to_le_bytes() == page[CHECKSUM]
}

/// The place before a packet.
#[derive(Clone, Copy)]
pub(super) struct Packets {
    pub(super) page: Page,
    /// Where the next segment's size is, and where its bytes are.
    size_at: usize,
    bytes_at: usize,
}

impl Packets {
    /// The start of the file's Vorbis stream. Streams of other kinds are passed over.
    pub(super) fn of_vorbis(file: &[u8], start: usize) -> Result<Self, Error> {
        let mut page = Page::at(file, start)?;
        while !file[page.body..page.end].starts_with(b"\x01vorbis") {
            if page.flags & FIRST_PAGE == 0 || page.end == file.len() {
                let what = "an Ogg file of Opus, FLAC or anything but Vorbis".into();
                return Err(Error::Unsupported { what, cure: "convert it to Ogg Vorbis" });
            }
            page = Page::at(file, page.end)?;
        }
        Ok(Self::before(page))
    }

    fn before(page: Page) -> Self {
        Self { page, size_at: page.start + HEADER_SIZE, bytes_at: page.body }
    }

    /// Puts the next packet in `packet`, or returns false at the end of the stream.
    pub(super) fn next(&mut self, file: &[u8], packet: &mut Vec<u8>) -> Result<bool, Error> {
        packet.clear();
        loop {
            for &size in &file[self.size_at..self.page.body] {
                packet.extend_from_slice(&file[self.bytes_at..][..size.into()]);
                self.size_at += 1;
                self.bytes_at += usize::from(size);
                if size < u8::MAX && !packet.is_empty() {
                    return Ok(true);
                }
            }
            match self.next_page(file)? {
                Some(page) => *self = Self::before(page),
                None => return Ok(false),
            }
        }
    }

    /// Whether the packet just read is the one that its page's granule speaks of.
    pub(super) fn is_last_in_page(&self, file: &[u8]) -> bool {
        file[self.size_at..self.page.body].iter().all(|&size| size == u8::MAX)
    }

    fn next_page(&self, file: &[u8]) -> Result<Option<Page>, Error> {
        let mut at = self.page.end;
        if self.page.is_last() {
            // Anything else after the last page is a tag that some program has stuck on.
            if Page::at(file, at).is_ok_and(|page| page.flags & FIRST_PAGE != 0) {
                let what = "an Ogg file of several sounds chained together".into();
                return Err(Error::Unsupported { what, cure: "export it again as one sound" });
            }
            return Ok(None);
        }
        while at < file.len() {
            let page = Page::at(file, at)?;
            if page.serial == self.page.serial {
                if page.number != self.page.number.wrapping_add(1) {
                    return Err(damaged(at, "a page is missing"));
                }
                return Ok(Some(page));
            }
            at = page.end;
        }
        Ok(None)
    }
}
