//! `cargo bench -p floptle-player --features physics --bench play` prints a line for each
//! measurement, with a tab between its name and its milliseconds a tick.

#![expect(clippy::unwrap_used, reason = "a workload that cannot run has no figure")]

#[path = "workloads/boxes.rs"]
mod boxes;
mod workloads;

use std::sync::Arc;

use floptle_fs::FolderFiles;

fn main() {
    let game = FolderFiles::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game")).unwrap();
    println!("game\t{}", workloads::sample_game(Arc::new(game)));
    let [ours, bare] = boxes::measure();
    println!("boxes\t{ours}\nrapier\t{bare}");
}
