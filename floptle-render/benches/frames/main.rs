//! `cargo bench -p floptle-render --bench frames -- SUITE` prints the table of `lights` or of `worlds`. Some
//! rows read `FLOPTLE_SAMPLES`, or `../shared/samples`.

#![expect(clippy::unwrap_used, reason = "a workload that cannot run has no figure")]

#[path = "../../tests/render/dungeon.rs"]
mod dungeon;
#[path = "../../tests/render/knights.rs"]
mod knights;
mod lights;
mod race;
mod worlds;

use floptle_render::host::request_device;
use floptle_render::wgpu;

fn main() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = pollster::block_on(request_device(&instance, None)).unwrap();
    println!("| Work | Ours | Beside | Its figure | Ratio | At most |");
    println!("| --- | --: | --- | --: | --: | --- |");
    match std::env::args().any(|word| word == "worlds") {
        true => worlds::run(&gpu),
        false => lights::run(&gpu),
    }
}
