//! Times two scenes, which take frames in turn.

use std::path::{Path, PathBuf};
use std::time::Instant;

use floptle_render::host::{Connection, Offscreen};
use floptle_render::*;

/// Changes a scene for a frame.
pub(crate) type Advance = Box<dyn FnMut(&mut Scene, usize)>;

/// Something to time.
pub(crate) struct Contender {
    pub(crate) scene: Scene,
    pub(crate) camera: Camera,
    pub(crate) advance: Advance,
}

/// Medians: milliseconds until the frame was submitted, and until the GPU had finished it.
pub(crate) struct Figures {
    pub(crate) cpu: f64,
    pub(crate) whole: f64,
    pub(crate) stats: Stats,
}

/// Has the two take frames in turn.
pub(crate) fn race(
    gpu: &Connection,
    both: [Contender; 2],
    size: [u32; 2],
    [warm_up, frames]: [usize; 2],
) -> [Figures; 2] {
    let target = Offscreen::new(&gpu.device, &gpu.queue, size[0], size[1]).unwrap();
    let mut both = both.map(|it| (it, Renderer::new(&gpu.device, &gpu.queue), Vec::new()));
    for frame in 0..warm_up + frames {
        for (Contender { scene, camera, advance }, renderer, times) in &mut both {
            let start = Instant::now();
            advance(scene, frame);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.draw(&mut encoder, scene, &[target.view(*camera)]).unwrap();
            gpu.queue.submit([encoder.finish()]);
            let cpu = start.elapsed();
            gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            times.push([cpu, start.elapsed()].map(|it| it.as_secs_f64() * 1e3));
        }
    }
    both.map(|(_, renderer, times)| {
        let [cpu, whole] = [0, 1].map(|which| {
            let mut times: Vec<_> = times[warm_up..].iter().map(|it| it[which]).collect();
            times.sort_by(f64::total_cmp);
            times[frames / 2]
        });
        Figures { cpu, whole, stats: renderer.stats() }
    })
}

pub(crate) fn row(work: &str, [ours, peer]: [f64; 2], beside: &str, most: Option<f64>) {
    let ratio = ours / peer;
    let verdict = most.map_or(String::new(), |most| {
        format!("{most}: {}", if ratio <= most { "met" } else { "MISSED" })
    });
    println!("| {work} | {ours:.3} | {beside} | {peer:.3} | {ratio:.2} | {verdict} |");
}

pub(crate) fn samples() -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/samples");
    std::env::var_os("FLOPTLE_SAMPLES").map_or_else(beside, PathBuf::from)
}
