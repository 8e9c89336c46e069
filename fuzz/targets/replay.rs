#![no_main]

use floptle_player::Replay;

const START: &str =
    r#"{"floptleReplay":2,"seed":"1","isWeb":false,"fastVectors":false,"size":[8,8],"saves":{}}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    drop(Replay::parse(text));
    // Chance would seldom get past the first line to the coded ticks.
    drop(Replay::parse(&format!("{START}\n{text}")));
});
