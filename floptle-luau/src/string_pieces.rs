//! Finds all the text that a script could build a string from.

use crate::tokens::{Kind, tokenize};

/// The value of every string in `source`, of any form, and of each part of an interpolated string
/// that lies outside its braces.
pub fn string_pieces(source: &str) -> Vec<String> {
    let strings = tokenize(source).into_iter();
    let strings = strings.filter(|token| matches!(token.kind, Kind::String | Kind::Template));
    let value = |text: &str| match text.strip_prefix('[') {
        Some(rest) => {
            let bracket = rest.find('[')? + 2;
            Some(text.get(bracket..text.len().checked_sub(bracket)?)?.into())
        }
        None => text.get(1..text.len() - 1).map(unescape),
    };
    strings.filter_map(|token| value(token.text)).collect()
}

fn unescape(mut text: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        text = escaped(escape, &mut bytes).unwrap_or(escape);
    }
    bytes.extend(text.bytes());
    String::from_utf8_lossy(&bytes).into()
}

/// Appends what the escape at the start of `text` stands for, and gives what follows it.
fn escaped<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let (byte, length) = match *text.as_bytes().first()? {
        b'z' => return Some(text[1..].trim_start()),
        b'u' => {
            let digits = text.strip_prefix("u{")?;
            let (digits, rest) =
                digits.split_at(digits.bytes().take_while(u8::is_ascii_hexdigit).count());
            let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            bytes.extend(letter.to_string().bytes());
            return rest.strip_prefix('}');
        }
        b'x' => (u8::from_str_radix(text.get(1..3)?, 16).ok()?, 3),
        b'0'..=b'9' => {
            let length = text.bytes().take(3).take_while(u8::is_ascii_digit).count();
            (text[..length].parse().ok()?, length)
        }
        other => {
            let control = b"abtnvfr".iter().position(|&letter| letter == other);
            (control.map_or(other, |index| 7 + index as u8), 1)
        }
    };
    let rest = text.get(length..)?;
    bytes.push(byte);
    Some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn every_form_of_string_gives_its_value() {
        let source =
            r#"f("a/" .. n, 'b\\c\n', [=[d\]]=], `e{ "f" }.g`, "\u{e9}\xC3\169\z  !") -- 'h'"#;
        assert_eq!(string_pieces(source), ["a/", "b\\c\n", "d\\]", "e", "f", ".g", "éé!"]);
    }

    #[test]
    fn any_text_gives_no_more_than_it_holds() {
        let parts =
            ["[", "]", "=", "\"", "`", "{", "}", "\\", "\\u{", "\\x", "\\z", "é", "e9", "2"];
        let mut random = Random(1);
        for _ in 0..5_000 {
            let mut part = || parts[random.between(0, parts.len() as i64 - 1) as usize];
            let source: String = (0..16).map(|_| part()).collect();
            assert!(string_pieces(&source).concat().chars().count() <= source.chars().count());
        }
    }
}
