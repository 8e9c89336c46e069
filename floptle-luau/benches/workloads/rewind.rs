//! Saves and restores a host, as a game does that keeps a ring of snapshots.

use floptle_luau::{Host, Snapshot, VectorMode};

use super::Runner;
use super::crossing::{self, Arena, NodeId};

const SCRIPT: &str = "
    local age, state = 0, { speed = math.random(), turns = 0 }
    function update(node, dt)
        age += dt
        state.turns += 1
        node.pos += vec3(math.sin(age), 0, math.cos(age)) * state.speed * dt
    end";

const SCRIPTS: u32 = 1000;
const RING: usize = 9;
const TIMES: usize = 20 * RING;

fn host(at_rest: u32) -> Host<Arena> {
    let mut host = crossing::host(VectorMode::Fast);
    let script = host.load("mover.luau", SCRIPT).expect("the script is valid");
    let node = |index| NodeId { index, generation: 1 };
    host.world_mut().grow(SCRIPTS + at_rest);
    (0..SCRIPTS).for_each(|index| _ = host.add_instance(script, node(index)));
    let others: Vec<_> = (SCRIPTS..SCRIPTS + at_rest).map(node).collect();
    host.set_global("others", others).expect("the class is known");
    assert!(host.call_all("update", 1.0 / 60.0), "{:?}", host.faults());
    host
}

pub(super) fn save_and_restore(at_rest: u32) -> Runner {
    let (mut host, mut ring) = (host(at_rest), <[Snapshot; RING]>::default());
    ring.iter_mut().for_each(|snapshot| host.save(snapshot));
    Box::new(move || {
        let rewind = |&time: &usize| {
            host.save(&mut ring[time % RING]);
            host.restore(&ring[(time + 1) % RING]).is_ok()
        };
        (0..TIMES).filter(rewind).count() as f64
    })
}

pub(super) fn tick() -> Runner {
    let mut host = host(0);
    Box::new(move || (0..TIMES).filter(|_| host.call_all("update", 1.0 / 60.0)).count() as f64)
}
