#![no_main]

use floptle_bundle::Bundle;
use floptle_fs::Files;

// The input is split into entries and an index, under a header that is right, since a fuzzer
// would never guess the checksum.
libfuzzer_sys::fuzz_target!(|parts: (&[u8], &[u8])| {
    let (entries, index) = parts;
    let offset = 32 + entries.len() as u64;
    let header = [offset + index.len() as u64, offset, xxhash_rust::xxh64::xxh64(index, 0)];
    let header = header.map(u64::to_le_bytes);
    for bytes in [[b"FLPK\x01\0\0\0", header.as_flattened(), entries, index].concat(), index.into()] {
        let Ok(bundle) = Bundle::open("fuzz", bytes) else { continue };
        for entry in bundle.entries() {
            assert!(bundle.read(&entry.path).ok().is_none_or(|file| file.len() as u64 == entry.size));
        }
    }
});
