//! Weak tables lose their entries when the scripts and the ticks say so, and at no other time.

use floptle_luau::VectorMode::{Exact, Fast};
use floptle_luau::{Code, Limits, PORTABLE_MATH, compile};

use super::game::Game;

fn tick(game: &mut Game, number: u32) {
    game.host.set_clock(number.into());
    game.host.call_all("update", number);
}

/// What `source` prints in `ticks`. That must not change when it is compiled beforehand, when the
/// ordinary collector never runs or always does, or when the engine allocates.
#[track_caller]
fn play_in_every_way(source: &str, ticks: u32) -> String {
    let bytecode = compile("weak.luau", source.as_bytes(), Exact).expect("valid");
    let play = |code: Code, meddle: fn(&Game)| {
        let mut game = Game::new(Exact);
        game.add("weak.luau", code);
        for number in 1..=ticks {
            meddle(&game);
            tick(&mut game, number);
        }
        game.printed()
    };
    let printed = play(source.into(), |_| {});
    assert_eq!(play(Code::Bytecode(bytecode), |_| {}), printed, "from bytecode");
    let collect = |game: &Game| game.host.lua().gc_collect().expect("collects");
    assert_eq!(play(source.into(), collect), printed, "with a collection at each tick");
    let litter = |game: &Game| drop(game.host.lua().create_buffer_with_capacity(1 << 20));
    assert_eq!(play(source.into(), litter), printed, "with the engine's garbage");
    printed
}

