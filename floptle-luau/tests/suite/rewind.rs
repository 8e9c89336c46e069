//! Plays a random game with and without going back, and expects the same of both.

use std::time::Duration;

use floptle_luau::mlua::{self, Function, Table};
use floptle_luau::{InstanceId, Limits, ScriptId, Snapshot, VectorMode};

use super::game::{Game, MODES, World};

const SCRIPT: &str = include_str!("rewind.luau");
const MODULE: &str = "local calls = 0 return { bump = function() calls += 1 return calls end }";
const TICKS: u64 = 70;
const RING: usize = 5;

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1) as u64) as usize).copied()
    }
}

/// What the engine keeps beside its world.
#[derive(Clone, Default)]
struct Ids {
    scripts: Vec<ScriptId>,
    instances: Vec<InstanceId>,
}

struct Engine {
    game: Game,
    ids: Ids,
    /// Where scripts leave functions for the engine to call.
    later: Table,
}

#[derive(Default)]
struct Moment {
    host: Snapshot,
    world: World,
    ids: Ids,
}

impl Engine {
    fn new(mode: VectorMode) -> Self {
        let mut game = (0..4).fold(Game::new(mode), |game, number| {
            game.with_module(&format!("module{number}.luau"), MODULE)
        });
        let limits = Limits { call_time: Duration::from_millis(1), ..game.limits };
        game.host.set_limits(Limits { heap_bytes: 2 << 20, call_depth: 400, ..limits });
        let lua = game.host.lua();
        let later = lua.create_table().expect("there is room");
        let halve = lua.create_function(|_, number: u32| match number % 2 {
            0 => Ok(number / 2),
            _ => Err(mlua::Error::runtime(format!("{number} is odd"))),
        });
        lua.globals().set("halve", halve.expect("there is room")).expect("globals are writable");
        lua.globals().set("later", &later).expect("globals are writable");
        Self { game, ids: Ids::default(), later }
    }

    /// Gives all that the engine could see of the tick. `trouble` is the odds against each breach.
    fn tick(&mut self, tick: u64, mut dice: Dice, trouble: u64) -> String {
        let (host, Ids { scripts, instances }) = (&mut self.game.host, &mut self.ids);
        host.set_clock(tick as f64 / 60.0);
        if scripts.is_empty() || dice.below(10) == 0 {
            let source = format!("{}{SCRIPT}", "\n".repeat(dice.below(2) as usize));
            scripts.push(host.load(&format!("s{}.luau", dice.below(5)), &*source).expect("valid"));
        }
        if let Some(script) = dice.pick(scripts).filter(|_| dice.below(3) == 0) {
            let node = host.world_mut().spawn("hero");
            instances.extend(host.add_instance(script, node));
        }
        for _ in 0..3 {
            host.call_all("update", dice.below(100_000));
        }
        if let Ok(function) = self.later.get::<Function>(dice.below(3) + 1) {
            host.call_function(&function, ());
        }
        if let Some(instance) = dice.pick(instances) {
            match dice.below(trouble) {
                0 => _ = host.call(instance, "spin", ()),
                1 => _ = host.call(instance, "hoard", ()),
                2 => _ = host.call(instance, "recurse", ()),
                3 => host.remove_instance(instance),
                4 => host.forget_modules(),
                5 => host.lua().gc_collect().expect("a collection cannot fail"),
                6 => (0..61).for_each(|_| host.set_clock(0.0)),
                _ => {}
            }
        }
        host.call_all("show", ());

        let running: Vec<_> = instances.iter().filter(|&&id| host.is_running(id)).collect();
        let counts: Vec<_> = host.faults().iter().map(|fault| fault.count).collect();
        let turns: Option<f64> = self.later.get("turns").expect("it is a number");
        let (faults, random) = (host.take_faults(), host.random_state());
        let seen = format!("{scripts:?} {running:?} {faults:?} {counts:?} {random} {turns:?}");
        format!("{seen}\n{}", self.game.printed())
    }

    fn real_tick(&mut self, seed: u64, tick: u64) -> String {
        self.tick(tick, Dice(seed << 32 | tick), 40)
    }

    fn save(&mut self, into: &mut Moment) {
        self.game.host.save(&mut into.host);
        (into.world, into.ids) = (self.game.host.world().clone(), self.ids.clone());
    }

    fn restore(&mut self, from: &Moment) {
        assert_eq!(self.game.host.restore(&from.host), Ok(()));
        (*self.game.host.world_mut(), self.ids) = (from.world.clone(), from.ids.clone());
    }
}

fn plain_run(mode: VectorMode, seed: u64) -> Vec<String> {
    let mut engine = Engine::new(mode);
    (0..TICKS).map(|tick| engine.real_tick(seed, tick)).collect()
}

pub(super) fn wrong_ticks_leave_no_trace() {
    let mut all = String::new();
    for (seed, mode) in (1..=4).zip(MODES.into_iter().cycle()) {
        let (mut engine, mut moment, mut dice) = (Engine::new(mode), Moment::default(), Dice(seed));
        for (tick, expected) in (0..).zip(plain_run(mode, seed)) {
            engine.save(&mut moment);
            for _ in 0..=dice.below(3) {
                engine.tick(dice.below(1000), Dice(dice.below(1 << 32)), 10);
            }
            engine.restore(&moment);
            assert_eq!(engine.real_tick(seed, tick), expected, "seed {seed}, tick {tick}");
            all += &expected;
        }
    }
    for met in
        ["Timeout", "Memory", "Recursion", "Warning", "destroyed", "is odd", "later", "table: "]
    {
        assert!(all.contains(met), "the games never met `{met}`");
    }
}

pub(super) fn any_snapshot_may_be_restored_in_any_order() {
    for (seed, mode) in (5..=6).zip(MODES) {
        let (expected, mut dice) = (plain_run(mode, seed), Dice(seed));
        let mut engine = Engine::new(mode);
        let mut ring: [(u64, Moment); RING] = Default::default();
        ring.iter_mut().for_each(|(_, moment)| engine.save(moment));
        for _ in 0..60 {
            let (start, moment) = &ring[dice.below(RING as u64) as usize];
            engine.restore(moment);
            for tick in (*start..TICKS).take(dice.below(6) as usize) {
                assert_eq!(engine.real_tick(seed, tick), expected[tick as usize], "tick {tick}");
                if dice.below(2) == 0 {
                    let (saved_at, moment) = &mut ring[dice.below(RING as u64) as usize];
                    *saved_at = tick + 1;
                    engine.save(moment);
                }
            }
            engine.tick(0, Dice(dice.below(1 << 32)), 10);
        }
        assert!(ring.iter().any(|(tick, _)| *tick > 15), "the game never got going");
    }
}

pub(super) fn hosts_that_take_turns_do_not_meet() {
    let mut games = [1, 2].map(|seed| (seed, Engine::new(MODES[0]), Moment::default()));
    let expected = [1, 2].map(|seed| plain_run(MODES[0], seed));
    for tick in 0..25 {
        games.iter_mut().for_each(|(_, engine, moment)| engine.save(moment));
        games.iter_mut().for_each(|(_, engine, _)| _ = engine.tick(0, Dice(tick), 10));
        for ((seed, engine, moment), expected) in games.iter_mut().zip(&expected) {
            engine.restore(moment);
            assert_eq!(engine.real_tick(*seed, tick), expected[tick as usize]);
        }
    }
}
