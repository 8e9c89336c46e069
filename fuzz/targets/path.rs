#![no_main]

use floptle_fs::GamePath;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(path) = text.parse::<GamePath>() {
        assert!(path.as_str().split('/').all(|part| !part.is_empty() && !part.starts_with('.')));
        assert_eq!(path.as_str().parse::<GamePath>().ok(), Some(path));
    }
});
