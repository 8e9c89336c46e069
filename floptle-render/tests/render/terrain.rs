//! Terrain, and the files that hold its heights.

use floptle_render::glam::{DAffine3, DVec2, DVec3, Vec2Swizzles};
use floptle_render::*;
use proptest::prelude::*;

use crate::studio::{BLUE, GREEN, RED, SIDE, Studio, at, changed, count, shading, submit};

fn hills(size: [u32; 2], spacing: f64) -> Ground {
    let height =
        |[x, z]: [f32; 2]| (x * 0.05).sin() * (z * 0.04).cos() * 9.0 + (x * 0.9 + z * 0.7).sin();
    let samples = Raster::filled(size, &mut |at| height(at.map(|it| it as f32)).to_bits());
    let [width, depth] = size.map(|side| f64::from(side - 1) * spacing);
    Ground::new(HeightField { samples, size: DVec3::new(width, 1.0, depth) })
}

fn shoot(studio: &mut Studio, terrain: &mut Terrain) -> Picture {
    terrain.update(
        &mut studio.scene,
        &DAffine3::IDENTITY,
        &[studio.camera],
        studio.effects.lod_threshold,
    );
    studio.shoot()
}

#[test]
fn its_shader_is_one_that_a_browser_takes() {
    shading(include_str!("../../src/terrain/terrain.wgsl"));
}

#[test]
fn it_is_drawn_where_its_field_says_that_it_is() {
    let (ground, mut studio) = (hills([70, 45], 0.5), Studio::daylight(SIDE * 2, SIDE * 2));
    studio.camera = Camera::looking_at(DVec3::new(3.0, 30.0, 14.0), DVec3::ZERO);
    let mut terrain = Terrain::new(ground.clone());
    // Balls that are just under the surface do not show, and those that poke through do.
    for (depth, shows) in [(0.3, false), (0.1, true)] {
        let ball = std::sync::Arc::new(Model::shape(Shape::Sphere, crate::studio::unlit(RED)));
        for at in 0..400 {
            let place =
                DVec2::new(f64::from(at % 20) * 1.61 - 16.0, f64::from(at / 20) * 1.03 - 10.0);
            let (height, normal) = ground.field.surface_at(place).unwrap();
            studio.add(ball.clone(), (place.xxy().with_y(height) - normal * depth).into(), 0.3);
        }
        let red = count(&shoot(&mut studio, &mut terrain), |it| it[0] > 150 && it[1] < 100);
        assert!(if shows { red > 100 } else { red < 10 }, "{red}");
    }
}

#[test]
fn levels_meet_with_no_crack_and_change_with_no_pop() {
    let mut ground = hills([1000, 700], 1.0);
    ground.layers.iter_mut().for_each(|layer| layer.color = GREEN);
    let (mut terrain, mut studio) = (Terrain::new(ground), Studio::daylight(SIDE * 3, SIDE * 2));
    studio.scene.environment.sky = Sky::Color(Color::linear(1.0, 0.0, 1.0));
    (studio.effects.shadows, studio.effects.msaa, studio.effects.lod_threshold) =
        (None, false, 4.0);
    let mut last: Option<Picture> = None;
    for step in 0..12 {
        // The view stays, and the detail moves as if the camera had.
        studio.camera = Camera::looking_at(DVec3::new(0.0, 160.0, 60.0), DVec3::ZERO);
        let eye =
            Camera { position: DVec3::new(f64::from(step) * 1.5, 14.0, 5.0), ..studio.camera };
        terrain.update(&mut studio.scene, &DAffine3::IDENTITY, &[eye], 4.0);
        let picture = studio.shoot();
        assert_eq!(count(&picture, |it| it[0] > 200 && it[1] < 50), 0);
        assert!(last.is_none_or(|last| changed(&last, &picture, 20) < 0.002));
        last = Some(picture);
    }
    assert!(studio.scene.len() < 150, "{}", studio.scene.len());
    terrain.clear(&mut studio.scene);
    assert!(studio.scene.is_empty());
}

