//! What leaves the GPU, and chunks, their packs and jobs in a page.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use floptle_fs::FolderFiles;
use floptle_player::{Game, Options, Platform, Runtime, Transcript};
use floptle_render::Renderer;
use floptle_render::host::{Connection, Offscreen, request_device};

use crate::pipeline::{grain, write_wall};
use crate::support::{Desk, eventually, generated_art};
use crate::visit::Visit;

#[test]
fn what_nothing_uses_leaves_the_gpu_with_no_change_of_scene() {
    let desk = Desk::with_game(
        "local root = scene.root()
        root:after(1, function()
            shown = scene.spawn({})
            scene.spawn({ parent = shown, model = 'wall.gltf' })
            scene.spawn({ parent = shown, shape = 'box', material = { image = '1.png' } })
            scene.spawn({ parent = shown, sprite = { image = '2.png' } })
            scene.spawn({ parent = shown, particles = { image = '3.png' } })
            scene.spawn({ parent = shown, decal = { image = '4.png' } })
        end)
        root:after(3, function() shown:destroy() shown = nil end)
        function drawUi() if shown then ui.image('5.png') end end",
    );
    write_wall(&desk, "game");
    (1..=5)
        .for_each(|number| _ = desk.write(&format!("game/{number}.png"), grain(128, 128, number)));
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let platform = Platform::new(Transcript::default());
    let mut runtime = Runtime::new(game, platform, Options::lockstep(None)).unwrap();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let Connection { device, queue, .. } =
        pollster::block_on(request_device(&instance, None)).unwrap();
    let target = Offscreen::new(&device, &queue, 16, 16).unwrap();
    let mut renderer = Renderer::new(&device, &queue);
    let mut pictures_at = |second: u64| {
        while runtime.ticks() < second * 60 + 30 {
            runtime.frame(Duration::ZERO, []).unwrap();
        }
        for _ in 0..8 {
            let (mut encoder, to) =
                (device.create_command_encoder(&Default::default()), target.target());
            runtime
                .stage([16, 16])
                .draw(&mut renderer, &mut encoder, Some((to, Offscreen::FORMAT)))
                .unwrap();
            queue.submit([encoder.finish()]);
        }
        renderer.memory().pictures
    };
    let [before, shown, _, after] = [0, 2, 4, 40].map(&mut pictures_at);
    assert!(shown > before + 5 * 128 * 128 && after < before + 1000, "{before}, {shown}, {after}");
}

const COUNT_WORKERS: &str = "window.answers = 0;
    window.Worker = class extends Worker {
        constructor(...all) { super(...all); this.addEventListener('message', ({ data }) => answers += data?.length > 0) }
    }";

#[test]
fn jobs_run_on_workers_in_each_shape_of_page_and_give_what_they_do_natively() {
    let desk = Desk::with_game(
        "scene.root():stream({ size = 4, radius = 2, load = function(chunk, x, z)
            chunk:job('hill.luau', { x, z }, function(_, hill) print(x, z, hill.top, buffer.len(hill.bytes)) end)
        end })
        function update() camera.pos += vec3(0.2, 0, 0) end",
    );
    desk.write("game/lib/shape.luau", "return function(x, z) return math.noise(x / 3, z / 3) end");
    desk.write(
        "game/hill.luau",
        "function run(at) return { top = require('lib/shape')(at[1], at[2]) + math.random(), bytes = buffer.create(9) } end",
    );
    let native = desk.floptle("run game --headless --ticks 40 --digest").passes().out;
    assert!(native.lines().count() > 8, "{native}");
    desk.floptle("export game --target html --out one").passes();
    let mut visit = Visit::new(&desk);
    visit.prepare(COUNT_WORKERS);
    let hosted = format!("{}site/?still=40", visit.host.url);
    let single = format!("file://{}?still=40", desk.path("one/game.html").display());
    for (url, has_workers) in [(&hosted, true), (&single, true), (&hosted, false)] {
        if !has_workers {
            visit.prepare("delete window.Worker");
        }
        let before = visit.logged("log").len();
        assert_eq!(visit.open_at(url), "still", "{:?}", visit.logged("error"));
        let printed = visit.logged("log").split_off(before).join("\n");
        assert_eq!(format!("{printed}\ndigest: {}\n", visit.text("floptle.digest()")), native);
        assert_eq!(visit.eval("answers > 6"), has_workers, "{url}");
    }
}

#[test]
fn each_chunk_is_downloaded_as_it_comes_into_reach() {
    let desk = Desk::with_game(
        "scene.root():stream({ size = 9, radius = 0, level = 'land/%d_%d.glb', load = function(_, x) print('in', x) end })
        camera.pos = vec3(4, 1, 4)
        function update() if input.pressed('KeyD') then camera.pos += vec3(18, 0, 0) end end",
    );
    for (x, model) in [(0, "gem.glb"), (2, "hero.glb")] {
        desk.write(&format!("game/land/{x}_0.glb"), generated_art(model));
    }
    let mut visit = Visit::new(desk.configure("[export]\npack_each = ['land/*']"));
    let shards = [0, 2].map(|x| desk.shard_of(&format!("land/{x}_0.glb")));
    assert_eq!(visit.open(""), "running");
    assert_eq!(shards.each_ref().map(|shard| visit.host.requests_for(shard)), [1, 0]);
    visit.press("KeyD");
    visit.wait_for_print("in\t2");
    assert_eq!(visit.logged("error"), [""; 0]);
}

#[test]
fn a_page_puts_its_downloads_out_of_memory_and_reads_them_back_with_no_host() {
    let desk = Desk::with_game(
        "function update()
            if input.pressed('KeyP') then
                for number = 1, 12 do assets.preload({ `{number}.png` }) end
                scene.root():task(function() while assets.progress() < 1 do wait() end print('in', assets.text('a.txt')) end)
            end
        end",
    );
    for number in 1..=12 {
        desk.write(&format!("game/{number}.png"), grain(1024, 1024, number));
    }
    desk.write("game/a.txt", "kept").configure("[export.files.'*.png']\nkeep = true");
    let mut visit = Visit::new(&desk);
    let size = |name: &str| fs::metadata(desk.path("game").join(name)).unwrap().len();
    assert!(12 * size("1.png") > 30_000_000);
    visit.prepare("window.spared = 0; window.Blob = class extends Blob { constructor(...all) { super(...all); spared += this.size } }");
    assert_eq!(visit.open(""), "running");
    eventually("a shard to go", || (visit.eval("spared > 6e6") == true).then_some(()));
    visit.host.habits().is_down = true;
    visit.press("KeyP");
    visit.wait_for_print("in\tkept");
    assert_eq!(visit.logged("error"), [""; 0]);
}
