//! Calls an empty `update` on many nodes.

use floptle_luau::VectorMode;
use floptle_luau::mlua::{Function, Lua};

use super::Runner;
use super::crossing::{self, NodeId};

pub(super) fn ours(nodes: u32, frames: u32) -> Runner {
    let mut host = crossing::host(VectorMode::Fast);
    let script = host.load("empty.luau", "function update(node, dt) end").expect("valid");
    let instances =
        (0..nodes).map(|index| host.add_instance(script, NodeId { index, generation: 1 }));
    let running = instances.flatten().count();
    Box::new(move || {
        let good_frames = (0..frames).filter(|_| host.call_all("update", 1.0 / 60.0)).count();
        (running * good_frames) as f64
    })
}

/// The least that Luau can do: Luau gives every node the same closure, which stays in the cache.
const LOOP: &str = "
    local count, frames = ...
    local nodes, updates = {}, {}
    for i = 1, count do
        nodes[i] = {}
        updates[i] = function(node, dt) end
    end
    return function()
        for _ = 1, frames do
            for i = 1, count do
                updates[i](nodes[i], 1 / 60)
            end
        end
        return #updates * frames
    end";

pub(super) fn luau_loop(nodes: u32, frames: u32) -> Runner {
    let lua = Lua::new();
    let run: Function = lua.load(LOOP).call((nodes, frames)).expect("the script is valid");
    Box::new(move || {
        let _keep_open = &lua;
        run.call(()).expect("the script runs")
    })
}
