//! A large project derived from the sample art, in which no two files are alike.

use std::fs;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use floptle_audio::Samples;
use floptle_fs::{Files, FolderFiles, GamePath};
use floptle_render::Picture;
use rayon::prelude::*;
use serde_json::{Value, json};
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use crate::{samples, scratch};

const RATE: u32 = 44_100;

/// A project that is only a main script.
pub(crate) fn with_main(name: &str, main: &str) -> Result<PathBuf> {
    let folder = scratch(name);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("floptle.toml"), "id = 'bench'\nvec3 = 'fast'")?;
    fs::write(folder.join("main.luau"), main)?;
    Ok(folder)
}

/// The samples that are over 100 kB and end in one of these, each once.
fn large_samples(endings: &[&str]) -> Result<Vec<Vec<u8>>> {
    let all = FolderFiles::new(samples())?;
    let has_ending =
        |path: &_| endings.contains(&&GamePath::extension(path).unwrap_or_default()[..]);
    let named = all.list()?.into_iter().filter(has_ending);
    let mut files: Vec<_> =
        named.flat_map(|path| all.read(&path)).filter(|file| file.len() > 100_000).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

/// Makes the project's pictures, unless an earlier run did.
pub(crate) fn derive_pictures() -> Result<PathBuf> {
    let folder = with_main("project", "")?;
    if !folder.join(".pictures").exists() {
        let pictures = large_samples(&["png", "jpg"])?;
        fill(&folder, "pictures/picture", 50e6, |number| {
            recolored(&pictures[number % pictures.len()], number)
        })?;
        fs::write(folder.join(".pictures"), "")?;
    }
    Ok(folder)
}

/// Makes the whole project, unless an earlier run did.
pub(crate) fn derive() -> Result<PathBuf> {
    let folder = derive_pictures()?;
    if folder.join(".whole").exists() {
        return Ok(folder);
    }
    eprintln!("Deriving the project from the samples");
    let music = decode(fs::read(samples().join("game-art/music/monkeys_spinning_monkeys.ogg"))?)?;
    fill(&folder, "sound/track", 150e6, |number| {
        Ok((to_ogg(&played(&music, number, 150))?, "ogg"))
    })?;
    fill(&folder, "sound/clip", 25e6, |number| {
        Ok((to_wav(&played(&music, 100 + number, 6)), "wav"))
    })?;
    let mut models = large_samples(&["glb"])?;
    models.retain(|model| {
        memchr::memmem::find(model, b"_compression").is_none()
            && memchr::memmem::find(model, b"\"uri\"").is_none()
    });
    fill(&folder, "models/model", 105e6, |number| {
        Ok((reshaped(&models[number % models.len()], number)?, "glb"))
    })?;
    fs::write(folder.join(".whole"), "")?;
    Ok(folder)
}

/// Every sixth file of each kind, and the largest.
pub(crate) fn sixth_of(project: &Path) -> Result<PathBuf> {
    let folder = with_main("sixth", "")?;
    for kind in ["sound", "pictures", "models"] {
        let mut files: Vec<_> = fs::read_dir(project.join(kind))?.flatten().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.metadata().map_or(0, |about| about.len())));
        let (largest, rest) = files.split_at(2);
        for file in largest.iter().chain(rest.iter().skip(6).step_by(8)) {
            fs::copy(file.path(), folder.join(file.file_name()))?;
        }
    }
    Ok(folder)
}

type Made = Result<(Vec<u8>, &'static str)>;

fn fill(folder: &Path, name: &str, bytes: f64, make: impl Fn(usize) -> Made + Sync) -> Result<()> {
    fs::create_dir_all(folder.join(name).with_file_name(""))?;
    let mut left = bytes;
    for first in (0..).step_by(2) {
        for (number, made) in (first..first + 2)
            .into_par_iter()
            .map(|number| (number, make(number)))
            .collect::<Vec<_>>()
        {
            let (file, extension) = made?;
            fs::write(folder.join(format!("{name}-{number}.{extension}")), &file)?;
            left -= file.len() as f64;
            if left <= 0.0 {
                return Ok(());
            }
        }
    }
    Ok(())
}

pub(crate) fn decode(file: Vec<u8>) -> Result<[Vec<f32>; 2]> {
    let (mut samples, mut all) = (Samples::open(file)?, [Vec::new(), Vec::new()]);
    while let Some(block) = samples.read()? {
        all.iter_mut().zip(block.iter().cycle()).for_each(|(all, block)| all.extend(block));
    }
    Ok(all)
}

/// The music from another place, at another speed.
fn played(music: &[Vec<f32>; 2], number: usize, seconds: u32) -> [Vec<f32>; 2] {
    let speed = 0.9 + (number * 37 % 101) as f64 / 400.0;
    music.each_ref().map(|channel| {
        let sample = |frame: u32| {
            let at = (number * 100_003) as f64 + f64::from(frame) * speed;
            let [a, b] = [0, 1].map(|next| channel[(at as usize + next) % channel.len()]);
            (a + (b - a) * at.fract() as f32) * 0.9
        };
        (0..seconds * RATE).map(sample).collect()
    })
}

/// At quality 9, whose nominal rate is 320 kbit/s.
fn to_ogg(channels: &[Vec<f32>; 2]) -> Result<Vec<u8>> {
    let mut builder = VorbisEncoderBuilder::new_with_serial(
        NonZeroU32::try_from(RATE)?,
        NonZeroU8::try_from(2)?,
        Vec::new(),
        1,
    );
    let mut encoder = builder
        .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
            target_quality: 0.9,
        })
        .build()?;
    for (left, right) in channels[0].chunks(4096).zip(channels[1].chunks(4096)) {
        encoder.encode_audio_block([left, right])?;
    }
    Ok(encoder.finish()?)
}

