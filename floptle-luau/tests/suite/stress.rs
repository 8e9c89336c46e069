//! Seeded runs that look for a panic, an abort or a hang in place of a particular result.

use std::time::Duration;

use floptle_luau::{FaultKind, Limits, PORTABLE_MATH};

use super::game::{Game, MODES};

/// Uses every kind of crossing. Its words are spaced so that each is one token or a few.
const BUSY: &str = "
    local kept , list = { } , require ( 'list' )
    scene . later ( function ( news ) kept [ # kept + 1 ] = news .. # kept end )
    for i = 1 , 12 do
        local child = scene . spawn ( { name = `é { i }` , parent = node ,
            pos = vec3 ( i , 0 , 0 ) } )
        child . pos += child . forward : lerp ( camera . pos , 0.5 ) * - i
        list . add ( kept , { scene . all ( ) , tostring ( child ) , ( 'x' ) : rep ( i * 900 ) } )
        pcall ( function ( ) child . pos . x , child . speed = i , node . parent . speed end )
        coroutine . wrap ( function ( ) print ( kept , scene . tellAll ( ) < i ) end ) ( )
        scene . preload ( table . create ( 300 , child . name ) )
        if i % 2 == 0 then child : destroy ( ) end
    end";

fn game(turn: usize) -> Game {
    Game::new(MODES[turn % 2]).with_module("list.luau", "return { add = table.insert }")
}

pub(super) fn a_mangled_script_gives_a_fault_that_points_into_it() {
    let words: Vec<&str> = BUSY.split(' ').filter(|word| !word.is_empty()).collect();
    let names: Vec<usize> =
        (0..words.len()).filter(|&at| words[at].starts_with(char::is_lowercase)).collect();
    let mut seed = 1_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut explained = 0;
    for turn in 0..400 {
        let mut mangled = words.clone();
        match turn % 4 {
            0 => mangled[below(words.len())] = words[below(words.len())],
            1 => _ = mangled.remove(below(words.len())),
            _ => mangled[names[below(names.len())]] = "absent",
        }
        let (source, mut game) = (mangled.join(" "), game(turn / 4));
        game.host.set_limits(Limits { call_time: Duration::from_millis(100), ..Limits::default() });
        game.play(&source);
        for fault in game.host.take_faults() {
            let line = fault.line as usize;
            assert!((1..=source.lines().count() + 2).contains(&line), "{fault}\n{source}");
            explained += usize::from(fault.message.contains("absent` is nil"));
        }
    }
    assert!(explained > 40, "only {explained} faults named the missing word");
}

pub(super) fn the_heap_may_fill_at_any_point() {
    let mut stopped = 0;
    for turn in 0..120 {
        let mut game = game(turn);
        // The allocator is to refuse at `real`. It allows the patched Luau more than the limit.
        let _ballast = game.host.lua().create_buffer_with_capacity(12 << 20).expect("fits");
        let real = game.host.heap_bytes() + turn * 3_000;
        let heap_bytes = if PORTABLE_MATH { (real - (4 << 20)) * 2 / 3 } else { real };
        game.host.set_limits(Limits { heap_bytes, call_time: Duration::MAX, ..Limits::default() });
        game.play(BUSY);
        stopped += usize::from(game.host.faults().iter().any(|it| it.kind == FaultKind::Memory));

        game.host.set_limits(Limits { call_time: Duration::MAX, ..Limits::default() });
        game.host.take_faults();
        game.printed();
        assert_eq!(game.output("print(node.name)"), "hero");
    }
    assert!(stopped >= 20, "only {stopped} of the runs filled the heap");
}
