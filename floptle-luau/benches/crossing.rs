//! `cargo bench -p floptle-luau [-- FILTER]` prints a row a line, with tabs between the name, our
//! milliseconds, the peer's milliseconds, the peer's name and the target.

mod workloads;

use web_time::Instant;

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let start = Instant::now();
    let now_ms = || start.elapsed().as_secs_f64() * 1e3;
    let rows = match filter {
        Some(filter) => workloads::measure_matching(&filter, &now_ms),
        None => workloads::measure(&now_ms),
    };
    rows.iter().for_each(|row| println!("{row}"));
}
