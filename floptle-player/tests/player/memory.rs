//! A game that goes on making and destroying things stays the same size.

use crate::support::Play;

#[test]
fn memory_is_level_while_time_stands_still() {
    for stop in ["time.paused = true", "time.scale = 0"] {
        let mut play = Play::lockstep(&format!(
            "{stop}
            assets.preload({{ 'art/hero.glb' }})
            local floor = scene.spawn({{ body = {{ kind = 'static', size = vec3(9, 1, 9) }} }})
            local hero = scene.spawn({{ pos = vec3(0, 1, 0), body = {{ kind = 'character' }} }})
            local crate = scene.spawn({{ body = true }})
            function drawUi(root)
                local node = scene.spawn({{ model = 'art/hero.glb', body = true, particles = true }})
                node:tween(0.2, {{ pos = vec3(1, 0, 0) }})
                node:task(print)
                node:play('Run')
                scene.spawn({{ parent = node:joint('head'), body = {{ trigger = true }} }})
                physics.join(node, floor)
                node:destroy()
                root:after(1, print):cancel()
                physics.join(crate, floor)
                physics.unjoin(crate, floor)
                crate.pos, crate.velocity = vec3(time.ticks % 2, 5, 0), vec3(1, 0, 0)
                hero:move(vec3(0, time.ticks % 2 - 0.5, 0))
            end"
        ));
        // The scripts' heap swings with its collector, so its lowest point is what counts.
        let mut run = |ticks| {
            let (before, mut lowest) = (play.runtime.script_bytes(), usize::MAX);
            let counted = allocation_counter::measure(|| {
                for _ in 0..ticks {
                    play.frame(1.0, []);
                    lowest = lowest.min(play.runtime.script_bytes());
                }
            });
            let in_scripts = play.runtime.script_bytes() as i64 - before as i64;
            (counted.bytes_current - in_scripts, lowest)
        };
        run(400);
        let ((_, before), (grown, after)) = (run(600), run(2000));
        assert!(grown < 20_000, "{stop}: the engine grew by {grown} bytes");
        assert!(after < before + 100_000, "{stop}: the scripts grew from {before} to {after}");
        assert_eq!(play.transcript.faults(), []);
    }
}

#[test]
fn a_snapshot_copies_little_of_what_is_at_rest() {
    let allocations = |kind: &str, count: u32| {
        let mut play = Play::lockstep(&format!(
            "scene.spawn({{ pos = vec3(0, -0.5, 0), body = {{ kind = 'static', size = vec3(900, 1, 900) }} }})
            scene.spawn({{ pos = vec3(-9, 2, 0), body = {{ shape = 'sphere', bounce = 1 }} }})
            for i = 1, {count} do
                scene.spawn({{ pos = vec3(i % 40 * 2, 0.5, i // 40 * 2), body = {{ kind = '{kind}' }} }})
            end"
        ));
        let mut snapshot = floptle_player::Snapshot::default();
        (0..130).for_each(|_| drop(play.tick([])));
        play.runtime.save(&mut snapshot);
        play.tick([]);
        allocation_counter::measure(|| play.runtime.save(&mut snapshot))
    };
    for kind in ["static", "dynamic", "kinematic"] {
        let [few, many] = [200, 1200].map(|count| allocations(kind, count));
        assert!(many.count_total < few.count_total + 20, "{kind}: {few:?}, then {many:?}");
        if kind == "static" {
            assert!(many.bytes_total < few.bytes_total + 10_000, "{few:?}, then {many:?}");
        }
    }
}
