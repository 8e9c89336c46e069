//! `cargo bench -p floptle-editor` prints a row for each measurement: its name, our figure, the most that
//! its target allows, what that is, and 1.

#![expect(clippy::unwrap_used, reason = "a workload that cannot run has no figure")]

#[expect(dead_code, reason = "the player's tests use the rest")]
#[path = "../../floptle-player/tests/player/bot.rs"]
mod bot;

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use floptle_editor::{Display, Editor, Session, Workspace};
use floptle_fs::FolderFiles;
use floptle_player::render::Renderer;
use floptle_player::render::host::request_device;
use floptle_player::{Game, Options, Platform, Runtime, Transcript};
use glam::DVec3;
use tempfile::TempDir;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SCREEN: [u32; 2] = [1440, 860];
/// About the viewport of such a window.
const VIEWPORT: [u32; 2] = [870, 616];
/// From here 10,000 of the boxes are in view.
const EYE: DVec3 = DVec3::new(0.0, 0.0, 77.0);

fn main() {
    seeking();
    frames();
    growth();
}

fn row(name: &str, ours: f64, factor: f64, (peer, theirs): (&str, f64)) {
    println!("{name}\t{ours:.3}\t{:.3}\t{factor} × {peer} ({theirs:.3})\t1", theirs * factor);
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn game(folder: impl AsRef<std::path::Path>) -> Game {
    Game::open(Arc::new(FolderFiles::new(folder.as_ref()).unwrap())).unwrap()
}

fn resident_megabytes() -> f64 {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    pages.split(' ').nth(1).unwrap().parse::<f64>().unwrap() * 4096.0 / 1e6
}

fn seeking() {
    const TICKS: u64 = 36_000;
    let sample = game(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game"));
    let mut options = Options::lockstep(None);
    options.size = [1280, 720];
    let mut session = Session::new(sample.clone(), options.clone(), false).unwrap();
    let mut plain = Runtime::new(sample, Platform::new(Transcript::default()), options).unwrap();
    let (mut bot, mut total, before) = (bot::Bot::new(bot::Hands::Pad), 0.0, resident_megabytes());
    while session.tick() < TICKS {
        let mut input = bot.input(session.runtime());
        let mut same = Some(input.clone());
        assert!(session.play(&mut input));
        while plain.ticks() < session.tick() || !plain.has_opened() {
            let is_tick = plain.has_opened();
            let input = same.take_if(|_| is_tick).unwrap_or_default();
            let spent = milliseconds(|| _ = plain.frame(Duration::ZERO, input).unwrap());
            total += if is_tick { spent } else { 0.0 };
        }
    }
    assert_eq!(plain.digest(), session.runtime().digest());
    let history = resident_megabytes() - before;
    let seek = |tick| {
        let once = |_| {
            session.seek(if tick < TICKS / 2 { TICKS } else { 0 });
            session.work(Duration::MAX);
            milliseconds(|| {
                session.seek(tick);
                session.work(Duration::MAX);
            })
        };
        (0..3).map(once).fold(f64::MAX, f64::min)
    };
    let times = Vec::from_iter((0..400).map(|step| step * 7919 % TICKS).map(seek));
    let tick = ("a plain tick", total / TICKS as f64);
    row(
        "The slowest of 400 seeks in ten minutes",
        times.iter().copied().fold(0.0, f64::max),
        200.0,
        tick,
    );
    row("Their median", median(times), 200.0, tick);
    row("The memory that those minutes took, in MB", history, 256.0, ("one", 1.0));
}

/// A wall of boxes, 250 wide, in groups of a row.
fn project(nodes: usize) -> TempDir {
    let mut scene = format!(
        "floptleScene = 1\n[node.eye]\npos = [0, 0, {}]\ncamera = true\nlens.fov = 57.3\n",
        EYE.z
    );
    for at in 0..nodes {
        let (x, row) = (at as i64 % 250 - 125, at / 250);
        if at % 250 == 0 {
            writeln!(
                scene,
                "[node.r{row}]\nname = \"Row\"\npos = [0, {}, 0]",
                row as i64 - nodes as i64 / 500
            )
            .unwrap();
        }
        writeln!(scene, "[node.n{at}]\nname = \"Box\"\nparent = \"r{row}\"\nshape = \"box\"\npos = [{x}, 0, 0]\nscale = [0.8, 0.8, 0.8]").unwrap();
    }
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("floptle.toml"), "").unwrap();
    std::fs::write(folder.path().join("main.scene"), scene).unwrap();
    folder
}

fn lay_out(ctx: &egui::Context, editor: &mut Editor) -> egui::FullOutput {
    let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, SCREEN.map(|it| it as f32).into());
    ctx.run_ui(egui::RawInput { screen_rect: Some(screen), ..Default::default() }, |ui| {
        editor.ui(ui)
    })
}

