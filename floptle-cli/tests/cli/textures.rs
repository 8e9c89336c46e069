//! A page compresses its large pictures in whatever form its device has.

use floptle_render::Picture;
use serde_json::json;

use crate::support::{Desk, noise};
use crate::visit::Visit;

/// Notes the format of each large texture, on an adapter that lacks the features in `HIDDEN`.
const WATCH: &str = "const { createTexture } = GPUDevice.prototype;
    const { get } = Object.getOwnPropertyDescriptor(GPUAdapter.prototype, 'features');
    const features = function () { return new Set([...get.call(this)].filter((name) => !HIDDEN.test(name))); };
    Object.defineProperty(GPUAdapter.prototype, 'features', { get: features });
    window.formats = [];
    GPUDevice.prototype.createTexture = function (asked) {
        const texture = createTexture.call(this, asked);
        if (texture.width == texture.height && texture.width >= 128 && texture.mipLevelCount > 1) formats.push(`${texture.format} ${texture.width}`);
        return texture;
    };";

fn wall(settings: &str) -> Desk {
    let desk = Desk::with_game(
        "scene.spawn({ shape = 'box', scale = vec3(4, 4, 1), material = { image = 'wall.png', unlit = true } })
        camera.pos = vec3(0, 0, 3) camera:lookAt(vec3(0, 0, 0))",
    );
    let grain = noise(1 << 20, 1);
    let pixel = |at: usize| [(at % 1024 / 4) as u8, (at / 4096) as u8, 100 + grain[at] / 32, 255];
    let picture = Picture::new(1024, 1024, (0..1 << 20).flat_map(pixel).collect()).unwrap();
    desk.configure(settings).write("game/wall.png", picture.to_png());
    desk
}

fn difference(a: &Picture, b: &Picture) -> f64 {
    let each = a.pixels().iter().zip(b.pixels()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    each.sum::<f64>() / a.pixels().len() as f64
}

#[test]
fn a_page_compresses_as_its_device_can_and_looks_as_the_desktop_does() {
    let desk = wall("compress_textures = false");
    desk.floptle("run game --headless --ticks 2 --size 320x180 --screenshot exact.png").passes();
    desk.configure("texture_budget = 1");
    for (hidden, last) in [
        ("/^$/", "bc7-rgba-unorm-srgb 512"),
        ("/-bc/", "astc-4x4-unorm-srgb 512"),
        ("/compression/", "rgba8unorm-srgb 256"),
    ] {
        let mut visit = Visit::new(&desk);
        visit.prepare(&WATCH.replace("HIDDEN", hidden));
        assert_eq!(visit.open("?still=2"), "still", "{:?}", visit.logged("error"));
        assert_eq!(visit.eval("formats.at(-1)"), json!(last));
        let difference = difference(&visit.picture(), &desk.picture("exact.png"));
        assert!(difference < 1.5, "{last} differs by {difference}");
    }
}
