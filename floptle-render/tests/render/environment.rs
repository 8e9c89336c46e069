//! The light from the sky and from probes, beside sums over every direction.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::*;

const SIZE: [u32; 2] = [256, 128];

fn directions() -> impl Iterator<Item = Vec3> {
    (0..SIZE[0] * SIZE[1]).map(|at| {
        let around = ((at % SIZE[0]) as f32 + 0.5) / SIZE[0] as f32 * TAU - PI;
        let down = ((at / SIZE[0]) as f32 + 0.5) / SIZE[1] as f32 * PI;
        Vec3::new(around.sin() * down.sin(), down.cos(), -around.cos() * down.sin())
    })
}

fn panorama(light: impl Fn(Vec3) -> Vec3) -> Sky {
    let file = radiance_file(SIZE[0], &Vec::from_iter(directions().map(|it| light(it).into())));
    Sky::Picture(Arc::new(Picture::decode(&file).unwrap()))
}

/// What a mirror shows along `normal`, to an eye that is there too.
fn blurred(light: impl Fn(Vec3) -> Vec3, normal: Vec3, roughness: f32) -> Vec3 {
    let weighted = directions().map(|ray| {
        let squared = (ray + normal).normalize_or_zero().dot(normal).powi(2);
        let lobe = (1.0 - squared + squared * roughness.powi(4)).powi(-2);
        light(ray).extend(1.0) * (lobe * ray.dot(normal).max(0.0) * (1.0 - ray.y * ray.y).sqrt())
    });
    let sum: glam::Vec4 = weighted.sum();
    sum.truncate() / sum.w
}

/// Shows a function of the prelude's, for a `normal` and a `roughness`.
struct Meter(Studio, MaterialHandle);

impl Meter {
    fn new(sky: Sky, reading: &str) -> Self {
        let mut studio = Studio::plain();
        studio.scene.environment = Environment { sky, ..Environment::default() };
        let unlit = Material { unlit: true, base_color: Color::BLACK, ..Material::default() };
        let params = "struct Params { normal: vec3f, roughness: f32, place: vec3f }";
        let body =
            format!("let place = params.place - view.world_position; result.emissive = {reading};");
        let material = shaded(unlit, surface(params, &body));
        let card = studio.put(square(), &material, [0.0; 3], 1.0);
        studio.scene.set_layers(card, Layers(2));
        Self(studio, material)
    }

    fn of_mirror(sky: Sky) -> Self {
        Self::new(sky, "radiance_at(place, params.normal, params.roughness)")
    }

    fn of_matte(sky: Sky) -> Self {
        Self::new(sky, "irradiance_at(place, params.normal)")
    }

    fn read(&mut self, normal: Vec3, roughness: f32) -> Vec3 {
        self.1.set_param("normal", normal).unwrap();
        self.1.set_param("roughness", roughness).unwrap();
        let [r, g, b] = middle(&self.0.shoot()).map(|it| f32::from(it) / 255.0);
        Vec3::from_slice(&Color::srgb(r, g, b).to_array())
    }
}

#[track_caller]
fn assert_within(found: Vec3, wanted: Vec3, share: f32) {
    let allowed = wanted.max_element() * share + 0.008;
    assert!(found.abs_diff_eq(wanted, allowed), "{found} is not {wanted}");
}

fn normals() -> [Vec3; 6] {
    let slanted = [Vec3::new(1.0, 2.0, -2.0), Vec3::new(-2.0, -1.0, 0.0), Vec3::new(2.0, 0.5, 1.0)];
    let [a, b, c] = slanted.map(Vec3::normalize);
    [Vec3::Y, Vec3::NEG_Y, Vec3::Z, a, b, c]
}

#[test]
fn a_sky_of_colours_lights_matte_surfaces_as_the_sum_does_and_takes_no_texture() {
    let light = |ray: Vec3| match ray.y > 0.0 {
        true => Vec3::X.lerp(Vec3::Y, (1.0 - ray.y).powi(3)),
        false => Vec3::Z.lerp(Vec3::Y, (1.0 + ray.y).powi(6)),
    };
    let mut meter = Meter::of_matte(Sky::Gradient { zenith: RED, horizon: GREEN, ground: BLUE });
    for normal in normals() {
        assert_within(meter.read(normal, 1.0), blurred(light, normal, 1.0), 0.04);
    }
    let targets = meter.0.renderer.memory().targets;
    assert!(targets < u64::from(SIDE * SIDE) * 20, "{targets}");
}

#[test]
fn a_panorama_with_a_small_sun_is_blurred_as_the_sum_is_at_each_roughness() {
    let to_sun = Vec3::new(0.6, 0.64, -0.48);
    let light = |ray: Vec3| {
        (ray * 0.5 + 0.5) * 0.2
            + Vec3::new(900.0, 600.0, 300.0) * f32::from(ray.dot(to_sun) > 0.9997)
    };
    let mut meter = Meter::of_mirror(panorama(light));
    // The faint tail of a narrow highlight has few samples.
    for (roughness, share) in [(1.0, 0.13), (0.75, 0.13), (0.5, 0.13), (0.2, 0.5)] {
        for normal in normals().into_iter().skip(usize::from(roughness < 0.6)) {
            let wanted = blurred(light, normal, roughness).min(Vec3::ONE);
            assert_within(meter.read(normal, roughness), wanted, share);
        }
    }
    assert_within(meter.read(to_sun, 0.0), Vec3::ONE, 0.0);
    assert_within(meter.read(Vec3::NEG_Y, 0.0), light(Vec3::NEG_Y), 0.0);
}

