//! A game's own shaders, parts and views, seen in screenshots and in a page.

use floptle_render::Picture;

use crate::support::{Desk, checkout, generated_art};
use crate::visit::Visit;

/// Sees from -2 to 2 each way, on black, with colours as they are.
const STAGE: &str = "camera.pos = vec3(0, 0, 5) camera.orthographic = 4
    graphics.set({ sky = '#000', toneMapping = 'none' })
    local function card(x, y, options)
        options.shape, options.pos = options.shape or (if options.mesh then nil else 'box'), vec3(x, y, 0)
        options.material = options.material or {}
        options.material.unlit = true
        return scene.spawn(options)
    end
    local function glowing(x, y, glow) return card(x, y, { color = '#000', material = { shader = 'glow.wgsl', params = { glow = glow } } }) end";

const GLOW: &str = "struct Params { glow: vec3f, gain: f32 }
    const DEFAULTS = Params(vec3f(), 1.0);
    var paint: texture_2d<f32>;
    fn surface(input: SurfaceInput, base: Surface) -> Surface {
        var result = base;
        result.emissive = params.glow * params.gain * textureSample(paint, smooth_sampler, input.uv).rgb;
        return result;
    }";

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0; 3];
const SHOOT: &str = "run game --headless --ticks 30 --screenshot s.png --size 64x64";

fn desk(script: &str) -> Desk {
    let desk = Desk::with_game(&format!("{}\n{script}", STAGE.replace('\n', " ")));
    desk.write("game/glow.wgsl", GLOW);
    desk.write("game/blue.png", Picture::new(1, 1, vec![0, 0, 255, 255]).unwrap().to_png());
    desk
}

fn seen<const N: usize>(desk: &Desk, points: [[f32; 2]; N]) -> [[u8; 3]; N] {
    let picture = desk.picture("s.png");
    points.map(|[x, y]| {
        *picture.pixel((32.0 + x * 16.0) as u32, (32.0 - y * 16.0) as u32).first_chunk().unwrap()
    })
}

fn shoot<const N: usize>(desk: &Desk, points: [[f32; 2]; N]) -> [[u8; 3]; N] {
    desk.floptle(SHOOT).passes();
    seen(desk, points)
}

const ROW: [[f32; 2]; 4] = [[-1.5, 0.0], [-0.5, 0.0], [0.5, 0.0], [1.5, 0.0]];

#[test]
fn each_node_shows_its_own_parameters_however_they_were_given() {
    let desk = desk(
        "local first, set, moved = glowing(-1.5, 0, vec3(1, 0, 0)), glowing(-0.5, 0, '#f00'), glowing(0.5, 0, '#f00')
        local painted = glowing(1.5, 0, '#fff')
        moved:setParam('gain', 9)
        moved:tween(0.2, { material = { params = { glow = '#00f' } } })
        moved:tween(0.3, { material = { params = { gain = 1 } } })
        set:after(0.1, function() set:setParam('glow', vec3(0, 1, 0)) painted:setMaterial({ params = { paint = 'blue.png' } }) end)",
    );
    desk.floptle("check game").passes();
    assert_eq!(shoot(&desk, ROW), [RED, GREEN, BLUE, BLUE]);
}

#[test]
fn a_wrong_parameter_or_shader_is_named_and_the_rest_still_draws() {
    let cases = [
        (
            "card(0.5, 0, { color = '#00f', material = { shader = 'glow.wgsl', params = { glwo = 1 } } })",
            &["main.luau:1", "glow.wgsl has no parameter `glwo`"][..],
        ),
        (
            "local it = card(0.5, 0, { color = '#00f', material = { shader = 'glow.wgsl' } }) it:after(0.2, function() it:setParam('glow', 1) end)",
            &["main.luau:3", "vec3f"],
        ),
        (
            "card(0.5, 0, { color = '#00f', material = { shader = 'half.wgsl' } })",
            &["half.wgsl:3", "uniform control flow"],
        ),
        (
            "card(0.5, 0, { color = '#00f', material = { shader = 'odd.wgsl' } })",
            &["odd.wgsl:2", "fn vertex(input: Vertex)"],
        ),
        (
            "card(0.5, 0, { color = '#00f' }) graphics.set({ effects = { 'glow.wgsl' } })",
            &["main.luau:3", "`effect` is needed"],
        ),
    ];
    for (line, words) in cases {
        let desk = desk(&format!("glowing(-0.5, 0, '#0f0')\n{line}"));
        desk.write("game/half.wgsl", "fn surface(input: SurfaceInput, base: Surface) -> Surface {\n var it = base;\n if input.uv.x > 0.5 { it.metallic = dpdx(input.uv.x); }\n return it; }");
        desk.write("game/odd.wgsl", "\r\nfn vertex(at: vec3f) -> vec3f { return at; }");
        desk.floptle(SHOOT).fails(words);
        assert_eq!(seen(&desk, ROW), [BLACK, GREEN, BLUE, BLACK], "{line}");
        desk.floptle("check game").fails(&["half.wgsl:3", "odd.wgsl:2"]);
    }
}

