//! What cameras and editors put in a picture's file, and damage that still decodes.

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_render::*;
use jpeg_encoder::SamplingFactor;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::compress::photograph;
use crate::files::{F32, File, U8, load_with};

const PRIVATE: &[u8] = b"PRIVATE";

fn is_private(file: &[u8]) -> bool {
    file.windows(PRIVATE.len()).any(|bytes| bytes == PRIVATE)
}

/// Exif with an artist and an orientation, in one byte order or the other.
fn exif(orientation: u16) -> Vec<u8> {
    let is_big = orientation.is_multiple_of(2);
    let short =
        |number: u16| if is_big { number.to_be_bytes() } else { number.to_le_bytes() }.to_vec();
    let long =
        |number: u32| if is_big { number.to_be_bytes() } else { number.to_le_bytes() }.to_vec();
    let head = [if is_big { b"MM" } else { b"II" }.to_vec(), short(42), long(8), short(2)];
    let artist = [short(0x13B), short(2), long(7), long(38)];
    let turn = [short(0x112), short(3), long(1), short(orientation), short(0), long(0)];
    [head.concat(), artist.concat(), turn.concat(), PRIVATE.into()].concat()
}

fn jpeg(
    picture: &Picture,
    set_up: impl FnOnce(&mut jpeg_encoder::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 95);
    set_up(&mut encoder);
    let (width, height) = (picture.width() as u16, picture.height() as u16);
    encoder.encode(picture.pixels(), width, height, jpeg_encoder::ColorType::Rgba).unwrap();
    file
}

/// As a JPEG and a PNG, with something private wherever those can hold it.
fn photos(picture: &Picture, orientation: u16) -> [Vec<u8>; 2] {
    let mut jpeg = jpeg(picture, |encoder| {
        encoder.add_app_segment(1, [b"Exif\0\0", &exif(orientation)[..]].concat()).unwrap();
        for number in [1, 2, 11, 13] {
            encoder.add_app_segment(number, PRIVATE.into()).unwrap();
        }
    });
    let end = jpeg.len() - 2;
    jpeg.splice(end..end, [b"\xFF\xFE\0\x09", PRIVATE].concat());

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::tEXt, b"Author\0PRIVATE").unwrap();
    writer.write_image_data(picture.pixels()).unwrap();
    writer.write_chunk(png::chunk::eXIf, &exif(orientation)).unwrap();
    writer.write_chunk(png::chunk::iTXt, b"XML:com.adobe.xmp\0\0\0\0\0PRIVATE").unwrap();
    writer.finish().unwrap();
    [jpeg, png].map(|file| [&file, PRIVATE].concat())
}

/// Black, but for a red top left quarter and a green top right.
fn flag(width: u32, height: u32) -> Picture {
    let pixel = |at: u32| match (at % width < width / 2, at / width < height / 2) {
        (true, true) => [255, 0, 0, 255],
        (false, true) => [0, 255, 0, 255],
        _ => [0, 0, 0, 255],
    };
    Picture::new(width, height, (0..width * height).flat_map(pixel).collect()).unwrap()
}

/// The colours of the top corners and then the bottom ones.
fn corners(picture: &Picture) -> String {
    let (right, bottom) = (picture.width() - 1, picture.height() - 1);
    let letter = |(x, y)| match picture.pixel(x, y) {
        [200..=255, ..] => 'r',
        [_, 200..=255, ..] => 'g',
        _ => '-',
    };
    [(0, 0), (right, 0), (0, bottom), (right, bottom)].map(letter).iter().collect()
}

#[test]
fn a_photo_is_upright_and_says_nothing_private_however_it_is_shipped() {
    let small = PictureLoss { max_side: Some(16), jpeg_quality: Some(90) };
    let shown = ["rg--", "gr--", "--gr", "--rg", "r-g-", "-r-g", "-g-r", "g-r-"];
    for (orientation, expected) in (1..).zip(shown) {
        for file in photos(&flag(64, 32), orientation) {
            let (original, stripped) = (Picture::decode(&file).unwrap(), strip_metadata(&file));
            assert!(is_private(&file) && Picture::decode(&stripped).unwrap() == original);
            let mut files = vec![stripped];
            for compress in [compress_picture, compress_texture] {
                files.extend(
                    [PictureLoss::default(), small]
                        .map(|loss| compress(&file, PictureRole::Color, loss).unwrap()),
                );
            }
            for file in files {
                let picture = Picture::decode(&file).unwrap();
                assert_eq!(corners(&picture), expected, "orientation {orientation}");
                assert_eq!(
                    picture.logical_size(),
                    if orientation > 4 { [32, 64] } else { [64, 32] }
                );
                assert!(!is_private(&file) && strip_metadata(&file) == file);
            }
        }
    }
}

#[test]
fn a_page_shows_a_photo_upright_too() {
    let [file, _] = photos(&flag(400, 200), 6);
    let mut decoder = PictureDecoder::new(file).unwrap().deferring(true);
    assert_eq!(decoder.size(), [200, 400]);
    assert_eq!(
        corners(&std::iter::repeat_with(|| decoder.step().unwrap()).flatten().next().unwrap()),
        "-r-g"
    );
}

