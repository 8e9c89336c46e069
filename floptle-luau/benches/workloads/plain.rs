//! Luau that never calls the engine, to show what the sandbox and the limits cost.

use floptle_luau::mlua::{Function, Lua};
use floptle_luau::{Host, VectorMode};

use super::{Runner, settings};

pub(super) const RECURSION: &str = "
    local function fibonacci(n)
        return if n < 2 then n else fibonacci(n - 1) + fibonacci(n - 2)
    end
    local function work()
        return fibonacci(29)
    end";

pub(super) const TABLES: &str = "
    local function work()
        local total = 0
        for round = 1, 10 do
            local items, byKey = {}, {}
            for i = 1, 10000 do
                local item = { key = (i * 7919 + round) % 10007, weight = i }
                table.insert(items, item)
                byKey[item.key] = item
            end
            table.sort(items, function(a, b) return a.key < b.key end)
            for i, item in items do
                total += byKey[item.key].weight * i % 13
            end
        end
        return total
    end";

pub(super) const STRINGS: &str = "
    local function work()
        local lines, total = {}, 0
        for i = 1, 30000 do
            lines[i] = string.format('%s %d', 'item', i) .. `, row {i % 97}`
        end
        for word in table.concat(lines, '\\n'):gmatch('%w+') do
            total += #word:upper():sub(2)
        end
        return total
    end";

/// Runners for a script that defines `work`.
pub(super) fn both(script: &str) -> [Runner; 2] {
    let mut host = Host::new(0.0, settings(VectorMode::Fast)).expect("Luau starts");
    let give = host.add_function("give", |call| call.arg("result").map(|n| *call.world = n));
    give.expect("the function fits");
    let ours = host.load("plain.luau", &*format!("{script} function update() give(work()) end"));
    host.add_instance(ours.expect("the script is valid"), ());

    // mlua's sandbox has no limits. It only turns on Luau's fast calls, which our side has too.
    let lua = Lua::new();
    lua.sandbox(true).expect("the state is new");
    let work: Function = lua.load(format!("{script} return work")).eval().expect("valid");
    [
        Box::new(move || {
            assert!(host.call_all("update", ()), "{:?}", host.faults());
            *host.world()
        }),
        Box::new(move || {
            let _keep_open = &lua;
            work.call(()).expect("the script runs")
        }),
    ]
}
