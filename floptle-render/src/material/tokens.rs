//! As much of WGSL's grammar as it takes to find a module's names. A player has no room for naga.

/// A word, or one character of any other kind.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    /// Its first byte.
    pub(super) at: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(c)
}

/// `$` is no part of WGSL. It marks a name of the author's in what the renderer writes.
fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !(c.is_ascii() || is_blank(c))
}

pub(super) fn tokens(wgsl: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = wgsl[at..].chars().next() {
        let rest = &wgsl[at..];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        at += if rest.starts_with("//") {
            until(is_line_break)
        } else if rest.starts_with("/*") {
            block_comment(rest.as_bytes())
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            let length = if is_word(first) { until(|c| !is_word(c)) } else { 1 };
            tokens.push(Token { text: &rest[..length], at });
            length
        };
    }
    tokens
}

/// The length of the comment that starts `text`. They nest.
fn block_comment(text: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        let (change, length) = match text[at..] {
            [b'/', b'*', ..] => (1, 2),
            [b'*', b'/', ..] => (-1, 2),
            _ => (0, 1),
        };
        (depth, at) = (depth + change, at + length);
    }
    at
}

/// Something declared at module scope.
pub(super) struct Declaration<'t, 'a> {
    /// `fn`, `struct`, `var` and so on.
    pub(super) keyword: Token<'a>,
    pub(super) name: Token<'a>,
    /// Whether attributes come before it.
    pub(super) has_attributes: bool,
    /// Whether it is a `var` with an address space.
    pub(super) has_space: bool,
    /// What follows the name, with the last `;` or `}`.
    pub(super) rest: &'t [Token<'a>],
}

pub(super) fn declarations<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Declaration<'t, 'a>> {
    let mut depth = 0_usize;
    let items = tokens.split_inclusive(|token| {
        depth = match token.text {
            "{" => depth + 1,
            "}" => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && matches!(token.text, ";" | "}")
    });
    let mut all = Vec::new();
    for item in items {
        all.extend(declaration(item));
    }
    all
}

fn declaration<'t, 'a>(item: &'t [Token<'a>]) -> Option<Declaration<'t, 'a>> {
    let is_keyword =
        |it: &Token| matches!(it.text, "fn" | "struct" | "const" | "var" | "override" | "alias");
    let start = item.iter().position(is_keyword)?;
    let has_space = item.get(start + 1)?.text == "<";
    let before_name =
        if has_space { start + item[start..].iter().position(|it| it.text == ">")? } else { start };
    let (&name, rest) = item[before_name + 1..].split_first()?;
    Some(Declaration { keyword: item[start], name, has_attributes: start > 0, has_space, rest })
}

/// The tokens' text with nothing between them, as in `vec3<f32>`.
pub(super) fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect()
}

/// Each name and type in a list such as `a: f32, b: array<f32, 2>`.
pub(super) fn typed_names<'a>(list: &[Token<'a>]) -> Vec<(Token<'a>, String)> {
    let (mut depth, mut all) = (0, Vec::new());
    let items = list.split(|token| {
        depth +=
            i32::from(matches!(token.text, "<" | "(")) - i32::from(matches!(token.text, ">" | ")"));
        depth == 0 && token.text == ","
    });
    for item in items {
        if let Some(colon @ 1..) = item.iter().position(|token| token.text == ":") {
            all.push((item[colon - 1], joined(&item[colon + 1..])));
        }
    }
    all
}