pub(super) fn entries_leave_on_the_same_tick_and_in_the_same_order() {
    if !PORTABLE_MATH {
        return;
    }
    let source = "local values = setmetatable({}, { __mode = 'v' })
        local keys, kept = setmetatable({}, { __mode = 'ks' }), {}
        local before, order = 0, 0
        function update(node, tick)
            for i = 1, 10 do
                local key = if i % 2 == 0 then {} else function() return i end
                keys[key], values[`{tick} {i}`], kept[math.random(50)] = i, key, key
            end
            if tick > 130 then local _ = buffer.create(1e6) end
            local count = 0
            for _, i in keys do count, order = count + 1, (order * 31 + i) % 1000003 end
            for name in values do count, order = count + 1, (order * 31 + #name) % 1000003 end
            if count < before then print(tick, count, order) end
            before = count
            return node.parent.postion.x
        end";
    let expected = "60\t120\t710750\n120\t120\t459003\n164\t100\t433880\n198\t100\t963536";
    assert_eq!(play_in_every_way(source, 200), expected);
}

pub(super) fn a_long_call_frees_entries_too() {
    let source = "local cache, turns = setmetatable({ {} }, { __mode = 'v' }), 0
        while cache[1] do turns += 1 table.create(100) end
        for i = 1, 1000 do cache[i] = buffer.create(1e6) end
        print(turns)";
    let mut game = Game::new(Fast);
    game.host.set_limits(Limits { heap_bytes: 32 << 20, ..game.limits });
    game.add("cache.luau", source);
    assert_eq!(game.host.take_faults(), []);
    if PORTABLE_MATH {
        assert_eq!(game.printed(), "1273");
    }
}

pub(super) fn a_waiting_coroutine_holds_its_variables_and_no_leftovers() {
    if !PORTABLE_MATH {
        return;
    }
    // Each `sum` has a register that is not written until the wait is over. Before that, it holds
    // what a finished block or call left there.
    let source = "local weak = setmetatable({}, { __mode = 'v' })
        local function hold(name) weak[name] = {} return weak[name] end
        local tasks = {
            function()
                local unused = hold('local')
                for _ in { hold('loop') } do
                    local _ = { hold('temporary'), coroutine.yield() }
                end
            end,
            function()
                do local _ = hold('block') end
                local sum = 1 + coroutine.yield()
            end,
            function()
                hold('call')
                local sum = if coroutine.yield() then {} else 1
            end,
        }
        for index, task in tasks do
            tasks[index] = coroutine.create(task)
            coroutine.resume(tasks[index])
        end
        function update(_, tick)
            local names = {}
            for name in weak do table.insert(names, name) end
            table.sort(names)
            if tick == 59 or tick == 60 then print(#tasks, unpack(names)) end
        end";
    let expected = "3\tblock\tcall\tlocal\tloop\ttemporary\n3\tlocal\tloop\ttemporary";
    assert_eq!(play_in_every_way(source, 60), expected);
}

/// Registers are cleared at each collection, which here falls at every kind of instruction.
pub(super) fn a_collection_at_any_step_leaves_what_is_still_needed() {
    if !PORTABLE_MATH {
        return;
    }
    let source = "local _ = setmetatable({}, { __mode = 'k' })
        local function churn(...) buffer.create(1e5) return ... end
        local function box(n) return churn({ n = n }) end
        local Meta = {}
        local function new(n) return setmetatable(box(n), Meta) end
        local function get(self, more) return churn(self).n + more.n end
        function Meta.__index() return churn(get) end
        function Meta.__newindex(self, _, value) churn(self).n = value.n end
        function Meta.__add(a, b) return new(churn(a).n + b.n) end
        function Meta.__concat(a, b) return new(churn(a).n * 10 + b.n) end
        function Meta.__lt(a, b) return churn(a).n < b.n end
        function Meta.__call(self, ...) return churn(self), ... end
        function Meta.__iter(self) return function(list, i) return next(churn(list), i) end, { self } end
        local function sum(...)
            local total = 0
            for _, item in { churn(...) } do total += churn(item).n end
            return total
        end
        local function run()
            local last = new(0)
            last.other, (churn(last)).n = box(1), box(1).n
            for _, item in new(2) do last += item end
            for i = box(1).n, box(2).n do last = (function() return churn(last) + new(i) end)() end
            return last.n, new(1):get(box(2)), (new(1) .. new(2) .. new(3)).n,
                sum(box(1), if new(1) < new(2) then box(2) else box(9), new(3)(box(4))),
                #{ box(1), [box(2)] = box(3), churn(box(4), box(5)) }, `{box(1).n}{box(2).n}`,
                (box(1) and box(7) or box(3)).n, rawget(box(8), churn('n')),
                select(2, pcall(sum, box(4), box(5)))
        end
        print(run())
        print(coroutine.wrap(run)())";
    let mut game = Game::new(Fast);
    // With this limit, a collection follows each buffer.
    game.host.set_limits(Limits { heap_bytes: 3 << 19, ..game.limits });
    game.add("busy.luau", source);
    assert_eq!(game.host.take_faults(), []);
    assert_eq!(game.printed(), ["6\t3\t33\t10\t3\t12\t7\t8\t9"; 2].join("\n"));
}

pub(super) fn a_game_with_no_weak_table_has_no_full_collections() {
    let mut game = Game::new(Fast);
    game.output("kept = buffer.create(4e6) print({}) for _ = 1, 1e5 do local _ = {} end");
    game.host.lua().gc_collect().expect("collects");
    let live = game.host.heap_bytes();
    game.output("buffer.create(1e5) for _ = 1, 100 do tostring({}) end");
    (1..=2_000).for_each(|number| game.host.set_clock(number.into()));
    assert!(game.host.heap_bytes() > live + 100_000);

    // Nor does `tostring` keep what it has numbered.
    game.output("for _ = 1, 100 do tostring(buffer.create(1e5)) end");
    game.host.lua().gc_collect().expect("collects");
    assert!(game.host.heap_bytes() < live + 100_000);
}

pub(super) fn a_new_object_is_not_taken_for_a_freed_key() {
    if !PORTABLE_MATH {
        return;
    }
    let source = "local set = {}
        set[{}] = true
        set[next(set)] = nil
        function update()
            for _ = 1, 500 do assert(not pcall(next, set, {})) end
            print('refused')
        end";
    assert_eq!(play_in_every_way(source, 1), "refused");
}
