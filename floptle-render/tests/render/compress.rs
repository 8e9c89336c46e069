//! Files made smaller, and pictures that stay files until they reach the GPU.

use std::sync::Arc;

use floptle_render::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::files::{File, U8, load_with};
use crate::studio::{Studio, changed, pixels};

const EXACT: PictureLoss = PictureLoss { max_side: None, jpeg_quality: None };

fn picture(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    Picture::new(
        width,
        height,
        (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect(),
    )
    .unwrap()
}

/// Smooth, with grain, as a photograph is.
pub(crate) fn photograph(width: u32, height: u32) -> Picture {
    picture(width, height, |x, y| {
        let place = (x * 7919 + y * 104_729).wrapping_mul(2_654_435_761);
        let grain = (place ^ (place >> 15)).wrapping_mul(2_654_435_761) >> 30;
        [
            (x * 250 / width + grain) as u8,
            (y * 250 / height + grain) as u8,
            ((x + y) / 9 % 200) as u8,
            255,
        ]
    })
}

fn compressed(
    picture: &Picture,
    role: PictureRole,
    max_side: Option<u32>,
    jpeg_quality: Option<u8>,
) -> (Vec<u8>, Picture) {
    let file =
        compress_picture(&picture.to_png(), role, PictureLoss { max_side, jpeg_quality }).unwrap();
    let decoded = Picture::decode(&file).unwrap();
    (file, decoded)
}

fn plain_jpeg(picture: &Picture, restart_interval: u16) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 80);
    encoder.set_restart_interval(restart_interval);
    let (width, height) = (picture.width() as u16, picture.height() as u16);
    encoder.encode(picture.pixels(), width, height, jpeg_encoder::ColorType::Rgba).unwrap();
    file
}

fn steps(file: &[u8]) -> usize {
    let mut decoder = PictureDecoder::new(file.into()).unwrap();
    (1..).find(|_| decoder.step().unwrap().is_some()).unwrap()
}

#[test]
fn by_default_a_png_keeps_every_pixel_even_under_its_transparent_parts() {
    let original =
        picture(64, 48, |x, y| [x as u8 * 4, y as u8 * 5, 9, if x < 20 { 0 } else { x as u8 }]);
    let (file, again) = compressed(&original, PictureRole::Color, None, None);
    assert!(again == original);
    assert!(file.len() <= original.to_png().len());
    let grey = picture(64, 48, |x, y| [(x * y) as u8, (x * y) as u8, (x * y) as u8, 255]);
    assert!(compressed(&grey, PictureRole::Color, None, None).0.len() < grey.to_png().len());
}

#[test]
fn scaling_keeps_the_logical_size_a_palette_clean_edges_and_unit_normals() {
    let art =
        picture(
            96,
            48,
            |x, y| if (x / 5 + y / 5) % 2 == 0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] },
        );
    let (file, small) = compressed(&art, PictureRole::Color, Some(40), Some(50));
    assert_eq!((small.width(), small.height(), small.logical_size()), (40, 20, [96, 48]));
    assert!(pixels(&small).all(|pixel| pixel == art.pixel(0, 0) || pixel == art.pixel(5, 0)));
    let smaller =
        compress_picture(&file, PictureRole::Color, PictureLoss { max_side: Some(8), ..EXACT });
    assert_eq!(Picture::decode(&smaller.unwrap()).unwrap().logical_size(), [96, 48]);

    let leaf = picture(64, 64, |x, y| if x > y { [x as u8, 250, y as u8, 255] } else { [0; 4] });
    let (_, small) = compressed(&leaf, PictureRole::Color, Some(21), Some(50));
    assert!(pixels(&small).any(|pixel| (50..200).contains(&pixel[3])));
    assert!(pixels(&small).all(|pixel| pixel[3] == 0 || pixel[1] == 250), "an edge has darkened");

    let ridges =
        picture(64, 64, |x, _| if x % 2 == 0 { [26, 128, 204, 255] } else { [230, 128, 204, 255] });
    let (file, small) = compressed(&ridges, PictureRole::Normals, Some(32), Some(50));
    assert!(
        file.starts_with(b"\x89PNG") && pixels(&small).all(|pixel| pixel == [128, 128, 255, 255])
    );
}

