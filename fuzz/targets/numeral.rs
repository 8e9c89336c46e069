#![no_main]

use floptle_luau::{Data, Host, Settings};

const SCRIPT: &str = "function read(_, text)
    local number = tonumber(text) or tonumber(text, 16) or tonumber(text, 36)
    assert(not number or number ~= number or tonumber(('%.17g'):format(number)) == number)
    pcall(string.format, text, number or 0, text)
end";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut host = Host::new((), Settings::default()).unwrap();
    let script = host.load("fuzz.luau", SCRIPT).unwrap();
    host.add_instance(script, ());
    assert!(host.call_all("read", Data::Text(text.into())));
});