fn frames() {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let gpu = pollster::block_on(request_device(&instance, None)).unwrap();
    let target = |[width, height]: [u32; 2]| {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    };
    // The time runs up to the submit, after which a software GPU has the cores.
    let frame = |record: &mut dyn FnMut(&mut wgpu::CommandEncoder)| {
        let (began, mut encoder) =
            (Instant::now(), gpu.device.create_command_encoder(&Default::default()));
        record(&mut encoder);
        let (commands, spent) = (encoder.finish(), began.elapsed());
        gpu.queue.submit([commands]);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        spent.as_secs_f64() * 1e3
    };

    let (folder, ctx) = (project(50_000), egui::Context::default());
    let mut editor = Editor::open(Workspace::new(folder.path()), None).unwrap();
    let (mut display, window) = (Display::new(&gpu.device, &gpu.queue, FORMAT), target(SCREEN));
    let mut edit = |change: &dyn Fn(&mut Editor)| {
        frame(&mut |encoder| {
            change(&mut editor);
            let mut output = lay_out(&ctx, &mut editor);
            display.draw(&mut editor, (&ctx, &mut output), encoder, &window);
        })
    };
    let platform = Platform::new(Transcript::default());
    let mut runtime = Runtime::new(game(folder.path()), platform, Options::lockstep(None)).unwrap();
    let (mut renderer, view) = (Renderer::new(&gpu.device, &gpu.queue), target(VIEWPORT));
    let mut times = [(); 3].map(|()| Vec::new());
    for step in 0..60 {
        let aside = DVec3::X * f64::from(step) / 100.0;
        times[0].push(frame(&mut |encoder| {
            let (camera, pos) =
                (runtime.state().camera(), floptle_player::sim::Value::Vector(EYE + aside));
            runtime.state_mut().set_named(camera, "node", [("pos", pos)]).unwrap();
            runtime.frame(Duration::ZERO, []).unwrap();
            runtime.stage(VIEWPORT).draw(&mut renderer, encoder, Some((&view, FORMAT))).unwrap();
        }));
        times[1].push(edit(&|editor| editor.look(EYE + aside, aside)));
        times[2].push(edit(&|editor| {
            if step == 0 {
                editor.select(vec!["n25125".into()]);
            }
            let pos = serde_json::json!([aside.x, 0, 1]);
            editor.document_mut().edit("Move", "node.n25125", |it| it.set("pos", pos));
        }));
    }
    let [own, flying, moving] = times.map(|all| median(all[30..].into()));
    row("A frame of 50,000 nodes, as the camera moves", flying, 2.0, ("the game's own", own));
    row("The same, as a node moves", moving, 2.0, ("the game's own", own));
}

fn growth() {
    let measure = |nodes| {
        let (folder, ctx, mut best) = (project(nodes), egui::Context::default(), [f64::MAX; 3]);
        let show = |editor: &mut Editor| lay_out(&ctx, editor).textures_delta.clear();
        for round in 0..7 {
            let mut opened = None;
            let opening = milliseconds(|| {
                show(opened.insert(Editor::open(Workspace::new(folder.path()), None).unwrap()))
            });
            let editor = opened.as_mut().unwrap();
            editor
                .document_mut()
                .edit("Name", "node.n0", |it| it.set("name", round.to_string().into()));
            let saving = milliseconds(|| editor.document_mut().save().unwrap());
            let rows = Vec::from_iter((0..nodes / 250).map(|row| format!("r{row}").into()));
            editor.document_mut().delete(&rows);
            show(editor);
            let undoing = milliseconds(|| {
                editor.document_mut().undo();
                show(editor);
            });
            assert!(editor.state().tree.count() > nodes);
            best = std::array::from_fn(|at| best[at].min([opening, saving, undoing][at]));
        }
        best
    };
    let names = ["Opening", "Saving", "Undoing the deletion of"];
    for ((name, small), large) in names.into_iter().zip(measure(5_000)).zip(measure(50_000)) {
        row(&format!("{name} 50,000 nodes"), large, 12.0, ("that of 5,000", small));
    }
}