#[test]
fn grey_detail_is_averaged_and_not_taken_for_pixel_art() {
    let noise = picture(256, 256, |x, y| {
        let grey = ((x * 256 + y).pow(2).wrapping_mul(2_654_435_761) >> 24) as u8;
        [grey, grey, grey, 255]
    });
    let loss = PictureLoss { max_side: Some(8), jpeg_quality: None };
    let small = compress_picture(&noise.to_png(), PictureRole::Color, loss).unwrap();
    assert_eq!(
        crate::studio::count(&Picture::decode(&small).unwrap(), |it| it[0].abs_diff(151) > 16),
        0
    );
}

#[test]
fn a_photograph_becomes_a_jpeg_only_if_that_is_allowed() {
    let original = photograph(200, 150);
    let (exact, _) = compressed(&original, PictureRole::Color, None, None);
    let (lossy, again) = compressed(&original, PictureRole::Color, None, Some(85));
    assert!(exact.starts_with(b"\x89PNG") && lossy.len() * 2 < exact.len());
    assert!(changed(&again, &original, 12) < 0.001);
    assert_eq!(compress_picture(&lossy, PictureRole::Color, EXACT).unwrap(), lossy);
}

#[test]
fn a_jpeg_in_bands_has_the_pixels_that_it_has_whole() {
    let original = photograph(1000, 777);
    let (whole, banded) = (plain_jpeg(&original, 0), plain_jpeg(&original, 63));
    assert_eq!((steps(&whole), steps(&banded)), (1, 3));
    assert!(Picture::decode(&banded).unwrap() == Picture::decode(&whole).unwrap());
    assert!(Picture::decode(&banded[..banded.len() / 2]).is_err());
}

#[test]
fn a_jpeg_too_large_for_one_step_is_rewritten_with_hardly_a_change() {
    let whole = plain_jpeg(&photograph(1400, 800), 0);
    let banded = compress_picture(&whole, PictureRole::Color, EXACT).unwrap();
    assert!(steps(&banded) > 3 && banded.len() < whole.len() * 21 / 20);
    assert!(
        changed(&Picture::decode(&banded).unwrap(), &Picture::decode(&whole).unwrap(), 3) < 0.01
    );
}

#[test]
fn a_deferred_picture_is_decoded_over_several_frames_and_draws_the_same() {
    let file = photograph(1024, 800).to_png();
    let [(eager, frames), (deferred, more_frames)] = [false, true].map(|defers| {
        let mut decoder = PictureDecoder::new(file.clone()).unwrap().deferring(defers);
        let picture =
            Arc::new(std::iter::repeat_with(|| decoder.step().unwrap()).flatten().next().unwrap());
        let mut studio = Studio::plain();
        studio.renderer.preload_picture(&picture);
        let frames =
            (1..).find(|_| studio.frame().is_ok() && !studio.renderer.uploads_pending()).unwrap();
        studio.scene.layer_2d.sprites.push(Sprite {
            picture: Some(picture),
            unlit: true,
            ..Sprite::default()
        });
        (studio.shoot(), frames)
    });
    assert_eq!((frames, more_frames), (1, 4));
    assert!(eager == deferred && eager.mean_rgba()[0] > 10.0);
}

