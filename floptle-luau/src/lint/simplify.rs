//! Blanks the syntax that the lint has no use for, keeping every offset.
//!
//! Luau's types and attributes change faster than the parser's grammar does. With them gone, what
//! is left is the settled core of the language.

use crate::tokens::{Kind, Token, bracketed, tokenize};

pub(super) fn is_vector_type(annotation: &str) -> bool {
    let name = annotation.trim_end_matches('?');
    ["vector", "vec3", "vector3"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

pub(super) fn simplify(text: &str) -> Vec<u8> {
    let (tokens, mut bytes) = (tokenize(text), text.as_bytes().to_vec());
    let mut rest = tokens.as_slice();
    while let [token, after @ ..] = rest {
        let unwanted = unwanted(text, rest);
        for token in &rest[..unwanted] {
            let content = bytes[token.start..token.end()].iter_mut().filter(|byte| **byte != b'\n');
            content.for_each(|byte| *byte = b' ');
        }
        if token.kind == Kind::Number && unwanted == 0 {
            bytes[token.start..token.end()].fill(b'0');
        }
        let starts_name = |next: &Token<'_>| next.kind == Kind::Name || next.text == "function";
        let declares = after.first().is_some_and(|it| it.line == token.line && starts_name(it));
        // The lint takes names from the real text, so the parser may see others.
        let stand_in = match token.text {
            _ if unwanted > 0 => "",
            "const" if declares => "local",
            "type" | "typeof" | "export" => "_",
            "continue" if after.first().is_some_and(follows_variable) => "_",
            _ => "",
        };
        bytes[token.start..][..stand_in.len()].copy_from_slice(stand_in.as_bytes());
        rest = &rest[unwanted.max(1)..];
    }
    bytes
}

/// How many tokens to blank from the start of `tokens`.
fn unwanted(text: &str, tokens: &[Token<'_>]) -> usize {
    let at = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let is_name = |index: usize| tokens.get(index).is_some_and(|token| token.kind == Kind::Name);
    match (at(0), at(1)) {
        ("@", "[") => past_brackets(tokens, 1),
        ("@", _) if is_name(1) => 2,
        ("<", "<") => past_brackets(tokens, 0),
        ("export", "type") if is_name(2) || at(2) == "function" => 1,
        ("type", "function") => 1,
        ("type", _) if is_name(1) && tokens[0].line == tokens[1].line => {
            let equals = if at(2) == "<" { past_brackets(tokens, 2) } else { 2 };
            if at(equals) == "=" { past_type(tokens, equals + 1) } else { 0 }
        }
        (":", name) if name != "typeof" && is_name(1) && opens_call(&tokens[2..]) => 0,
        (":" | "::", _) => {
            let end = past_type(tokens, 1);
            let annotation = tokens.get(1).map(|first| &text[first.start..tokens[end - 1].end()]);
            if annotation.is_some_and(is_vector_type) { 0 } else { end }
        }
        _ => 0,
    }
}

fn follows_variable(token: &Token<'_>) -> bool {
    token.assigns()
        || matches!(token.text, "," | "." | ":" | "(" | "[" | "{")
        || token.kind == Kind::String
}

fn opens_call(tokens: &[Token<'_>]) -> bool {
    match tokens {
        // Type arguments of a call, or the generics of a method's declaration.
        [first, second, ..] if first.text == "<" => {
            let next = tokens.get(past_brackets(tokens, 0));
            second.text == "<" || next.is_some_and(|it| it.text == "(" && it.line == first.line)
        }
        [first, ..] => matches!(first.text, "(" | "{") || first.kind == Kind::String,
        [] => false,
    }
}

/// The place after the type that starts at `index`.
fn past_type(tokens: &[Token<'_>], mut index: usize) -> usize {
    let at = |index: usize| tokens.get(index).map_or("", |token| token.text);
    loop {
        index += usize::from(matches!(at(index), "|" | "&" | "->"));
        index += usize::from(at(index) == "...");
        if at(index) == "<" {
            index = past_brackets(tokens, index);
        }
        index = match (at(index), at(index + 1)) {
            ("(" | "{", _) => past_brackets(tokens, index),
            ("typeof", "(") => past_brackets(tokens, index + 1),
            (_, second) => {
                let name_end = index + if second == "." { 3 } else { 1 };
                if at(name_end) == "<" { past_brackets(tokens, name_end) } else { name_end }
            }
        };
        while matches!(at(index), "?" | "...") {
            index += 1;
        }
        if !matches!(at(index), "|" | "&" | "->") {
            return index.min(tokens.len());
        }
    }
}

/// The place after the partner of the bracket at `open`, which may be `<`.
fn past_brackets(tokens: &[Token<'_>], open: usize) -> usize {
    bracketed(&tokens[open..]).map_or(tokens.len(), |length| open + length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn any_text_keeps_its_length_and_its_lines() {
        let pieces: Vec<_> = "type export const function typeof a vector : :: < > ( ) { } [ ] @ = \
                              | -> ... . ? 'é' [[\n]] \n"
            .split(' ')
            .collect();
        let line_ends = |bytes: &[u8]| bytes.iter().map(|&byte| byte == b'\n').collect::<Vec<_>>();
        let mut random = Random(2);
        for _ in 0..10_000 {
            let mut piece = || pieces[random.between(0, pieces.len() as i64 - 1) as usize];
            let text = [(); 10].map(|()| piece()).join(" ");
            assert_eq!(line_ends(&simplify(&text)), line_ends(text.as_bytes()), "{text:?}");
        }
    }
}