#[test]
fn sprites_particles_the_sky_and_a_chain_of_effects_take_shaders() {
    let desk = desk(
        "local shader, params = 'glow.wgsl', { glow = '#f00' }
        scene.spawn({ pos = vec3(-1.5, 0, 0), color = '#000', sprite = { shader = shader, params = params } })
        scene.spawn({ pos = vec3(-0.5, 0, 0), particles = { burst = 1, speed = 0, life = 9, sizes = 1, colors = '#000', image = 'blue.png', shader = shader, params = params } })
        graphics.set({ skyShader = { shader = 'sky.wgsl', params = { level = 1 } }, effects = { 'turn.wgsl', { shader = 'turn.wgsl' } } })",
    );
    desk.write("game/sky.wgsl", "struct Params { level: f32 } fn sky(input: SkyInput, base: vec3f) -> vec3f { return vec3f(0, params.level, 0); }");
    desk.write("game/turn.wgsl", "fn effect(uv: vec2f) -> vec4f { return source_at(uv).brga; }");
    assert_eq!(shoot(&desk, ROW), [BLUE, BLUE, RED, RED]);
}

#[test]
fn a_part_of_a_model_takes_its_own_colour_and_material_or_is_hidden() {
    let triangle = "AAAAvwAAAL8AAAAAAAAAPwAAAL8AAAAAAAAAAAAAAD8AAAAA";
    let node = |name, x, mesh| {
        format!(r#"{{ "name": "{name}", "translation": [{x}, 0, 0], "mesh": {mesh} }}"#)
    };
    let nodes =
        [node("hat", -1.5, 0), node("coat", -0.5, 1), node("belt", 0.5, 0), node("boots", 1.5, 0)]
            .join(",");
    let primitive = |material| {
        format!(
            r#"{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": {material} }}] }}"#
        )
    };
    let model = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{nodes}], "scenes": [{{ "nodes": [0, 1, 2, 3] }}], "meshes": [{}, {}],
        "materials": [{{ "name": "felt" }}, {{ "name": "wool" }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}], "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}],
        "buffers": [{{ "byteLength": 36, "uri": "data:application/octet-stream;base64,{triangle}" }}] }}"#,
        primitive(0),
        primitive(1)
    );
    let dress = "local man = scene.spawn({ model = 'man.gltf', material = { unlit = true } })
        man:part('hat').color = '#f00'
        man:part('wool'):setMaterial({ image = 'blue.png' })
        man:part('belt').visible = false";
    let later = "man:after(0.2, function() man:part('belt'):destroy() man:part('hat').color = '#0f0' man:clone() man:destroy() end)";
    for (more, wanted) in
        [("", [RED, BLUE, BLACK, [255; 3]]), (later, [GREEN, BLUE, [255; 3], [255; 3]])]
    {
        let desk = desk(&format!("{dress} {more}"));
        desk.write("game/man.gltf", &model);
        assert_eq!(shoot(&desk, ROW), wanted);
    }
    let desk = desk("scene.spawn({ model = 'hero.glb' }):part('heor')");
    desk.write("game/hero.glb", generated_art("hero.glb"));
    desk.floptle(SHOOT).fails(&["no part `heor`", "hero"]);
}

#[test]
fn views_split_the_screen_and_draw_their_layers_to_pictures() {
    let desk = desk(
        "card(0, 0, { color = '#f00' })
        local hidden = scene.spawn({ layer = 2 })
        card(0, 0, { color = '#0f0', parent = hidden })
        card(0, -1.5, { material = { image = 'eye.view' } })
        scene.spawn({ pos = vec3(0, 0, 5), lens = { orthographic = 1 }, view = { target = 'eye.view', layers = 2, once = true } })
        camera.node:setView({ width = 0.5 })
        local other = scene.spawn({ pos = vec3(0, 0, 5), lens = { orthographic = 4 }, view = { x = 0.5, width = 0.5, layers = { 2 } } })
        card(0, 1.5, { color = '#00f', parent = other, viewModel = true, layer = 2 }).pos = vec3(0, 1.5, -9)
        function drawUi() ui.image('eye.view', { anchor = 'bottomRight', width = 100 }) end
        local x, y = camera:project(vec3(0, 0, 0), other)
        assert(x == 3 * camera:project(vec3(0, 0, 0)) and camera:ray(x, y, other).x == 0)",
    );
    let points =
        [[-1.0, 0.0], [1.0, 0.0], [-1.0, -1.5], [1.0, -1.5], [1.0, 1.5], [-1.0, 1.5], [1.9, -1.9]];
    assert_eq!(shoot(&desk, points), [RED, GREEN, GREEN, BLACK, BLUE, BLACK, GREEN]);
}

#[test]
fn a_view_that_sees_its_own_target_is_named_and_the_rest_still_draws() {
    let desk = desk(
        "card(-1.5, 0, { color = '#f00' }) card(1, 0, { scale = vec3(2, 2, 2), material = { image = 'tv.view' } })
        scene.spawn({ pos = vec3(0, 0, 5), lens = { orthographic = 4 }, view = { target = 'tv.view' } })",
    );
    desk.floptle(SHOOT).fails(&["`tv.view` sees `tv.view`"]);
    assert_eq!(seen(&desk, [[-1.5, 0.0], [0.25, 0.0], [1.5, 0.0]]), [RED, RED, BLACK]);
}