#[test]
fn a_sky_is_seen_and_reflected_with_its_rotation_and_brightness() {
    let mut meter = Meter::of_mirror(panorama(|ray| (ray * 0.5 + 0.5) * 8.0));
    let around = &mut meter.0.scene.environment;
    (around.sky_rotation, around.sky_brightness) = (FRAC_PI_2, 0.1);
    // A quarter turn takes +X to -Z.
    assert_within(meter.read(Vec3::NEG_Z, 0.0), Vec3::new(0.8, 0.4, 0.4), 0.01);
    meter.0.camera.projection = Projection::Perspective { fov_y: 0.01 };
    meter.0.camera.position.z = -1.0;
    assert_within(meter.read(Vec3::Y, 0.0), Vec3::new(0.8, 0.4, 0.4), 0.01);
}

#[test]
fn ambient_light_that_is_set_gives_the_diffuse_part_and_leaves_reflections_to_the_sky() {
    let mut studio = Studio::plain();
    studio.light_only_with(Light::sun(Vec3::Y, Color::WHITE, 0.0));
    let around = &mut studio.scene.environment;
    (around.sky, around.ambient_above, around.ambient_below) = (Sky::Color(RED), GREEN, GREEN);
    for (x, metallic) in [(-0.5, 0.0), (0.5, 1.0)] {
        let material = Material { metallic, roughness: 0.1, ..Material::default() };
        studio.add(Model::shape(Shape::Sphere, material), [x, 0.0, 0.0], 0.8);
    }
    let picture = studio.shoot();
    let [matte, metal] = [-0.5, 0.5].map(|x| at(&picture, x, 0.0));
    assert!(
        matte[0] < 70 && matte[1] > 240 && metal[0] > 245 && metal[1] < 30,
        "{matte:?} {metal:?}"
    );
}

#[test]
fn a_sky_s_shader_lights_the_scene_and_is_followed() {
    let mut meter = Meter::of_matte(Sky::Color(RED));
    let wgsl = "fn sky(input: SkyInput, base: vec3f) -> vec3f { return base * 0.5 + vec3f(0.0, input.time, 0.0); }";
    meter.0.scene.environment.sky_shading = Some(shading(wgsl));
    for time in [0.25, 0.75] {
        meter.0.scene.time = time.into();
        assert_within(meter.read(Vec3::X, 1.0), Vec3::new(0.5, time, 0.0), 0.01);
    }
}

#[test]
fn daylight_is_blue_at_noon_red_at_sunset_and_dark_at_night() {
    let mut meter = Meter::of_mirror(Sky::Daylight { haze: 0.1, ground: Color::BLACK });
    let mut read = |height, ray: Vec3| {
        meter.0.scene.lights = vec![Light::sun(-Vec3::new(1.0, height, 0.0), Color::WHITE, 1.0)];
        meter.read(ray.normalize(), 0.2)
    };
    let (noon, night) = (read(3.0, Vec3::new(0.0, 1.0, 1.0)), read(-1.0, Vec3::Y));
    let sunset = read(0.03, Vec3::new(1.0, 0.06, 0.3));
    assert!(noon.z > noon.x * 2.0 && sunset.x > sunset.z * 2.0, "{noon} {sunset}");
    assert!(night.max_element() < 0.02, "{night}");
}

/// A closed box of glowing walls, red toward +X and blue toward -X, under a green sky.
fn put_in_a_room(meter: &mut Meter, middle: DVec3, heading: f32) {
    let turn = Quat::from_rotation_y(heading);
    for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let base_color = Color::linear(way.x.max(0.0), 0.0, (-way.x).max(0.0));
        let wall =
            Model::shape(Shape::Box, Material { unlit: true, base_color, ..Material::default() });
        let id = meter.0.scene.add(&Arc::new(wall));
        meter.0.scene.set_transform(
            id,
            middle + (turn * way * 4.0).as_dvec3(),
            turn,
            Vec3::splat(4.0),
        );
    }
    let probe = Probe { heading, ..Probe::new(middle, Vec3::splat(4.0)) };
    meter.0.scene.environment.probes.push(probe);
}

