#![no_main]

use floptle_render::{Font, TextStyle, Ui};

libfuzzer_sys::fuzz_target!(|input: (&str, &[u8])| {
    let (text, file) = input;
    let fonts: Vec<_> = Font::new(file.into()).into_iter().collect();
    let style = TextStyle { fonts: &fonts, ..TextStyle::default() };
    Ui::default().text(Default::default(), text, &style);
});
