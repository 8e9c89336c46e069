//! Each thing that a script can draw, seen in a screenshot.

use floptle_render::Picture;

use crate::support::{Desk, generated_art};

const STAGE: &str = "camera.pos = vec3(0, 2, 4) camera:lookAt(vec3(0, 0.5, 0))
    local floor = scene.spawn({ shape = 'plane', scale = vec3(30, 1, 30), color = '#999' })
    local box = scene.spawn({ shape = 'box', pos = vec3(0, 0.5, 0), angles = vec3(0, 0.6, 0), color = '#e84' })
    local function add(options) options.pos = options.pos or vec3(-1, 1, 1) return scene.spawn(options) end ";

const SPRITE: &str = "add({ sprite = { image = 'heart.png', width = 2, height = 2 } }) ";

/// Each is drawn with and without its second part, and must differ.
const CASES: &[(&str, &str)] = &[
    ("", "graphics.set({ sky = '#f00' })"),
    ("", "graphics.set({ sky = 'heart.png' })"),
    ("", "graphics.set({ ambient = '#000' })"),
    ("", "graphics.set({ fog = { near = 0, far = 8 } })"),
    ("", "graphics.set({ shadows = false })"),
    ("", "app.setQuality('low')"),
    ("", "graphics.set({ grid = { height = 0.01 } })"),
    ("", "graphics.set({ ambientOcclusion = { radius = 1, strength = 3 } })"),
    ("", "graphics.set({ depthOfField = { focus = 50, blur = 0.05 } })"),
    ("function update() camera.pos += vec3(0.1, 0, 0) end", "graphics.set({ motionBlur = 4 })"),
    ("", "graphics.set({ bloom = { threshold = 0.1, strength = 2 } })"),
    ("", "graphics.set({ vignette = 1 })"),
    ("", "graphics.set({ sky = 'daylight' })"),
    ("", "graphics.set({ skyBrightness = 0.3 })"),
    ("graphics.set({ sky = 'heart.png' })", "graphics.set({ skyRotation = 2 })"),
    ("graphics.set({ ambient = '#000' })", "graphics.set({ ambient = false })"),
    ("", "graphics.set({ heightFog = { density = 0.5 } })"),
    ("", "graphics.set({ msaa = false })"),
    ("", "graphics.set({ saturation = 0 })"),
    ("", "graphics.set({ contrast = 2 })"),
    ("", "graphics.set({ temperature = 1 })"),
    ("", "graphics.set({ tint = 1 })"),
    ("graphics.set({ exposure = 3 })", "graphics.set({ toneMapping = 'filmic' })"),
    ("", "graphics.set({ fxaa = true })"),
    ("", "graphics.set({ palette = { colors = { '#000', '#0f0' } } })"),
    ("", "graphics.set({ retroHeight = 12 })"),
    (
        "graphics.set({ shader = 'tint.wgsl' })",
        "graphics.set({ shaderParams = { vec3(0, 0, 1) } })",
    ),
    ("", "function update() graphics.line(vec3(-2, 1, 1), vec3(2, 1, 1), '#00f') end"),
    ("", "box:setOutline('#00f')"),
    ("", "box.opacity = 0.3"),
    ("", "box.shadow = false"),
    ("", "box:setMaterial({ image = 'heart.png', cutout = 0.5 })"),
    ("", "box:setMaterial({ emissive = '#00f' })"),
    ("local hero = add({ model = 'hero.glb' })", "hero:setHidden({ 'hero' })"),
    ("local hero = add({ model = 'hero.glb', hidden = { 'hero' } })", "hero:setHidden(false)"),
    ("", "box:setMesh({ positions = { vec3(-2, 0, 0), vec3(2, 0, 0), vec3(0, 2, 0) } })"),
    ("local lamp = add({ light = { intensity = 3 } })", "lamp:setLight({ kind = 'spot' })"),
    ("local lamp = add({ light = { intensity = 9 } })", "lamp:setLight({ shadows = true })"),
    ("", "add({ particles = { burst = 50, spread = 3, sizes = 0.5, colors = '#00f' } }):destroy()"),
    ("add({ solid = true })", "add({ solid = { subtract = true }, pos = vec3(-0.8, 1.2, 1.3) })"),
    ("", SPRITE),
    (
        "local s = add({ sprite = { image = 'heart.png', columns = 2, tiles = { { 1, 0 } } } })",
        "s:setTile(2, 1, 2)",
    ),
    (
        "local s = add({ sprite = { image = 'heart.png', columns = 2, width = 2 } })",
        "s:setSprite({ frames = { 1, 2 }, fps = 30, loop = false })",
    ),
    (
        "graphics.set({ spriteAmbient = '#000' }) add({ sprite = { width = 2 } })",
        "add({ spriteLight = true })",
    ),
    ("", "function drawUi() ui.text('Hello', { size = 200, anchor = 'center' }) end"),
    ("", "function drawUi() ui.image('heart.png', { height = 400 }) end"),
    ("", "function drawUi() ui.panel({ width = 400, height = 400 }) end"),
    ("", "app.setLoading(0.5)"),
];

