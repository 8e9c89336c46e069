//! Splits Luau source into tokens, for the places that look at a line but need no parser.
//!
//! A player carries this and not a second parser. It accepts any text.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Keyword,
    Number,
    /// A quoted or long string.
    String,
    /// The part of an interpolated string that lies outside its braces, with those braces.
    Template,
    Symbol,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    /// The offset of its first byte in the source.
    pub(crate) start: usize,
    pub(crate) line: u32,
}

impl Token<'_> {
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether this is `=` or a compound assignment such as `+=`.
    pub(crate) fn assigns(&self) -> bool {
        matches!(self.text, "=" | "+=" | "-=" | "*=" | "/=" | "//=" | "%=" | "^=" | "..=")
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
    pub(crate) fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// How many tokens there are from the first, a bracket that may be `<`, to its partner.
pub(crate) fn bracketed<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> Option<usize> {
    let (mut tokens, mut depth) = (tokens.into_iter().peekable(), 0);
    let is_angled = tokens.peek()?.text == "<";
    let partner = tokens.position(|token| {
        depth += match token.text {
            "<" if is_angled => 1,
            ">" if is_angled => -1,
            _ => token.nesting(),
        };
        depth == 0
    });
    Some(partner? + 1)
}

/// What a string of any form holds, if that is a name.
pub(crate) fn quoted_name(string: &str) -> Option<&str> {
    let inside = match string.starts_with('[') {
        true => string.trim_matches(['[', '=', ']']),
        false => string.get(1..string.len().checked_sub(1)?)?,
    };
    inside.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some(inside)
}

const KEYWORDS: &[&str] = &[
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local",
    "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

/// Longest first, so that the first match is the right one.
const LONG_SYMBOLS: &[&str] = &[
    "...", "..=", "//=", "..", "//", "==", "~=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "^=",
    "::", "->",
];

/// The tokens of `source`, less its comments.
pub(crate) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    // For each open brace, whether it belongs to an interpolated string.
    let mut braces = Vec::new();
    let (mut start, mut line) = (0, 1);
    while start < source.len() {
        let (kind, length) = scan(&source[start..], &mut braces);
        let text = &source[start..source.ceil_char_boundary(start + length)];
        tokens.extend(kind.map(|kind| Token { kind, text, start, line }));
        line += text.bytes().filter(|&byte| byte == b'\n').count() as u32;
        start += text.len();
    }
    tokens
}

/// The kind and length of what `rest` starts with. Space and comments have no kind.
fn scan(rest: &str, braces: &mut Vec<bool>) -> (Option<Kind>, usize) {
    let bytes = rest.as_bytes();
    let run = |belongs: fn(u8) -> bool| bytes.iter().take_while(|&&byte| belongs(byte)).count();
    let (kind, length) = match bytes {
        [first, ..] if is_space(*first) => return (None, run(is_space)),
        [b'-', b'-', ..] => {
            let block = long_bracket(&rest[2..]).map(|length| length + 2);
            return (None, block.or_else(|| rest.find(['\r', '\n'])).unwrap_or(rest.len()));
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(bytes)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let length = run(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            (if KEYWORDS.contains(&&rest[..length]) { Kind::Keyword } else { Kind::Name }, length)
        }
        [quote @ (b'"' | b'\''), ..] => (Kind::String, quoted(bytes, &[*quote])),
        [b'`', ..] => template(bytes, braces),
        [b'{', ..] => {
            braces.push(false);
            (Kind::Symbol, 1)
        }
        [b'}', ..] => match braces.pop() {
            Some(true) => template(bytes, braces),
            _ => (Kind::Symbol, 1),
        },
        _ => match long_bracket(rest) {
            Some(length) => (Kind::String, length),
            None => {
                let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                (Kind::Symbol, long.map_or(1, |symbol| symbol.len()))
            }
        },
    };
    (Some(kind), length)
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn number(bytes: &[u8]) -> usize {
    let hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |pair: &[u8]| match pair {
        [b'e' | b'E', b'+' | b'-'] => !hexadecimal,
        _ => pair[1].is_ascii_alphanumeric() || matches!(pair[1], b'.' | b'_'),
    };
    1 + bytes.windows(2).take_while(|pair| continues(pair)).count()
}

/// The length up to and including the first of `ends` that is not escaped.
fn quoted(bytes: &[u8], ends: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() {
        at += match &bytes[at..] {
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', ..] => 2,
            [byte, ..] if ends.contains(byte) => return at + 1,
            _ => 1,
        };
    }
    bytes.len()
}

fn template(bytes: &[u8], braces: &mut Vec<bool>) -> (Kind, usize) {
    let length = quoted(bytes, b"`{");
    if bytes[length - 1] == b'{' {
        braces.push(true);
    }
    (Kind::Template, length)
}

/// The length of the `[==[ ... ]==]` that `rest` starts with, if it starts with one.
fn long_bracket(rest: &str) -> Option<usize> {
    let level = rest.strip_prefix('[')?.bytes().take_while(|&byte| byte == b'=').count();
    let body = rest[1 + level..].strip_prefix('[')?;
    let close = format!("]{}]", "=".repeat(level));
    Some(body.find(&close).map_or(rest.len(), |inside| inside + 2 * close.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn texts(source: &str) -> Vec<&str> {
        tokenize(source).iter().map(|token| token.text).collect()
    }

    #[test]
    fn comments_and_strings_hide_what_is_in_them() {
        let source = "a.x -- b.x\n--[=[ c.x ]] ]=] 'd\\'.x' [[e.x]] `f.x {g.x + #{1}} h` 1e-3..=";
        let expected = "a|.|x|'d\\'.x'|[[e.x]]|`f.x {|g|.|x|+|#|{|1|}|} h`|1e-3..|=";
        assert_eq!(texts(source).join("|"), expected);
    }

    #[test]
    fn any_text_gives_ordered_tokens_on_their_own_lines() {
        let pieces = [
            "[", "]", "=", "-", "--", "\"", "'", "`", "{", "}", "\\", "\\u{", "\n", "\r\n", " ",
            "é", "語", "a", "0x", "1e", ".", "end", "\u{c}",
        ];
        let mut random = Random(1);
        for _ in 0..5_000 {
            let mut piece = || pieces[random.between(0, pieces.len() as i64 - 1) as usize];
            let source: String = (0..24).map(|_| piece()).collect();
            let mut end = 0;
            for token in tokenize(&source) {
                assert!(token.start >= end && !token.text.is_empty(), "{source:?}");
                assert_eq!(token.text, &source[token.start..token.end()]);
                assert_eq!(token.line as usize, source[..token.start].matches('\n').count() + 1);
                end = token.end();
            }
        }
    }
}
