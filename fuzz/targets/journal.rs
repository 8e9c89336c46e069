#![no_main]

use floptle_fs::{JournaledStore, Store};

libfuzzer_sys::fuzz_target!(|rest: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("journal"), [b"FLJN\x01\0\0\0", rest].concat()).unwrap();
    JournaledStore::new(folder.path()).unwrap().keys().unwrap();
});
