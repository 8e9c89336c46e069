//! The debug adapter, driven by VS Code's own client library.

use std::process::Command;

use crate::support::{Desk, Ran, checkout};

const MAIN: &str = "local lib = require('./lib')
local box = scene.spawn({ name = 'box' })
local count = 0

function update(node, dt)
    count += 1
    local twice = lib.double(count)
    box.pos = vec3(twice, 0, 0)
    print('tick', count)
    if count == 200 then
        lib.double({ 'no number' })
    end
end";

#[test]
fn a_client_steps_both_ways_on_the_streams_and_on_loopback() {
    let desk = Desk::with_game(MAIN);
    desk.write(
        "game/lib.luau",
        "local lib = {}\nfunction lib.double(n)\n    return n * 2\nend\nreturn lib",
    );
    let plain = desk
        .floptle("run game --headless --ticks 201 --digest")
        .fails(&["in update, at main.luau:11"])
        .out;
    for way in ["streams", "loopback"] {
        let mut node = Command::new("node");
        node.arg(checkout().join("floptle-cli/tests/cli/debugging.js"));
        let ran = Ran::from(node.args([env!("CARGO_BIN_EXE_floptle"), way]).arg(desk.path("game")))
            .passes();
        // Going back has printed nothing twice, and changed nothing.
        assert!(plain.starts_with(&ran.out) && ran.out.contains("tick\t201"), "{}", ran.out);
        assert_eq!(ran.out.contains("digest"), way == "loopback");
    }
}