fn to_wav([left, right]: &[Vec<f32>; 2]) -> Vec<u8> {
    let samples = left.iter().zip(right).flat_map(|(left, right)| [left, right]);
    let samples: Vec<u8> =
        samples.flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let (length, format) =
        (samples.len() as u32, [16, 0x2_0001, RATE, RATE * 4, 0x10_0004].map(u32::to_le_bytes));
    [
        b"RIFF",
        &(length + 36).to_le_bytes()[..],
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &length.to_le_bytes(),
        &samples,
    ]
    .concat()
}

/// Shifted, with its channels turned and dimmed, in its own format.
fn recolored(file: &[u8], number: usize) -> Made {
    let picture = Picture::decode(file)?;
    let (width, height) = (picture.width(), picture.height());
    let pixel = |at: u32| {
        let mut pixel = picture.pixel((at + number as u32 * 17) % width, at / width);
        pixel[..3].rotate_left(number % 3);
        pixel[0] = pixel[0].saturating_sub(number as u8 % 16);
        pixel
    };
    let picture = Picture::new(width, height, (0..width * height).flat_map(pixel).collect())?;
    Ok(if file[0] == 0xFF { (to_jpeg(&picture)?, "jpg") } else { (to_png(&picture)?, "png") })
}

pub(crate) fn to_jpeg(picture: &Picture) -> Result<Vec<u8>> {
    let (mut file, width, height) = (Vec::new(), picture.width() as u16, picture.height() as u16);
    jpeg_encoder::Encoder::new(&mut file, 90).encode(
        picture.pixels(),
        width,
        height,
        jpeg_encoder::ColorType::Rgba,
    )?;
    Ok(file)
}

/// As a painting program saves it: with no alpha unless it has some, and well compressed.
pub(crate) fn to_png(picture: &Picture) -> Result<Vec<u8>> {
    let is_opaque = picture.mean_rgba()[3] == 255.0;
    let (channels, color) =
        if is_opaque { (3, png::ColorType::Rgb) } else { (4, png::ColorType::Rgba) };
    let samples: Vec<u8> =
        picture.pixels().chunks(4).flat_map(|pixel| &pixel[..channels]).copied().collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width(), picture.height());
    encoder.set_color(color);
    encoder.write_header()?.write_image_data(&samples)?;
    Ok(file)
}

/// With every position and key a little different, and its pictures recoloured.
fn reshaped(glb: &[u8], number: usize) -> Result<Vec<u8>> {
    let text_end = 20 + u32::from_le_bytes(glb[12..16].try_into()?) as usize;
    let (mut json, mut binary): (Value, _) =
        (serde_json::from_slice(&glb[20..text_end])?, glb[text_end + 8..].to_vec());
    let whole = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let view = |json: &Value, index: &Value| {
        let view = &json["bufferViews"][whole(index)];
        whole(&view["byteOffset"])..whole(&view["byteOffset"]) + whole(&view["byteLength"])
    };
    let accessors = json["accessors"].as_array().context("no accessors")?;
    let mut floats: Vec<_> = accessors
        .iter()
        .filter(|one| one["componentType"] == 5126 && one["type"] == "VEC3")
        .map(|one| view(&json, &one["bufferView"]))
        .collect();
    floats.sort_by_key(|range| range.start);
    floats.dedup();
    for range in floats {
        for word in binary[range].as_chunks_mut::<4>().0 {
            *word =
                (f32::from_le_bytes(*word) * (1.0 + (number + 1) as f32 / 4096.0)).to_le_bytes();
        }
    }
    for image in json["images"].as_array().cloned().unwrap_or_default() {
        // In place of the old, whose room is not counted twice: later views move along.
        let (old, index) = (view(&json, &image["bufferView"]), whole(&image["bufferView"]));
        let mut new = recolored(&binary[old.clone()], number + 1)?.0;
        json["bufferViews"][index]["byteLength"] = new.len().into();
        new.resize(new.len().next_multiple_of(4) + old.len() % 4, 0);
        for later in json["bufferViews"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .filter(|later| whole(&later["byteOffset"]) >= old.end)
        {
            later["byteOffset"] = (whole(&later["byteOffset"]) + new.len() - old.len()).into();
        }
        binary.splice(old, new);
    }
    json["buffers"] = json!([{ "byteLength": binary.len() }]);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [total, text_size, binary_size] =
        [28 + text.len() + binary.len(), text.len(), binary.len()]
            .map(|size| (size as u32).to_le_bytes());
    Ok([&glb[..8], &total, &text_size, b"JSON", &text, &binary_size, b"BIN\0", &binary].concat())
}
