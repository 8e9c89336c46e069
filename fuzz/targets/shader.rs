#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    drop(floptle_wgsl::check_wgsl(source).map_err(|report| report.to_string()));
});