/// Compresses a model, and loads the result.
pub(crate) fn round_trip(
    file: &[u8],
    keeps_corners: bool,
    read: impl Fn(&str) -> std::io::Result<Vec<u8>>,
) -> Result<Model, ModelError> {
    let mut pictures = Vec::new();
    let place = |picture: ModelPicture, _| {
        pictures.push(match picture {
            ModelPicture::Embedded(bytes) => bytes.to_vec(),
            ModelPicture::Beside(path) => read(path)?,
        });
        Ok(format!("{}", pictures.len() - 1))
    };
    let small = compress_model(file, keeps_corners, &read, place)?;
    load_deferring(small, |name| name.parse().map(|index: usize| pictures[index].clone()))
}

pub(crate) fn load_deferring<E: std::fmt::Display>(
    file: Vec<u8>,
    read: impl Fn(&str) -> Result<Vec<u8>, E>,
) -> Result<Model, ModelError> {
    let mut loader = ModelLoader::new(file).deferring_pictures(true);
    std::iter::repeat_with(|| loader.step(&read)).find_map(Result::transpose).unwrap()
}

/// All that a game can learn of a model, to the bit.
pub(crate) fn facts(model: &Model) -> (String, Vec<u8>) {
    use bytemuck::cast_slice as bytes;
    let (ModelData { nodes, meshes, skins, clips, .. }, mut numbers) = (model.data(), Vec::new());
    for mesh in
        meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| primitive.geometry.data())
    {
        numbers.extend(
            [
                bytes::<_, u8>(&mesh.positions),
                bytes(&mesh.indices),
                bytes(&mesh.joints),
                bytes(&mesh.weights),
            ]
            .concat(),
        );
        mesh.morph_targets
            .iter()
            .for_each(|target| numbers.extend_from_slice(bytes(&target.positions)));
    }
    let mut pose = Pose::default();
    for (index, clip) in clips.iter().enumerate() {
        numbers.extend(clip.name().bytes().chain(clip.duration().to_le_bytes()));
        for share in [0.0, 0.37, 0.9] {
            model.sample(index, clip.duration() * share, &mut pose);
            numbers.extend_from_slice(bytes(pose.numbers()));
        }
    }
    (format!("{nodes:?} {skins:?} {:?}", model.bounds()), numbers)
}

#[test]
fn a_compressed_model_keeps_its_skin_clips_and_extras() {
    let mut file = File::skinned(U8);
    file.json["nodes"][0]["extras"] = serde_json::json!({ "speed": 0.1, "tags": ["a"] });
    let again = round_trip(&file.glb(), true, |_| unreachable!()).unwrap();
    assert_eq!(facts(&again), facts(&file.load().unwrap()));
    assert!(facts(&again).0.contains("speed"));
}

#[test]
fn a_compressed_model_keeps_its_credit_and_needs_no_unused_picture() {
    let mut file = File::triangle();
    file.json["asset"]["copyright"] = "Its maker".into();
    file.json["images"] = serde_json::json!([{ "uri": "missing.png" }]);
    file.json["textures"] = serde_json::json!([{ "source": 0 }]);
    file.json["materials"] = serde_json::json!([{}, { "emissiveTexture": { "index": 0 } }]);
    assert!(file.load().unwrap().problems().is_empty());
    let small =
        compress_model::<String>(&file.glb(), true, |_| unreachable!(), |_, _| unreachable!());
    assert!(String::from_utf8_lossy(&small.unwrap()).contains("Its maker"));
}

#[test]
fn a_decoder_that_has_finished_says_so() {
    let mut decoder = PictureDecoder::new(photograph(8, 8).to_png()).unwrap();
    while decoder.step().unwrap().is_none() {}
    assert!(matches!(decoder.step(), Err(PictureError::Finished)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_model_that_loads_is_compressed_faithfully_or_refused(at: prop::sample::Index, byte in prop::sample::select(&b"0123456789"[..])) {
        let mut file = File::skinned(U8).glb();
        let at = at.index(file.len());
        file[at] = byte;
        if let (Ok(model), Ok(again)) = (load_with(file.clone(), &[]), round_trip(&file, true, |_| Ok(Vec::new()))) {
            prop_assert_eq!(facts(&again), facts(&model));
        }
    }
}
