//! What a restore does about mlua's handles and userdata, and about memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use floptle_luau::mlua::{self, AnyUserData, Function, Lua, UserData, UserDataMethods, Value};
use floptle_luau::{Class, Host, Limits, Object, RestoreError, Snapshot, VectorMode};

use super::game::{Game, World};

fn game() -> Game {
    Game::new(VectorMode::Fast)
}

fn saved(host: &mut Host<World>) -> Snapshot {
    let mut snapshot = Snapshot::default();
    host.save(&mut snapshot);
    snapshot
}

fn run<T: mlua::FromLuaMulti>(lua: &Lua, source: &str) -> T {
    lua.load(source).eval().unwrap_or_else(|error| panic!("{source}: {error}"))
}

/// Counts its drops.
struct Tracked(Rc<Cell<u32>>, u32);

impl Drop for Tracked {
    fn drop(&mut self) {
        self.0.update(|drops| drops + 1);
    }
}

impl UserData for Tracked {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("next", |_, this, ()| {
            this.1 += 1;
            Ok(this.1)
        });
    }
}

/// A game to which mlua has already introduced `Tracked`, and a way to make the global `thing` one.
fn tracking_game() -> (Game, impl Fn(&Lua) -> Rc<Cell<u32>>) {
    let make = |lua: &Lua| {
        let drops = Rc::new(Cell::new(0));
        lua.globals().set("thing", Tracked(Rc::clone(&drops), 0)).expect("globals are writable");
        drops
    };
    let game = game();
    make(game.host.lua());
    (game, make)
}

pub(super) fn an_empty_or_foreign_snapshot_is_refused() {
    let (mut ours, mut theirs) = (game().host, game().host);
    assert_eq!(ours.restore(&Snapshot::default()), Err(RestoreError::Empty));
    let mut snapshot = saved(&mut theirs);
    assert_eq!(ours.restore(&snapshot), Err(RestoreError::OtherHost));
    drop(theirs);
    assert_eq!(game().host.restore(&snapshot), Err(RestoreError::OtherHost));
    ours.save(&mut snapshot);
    assert_eq!(ours.restore(&snapshot), Ok(()));
}

pub(super) fn a_handle_from_before_the_save_sees_the_restored_value() {
    let mut host = game().host;
    let lua = host.lua().clone();
    let (table, count, thread, text): (mlua::Table, Function, mlua::Thread, mlua::LuaString) = run(
        &lua,
        "local n = 0
        local function turns() for turn = 1, 99 do coroutine.yield(turn) end end
        return { x = 1 }, function() n += 1 return n end, coroutine.create(turns), ('ab'):rep(2)",
    );
    let (text, snapshot) = (text.to_str().expect("it is UTF-8"), saved(&mut host));
    for _ in 0..2 {
        let seen = (table.get("x").ok(), count.call(()).ok(), thread.resume(()).ok());
        assert_eq!((seen, &*text), ((Some(1), Some(1), Some(1)), "abab"));
        table.set("x", 2).expect("it is writable");
        // mlua's list of free slots is not rewound, and comes to name far more than there were.
        drop((0..500).map(|_| lua.create_table()).collect::<Vec<_>>());
        assert_eq!(host.restore(&snapshot), Ok(()));
    }
}

pub(super) fn a_newer_handle_refuses_the_restore() {
    let mut host = game().host;
    let lua = host.lua().clone();
    for (kind, source) in [
        ("table", "{}"),
        ("string", "('x'):rep(50)"),
        ("function", "local n return function() n = 1 end"),
        ("thread", "coroutine.create(print)"),
        ("buffer", "buffer.create(8)"),
        ("userdata", "newproxy()"),
    ] {
        let start = saved(&mut host);
        let handle: Value = run(&lua, source);
        let (address, with_first) = (handle.to_pointer(), saved(&mut host));
        assert_eq!(host.restore(&start), Err(RestoreError::NewHandle(kind)));
        assert_eq!((host.restore(&with_first), handle.to_pointer()), (Ok(()), address));

        // The same steps put another object in the same slot, and most often at the same address.
        drop(handle);
        assert_eq!(host.restore(&start), Ok(()));
        let handle: Value = run(&lua, source);
        assert_eq!(host.restore(&with_first), Err(RestoreError::NewHandle(kind)));
        drop(handle);
        assert_eq!(host.restore(&with_first), Ok(()));
    }
}

pub(super) fn userdata_is_dropped_once_when_nothing_can_bring_it_back() {
    let (Game { mut host, .. }, make) = tracking_game();
    let lua = host.lua().clone();
    let first = make(&lua);
    let with_first = saved(&mut host);
    assert_eq!(run::<u32>(&lua, "thing:next()"), 1);
    let second = make(&lua);
    lua.gc_collect().expect("a collection cannot fail");
    assert_eq!((first.get(), second.get()), (0, 0));

    assert_eq!(host.restore(&with_first), Ok(()));
    assert_eq!((first.get(), second.get()), (0, 1));
    assert_eq!(run::<u32>(&lua, "thing:next()"), 2, "Rust's side is not rewound");

    let third = make(&lua);
    lua.gc_collect().expect("a collection cannot fail");
    drop(with_first);
    let with_third = saved(&mut host);
    assert_eq!((first.get(), third.get()), (1, 0));

    let fourth = make(&lua);
    lua.gc_collect().expect("a collection cannot fail");
    drop((host, lua));
    assert_eq!([&first, &second, &third, &fourth].map(|drops| drops.get()), [1; 4]);
    drop(with_third);
    assert_eq!(third.get(), 1);
}

