//! An edit changes functions in place, and keeps what they work on.
#![cfg(test)]

use std::collections::BTreeMap;

use floptle_luau::{Code, Host, Modules, ScriptResult, Settings, Swap, plan_swap};

#[derive(Default)]
struct World {
    files: BTreeMap<String, String>,
    printed: Vec<String>,
}

struct Files;

impl Modules<World> for Files {
    fn resolve(&self, _: &mut World, _: &str, request: &str) -> ScriptResult<String> {
        Ok(request.into())
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        Ok(world.files[file].as_str().into())
    }
}

struct Running(Host<World>);

impl Running {
    /// With `copies` of the first file started.
    fn new(files: &[(&str, &str)], copies: usize) -> Self {
        let all = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        let mut host =
            Host::new(World { files: all, printed: Vec::new() }, Settings::default()).unwrap();
        host.on_print(|world, line| world.printed.push(line.into()));
        host.set_modules(Files);
        let script = host.load(files[0].0, files[0].1).unwrap();
        (0..copies).for_each(|_| _ = host.add_instance(script, ()));
        host.call_all("start", ());
        Self(host)
    }

    #[track_caller]
    fn tick(&mut self) -> String {
        self.0.call_all("update", ());
        self.0.lua().gc_collect().unwrap();
        assert_eq!(self.0.take_faults(), []);
        std::mem::take(&mut self.0.world_mut().printed).join(" ")
    }

    /// By way of bytes, as a page gets it.
    fn edit(&mut self, file: &str, from: &str, to: &str) -> Result<(), String> {
        let old = self.0.world().files[file].clone();
        assert!(old.contains(from));
        let new = old.replace(from, to);
        let swap = plan_swap(file, [old.as_bytes(), new.as_bytes()], &["start"])
            .map_err(|why| why.to_string())?;
        self.0.world_mut().files.insert(file.into(), new);
        let swap = Swap::from_bytes(&swap.to_bytes(self.0.vectors()).unwrap()).unwrap();
        self.0.swap(&swap).map_err(|why| why.to_string())
    }
}

const COUNTER: &str = "local STEP = 1
    local DOUBLE = STEP * 2
    local count, unused = 0, 100
    total = 0
    local function show(n) return `a{n}` end
    function update()
        count += STEP
        total += DOUBLE
        print(show(count), total)
    end";

#[test]
fn each_copy_keeps_its_variables_through_edit_after_edit() {
    let mut game = Running::new(&[("main", COUNTER)], 2);
    assert_eq!(game.tick(), "a1\t2 a1\t2");
    game.edit("main", "`a{n}`", "`b{n}`").unwrap();
    assert_eq!(game.tick(), "b2\t4 b2\t4");
    game.edit("main", "STEP = 1", "STEP = 10").unwrap();
    assert_eq!(game.tick(), "b12\t24 b12\t24");
    game.edit(
        "main",
        "    function update()",
        "local added = 5\nfunction update() added += 1 print(added)",
    )
    .unwrap();
    game.tick();
    assert_eq!(game.tick(), "7 b32\t64 7 b32\t64");
}

#[test]
fn a_function_is_changed_wherever_it_is_held() {
    let main = "local Enemy = require('enemy')
        local kept, one, thread = {}, Enemy.new(), nil
        function start()
            local calls = 0
            kept.callback = function() calls += 1 return `old {calls}` end
            thread = coroutine.wrap(function() while true do coroutine.yield(one:speak()) end end)
        end
        local make = Enemy.new
        function update() print(kept.callback(), thread(), make().health) end";
    let enemy = "local Enemy = {}
        Enemy.__index = Enemy
        function Enemy.new() return setmetatable({ health = 3 }, Enemy) end
        function Enemy:speak() self.health -= 1 return `grr {self.health}` end
        return Enemy";
    let mut game = Running::new(&[("main", main), ("enemy", enemy)], 1);
    assert_eq!(game.tick(), "old 1\tgrr 2\t3");
    game.edit("enemy", "grr", "roar").unwrap();
    game.edit("enemy", "health = 3", "health = 9").unwrap();
    game.edit("main", "old", "new").unwrap();
    assert_eq!(game.tick(), "new 2\troar 1\t9");
}

#[test]
fn a_table_of_settings_takes_just_the_fields_that_changed() {
    let main = "local settings = require('settings') function update() settings.lives -= 1 print(settings.speed, settings.lives) end";
    let mut game =
        Running::new(&[("main", main), ("settings", "return { speed = 1, lives = 9 }")], 1);
    game.tick();
    game.edit("settings", "speed = 1", "speed = 2").unwrap();
    assert_eq!(game.tick(), "2\t7");
}

#[test]
fn a_callback_may_come_and_go_and_an_error_has_its_new_line() {
    let mut game = Running::new(&[("main", "local n = 1\nfunction other() n += 1 end")], 1);
    game.edit("main", "function other", "function update() print(n) end\nfunction other").unwrap();
    assert_eq!(game.tick(), "1");
    game.edit("main", "function update() print(n) end", "").unwrap();
    assert_eq!(game.tick(), "");
    game.edit("main", "function other() n += 1", "\n\nfunction other() error('x')").unwrap();
    game.0.call_all("other", ());
    assert_eq!(game.0.take_faults()[0].line, 5);
}

#[test]
fn what_cannot_be_swapped_says_why() {
    let main = "print('hello')
        local thread = coroutine.wrap(function() while true do coroutine.yield('one') end end)
        function start() print('begun') end
        function update() thread() end";
    for (from, to, why) in [
        ("hello", "goodbye", "top level"),
        ("begun", "started", "`start` has changed"),
        ("'one'", "'two'", "waiting"),
    ] {
        let mut game = Running::new(&[("main", main)], 1);
        game.tick();
        let refusal = game.edit("main", from, to).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

/// Whatever is done to a script, planning and swapping end well or say why not.
#[test]
fn a_mangled_edit_is_no_crash() {
    let words: Vec<_> = COUNTER.split_inclusive([' ', '\n']).filter(|word| *word != " ").collect();
    let mut swapped = 0;
    for seed in 0..600 {
        let (mut edited, [a, b]) =
            (words.clone(), [7, 13].map(|step| (seed * step + seed / words.len()) % words.len()));
        match seed % 3 {
            0 => edited.swap(a, b),
            1 => edited[a] = words[b],
            _ => drop(edited.drain(a.min(b)..a.max(b))),
        }
        let mut game = Running::new(&[("main", COUNTER)], 1);
        swapped += usize::from(game.edit("main", COUNTER, &edited.concat()).is_ok());
        game.0.call_all("update", ());
    }
    assert!(swapped > 10, "{swapped}");
}
