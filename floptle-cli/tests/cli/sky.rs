//! Skies that light a game, in the tool and in a page.

use floptle_render::radiance_file;

use crate::support::Desk;

const MIRROR: &str =
    "camera.pos = vec3(0, 0, 3) scene.spawn({ light = { kind = 'sun', intensity = 0 } })
    scene.spawn({ shape = 'sphere', material = { metallic = 1, roughness = 0.1 } })";

/// Bright red behind the camera, and green before it.
fn light(x: usize) -> [f32; 3] {
    if (8..24).contains(&x) { [0.0, 4.0, 0.0] } else { [4.0, 0.0, 0.0] }
}

fn desk(script: &str) -> Desk {
    let desk = Desk::with_game(&format!("{MIRROR}\n{script}"));
    desk.write("game/a.hdr", radiance_file(32, &Vec::from_iter((0..512).map(|at| light(at % 32)))));
    exr::prelude::write_rgb_file(desk.path("game/a.exr"), 32, 16, |x, _| light(x).into()).unwrap();
    desk
}

#[test]
fn a_sky_of_either_format_is_seen_and_reflected_past_white() {
    for file in ["a.hdr", "a.exr"] {
        let desk = desk(&format!(
            "graphics.set({{ sky = '{file}', skyBrightness = 0.125, toneMapping = 'none' }})"
        ));
        desk.floptle("run game --headless --ticks 30 --screenshot s.png --size 64x64").passes();
        let picture = desk.picture("s.png");
        let (ball, sky) = (picture.pixel(32, 32), picture.pixel(2, 32));
        assert!(ball[0].abs_diff(188) < 4 && ball[1] < 9, "{ball:?}");
        assert!(sky[1].abs_diff(188) < 2 && sky[0] == 0, "{sky:?}");
    }
}

#[test]
fn a_damaged_sky_and_a_wrong_setting_are_named() {
    let desk = desk("graphics.set({ sky = 'a.exr' }) assets.preload({ 'a.hdr' })");
    for file in ["game/a.exr", "game/a.hdr"] {
        let whole = std::fs::read(desk.path(file)).unwrap();
        desk.write(file, &whole[..whole.len() - 9]);
    }
    desk.floptle("check game").fails(&["a.exr", "OpenEXR", "a.hdr", "cut short"]);
    for (options, words) in
        [("sky = 'map.view'", "a view's target"), ("sky = { haze = 1, top = '#fff' }", "top")]
    {
        let desk = Desk::with_game(&format!("graphics.set({{ {options} }})"));
        desk.floptle("run game --headless --ticks 1").fails(&["main.luau:1", words]);
    }
}

#[test]
fn a_lit_room_under_a_sky_looks_the_same_in_a_page() {
    desk(
        "graphics.set({ sky = 'a.exr', skyRotation = 1, skyBrightness = 0.2, heightFog = { height = -3 }, toneMapping = 'agx', saturation = 1.2 })
        scene.spawn({ shape = 'box', pos = vec3(1.6, 0, 0), color = '#08f', material = { unlit = true } })
        scene.spawn({ shape = 'sphere', pos = vec3(-1.3, 0, 0), opacity = 0.6 })
        scene.spawn({ pos = vec3(0, 1, 0), probe = { size = vec3(1.5, 4, 4) } })",
    )
    .floptle("compare game --ticks 30 --size 160x90")
    .passes();
}
