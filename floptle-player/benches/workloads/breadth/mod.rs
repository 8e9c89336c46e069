//! Each call of the script API, in a scene of a usual size and in one ten times that.

mod calls;
mod trial;

use calls::Call;
use trial::{SPARED, Trial};

use crate::workloads::BestLaps;

const SIZES: [usize; 2] = [1000, 10_000];

/// The microseconds that one call adds to its own tick, and to a later one. Both include the
/// preparation of drawing.
fn measure(call: &Call, count: usize) -> [f64; 2] {
    let mut best = [(); 3].map(|()| BestLaps::default());
    for _ in 0..3 {
        let mut trial = Trial::new(call, count);
        for (lap, makes_calls) in
            [(0, false), (0, false), (1, true), (2, false), (2, false), (2, false)]
        {
            best[lap].time(0, || _ = trial.tick(makes_calls));
        }
        trial.check(call);
    }
    let [before, during, after] = best.map(|best| best.total_ms() * 1e3 / (count - SPARED) as f64);
    [during, after].map(|time| (time - before).max(0.0))
}

/// Tables of the slowest calls, of those that grow most, and of those that go on costing. With a
/// `filter`, only the calls that hold it are made.
pub(crate) fn report(filter: &str) -> String {
    let calls = calls::all().into_iter().filter(|call| call.code.contains(filter));
    let mut rows: Vec<_> =
        calls.map(|call| (SIZES.map(|count| measure(&call, count)), call)).collect();
    type Key = fn([[f64; 2]; 2]) -> f64;
    // A call of a few nanoseconds is lost in the noise of its tick.
    let growth: Key = |[usual, large]| large[0] / usual[0].max(0.1);
    let mut text = String::new();
    for (title, key) in
        [("Slowest", (|it| it[0][0]) as Key), ("Steepest", growth), ("Most lasting", |it| it[1][1])]
    {
        rows.sort_by(|a, b| key(b.0).total_cmp(&key(a.0)));
        text += &format!(
            "\n| {title} of {} | µs among 1,000 nodes | Among 10,000 | Growth | In each later tick |\n| --- | --: | --: | --: | --: |\n",
            rows.len()
        );
        for &(times @ [[usual, _], [large, later]], ref call) in rows.iter().take(12) {
            let Call { code, before } = call;
            let after =
                if before.is_empty() { String::new() } else { format!(", after `{before}`") };
            let growth = growth(times);
            text += &format!(
                "| `{code}`{after} | {usual:.2} | {large:.2} | {growth:.1} | {later:.2} |\n"
            );
        }
    }
    text
}