/// A model that holds `picture` in its buffer, and one that holds it in a data URI.
fn models_holding(picture: &[u8]) -> [Vec<u8>; 2] {
    let mut inside = File::triangle().textured("");
    inside.add(U8, "SCALAR", picture);
    let view = inside.json["bufferViews"].as_array().unwrap().len() - 1;
    inside.json["images"][0] = serde_json::json!({ "bufferView": view });
    let uri = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(picture));
    [inside.glb(), File::triangle().textured(&uri).glb()]
}

fn nothing(name: &str) -> Result<Vec<u8>, String> {
    Err(name.into())
}

#[test]
fn a_models_pictures_stay_as_they_are_stored_and_lose_their_metadata() {
    let texture = |file: Vec<u8>, beside: &[(&str, &[u8])]| {
        let model = load_with(file, beside).unwrap();
        corners(
            &model.data().meshes[0].primitives[0].material.base_texture.as_ref().unwrap().picture,
        )
    };
    for photo in photos(&flag(64, 32), 6) {
        for model in models_holding(&photo) {
            let stripped = strip_model_metadata(&model, nothing).unwrap().unwrap();
            assert!(!is_private(&stripped));
            let place = |picture: ModelPicture, _| {
                assert!(matches!(picture, ModelPicture::Embedded(bytes) if !is_private(bytes)));
                Ok(String::new())
            };
            compress_model(&stripped, false, nothing, place).unwrap();
            assert_eq!([texture(model, &[]), texture(stripped, &[])], ["rg--"; 2]);
        }
        let small = PictureLoss { max_side: Some(16), jpeg_quality: None };
        let beside = compress_texture(&photo, PictureRole::Color, small).unwrap();
        assert_eq!(texture(File::triangle().textured("a").glb(), &[("a", &beside)]), "rg--");
    }
    for clean in models_holding(&flag(8, 8).to_png()) {
        assert_eq!(strip_model_metadata(&clean, nothing).unwrap(), None);
    }
}

fn whole_files() -> Vec<Vec<u8>> {
    let picture = photograph(150, 93);
    let mut files = vec![picture.to_png()];
    for sampling in [SamplingFactor::F_1_1, SamplingFactor::F_2_1, SamplingFactor::F_2_2] {
        for (is_progressive, interval, optimises) in
            [(false, 0, false), (false, 7, false), (false, 0, true), (true, 0, false)]
        {
            files.push(jpeg(&picture, |encoder| {
                encoder.set_sampling_factor(sampling);
                encoder.set_progressive(is_progressive);
                encoder.set_restart_interval(interval);
                encoder.set_optimized_huffman_tables(optimises);
            }));
        }
    }
    files
}

#[test]
fn a_picture_that_is_partly_zeros_or_missing_is_refused() {
    for (number, file) in whole_files().into_iter().enumerate() {
        verify_picture(&file).unwrap();
        let (half, end) = (file.len() / 2, file.len() - 2);
        let zeroed =
            |from: usize, to: usize| [&file[..from], &vec![0; to - from], &file[to..]].concat();
        for damaged in [
            zeroed(half, file.len()),
            zeroed(half, end),
            zeroed(half, half + 512),
            [&file[..half], &file[end..]].concat(),
            [&file[..half], &file[half + 512..]].concat(),
        ] {
            assert!(
                matches!(verify_picture(&damaged), Err(PictureError::Damaged { .. })),
                "file {number} of {} bytes, now {}",
                file.len(),
                damaged.len()
            );
            for model in models_holding(&damaged) {
                assert!(verify_model(&model, nothing).unwrap_err().to_string().contains("image 0"));
            }
        }
    }
}

#[test]
fn a_mesh_that_is_partly_zeros_is_refused() {
    let verdict = |positions: &[f32], indices: &[u8]| {
        let mut file = File::triangle();
        let accessor = file.add(F32, "VEC3", positions.as_chunks::<3>().0);
        file.json["accessors"][accessor]["max"] = serde_json::json!([1, 1, 0]);
        file.primitive()["attributes"]["POSITION"] = accessor.into();
        file.primitive()["indices"] = file.add(U8, "SCALAR", indices).into();
        verify_model(&file.glb(), nothing).map_err(|error| error.to_string())
    };
    let (positions, indices) =
        ([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0], [0, 1, 2].repeat(20));
    verdict(&positions, &indices).unwrap();
    assert!(verdict(&[0.0; 9], &indices).unwrap_err().contains("zeros"));
    assert!(
        verdict(&positions, &[&indices[..30], &[0; 30]].concat()).unwrap_err().contains("mesh 0")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 600, ..ProptestConfig::default() })]

    #[test]
    fn stripping_keeps_the_pixels_of_whatever_passes_as_whole(kind in 0..3usize, changes in prop::collection::vec(any::<(Index, u8)>(), 1..4), end: Option<Index>) {
        let picture = photograph(20, 12);
        let [plain, png] = photos(&picture, 6);
        let mut file = [plain, png, jpeg(&picture, |it| it.set_progressive(true))][kind].clone();
        for (at, value) in changes {
            *at.get_mut(&mut file) = value;
        }
        file.truncate(end.map_or(file.len(), |end| end.index(file.len())));
        let stripped = strip_metadata(&file);
        if let (Ok(()), Ok(original)) = (verify_picture(&file), Picture::decode(&file)) {
            prop_assert_eq!(Picture::decode(&stripped), Ok(original));
        }
    }
}
