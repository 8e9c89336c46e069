//! What the benchmarks run, on the desktop and in a browser alike. Limits are on for our side and
//! off for the peer's.

mod calls;
mod crossing;
mod dispatch;
mod plain;
mod rewind;

use std::fmt;
use std::time::Duration;

use floptle_luau::VectorMode::{self, Exact, Fast};
use floptle_luau::{Limits, Settings};

/// One comparison. The times are medians.
#[allow(unreachable_pub, reason = "the browser's runner includes this file and reads the rows")]
pub struct Row {
    /// The work.
    pub name: &'static str,
    /// Milliseconds with this crate.
    pub ours_ms: f64,
    /// Milliseconds with the peer.
    pub peer_ms: f64,
    /// What it is compared with.
    pub peer: &'static str,
    /// The least that `peer_ms / ours_ms` should be.
    pub target: f64,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, ours_ms, peer_ms, peer, target } = self;
        write!(f, "{name}\t{ours_ms:.2}\t{peer_ms:.2}\t{peer}\t{target:.2}")
    }
}

/// Does the work once, and gives a number that both sides must agree on.
type Runner = Box<dyn FnMut() -> f64>;

struct Workload {
    name: &'static str,
    peer: &'static str,
    target: f64,
    /// Ours, then the peer's.
    prepare: fn() -> [Runner; 2],
}

const WORKLOADS: &[Workload] = &[
    Workload {
        name: "1M pos updates, exact",
        peer: "mlua UserData",
        target: 4.0,
        prepare: || [crossing::ours(Exact), crossing::user_data(Exact)],
    },
    Workload {
        name: "1M pos updates, fast",
        peer: "mlua UserData",
        target: 6.0,
        prepare: || [crossing::ours(Fast), crossing::user_data(Fast)],
    },
    Workload {
        name: "1M pos updates, fast, against the floor",
        peer: "a plain table",
        target: 1.0 / 1.5,
        prepare: || [crossing::ours(Fast), crossing::plain_table()],
    },
    Workload {
        name: "1M calls of a method",
        peer: "mlua UserData",
        target: 3.0,
        prepare: || calls::both(calls::METHOD),
    },
    Workload {
        name: "2M calls of a library's functions",
        peer: "mlua functions",
        target: 3.0,
        prepare: || calls::both(calls::FUNCTION),
    },
    Workload {
        name: "1M calls with four options",
        peer: "mlua functions",
        target: 3.0,
        prepare: || calls::both(calls::OPTIONS),
    },
    Workload {
        name: "10,000 empty updates, 100 frames",
        peer: "a Luau loop",
        target: 0.25,
        prepare: || [dispatch::ours(10_000, 100), dispatch::luau_loop(10_000, 100)],
    },
    Workload {
        name: "100,000 empty updates, 10 frames",
        peer: "a Luau loop",
        target: 0.25,
        prepare: || [dispatch::ours(100_000, 10), dispatch::luau_loop(100_000, 10)],
    },
    Workload {
        name: "plain Luau: recursion",
        peer: "bare mlua",
        target: 0.8,
        prepare: || plain::both(plain::RECURSION),
    },
    Workload {
        name: "plain Luau: tables",
        peer: "bare mlua",
        target: 0.8,
        prepare: || plain::both(plain::TABLES),
    },
    Workload {
        name: "plain Luau: strings",
        peer: "bare mlua",
        target: 0.8,
        prepare: || plain::both(plain::STRINGS),
    },
    Workload {
        name: "180 saves and restores, 1,000 scripts",
        peer: "as many ticks of them",
        target: 1.0 / 1.5,
        prepare: || [rewind::save_and_restore(0), rewind::tick()],
    },
    Workload {
        name: "180 saves and restores, with 10,000 more objects at rest",
        peer: "as many ticks of them",
        target: 1.0 / 3.0,
        prepare: || [rewind::save_and_restore(10_000), rewind::tick()],
    },
];

/// A longer time limit costs the same to keep, and a busy machine does not reach it.
fn settings(vectors: VectorMode) -> Settings {
    let limits = Limits { call_time: Duration::from_secs(600), ..Limits::default() };
    Settings { vectors, limits, seed: 0 }
}

const ROUNDS: usize = 7;

/// Runs every workload.
///
/// # Panics
///
/// If a script fails, or the two sides of a comparison give different results.
#[allow(unreachable_pub, reason = "the browser's runner includes this file and calls it")]
pub fn measure(now_ms: &dyn Fn() -> f64) -> Vec<Row> {
    measure_matching("", now_ms)
}

pub(crate) fn measure_matching(filter: &str, now_ms: &dyn Fn() -> f64) -> Vec<Row> {
    let chosen = WORKLOADS.iter().filter(|workload| workload.name.contains(filter));
    chosen.map(|workload| workload.measure(now_ms)).collect()
}

impl Workload {
    fn measure(&self, now_ms: &dyn Fn() -> f64) -> Row {
        let mut runners = (self.prepare)();
        // The sides take turns, so that a busy moment falls on both. The first round warms up.
        let mut round = || {
            let [(ours, ours_ms), (peers, peer_ms)] = runners.each_mut().map(|run| {
                let start = now_ms();
                (run(), now_ms() - start)
            });
            assert_eq!(ours, peers, "{}: the two sides disagree", self.name);
            [ours_ms, peer_ms]
        };
        round();
        let mut rounds = [(); ROUNDS].map(|()| round());
        let [ours_ms, peer_ms] = [0, 1].map(|side| {
            rounds.sort_by(|a, b| a[side].total_cmp(&b[side]));
            rounds[ROUNDS / 2][side]
        });
        Row { name: self.name, ours_ms, peer_ms, peer: self.peer, target: self.target }
    }
}
