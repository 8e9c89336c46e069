//! A panic aborts in a page, so these run on the desktop alone.

use std::panic::{AssertUnwindSafe, catch_unwind};

use floptle_luau::{Host, ScriptResult, Settings};

#[test]
fn a_panic_in_the_engine_reaches_its_caller_and_leaves_the_host_usable() {
    let mut host = Host::new(0, Settings::default()).unwrap();
    host.add_function("explode", |_| -> ScriptResult<()> { panic!("engine bug") }).unwrap();
    host.on_print(|printed, _| *printed += 1);
    let source = "function bad() pcall(explode) print() end function good() print() end";
    let script = host.load("main.luau", source).unwrap();
    host.add_instance(script, ());

    let panic = catch_unwind(AssertUnwindSafe(|| host.call_all("bad", ()))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"engine bug"));
    assert!(host.call_all("good", ()));
    assert_eq!(*host.world(), 1);
}