#[test]
fn layers_follow_the_rules_then_the_splat_and_then_the_paint() {
    let mut studio = Studio::over_a_floor();
    studio.light_only_with(Light::sun(glam::Vec3::NEG_Y, Color::WHITE, 1.0));
    let steps = |[x, _]: [u32; 2]| (0.3 + (x / 32) as f32 * 0.1).to_bits();
    let mut ground = Ground::new(HeightField {
        samples: Raster::filled([97, 97], &mut { steps }),
        size: DVec3::new(2.0, 1.0, 2.0),
    });
    for (layer, color) in ground.layers.iter_mut().zip([GREEN, Color::BLACK, RED, BLUE]) {
        layer.color = color;
    }
    (ground.shore, ground.peak) = (Some(0.35), Some(0.45));
    let mut terrain = Terrain::new(ground.clone());
    let hues = |picture: Picture, y| {
        [-0.7, 0.0, 0.7].map(|x| at(&picture, x, y).iter().position(|&it| it > 150))
    };
    assert_eq!(hues(shoot(&mut studio, &mut terrain), 0.0), [Some(2), Some(1), Some(0)]);
    assert_eq!(ground.shares_at(DVec2::new(0.7, 0.0)), [0.0, 0.0, 1.0, 0.0]);

    ground.splat = Some(Picture::new(1, 2, vec![0, 255, 0, 255, 0, 0, 0, 255]).unwrap().into());
    ground.paint = Some(Raster::filled([97, 97], &mut |[x, _]| if x < 32 { 255 } else { 0 }));
    ground.layers[0].picture = Some(Picture::new(1, 1, vec![0, 0, 0, 255]).unwrap().into());
    terrain.set_ground(&mut studio.scene, ground);
    let picture = shoot(&mut studio, &mut terrain);
    assert_eq!(
        [0.5, -0.5].map(|y| hues(picture.clone(), y)),
        [[None, Some(0), Some(0)], [None, None, Some(0)]]
    );
}

#[test]
fn an_edit_sends_only_its_rows_and_shows_as_a_new_terrain_would() {
    let (mut ground, mut studio) = (hills([257, 513], 1.0), Studio::daylight(SIDE, SIDE));
    studio.camera = Camera::looking_at(DVec3::new(0.0, 50.0, 60.0), DVec3::ZERO);
    let mut terrain = Terrain::new(ground.clone());
    let before = shoot(&mut studio, &mut terrain);
    ground.field.samples.edit([120..128, 250..260], &mut |_, _| 45.0_f32.to_bits());
    terrain.set_ground(&mut studio.scene, ground.clone());
    terrain.update(&mut studio.scene, &DAffine3::IDENTITY, &[studio.camera], 1.0);
    submit(&mut studio.renderer, &studio.scene, &[]).unwrap();
    assert!(studio.renderer.stats().uploaded_bytes < 257 * 70 * 12);
    let edited = studio.shoot();
    terrain.clear(&mut studio.scene);
    let fresh = shoot(&mut studio, &mut terrain.sibling(ground));
    assert!(edited == fresh && changed(&before, &edited, 20) > 0.01);
}

fn png_of(size: [u32; 2], color: png::ColorType, depth: png::BitDepth, bytes: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

#[test]
fn a_height_map_is_the_same_in_each_form_that_people_save() {
    use png::{BitDepth::*, ColorType::*};
    let levels = [0_u8, 17, 200, 255];
    let spread =
        |channels: &dyn Fn(u8) -> Vec<u8>| Vec::from_iter(levels.into_iter().flat_map(channels));
    for file in [
        png_of([2, 2], Grayscale, Eight, &levels),
        png_of([2, 2], Grayscale, Sixteen, &spread(&|it| vec![it; 2])),
        png_of([2, 2], Rgba, Eight, &spread(&|it| vec![it, it, it, 9])),
        png_of([2, 2], Rgb, Sixteen, &spread(&|it| vec![it; 6])),
        spread(&|it| vec![it; 2]),
    ] {
        let read = read_height_map(&file).unwrap();
        assert!(
            read.words().map(f32::from_bits).eq(levels.map(|it| f32::from(it) * 257.0 / 65535.0))
        );
    }
    let fine =
        read_height_map(&png_of([2, 2], Grayscale, Sixteen, &[1, 2, 0, 0, 0, 0, 0, 0])).unwrap();
    assert_eq!(f32::from_bits(fine.get([0, 0])), 258.0 / 65535.0);
    assert_eq!(
        read_height_map(&png_of([2, 2], Rgb, Eight, &[1, 2, 3].repeat(4))),
        Err(HeightMapError::Coloured)
    );
    assert_eq!(
        read_height_map(&png_of([5000, 2], Grayscale, Eight, &[0; 10_000])),
        Err(HeightMapError::BadSize(5000, 2))
    );
    assert_eq!(read_height_map(&[0; 10]), Err(HeightMapError::UnknownFormat));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_height_map_is_refused_or_within_range(at in 0..90_usize, byte: u8, length in 0..120_usize) {
        let mut file = png_of([4, 4], png::ColorType::Grayscale, png::BitDepth::Sixteen, &Vec::from_iter(0..32));
        file.get_mut(at).into_iter().for_each(|it| *it = byte);
        file.truncate(length);
        if let Ok(read) = read_height_map(&file) {
            prop_assert!(read.words().all(|it| (0.0..=1.0).contains(&f32::from_bits(it))));
        }
    }
}
