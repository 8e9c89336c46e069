//! The first rung: Luau's error paths, which cross C++ exceptions and Rust frames.

use std::sync::atomic::{AtomicU32, Ordering};

use floptle_luau::mlua::{Error, Function, Lua, Value, Vector};
use wasm_bindgen::prelude::*;

static CONSTRUCTOR_RUNS: AtomicU32 = AtomicU32::new(0);

/// Sits in the same list as the C++ constructors, so it runs whenever they do.
#[used]
#[expect(unsafe_code, reason = "the section holds functions of this type")]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = {
    extern "C" fn count() {
        CONSTRUCTOR_RUNS.fetch_add(1, Ordering::Relaxed);
    }
    count
};

/// Climbs the rung.
#[wasm_bindgen]
pub fn luau() -> String {
    let lua = Lua::new();
    let raise = lua.create_function(|_, ()| Err::<(), _>(Error::runtime("from Rust")));
    let call = lua.create_function(|_, function: Function| function.call::<Value>(()));
    lua.globals().set("raise", raise.unwrap()).unwrap();
    lua.globals().set("call", call.unwrap()).unwrap();
    let text = |source: &str| lua.load(source).set_name("=probe").eval::<String>();
    let caught = |callee: &str| text(&format!("tostring(select(2, pcall({callee})))")).unwrap();

    assert_eq!(text("('%d'):format(6 * 7)").unwrap(), "42");
    assert!(caught("raise").contains("from Rust"));
    assert!(caught("error, 'from Luau'").contains("from Luau"));
    assert!(caught("call, function() error('through Rust') end").contains("through Rust"));

    let syntax = text("local a = 1\nlocal = =").unwrap_err();
    assert!(matches!(&syntax, Error::SyntaxError { message, .. } if message.contains("probe:2")));

    let doubled = lua.load("vector.create(1, 2, 3) * 2").eval::<Vector>().unwrap();
    assert_eq!(doubled, Vector::new(2.0, 4.0, 6.0));

    let before = lua.used_memory();
    lua.load("kept = {} for i = 1, 200000 do kept[i] = { i } end").exec().unwrap();
    assert!(lua.used_memory() > before + 200_000 * 32);
    lua.load("kept = nil").exec().unwrap();
    lua.gc_collect().unwrap();
    assert!(lua.used_memory() < before + 200_000);

    // Each of these would leave the C stack a little deeper if unwinding did not restore it.
    for _ in 0..20_000 {
        assert!(text("local t; return t.x").unwrap_err().to_string().contains("probe:1"));
    }
    assert_eq!(text("'alive'").unwrap(), "alive");

    assert_eq!(CONSTRUCTOR_RUNS.load(Ordering::Relaxed), 1);
    "eval, pcall over Rust and Luau errors, a syntax error, vectors, 200,000 tables collected, \
     uncaught errors survived, constructors run once"
        .into()
}
