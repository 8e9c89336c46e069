//! Reads CSV in the encodings, and with the separators, that spreadsheets save it in.

use super::TableError;

/// What Windows-1252 has from 0x80 to 0x9f. Its other bytes are Unicode's codes.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub(super) struct Record {
    /// Where it starts, counted from 1.
    pub(super) line: u32,
    pub(super) cells: Vec<String>,
}

/// The text with line feeds alone, and whether its encoding had to be taken for Windows-1252.
pub(super) fn decode(file: &[u8]) -> (String, bool) {
    let utf_16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| unit(it))))
    };
    let western = |&byte: &u8| {
        WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(byte.into())
    };
    let (text, is_guessed) = match (file, str::from_utf8(file)) {
        ([0xff, 0xfe, rest @ ..], _) => (utf_16(rest, u16::from_le_bytes), false),
        ([0xfe, 0xff, rest @ ..], _) => (utf_16(rest, u16::from_be_bytes), false),
        (_, Ok(text)) => (text.trim_start_matches('\u{feff}').into(), false),
        _ => (file.iter().map(western).collect(), true),
    };
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_guessed)
}

/// Every record that has any text. The first decides the separator.
pub(super) fn records(text: &str) -> Result<Vec<Record>, TableError> {
    let (mut rest, mut line, mut records) = (text, 1, Vec::new());
    // Excel's own way to name the separator.
    if let Some((first, others)) = text.split_once('\n')
        && first.trim_start_matches('"').starts_with("sep=")
    {
        (rest, line) = (others, 2);
    }
    let header = rest.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let mut unquoted = header.split('"').step_by(2).flat_map(str::chars);
    let separator = unquoted.find(|it| matches!(it, ',' | ';' | '\t')).unwrap_or(',');
    // A spreadsheet's spaces are meant. Those of a file that was lined up by hand are not.
    let is_padded = header.split(separator).any(|cell| cell.trim() != cell);

    while !rest.is_empty() {
        let mut record = Record { line, cells: Vec::new() };
        loop {
            let mut cell = String::new();
            let quoted = rest.trim_start_matches(' ').strip_prefix('"');
            if let Some(inside) = quoted {
                rest = unquote(inside, &mut cell).ok_or_else(|| {
                    TableError::new(
                        line,
                        "a quote is never closed; write a quote in a cell as \"\"",
                    )
                })?;
                line += cell.matches('\n').count() as u32;
            }
            let (plain, after) = rest.split_at(rest.find([separator, '\n']).unwrap_or(rest.len()));
            if quoted.is_some() && !plain.trim().is_empty() {
                let cure = "text follows a closing quote; write a quote in a cell as \"\"";
                return Err(TableError::new(line, cure));
            }
            cell += if is_padded || plain.trim().is_empty() { plain.trim() } else { plain };
            record.cells.push(cell);
            rest = after.get(1..).unwrap_or_default();
            if !after.starts_with(separator) {
                break;
            }
        }
        line += 1;
        if record.cells.iter().any(|cell| !cell.is_empty()) {
            records.push(record);
        }
    }
    Ok(records)
}

/// Adds to `cell` up to the closing quote, and gives what follows that.
fn unquote<'a>(mut text: &'a str, cell: &mut String) -> Option<&'a str> {
    loop {
        let (piece, after) = text.split_once('"')?;
        *cell += piece;
        let Some(more) = after.strip_prefix('"') else { return Some(after) };
        cell.push('"');
        text = more;
    }
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn cells_come_back_however_they_were_saved(
            rows in prop::collection::vec(["[ ,;\t\"\n]{0,3}[aé猫][ ,;\"\n]{0,3}"; 2], 0..4),
            separator in "[,;\t]",
            end in "\n|\r\n|\r",
            encoding in 0..3,
        ) {
            let rows = [vec![["key".to_string(), "en".into()]], rows].concat();
            let quote = |cell: &String| match cell.contains(['"', '\n']) || cell.contains(&separator) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
            let lines = rows.iter().map(|row| row.each_ref().map(quote).join(&separator));
            let text = Vec::from_iter(lines).join(&end);
            let file = match encoding {
                0 => text.into_bytes(),
                1 => format!("\u{feff}{text}{end}").into_bytes(),
                _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            };
            let read = records(&decode(&file).0).unwrap();
            prop_assert_eq!(Vec::from_iter(read.into_iter().map(|record| record.cells)), rows);
        }
    }
}
