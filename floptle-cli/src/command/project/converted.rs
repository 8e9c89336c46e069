//! Decodes Draco models, FLAC sounds and OpenEXR pictures, and verifies pictures, as the tool reads them, so that no
//! player carries that code.

use std::io::{self, Cursor};
use std::sync::Arc;

use floptle_audio::without_tags;
use floptle_fs::{Error, Files, GamePath, MAX_FILE_SIZE, OpenFile};
use floptle_player::FileKind;
use floptle_render::{decompress_draco, radiance_file, verify_picture};

const DRACO: &[u8] = b"KHR_draco_mesh_compression";

/// A WAV file's encodings. The extensible one has a channel mask, and names PCM by a GUID.
const PCM: u32 = 1;
const EXTENSIBLE: u32 = 0xFFFE;
const PCM_GUID: [u32; 4] = [PCM, 0x0010_0000, 0xAA00_0080, 0x719B_3800];

/// The same files, with each of those given in a plain form under its own name.
pub(super) struct Converted(pub(super) Arc<dyn Files>);

/// The plain form of a model, picture or sound, which is the `file` at `path` in `files`.
pub(crate) fn plain(files: &dyn Files, path: &GamePath, file: Vec<u8>) -> Result<Vec<u8>, Error> {
    let plain = match FileKind::of(path) {
        FileKind::Sound => {
            Some(without_tags(&file)).filter(|it| it.starts_with(b"fLaC")).map(to_wav).transpose()
        }
        FileKind::Picture if is_exr(&file) => to_radiance(&file).map(Some),
        FileKind::Picture => verify_picture(&file).map(|()| None).map_err(io::Error::other),
        _ if memchr::memmem::find(&file, DRACO).is_none() => Ok(None),
        _ => decompress_draco(&file, |beside| files.read(&path.sibling(beside)?))
            .map_err(io::Error::other),
    };
    Ok(plain.map_err(Error::io(path))?.unwrap_or(file))
}

impl Files for Converted {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        if !matches!(FileKind::of(path), FileKind::Model | FileKind::Picture | FileKind::Sound) {
            return self.0.open(path);
        }
        let plain = plain(&*self.0, path, self.0.read(path)?)?;
        OpenFile::new(path, plain.len() as u64, Cursor::new(plain))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.0.list()
    }
}

pub(crate) fn is_exr(file: &[u8]) -> bool {
    file.starts_with(&exr::meta::magic_number::BYTES)
}

fn to_radiance(file: &[u8]) -> io::Result<Vec<u8>> {
    use exr::prelude::{ReadChannels, ReadLayers};
    let damaged = |cause| {
        io::Error::other(format!("this OpenEXR file cannot be read ({cause}); save it as .hdr"))
    };
    let layers = exr::meta::MetaData::read_from_buffered(file, false).map_err(damaged)?.headers;
    if layers.iter().any(|layer| layer.layer_size.width().max(layer.layer_size.height()) > 8192) {
        return Err(io::Error::other("it has over 8192 pixels a side; resize it"));
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgb_channels(
        |size, _| (size.width(), vec![[0.0; 3]; size.area()]),
        |(width, light), at, (red, green, blue): (f32, f32, f32)| {
            light[at.y() * *width + at.x()] = [red, green, blue];
        },
    );
    let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file));
    let (width, light) = image.map_err(damaged)?.layer_data.channel_data.pixels;
    Ok(radiance_file(width as u32, &light))
}

fn to_wav(flac: &[u8]) -> io::Result<Vec<u8>> {
    let damaged = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("this FLAC file is damaged ({cause}); export it again"))
    };
    let mut reader = claxon::FlacReader::new(flac).map_err(|error| damaged(&error))?;
    let info = reader.streaminfo();
    let mask = reader.get_tag("WAVEFORMATEXTENSIBLE_CHANNEL_MASK").next();
    let mask = mask.and_then(|text| u32::from_str_radix(text.get(2..)?, 16).ok());
    let (width, mut samples) = (info.bits_per_sample.div_ceil(8).max(2), Vec::new());
    for sample in reader.samples() {
        let full = sample.map_err(|error| damaged(&error))? << (32 - info.bits_per_sample);
        samples.extend_from_slice(&full.to_le_bytes()[4 - width as usize..]);
        if samples.len() as u64 > MAX_FILE_SIZE {
            return Err(io::Error::other("it decodes to over 1 GiB; cut it into parts"));
        }
    }
    let (frame, length) = (info.channels * width, samples.len() as u32);
    if info.samples.is_some_and(|stated| stated != u64::from(length / frame)) {
        return Err(damaged(&"it is cut short"));
    }
    let encoding = if mask.is_some() { EXTENSIBLE } else { PCM };
    let mut format = vec![
        encoding | info.channels << 16,
        info.sample_rate,
        info.sample_rate * frame,
        frame | (width * 8) << 16,
    ];
    if let Some(mask) = mask {
        format.extend([22 | (width * 8) << 16, mask].into_iter().chain(PCM_GUID));
    }
    let format: Vec<u8> = format.into_iter().flat_map(u32::to_le_bytes).collect();
    let parts: [&[u8]; 8] = [
        b"RIFF",
        &(length + 20 + format.len() as u32).to_le_bytes(),
        b"WAVEfmt ",
        &(format.len() as u32).to_le_bytes(),
        &format,
        b"data",
        &length.to_le_bytes(),
        &samples,
    ];
    Ok(parts.concat())
}
