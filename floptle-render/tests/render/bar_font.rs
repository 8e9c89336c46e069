//! Writes fonts whose every glyph is a bar, a size apart.

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u16).to_be_bytes()).collect()
}

fn tag(name: &[u8; 4]) -> Vec<u8> {
    name.into()
}

pub(crate) type Table = (&'static [u8; 4], Vec<u8>);

/// Glyph `n + 1` is for the `n`th character, and is a bar of the given width, of 1,000.
pub(crate) fn bar_font(bars: &[(char, i32)], more: Vec<Table>) -> Vec<u8> {
    let count = bars.len() as i32 + 1;
    let bar = |&(_, width): &(char, i32)| {
        let (header, on_curve) = ([1, 0, 0, width, 700, 3, 0], [0x101; 2]);
        words(&[&header[..], &on_curve, &[0, 0, width, 0], &[0, 700, 0, -700]].concat())
    };
    let starts: Vec<_> = [0].into_iter().chain((0..count).map(|glyph| glyph * 17)).collect();
    let mut codes: Vec<_> = bars.iter().map(|bar| bar.0 as i32).zip(1..).collect();
    codes.sort_unstable();
    let mut cmap = vec![0, 1, 3, 10, 0, 12, 12, 0, 0, 4 + count * 12, 0, 0, 0, count - 1];
    for (code, glyph) in codes {
        cmap.extend([code >> 16, code, code >> 16, code, 0, glyph]);
    }
    let mut tables = vec![
        (b"cmap", words(&cmap)),
        (b"glyf", bars.iter().flat_map(bar).collect()),
        (b"head", words(&[&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000][..], &[0; 17]].concat())),
        (b"hhea", words(&[&[1, 0, 800, -200][..], &[0; 13], &[count]].concat())),
        (b"hmtx", words(&[1000, 0].repeat(count as usize))),
        (b"loca", words(&starts)),
        (b"maxp", words(&[&[1, 0, count, 4, 1][..], &[0; 11]].concat())),
    ];
    tables.extend(more);
    tables.sort();
    let mut file = words(&[1, 0, tables.len() as i32, 0, 0, 0]);
    let mut at = 12 + tables.len() as i32 * 16;
    for (name, table) in &tables {
        file.extend([tag(name), words(&[0, 0, 0, at, 0, table.len() as i32])].concat());
        at += table.len() as i32;
    }
    file.into_iter().chain(tables.into_iter().flat_map(|table| table.1)).collect()
}

/// For a font of one bar: weights from 100, its default, to 900, where the bar is 800 wider.
pub(crate) fn weights() -> Vec<Table> {
    let axis = words(&[100, 0, 100, 0, 900, 0, 0, 256]);
    let fvar = [words(&[1, 0, 16, 2, 1, 20, 0, 8]), tag(b"wght"), axis].concat();
    let deltas = [vec![0, 0x47], words(&[0, 0, 800, 800, 0, 0, 0, 0]), vec![0x87, 0]].concat();
    let header = words(&[1, 0, 1, 0, 0, 26, 2, 0, 0, 26, 0, 0, 15]);
    let gvar = [header, words(&[1, 10, 19, 0xa000, 0x4000]), deltas].concat();
    vec![(b"fvar", fvar), (b"gvar", gvar)]
}

/// Red, then blue.
fn palette() -> Table {
    (b"CPAL", [words(&[0, 2, 1, 2, 0, 14, 0]), vec![0, 0, 255, 255, 255, 0, 0, 255]].concat())
}

/// The first glyph is itself in red, under the second in blue.
pub(crate) fn layers() -> Vec<Table> {
    vec![palette(), (b"COLR", words(&[0, 1, 0, 14, 0, 20, 2, 1, 0, 2, 1, 0, 2, 1]))]
}

/// The first glyph goes from red at its left to blue a size further right.
pub(crate) fn gradient() -> Vec<Table> {
    let header = words(&[&[1, 0, 0, 0, 0, 0, 0, 0, 34][..], &[0; 8], &[0, 1, 1, 0, 10]].concat());
    let (clip, linear) = (vec![10, 0, 0, 6, 0, 1], vec![4, 0, 0, 16]);
    let (ends, stops) =
        (words(&[0, 0, 1000, 0, 0, 1000]), words(&[2, 0, 0, 0x4000, 0x4000, 1, 0x4000]));
    vec![palette(), (b"COLR", [header, clip, linear, ends, vec![0], stops].concat())]
}

/// The first glyph is this PNG file, at 20 pixels to a size.
pub(crate) fn picture(png: &[u8]) -> Vec<Table> {
    let end = 24 + png.len() as i32;
    let strike = words(&[1, 1, 0, 1, 0, 12, 20, 72, 0, 16, 0, 16, 0, end, 0, 0]);
    vec![(b"sbix", [strike, tag(b"png "), png.into()].concat())]
}