#[test]
fn a_probe_keeps_the_sky_out_and_reflects_its_walls_from_where_the_surface_is() {
    let mut meter = Meter::of_mirror(Sky::Color(GREEN));
    for (x, heading) in [(20.0, 0.0), (40.0, 0.0), (60.0, FRAC_PI_2)] {
        put_in_a_room(&mut meter, DVec3::X * x, heading);
    }
    let mut read = |place: Vec3, ray: Vec3, roughness| {
        meter.1.set_param("place", place).unwrap();
        meter.read(ray.normalize(), roughness)
    };
    assert_within(read(Vec3::X * 20.0, Vec3::X, 0.0), Vec3::X, 0.02);
    assert_within(read(Vec3::X * 40.0, Vec3::NEG_X, 0.0), Vec3::Z, 0.02);
    assert_within(read(Vec3::X * 60.0, Vec3::NEG_Z, 0.0), Vec3::X, 0.02);
    // This ray would miss the red wall from the middle.
    assert_within(read(Vec3::X * 21.8, Vec3::new(0.3, 0.0, 1.0), 0.0), Vec3::X, 0.02);
    // One face of a cube is this share of what its middle gets.
    assert_within(read(Vec3::X * 18.0, Vec3::X, 1.0), Vec3::X * 0.554, 0.05);
    assert_within(read(Vec3::X * 22.2, Vec3::X, 1.0), Vec3::Y, 0.2);
    assert_within(read(Vec3::X * 30.0, Vec3::X, 0.0), Vec3::Y, 0.0);
    // More probes leave the first as it was, from the very next frame.
    meter.1.set_param("place", Vec3::X * 20.0).unwrap();
    (0..4).for_each(|at| put_in_a_room(&mut meter, DVec3::Y * f64::from(20 + at * 20), 0.0));
    meter.0.frame().unwrap();
    assert_near(middle(&meter.0.read()), [255, 0, 0]);
    meter.0.shoot();
    assert!(meter.0.frame().unwrap().passes < 6 && !meter.0.renderer.uploads_pending());
}

#[test]
fn a_probe_bounces_a_lamp_s_light_and_looks_again_when_it_is_told() {
    let mut meter = Meter::of_matte(Sky::Color(GREEN));
    let inside =
        Material { double_sided: true, base_color: RED.scaled(0.7), ..Material::default() };
    meter.0.add(Model::shape(Shape::Box, inside), [20.0, 0.0, 0.0], 4.0);
    let lamp = Light::point(DVec3::X * 20.0, Color::WHITE, 1.0, 20.0);
    meter.0.scene.lights = vec![lamp];
    meter.0.scene.environment.probes = vec![Probe::new(lamp.position, Vec3::splat(4.0))];
    meter.1.set_param("place", Vec3::X * 20.0).unwrap();
    let lit = meter.read(Vec3::Y, 1.0);
    // One bounce would give about 0.1.
    assert!(lit.x > 0.16 && lit.y < 0.04, "{lit}");
    meter.0.scene.lights[0].intensity = 0.0;
    assert_eq!(meter.read(Vec3::Y, 1.0), lit);
    meter.0.scene.environment.probes[0].version += 1;
    assert!(meter.read(Vec3::Y, 1.0).x < lit.x * 0.5);
}

#[test]
fn a_radiance_file_keeps_its_light_through_export_and_names_its_faults() {
    let light =
        Vec::from_iter((0..300 * 4).map(|at| [at as f32 * 40.0, 0.0, (at / 200) as f32 * 1e3]));
    let plain = radiance_file(300, &light);
    let noted = [b"#?RGBE\n# /home/someone\nEXPOSURE=1\n", &plain[11..]].concat();
    let shipped = |loss| compress_picture(&noted, PictureRole::Color, loss).unwrap();
    assert_eq!(shipped(PictureLoss { jpeg_quality: Some(50), max_side: None }), plain);
    let total = |file: &[u8]| {
        let picture = Picture::decode(file).unwrap();
        let red = |it: &u32| f64::from(it & 511) * 2_f64.powi((it >> 27) as i32 - 24);
        picture.radiance().unwrap().iter().map(red).sum::<f64>() / picture.pixels().len() as f64
            * 4.0
    };
    let small = shipped(PictureLoss { max_side: Some(150), jpeg_quality: None });
    assert!(small.len() < plain.len() / 2);
    assert!([&plain, &small].iter().all(|file| (total(file) / 23_980.0 - 1.0).abs() < 0.005));

    for (file, words) in [
        (&plain[..plain.len() - 1], "cut short"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n1234", "XYZ"),
        (b"#?RADIANCE\n\n+X 1 -Y 1\n1234", "-Y rows"),
        (b"#?RADIANCE\n\n-Y 1 +X 9000\n1234", "8192"),
        (b"#?RADIANCE", "header"),
    ] {
        assert!(Picture::decode(file).unwrap_err().to_string().contains(words), "{words}");
    }
}

#[test]
fn the_sky_s_brightness_reaches_probes_and_the_default_sky_s_shade() {
    for (sky, probes) in [(Sky::default(), 0), (Sky::Color(GREEN), 1)] {
        let mut meter = Meter::of_matte(sky);
        meter.0.scene.environment.probes = vec![Probe::new(DVec3::ZERO, Vec3::ONE); probes];
        let full = meter.read(Vec3::Y, 1.0);
        meter.0.scene.environment.sky_brightness = 0.25;
        assert!(full.y > 0.4);
        assert_within(meter.read(Vec3::Y, 1.0), full * 0.25, 0.02);
    }
}
