//! Large pictures are compressed, start as previews, and keep within a budget.

use std::sync::Arc;

use floptle_render::glam::Vec3;
use floptle_render::host::Offscreen;
use floptle_render::wgpu::Features;
use floptle_render::*;

use crate::studio::{GPU, Studio, card, changed, middle, showing};

const LARGE: u32 = 320;

/// The most that a picture of that size takes uncompressed, with its mipmaps.
const WHOLE: u64 = (LARGE * LARGE) as u64 * 16 / 3;

/// A studio on a device with each family of formats that the adapter has.
fn studios([width, height]: [u32; 2]) -> Vec<(Features, Studio)> {
    let phone = Features::TEXTURE_COMPRESSION_ASTC | Features::TEXTURE_COMPRESSION_ETC2;
    let mut families = vec![Features::TEXTURE_COMPRESSION_BC, phone];
    families.retain(|&family| GPU.adapter.features().contains(family));
    assert!(!families.is_empty(), "every WebGPU device has one");
    let studio = |required_features| {
        let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(GPU.adapter.request_device(&wanted)).unwrap();
        let offscreen = Offscreen::new(&device, &queue, width, height).unwrap();
        (
            required_features,
            Studio { renderer: Renderer::new(&device, &queue), offscreen, ..Studio::plain() },
        )
    };
    families.into_iter().map(studio).collect()
}

fn painted([width, height]: [u32; 2], paint: impl Fn(f32, f32) -> [f32; 4]) -> Picture {
    let pixels = (0..width * height).flat_map(|at| paint((at % width) as f32, (at / width) as f32));
    Picture::new(width, height, pixels.map(|part| (part * 255.0).round() as u8).collect()).unwrap()
}

/// Ramps, ripples in each channel, and hard edges between colours, which between them use every mode.
fn busy(x: f32, y: f32) -> [f32; 4] {
    let wave = |along: f32| along.sin() * 0.5 + 0.5;
    let (u, v) = (x / LARGE as f32, y / LARGE as f32);
    match (v * 4.0) as u32 {
        0 => [u, v * 4.0, 0.5, 1.0],
        1 => [wave(x * 0.2), wave(y * 0.2), wave(y * 0.2) * u, 1.0],
        2 if wave(x * 0.13 + wave(y * 0.2) * 4.0) > 0.5 => [0.9, wave(y * 0.2), 0.1, 1.0],
        2 => [0.1, 0.2, wave(x * 0.2), 1.0],
        _ => [0.0, 0.0, 0.0, 1.0],
    }
}

