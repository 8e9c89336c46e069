//! The dungeon's skin: a frame, a slot and four items, in a row of 16-pixel cells.

const CELL: usize = 16;

/// Each is 12 pixels square, in the letters of [`color`].
const ITEMS: [&str; 4] = [
    "....kkkk.... ....kbbk.... ....kwwk.... ....kwwk.... ...kwwwwk... ..kwrrrrwk.. .kwrrrrrrRk. .krwrrrrrRk. .krrrrrrrRk. .kRrrrrrRRk. ..kRRRRRRk.. ...kkkkkk...",
    "............ ............ ....kkkkk... ..kkggggbkk. .kggbggbggbk kggbggbggbbk kgbggbggbbbk kbbbbbbbbbBk kBbbbbbbBBk. .kkBBBBBkk.. ...kkkkk.... ............",
    "..kkkk...... .kggggk..... kggkkggk.... kgk..kgk.... kggkkggk.... .kgggggbk... ..kkkkggbk.. ......kggbk. .....kgkggbk ......k.kgbk .......kgkk. ........k...",
    "............ ...kkkkkk... ..kwcwccCk.. .kwccwcccCk. kwcccwccccCk kCCCCCCCCCCk .kccwcccCCk. ..kcwccCCk.. ...kcwCCk... ....kcCk.... .....kk..... ............",
];

fn color(letter: u8) -> [u8; 4] {
    let rgb: u32 = match letter {
        b'k' => 0x140f14,
        b'w' => 0xe4f1f5,
        b'r' => 0xe2403f,
        b'R' => 0x9c2032,
        b'g' => 0xf0c15a,
        b'b' => 0xb57a35,
        b'B' => 0x70451f,
        b'c' => 0x5fd0e8,
        b'C' => 0x2c7fb8,
        b'p' => 0x35282b,
        b's' => 0x221a1f,
        b'l' => 0x5a4644,
        _ => return [0; 4],
    };
    (rgb << 8 | 0xff).to_be_bytes()
}

pub(super) fn picture() -> anyhow::Result<Vec<u8>> {
    let width = CELL * (2 + ITEMS.len());
    let letter = |x: usize, y: usize| {
        let (cell, x) = (x / CELL, x % CELL);
        let (across, down) = (x.min(CELL - 1 - x), y.min(CELL - 1 - y));
        let (depth, is_lit) = (across.min(down), if across < down { x < 8 } else { y < 8 });
        match (cell, depth) {
            (0 | 1, _) if across + down == 0 => b'.',
            (0 | 1, 0) | (0, 3) => b'k',
            (0, _) if across.max(down) < 3 => b'g',
            (0, 1) if is_lit => b'b',
            (0, 1 | 2) => b'B',
            (0, _) => b'p',
            (1, 1) => b'l',
            (1, 2) if is_lit => b'k',
            (1, _) => b's',
            (_, 0 | 1) => b'.',
            _ => ITEMS[cell - 2].as_bytes()[(y - 2) * 13 + x - 2],
        }
    };
    let pixels = (0..CELL).flat_map(|y| (0..width).flat_map(move |x| color(letter(x, y))));
    super::textures::png_file(width as u32, CELL as u32, &Vec::from_iter(pixels))
}