fn draw(desk: &Desk, script: &str) -> Picture {
    desk.write("game/main.luau", format!("{STAGE}\n{script}"));
    desk.floptle("run game --headless --ticks 4 --screenshot s.png --size 96x54").passes();
    desk.picture("s.png")
}

fn differing(a: &Picture, b: &Picture) -> usize {
    let pixels = a.pixels().chunks(4).zip(b.pixels().chunks(4));
    pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8)).count()
}

#[test]
fn each_setting_changes_the_picture() {
    let desk = Desk::with_game("");
    desk.write("game/heart.png", generated_art("heart.png"));
    desk.write("game/hero.glb", generated_art("hero.glb"));
    desk.write(
        "game/tint.wgsl",
        "fn effect(uv: vec2f) -> vec4f { return source_at(uv) + params[0]; }",
    );
    desk.floptle("check game").passes();
    let plain = draw(&desk, "");
    assert_eq!(
        differing(
            &draw(&desk, "graphics.set({ msaa = false })"),
            &draw(
                &desk,
                "graphics.set({ msaa = false, bloom = true, depthPrepass = true }) graphics.set({ bloom = false })"
            )
        ),
        0
    );

    let is_unseen = |&&(base, change): &&(&str, &str)| {
        let without = if base.is_empty() { plain.clone() } else { draw(&desk, base) };
        differing(&without, &draw(&desk, &format!("{base}\n{change}"))) < 12
    };
    assert_eq!(CASES.iter().filter(is_unseen).collect::<Vec<_>>(), [&("", ""); 0]);
}

#[test]
fn an_effect_that_a_browser_would_refuse_is_named_at_its_own_line() {
    let desk = Desk::with_game("graphics.set({ shader = 'bad.wgsl' })");
    desk.write("game/bad.wgsl", "fn effect(uv: vec2f) -> vec4f {\n if uv.x > 0.5 { return vec4f(dpdx(uv.x)); }\n return vec4f(); }");
    desk.export().fails(&["bad.wgsl:2"]);
    desk.floptle("run game --headless --ticks 1 --screenshot s.png").fails(&["bad.wgsl:2"]);
}

mod real_art {
    use super::*;

    #[test]
    fn text_is_set_in_the_games_own_font() {
        let desk = Desk::with_game("");
        desk.write(
            "game/font.ttf",
            std::fs::read(crate::support::sample("game-art/fonts/lilita_one_regular.ttf")).unwrap(),
        );
        let text = |font| {
            format!(
                "ui.theme({{ font = {font} }}) function drawUi() ui.text('Hello', {{ size = 300 }}) end"
            )
        };
        assert!(differing(&draw(&desk, &text("nil")), &draw(&desk, &text("'font.ttf'"))) > 100);

        desk.write("game/next.luau", "function drawUi() ui.text('Hello', { size = 300 }) end");
        let next = |font| format!("ui.theme({{ font = {font} }}) scene.switch('next.luau')");
        assert!(differing(&draw(&desk, &next("nil")), &draw(&desk, &next("'font.ttf'"))) > 100);
    }
}

#[test]
fn the_manuals_meadow_has_grass_near_and_snow_far() {
    let page = std::fs::read_to_string(crate::support::checkout().join("docs/worlds.md")).unwrap();
    let block =
        |kind| page.split_once(&format!("```{kind}\n")).unwrap().1.split("```").next().unwrap();
    let desk = Desk::with_game(block("lua"));
    desk.write("game/grass.wgsl", block("wgsl"));
    desk.floptle("run game --headless --ticks 2 --size 160x90 --screenshot meadow.png").passes();
    let picture =
        floptle_render::Picture::decode(&std::fs::read(desk.path("meadow.png")).unwrap()).unwrap();
    let row = |y| Vec::from_iter((0..160).map(|x| picture.pixel(x, y)));
    assert!(row(85).iter().all(|it| it[1] > it[2] + 20));
    assert!(row(85).windows(2).filter(|pair| pair[0][1].abs_diff(pair[1][1]) > 4).count() > 40);
    assert!((10..40).flat_map(row).any(|it| it[0] > 190));
}