pub(super) fn userdata_that_was_taken_stays_taken() {
    let (Game { mut host, .. }, make) = tracking_game();
    let lua = host.lua().clone();
    let drops = make(&lua);
    let snapshot = saved(&mut host);
    run::<AnyUserData>(&lua, "thing").destroy().expect("it is not borrowed");
    for _ in 0..2 {
        assert_eq!(host.restore(&snapshot), Ok(()));
        let taken = run::<AnyUserData>(&lua, "thing").take::<Tracked>();
        assert!(matches!(taken, Err(mlua::Error::UserDataDestructed)));
    }
    drop((host, lua, snapshot));
    assert_eq!(drops.get(), 1);
}

pub(super) fn what_a_scope_lent_does_not_come_back() {
    let (Game { mut host, .. }, _) = tracking_game();
    let (lua, calls) = (host.lua().clone(), Cell::new(0));
    let with_function = lua.scope(|scope| {
        lua.globals().set("lent", scope.create_function_mut(|_, ()| Ok(calls.replace(1)))?)?;
        Ok(saved(&mut host))
    });
    assert_eq!(host.restore(&with_function.expect("the scope ends")), Ok(()));
    assert_eq!((run::<bool>(&lua, "pcall(lent)"), calls.get()), (false, 0));

    let drops = Rc::new(Cell::new(0));
    let with_userdata = lua.scope(|scope| {
        lua.globals().set("lent", scope.create_userdata(Tracked(Rc::clone(&drops), 0))?)?;
        let snapshot = saved(&mut host);
        assert_eq!(host.restore(&snapshot), Err(RestoreError::NewHandle("userdata")));
        Ok(snapshot)
    });
    let restored = host.restore(&with_userdata.expect("the scope ends"));
    assert_eq!((restored, drops.get()), (Err(RestoreError::SetUpChanged), 1));
}

pub(super) fn a_change_of_set_up_refuses_older_snapshots() {
    #[derive(Clone, Copy)]
    struct Late;

    impl Object for Late {
        const CLASS: &'static str = "Late";

        fn to_bits(self) -> u64 {
            0
        }

        fn from_bits(_: u64) -> Self {
            Self
        }
    }

    let changes: [fn(&mut Host<World>); 3] = [
        |host| host.add_class(Class::<World, Late>::new()).expect("the class is new"),
        |host| _ = host.lua().create_userdata(Tracked(Rc::default(), 0)),
        |host| _ = host.lua().create_registry_value("kept"),
    ];
    for change in changes {
        let mut host = game().host;
        let before = saved(&mut host);
        change(&mut host);
        let after = saved(&mut host);
        assert_eq!(host.restore(&before), Err(RestoreError::SetUpChanged));
        assert_eq!(host.restore(&after), Ok(()));
    }
}

pub(super) fn a_restore_inside_a_call_is_refused() {
    let mut host = game().host;
    let (lua, snapshot) = (host.lua().clone(), saved(&mut host));
    let host = RefCell::new(host);
    let is_busy = || host.borrow_mut().restore(&snapshot) == Err(RestoreError::Busy);
    let checked = lua.scope(|scope| {
        let inside = scope.create_function(|_, ()| Ok(is_busy()))?;
        assert!(inside.call::<bool>(())?);
        assert!(lua.create_thread(inside)?.resume::<bool>(())?);
        lua.create_sequence_from([1])?.for_each(|_: u8, _: u8| {
            assert!(is_busy());
            Ok(())
        })
    });
    checked.expect("each call returns");
}

pub(super) fn snapshots_do_not_count_against_the_heap() {
    let mut game = game();
    let source = "function fill() kept = {} for i = 1, 40 do kept[i] = buffer.create(1e5) end end";
    let instance = game.add("main.luau", source).expect("it starts");
    let host = &mut game.host;
    let (small, empty) = (saved(host), host.heap_bytes());
    assert!(small.heap_bytes() < empty / 2, "the unused parts of pages are left out");

    let full = [(); 8].map(|()| {
        host.call(instance, "fill", ());
        host.lua().gc_collect().expect("a collection cannot fail");
        (saved(host), host.heap_bytes())
    });
    for (snapshot, bytes) in &full {
        assert!((4_000_000..4_100_000 + empty).contains(bytes), "{bytes}");
        assert_eq!((host.restore(snapshot), host.heap_bytes()), (Ok(()), *bytes));
    }
    drop(full);
    assert_eq!((host.restore(&small), host.heap_bytes()), (Ok(()), empty));
}

pub(super) fn the_clock_the_limits_and_the_loaded_files_go_back() {
    let mut game = Game::new(VectorMode::Exact);
    game.host.set_clock(1.5);
    let start = saved(&mut game.host);
    let source = "function start(node) node.pos.x = os.clock() print(node.pos, deep(30)) end
        function deep(depth) return if depth == 0 then 0 else deep(depth - 1) + 1 end";
    let instance = game.add("main.luau", source).expect("it starts");
    let loaded = saved(&mut game.host);

    assert_eq!(game.host.restore(&start), Ok(()));
    assert!(!game.host.is_running(instance));
    game.host.set_clock(9.0);
    game.host.set_limits(Limits { call_depth: 10, ..game.limits });
    assert_eq!(game.host.restore(&loaded), Ok(()));
    game.host.call(instance, "start", ());
    assert_eq!(game.printed(), "1.5, 0, 0\t30");
}