fn decibels(a: &Picture, b: &Picture) -> f64 {
    let errors = a.pixels().iter().zip(b.pixels()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    10.0 * (255.0 * 255.0 * f64::from(a.width() * a.height() * 3) / errors.sum::<f64>()).log10()
}

/// The picture as it is uncompressed and compressed, and the memory that each takes.
fn both_ways(studio: &mut Studio, material: Material) -> [(Picture, u64); 2] {
    let target = studio.offscreen.target().texture();
    let size = Vec3::new(target.width() as f32 / target.height() as f32, 1.0, 1.0) * 2.0;
    let id = studio.add(card(material), [0.0; 3], 2.0);
    studio.scene.set_transform(id, Default::default(), Default::default(), size);
    let both = [false, true].map(|compresses| {
        studio.renderer.set_compresses_textures(compresses);
        (studio.shoot(), studio.renderer.memory().pictures)
    });
    studio.scene.remove(id);
    both
}

#[test]
fn colour_takes_a_quarter_of_the_memory_and_looks_the_same() {
    let picture = Arc::new(painted([LARGE; 2], busy));
    for (family, mut studio) in studios([LARGE; 2]) {
        let [exact, small] = both_ways(&mut studio, showing(Texture::new(Arc::clone(&picture))));
        assert!(decibels(&exact.0, &picture) > 55.0);
        assert!(small.1 < exact.1 * 251 / 1000, "{family:?}: {} of {}", small.1, exact.1);
        let quality = decibels(&exact.0, &small.0);
        assert!(quality > 39.0, "{family:?}: {quality} dB");
        assert_eq!(small.0.pixel(100, 300), [0, 0, 0, 255], "{family:?}");
    }
}

#[test]
fn alpha_keeps_its_shape_and_its_extremes() {
    let leaf = |x: f32, y: f32| {
        let [r, g, b, _] = busy(x, y * 0.75);
        [r, g, b, ((x * 0.1).sin() * (y * 0.07).sin() * 3.0 + 0.5).clamp(0.0, 1.0)]
    };
    let picture = Arc::new(painted([LARGE; 2], leaf));
    for (family, mut studio) in studios([LARGE; 2]) {
        let texture = Texture::new(Arc::clone(&picture));
        let cutout = Material { alpha: AlphaMode::Cutout(0.5), ..showing(texture.clone()) };
        let [exact, small] = both_ways(&mut studio, cutout);
        assert!(small.1 < exact.1 / 3);
        let moved = changed(&exact.0, &small.0, 40);
        assert!(moved < 0.012, "{family:?}: {moved}");

        let [exact, small] =
            both_ways(&mut studio, Material { alpha: AlphaMode::Blend, ..showing(texture) });
        let quality = decibels(&exact.0, &small.0);
        assert!(quality > 34.0, "{family:?}: {quality} dB");
        assert_eq!(small.0.pixel(16, 67), [0, 0, 0, 255], "{family:?}");
    }
}

#[test]
fn a_normal_map_lights_as_it_did() {
    let bumps = |x: f32, y: f32| {
        let normal =
            Vec3::new((x * 0.5).sin() * 0.6, (y * 0.4 + x * 0.1).sin() * 0.6, 1.0).normalize();
        (normal * 0.5 + 0.5).extend(1.0).to_array()
    };
    let normal_texture = Some(Texture::new(Arc::new(painted([LARGE; 2], bumps))));
    for (family, mut studio) in studios([LARGE; 2]) {
        let flat = both_ways(&mut studio, Material::default());
        let [exact, small] = both_ways(
            &mut studio,
            Material { normal_texture: normal_texture.clone(), ..Material::default() },
        );
        assert!(decibels(&exact.0, &flat[0].0) < 30.0 && small.1 < exact.1 / 3);
        let quality = decibels(&exact.0, &small.0);
        assert!(quality > 40.0, "{family:?}: {quality} dB");
    }
}

#[test]
fn any_size_is_compressed() {
    for size in [[321, 243], [8190, 9], [18, 4001]] {
        let ramp = |x: f32, y: f32| {
            [x / size[0] as f32, y / size[1] as f32, (x + y) % 251.0 / 2510.0, 1.0]
        };
        let picture = Arc::new(painted(size, ramp));
        for (family, mut studio) in studios([96; 2]) {
            let [exact, small] =
                both_ways(&mut studio, showing(Texture::new(Arc::clone(&picture))));
            assert!(
                small.1 < exact.1 / 2 && changed(&exact.0, &small.0, 32) == 0.0,
                "{family:?} {size:?}"
            );
        }
    }
}

#[test]
fn pixel_art_and_the_interface_stay_exact() {
    let few = |x: f32, y: f32| {
        [(x * y) % 5.0 / 4.0, (x + y * 2.0) % 3.0 / 2.0, (x * 7.0 + y) % 4.0 / 3.0, 1.0]
    };
    let mut crisp = Texture::new(Arc::new(painted([LARGE; 2], busy)));
    crisp.sampler.magnify = Filter::Nearest;
    for (_, mut studio) in studios([LARGE; 2]) {
        for texture in [Texture::new(Arc::new(painted([LARGE; 2], few))), crisp.clone()] {
            let [exact, same] = both_ways(&mut studio, showing(texture));
            assert_eq!(exact, same);
        }
        studio.renderer.preload_picture(&crisp.picture);
        studio.shoot();
        assert!(studio.renderer.memory().pictures > WHOLE * 9 / 10);
    }
}

#[test]
fn a_picture_that_was_loaded_ahead_is_held_once_if_a_material_takes_it() {
    let (picture, mut studio) = (Arc::new(painted([LARGE; 2], busy)), Studio::plain());
    studio.renderer.preload_picture(&picture);
    studio.add(card(showing(Texture::new(Arc::clone(&picture)))), [0.0; 3], 2.0);
    studio.shoot();
    assert!(studio.renderer.memory().pictures < WHOLE / 3);
}

fn speckled(side: u32, seed: f32) -> Picture {
    let speck = |x: f32, y: f32| ((x * 12.99 + y * 78.23 + seed).sin() * 437.5).fract().abs();
    painted([side; 2], |x, y| {
        [0.8 + speck(x, y) * 0.2, speck(y, x) * 0.2, ((x + y) % 2.0) * 0.5, 1.0]
    })
}

#[test]
fn a_scene_shows_a_preview_and_then_sharpens() {
    let file = speckled(1024, 0.0).to_png();
    for (file, has_preview) in [(with_preview(file.clone()).unwrap(), true), (file, false)] {
        let picture = PictureDecoder::new(file).unwrap().deferring(true).step().unwrap().unwrap();
        let mut studio = Studio::plain();
        studio.add(card(showing(Texture::new(Arc::new(picture)))), [0.0; 3], 2048.0 / 96.0);
        studio.frame().unwrap();
        assert!(studio.renderer.uploads_pending());
        assert_eq!(studio.renderer.is_presentable(), has_preview);
        assert_eq!(middle(&studio.read())[0] > 200, has_preview);
        let blues = |it: Picture| it.pixel(40, 40)[2].abs_diff(it.pixel(41, 40)[2]);
        assert!(blues(studio.read()) < 10 && blues(studio.shoot()) > 100);
    }
}

#[test]
fn textures_keep_within_the_budget_and_what_is_in_sight_stays_sharp() {
    for compresses in [true, false] {
        let mut studio = Studio::plain();
        studio.renderer.set_compresses_textures(compresses);
        let add = |at: u32| {
            let material = showing(Texture::new(Arc::new(speckled(LARGE, at as f32))));
            studio.add(card(material), [f64::from(at) * 100.0, 0.0, 0.0], LARGE as f32 / 48.0)
        };
        let objects: Vec<_> = (0..6).map(add).collect();
        let (sharp, all) = (studio.shoot(), studio.renderer.memory().pictures);
        let settle = |studio: &mut Studio| {
            (0..40).for_each(|_| drop(studio.frame()));
            (studio.shoot(), studio.renderer.memory().pictures)
        };

        studio.renderer.set_texture_budget(Some(all / 4));
        let (picture, memory) = settle(&mut studio);
        assert!(memory <= all / 4 && picture == sharp, "{memory} of {all}");

        studio.renderer.set_texture_budget(Some(all / 12));
        let (picture, memory) = settle(&mut studio);
        assert!(memory <= all / 12 && picture != sharp && middle(&picture)[0] > 200);

        studio.renderer.set_texture_budget(None);
        assert_eq!(settle(&mut studio), (sharp, all));
        objects.into_iter().for_each(|id| studio.scene.remove(id));
        assert_eq!(settle(&mut studio).1, 0);
    }
}

#[test]
fn real_art_is_compressed_at_36_decibels_or_better() {
    for name in [
        "materials/SheenChair/chair_wood_albedo.png",
        "materials/SheenChair/chair_woodbrown_roughnessmetallic.png",
        "materials/SheenChair/chair_label.png",
        "gltf/Material_DoubleSided/Textures/BaseColor_Plane.png",
    ] {
        let picture = Arc::new(
            Picture::decode(&std::fs::read(crate::real_art::sample(name)).unwrap()).unwrap(),
        );
        for (family, mut studio) in studios([picture.width(), picture.height()]) {
            let [exact, small] =
                both_ways(&mut studio, showing(Texture::new(Arc::clone(&picture))));
            let quality = decibels(&exact.0, &small.0);
            assert!(quality >= 36.0 && small.1 * 4 <= exact.1, "{name} {family:?}: {quality} dB");
        }
    }
}

#[test]
fn a_browser_would_take_the_encoders() {
    let search = include_str!("../../src/store/streaming/fit.wgsl");
    let bc = include_str!("../../src/store/streaming/bc.wgsl");
    for own in [bc, include_str!("../../src/store/streaming/astc.wgsl")] {
        check::Shader::new(&[search, own].concat()).check().unwrap();
    }
}
