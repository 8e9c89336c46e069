#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    drop(floptle_luau::lint_vectors("fuzz.luau", source, &["pos"]));
    let text = String::from_utf8_lossy(source);
    drop(floptle_luau::string_pieces(&text));
    let mut rules = floptle_luau::Rules::default();
    rules.definitions.add(&text);
    drop(floptle_luau::check_script("fuzz.luau", source, &rules));
    let mut versions = source.splitn(2, |&byte| byte == 0);
    let versions = [(); 2].map(|()| versions.next().unwrap_or(source));
    drop(floptle_luau::plan_swap("fuzz.luau", versions, &["start"]));
    drop(floptle_player::read_luau_settings(source));
});
