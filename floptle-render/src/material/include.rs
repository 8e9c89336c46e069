//! Takes WGSL into a program, less what only a reader needs.

/// `include_str!` for WGSL with no block comments. For a browser it leaves out comments and indents,
/// which are a fifth of the renderer's shaders after gzip. Each line keeps its number.
#[macro_export]
macro_rules! include_wgsl {
    ($path:expr) => {
        cfg_select! {
            target_family = "wasm" => {{
                const TEXT: &str = include_str!($path);
                const WHOLE: &([u8; TEXT.len()], usize) = &$crate::strip_wgsl(TEXT);
                // A copy of just its length, so that the rest is not linked.
                const KEPT: &[u8; WHOLE.1] = &*WHOLE.0.first_chunk().unwrap();
                const COPY: [u8; WHOLE.1] = *KEPT;
                const {
                    match str::from_utf8(&COPY) {
                        Ok(text) => text,
                        Err(_) => panic!("only whole comments are cut"),
                    }
                }
            }}
            _ => include_str!($path),
        }
    };
}

/// The bytes that [`include_wgsl!`] keeps, and how many they are.
#[doc(hidden)]
pub const fn strip_wgsl<const ROOM: usize>(wgsl: &str) -> ([u8; ROOM], usize) {
    let (mut rest, mut kept, mut length) = (wgsl.as_bytes(), [0; ROOM], 0);
    let (mut is_indent, mut is_comment) = (true, false);
    while let [byte, after @ ..] = rest {
        is_comment = *byte != b'\n' && (is_comment || matches!(rest, [b'/', b'/', ..]));
        if !(is_comment || (is_indent && *byte == b' ')) {
            (kept[length], is_indent) = (*byte, *byte == b'\n');
            length += 1;
        }
        rest = after;
    }
    (kept, length)
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_and_indents_go_and_lines_stay() {
        let (kept, length) = super::strip_wgsl::<64>("// é\nfn f() {\n    a / b; // c\n}\n");
        assert_eq!(&kept[..length], b"\nfn f() {\na / b; \n}\n");
    }
}
