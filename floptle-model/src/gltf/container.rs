//! Opens a `.glb` or `.gltf` file, and refuses one that asks for what is not here.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::DeserializeOwned;

use super::document::{Document, Json};
use crate::ModelError;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

/// The extensions that a file may require.
pub(super) const SUPPORTED: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Parses a file that the loader can read.
pub(super) fn open(file: &[u8]) -> Result<(Document, Option<Range<usize>>), ModelError> {
    let (document, binary) = parse(file)?;
    check_needs(&document)?;
    Ok((document, binary))
}

/// Parses the file's JSON, and finds its binary chunk if it has one.
pub(super) fn parse<T: DeserializeOwned>(
    file: &[u8],
) -> Result<(T, Option<Range<usize>>), ModelError> {
    let (json, binary) = if file.starts_with(b"glTF") { split_glb(file)? } else { (file, None) };
    let text = decode_text(json);
    // Some exporters pad with zeros, where the format asks for spaces.
    let text = text.trim_matches(['\u{feff}', '\0', ' ', '\t', '\r', '\n']);
    if !text.starts_with('{') {
        return Err(ModelError::NotGltf { found: describe(file) });
    }
    let tidied = |error| {
        let Ok(mut json) = serde_json::from_str(text) else { return Err(error) };
        make_whole_numbers(&mut json);
        serde_json::from_str(&json.to_string()).map_err(|_| error)
    };
    let document = serde_json::from_str(text).or_else(tidied).map_err(|error| {
        // glTF 1 has objects where glTF 2 has lists, so it fails before its version is read.
        if text.contains("\"techniques\"") && text.contains("\"programs\"") {
            ModelError::UnsupportedVersion { version: "1.0".into() }
        } else {
            ModelError::invalid("its JSON", error.to_string())
        }
    })?;
    Ok((document, binary))
}

/// glTF lets an integer be written as `3.0` or `3e0`. It also lets a key repeat, which reading the
/// text as plain JSON has already settled for the later one.
fn make_whole_numbers(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(make_whole_numbers),
        Json::Object(fields) => fields.values_mut().for_each(make_whole_numbers),
        _ => {
            if let Some(number) = json.as_f64().filter(|&it| f64::from(it as u32) == it) {
                *json = (number as u32).into();
            }
        }
    }
}

fn split_glb(file: &[u8]) -> Result<(&[u8], Option<Range<usize>>), ModelError> {
    let cut_short = || ModelError::invalid("the file", "it is cut short");
    let word = |at: usize| file.get(at..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes));
    match word(4).ok_or_else(cut_short)? {
        2 => {}
        version => return Err(ModelError::UnsupportedVersion { version: version.to_string() }),
    }
    let end = file.len().min(word(8).ok_or_else(cut_short)? as usize);
    let (mut json, mut binary) = (None, None);
    let mut at = 12;
    while at + 8 <= end {
        let length = word(at).ok_or_else(cut_short)? as usize;
        let start = at + 8;
        let stop = start.checked_add(length).filter(|&stop| stop <= file.len());
        let chunk = start..stop.ok_or_else(cut_short)?;
        match &file[at + 4..start] {
            b"JSON" => json = json.or(Some(&file[chunk.clone()])),
            b"BIN\0" => binary = binary.or(Some(chunk.clone())),
            _ => {}
        }
        at = chunk.end;
    }
    Ok((json.ok_or_else(cut_short)?, binary))
}

/// Takes UTF-8, with stray bytes as old exporters leave in names, or UTF-16 as Windows tools save.
fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let unit = match bytes {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => {
            return str::from_utf8(bytes)
                .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into()
}

fn describe(file: &[u8]) -> &'static str {
    let kinds: [(&[u8], _); 5] = [
        (crate::GIT_LFS_POINTER, "a Git LFS pointer"),
        (b"Kaydara FBX", "an FBX file"),
        (b"BLENDER", "a Blender file"),
        (b"PK\x03\x04", "a zip archive"),
        (b"<", "an HTML or XML file"),
    ];
    let known = kinds.into_iter().find(|(start, _)| file.starts_with(start));
    let otherwise = if file.is_empty() { "an empty file" } else { "some other kind of file" };
    known.map_or(otherwise, |(_, kind)| kind)
}

fn check_needs(document: &Document) -> Result<(), ModelError> {
    let Some(version) = document.asset["version"].as_str() else {
        return Err(ModelError::NotGltf { found: "some other kind of JSON" });
    };
    // A later 2.x file must still make sense to a 2.0 reader, unless it states a minimum.
    let minimum = document.asset["minVersion"].as_str().filter(|minimum| *minimum != "2.0");
    if let Some(version) = minimum.or((!version.starts_with("2.")).then_some(version)) {
        return Err(ModelError::UnsupportedVersion { version: version.into() });
    }
    let mut required = document.extensions_required.iter();
    required.find(|name| !SUPPORTED.contains(&name.as_str())).map_or(Ok(()), |n| Err(refuse(n)))
}

/// The error for a file that cannot do without an extension.
pub(super) fn refuse(extension: &str) -> ModelError {
    let cure = match extension {
        DRACO => {
            "export it again with Draco compression off; `gltfpack -c` makes a small file that loads"
        }
        "KHR_meshopt_compression" => {
            "compress it with EXT_meshopt_compression, as `gltfpack -c` does"
        }
        "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" | "MSFT_texture_dds" => {
            "export it again with PNG or JPEG pictures"
        }
        _ => "export it again without that extension",
    };
    ModelError::UnsupportedExtension { name: extension.into(), cure }
}
