//! `cargo bench -p floptle-render --bench lights` prints the table of the `lights` suite. Its last rows
//! read `FLOPTLE_SAMPLES`, or `../shared/samples`.

#![expect(clippy::unwrap_used, reason = "a workload that cannot run has no figure")]

#[path = "../tests/render/dungeon.rs"]
mod dungeon;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, Offscreen, request_device};
use floptle_render::*;

const WARM_UP: usize = 5;

/// Changes a scene for a frame.
type Advance = Box<dyn FnMut(&mut Scene, usize)>;

/// Something to time.
struct Contender {
    scene: Scene,
    camera: Camera,
    advance: Advance,
}

/// Medians: milliseconds until the frame was submitted, and until the GPU had finished it.
struct Figures {
    cpu: f64,
    whole: f64,
    stats: Stats,
}

/// Has the two take frames in turn.
fn race(gpu: &Connection, both: [Contender; 2], size: [u32; 2], frames: usize) -> [Figures; 2] {
    let target = Offscreen::new(&gpu.device, &gpu.queue, size[0], size[1]).unwrap();
    let mut both = both.map(|it| (it, Renderer::new(&gpu.device, &gpu.queue), Vec::new()));
    for frame in 0..WARM_UP + frames {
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
            let mut times: Vec<_> = times[WARM_UP..].iter().map(|it| it[which]).collect();
            times.sort_by(f64::total_cmp);
            times[frames / 2]
        });
        Figures { cpu, whole, stats: renderer.stats() }
    })
}

/// A floor that fills the picture, with 64 pillars, a sun, and lamps that drift over it in no order.
fn hall(lamps: usize) -> Contender {
    let mut scene = Scene::new();
    let [floor, pillar] =
        [Shape::Plane, Shape::Box].map(|it| Arc::new(Model::shape(it, Material::default())));
    let id = scene.add(&floor);
    scene.set_transform(id, DVec3::ZERO, Quat::IDENTITY, Vec3::splat(200.0));
    for at in 0..64 {
        let place = DVec3::new(f64::from(at % 8) - 3.5, 0.2, f64::from(at / 8) - 3.5) * 5.0;
        let id = scene.add(&pillar);
        scene.set_transform(id, place, Quat::IDENTITY, Vec3::new(0.6, 2.0, 0.6));
    }
    let lamp = |at: usize| {
        let [x, z] = [0.754_877_666, 0.569_840_291].map(|step| (at as f64 * step).fract() - 0.5);
        Light::point(DVec3::new(x * 40.0, 0.6, z * 30.0), Color::linear(1.0, 0.6, 0.3), 1.0, 2.0)
    };
    scene.lights = [Light::DEFAULT_SUN].into_iter().chain((0..lamps).map(lamp)).collect();
    let advance = |scene: &mut Scene, frame: usize| {
        let drift = DVec3::new((frame as f64 * 0.3).sin(), 0.0, (frame as f64 * 0.3).cos()) * 0.05;
        for (light, way) in scene.lights[1..].iter_mut().zip([1.0, -1.0].iter().cycle()) {
            light.position += drift * *way;
        }
    };
    let camera = Camera::looking_at(DVec3::new(0.0, 24.0, 22.0), DVec3::Z * 2.0);
    Contender { scene, camera, advance: Box::new(advance) }
}

/// With `shakes`, every torch moves a little in every frame, so that no map can be kept.
fn room(shakes: bool) -> Contender {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/samples");
    let samples = std::env::var_os("FLOPTLE_SAMPLES").map_or_else(beside, PathBuf::from);
    let mut scene = Scene::new();
    let mut knight = dungeon::build(&mut scene, &samples);
    let advance = move |scene: &mut Scene, frame: usize| {
        knight.walk(scene, frame);
        scene.lights.iter_mut().filter(|_| shakes).for_each(|light| light.position.y += 1e-4);
    };
    Contender { scene, camera: dungeon::camera(), advance: Box::new(advance) }
}

fn row(work: &str, [ours, peer]: [f64; 2], beside: &str, most: Option<f64>) {
    let ratio = ours / peer;
    let verdict = most.map_or(String::new(), |most| {
        format!("{most}: {}", if ratio <= most { "met" } else { "MISSED" })
    });
    println!("| {work} | {ours:.3} | {beside} | {peer:.3} | {ratio:.2} | {verdict} |");
}

fn main() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = pollster::block_on(request_device(&instance, None)).unwrap();
    println!("| Work | Ours | Beside | Its figure | Ratio | At most |");
    println!("| --- | --: | --- | --: | --: | --- |");

    let both = race(&gpu, [hall(1024), hall(8)], [128, 72], 201);
    assert_eq!(both.each_ref().map(|it| it.stats.lights), [1024, 8]);
    row("CPU ms, 1,024 moving lights", both.map(|it| it.cpu), "8 lights", Some(2.0));

    let both = race(&gpu, [hall(256), hall(8)], [1280, 720], 15);
    assert_eq!(both.each_ref().map(|it| it.stats.lights), [256, 8]);
    row("Whole frame ms, 256 small lights", both.map(|it| it.whole), "8 lights", Some(2.0));

    let both = race(&gpu, [room(false), room(true)], [640, 360], 15);
    let maps = both.each_ref().map(|it| f64::from(it.stats.lamp_shadow_maps));
    row("Shadow maps drawn, 16 torches and a knight", maps, "All of them", None);
    row("Whole frame ms, the same", both.map(|it| it.whole), "All of them", None);
}