#[test]
fn the_showcase_looks_the_same_in_a_page() {
    let (desk, game) = (Desk::new(), checkout().join("examples/showcase"));
    desk.floptle(&format!("compare {} --ticks 30 --size 320x180", game.display())).passes();
}

#[test]
fn a_page_makes_no_pipeline_in_a_frame_and_has_its_scenes_before_it_shows() {
    let desk = desk(
        "glowing(0, 0, '#0f0') glowing(90, 0, '#0f0'):setMaterial({ blend = true })
        local late = card(1, 0, { color = '#f00' })
        function update()
            if time.ticks == 1 then print('begun') end
            if input.pressed('KeyA') then camera.pos += vec3(90, 0, 0) print('moved') end
            if input.pressed('KeyD') then late.opacity = 0.5 graphics.set({ fxaa = true }) print('changed') end
        end",
    );
    let watch = "window.made = { now: 0, later: 0, waiting: 0 };
        const device = GPUDevice.prototype, { createRenderPipeline: now, createRenderPipelineAsync: later } = device;
        device.createRenderPipeline = function (it) { made.now++; return now.call(this, it); };
        device.createRenderPipelineAsync = function (it) { made.later++; made.waiting++; return later.call(this, it).finally(() => made.waiting--); };";
    let mut page = Visit::new(&desk);
    page.prepare(watch);
    assert_eq!(page.open(""), "running");
    page.wait_for_print("begun");
    let at_first = page.eval("made.later");
    assert!(at_first.as_u64() > Some(4) && page.eval("made.waiting") == 0, "{at_first}");
    page.press("KeyA");
    page.wait_for_print("moved");
    page.press("KeyD");
    page.wait_for_print("changed");
    page.until(&format!("made.later > {at_first} && made.waiting == 0"));
    // A faded card, its depth, its shadow and the filter are new. The card that came into sight is not.
    let added = page.eval(&format!("made.later - {at_first}"));
    assert!(added.as_u64() <= Some(4), "{added}");
    assert_eq!(page.eval("made.now"), 0);
}

#[test]
fn decals_billboards_trails_and_model_particles_come_from_scripts() {
    let desk = desk(
        "card(-1.2, 1.2, { color = '#f00', scale = vec3(1, 1, 0.1) })
        scene.spawn({ pos = vec3(-1.2, 1.2, 0), decal = { image = 'blue.png', unlit = true, size = vec3(0.4, 0.4, 1) } })
        local turned = scene.spawn({ angles = vec3(0, 3, 0), pos = vec3(1.2, 1.2, 0) })
        card(0, 0, { parent = turned, shape = 'plane', angles = vec3(math.pi / 2, 0, 0), color = '#0f0', billboard = true })
        local spark = scene.spawn({ particles = { trail = true, image = 'blue.png', colors = '#fff', sizes = 0.5 } })
        scene.spawn({ pos = vec3(0, -1.2, 0), particles = { burst = 1, speed = 0, model = 'gem.glb', sizes = 2, colors = '#fff' } }):destroy()
        function update() spark.pos = vec3(time.ticks / 10 - 2, 0, 0) end",
    );
    desk.write("game/gem.glb", generated_art("gem.glb"));
    let points = [[-1.2, 1.2], [-1.6, 1.2], [1.2, 1.2], [-0.55, 0.0], [1.5, 0.0], [0.0, -1.2]];
    let [marks @ .., gem] = shoot(&desk, points);
    assert!(marks == [BLUE, RED, GREEN, BLUE, BLACK] && gem != BLACK, "{marks:?} {gem:?}");
}

#[test]
fn a_part_keeps_its_own_parameter_whatever_its_node_is_given() {
    let desk = desk(
        "for x, glow in { '#f00', '#00f' } do
            local gem = scene.spawn({ model = 'gem.glb', pos = vec3(x * 2 - 3, 0, 0), scale = vec3(2, 2, 2), color = '#000', material = { shader = 'glow.wgsl', unlit = true, params = { glow = glow } } })
            gem:part('gem'):setMaterial({ shader = 'glow.wgsl', params = { glow = '#0f0' } })
            gem:after(0.2, function() gem:setParam('glow', vec3(x - 1, 0, 1)) end)
        end",
    );
    desk.write("game/gem.glb", generated_art("gem.glb"));
    assert_eq!(shoot(&desk, [[-1.0, 0.0], [1.0, 0.0]]), [GREEN; 2]);
}

#[test]
fn the_interface_shows_with_no_view_of_the_screen() {
    let desk = desk(
        "card(1, 0, { color = '#f00' }) camera.node:setView({ width = 0 })
        function drawUi() ui.image('blue.png', { anchor = 'center', width = 100, height = 100 }) end",
    );
    assert_eq!(shoot(&desk, [[0.0, 0.0], [1.0, 0.0]]), [BLUE, BLACK]);
}
