//! Turns glTF materials into this crate's.

use std::sync::{Arc, LazyLock};

use glam::Affine2;

use super::document::{Document, Json, JsonExt, Primitive};
use super::extensions::{self, ANISOTROPY, MAPS, SPECULAR_GLOSSINESS};
use super::pictures::{Pictures, image_of};
use crate::model::lookup;
use crate::{
    AlphaMode, Color, ExtensionMap, Filter, Material, MaterialExtensions, ModelError, Picture,
    Sampler, Texture, Wrap,
};

/// How many of [`texture_slots`] come before the extensions'.
pub(super) const CORE_SLOTS: usize = 5;

static CHECKER: LazyLock<Arc<Picture>> = LazyLock::new(|| Arc::new(Picture::checker()));

/// A material's base, metallic-roughness, normal, occlusion and emissive textures, and then [`MAPS`].
pub(super) fn texture_slots(material: &Json) -> [&Json; CORE_SLOTS + MAPS.len()] {
    let (base, metallic_roughness) = match &material["extensions"][SPECULAR_GLOSSINESS] {
        older @ Json::Object(_) => (&older["diffuseTexture"], &Json::Null),
        _ => {
            let surface = &material["pbrMetallicRoughness"];
            (&surface["baseColorTexture"], &surface["metallicRoughnessTexture"])
        }
    };
    let core = [
        base,
        metallic_roughness,
        &material["normalTexture"],
        &material["occlusionTexture"],
        &material["emissiveTexture"],
    ];
    std::array::from_fn(|at| match at.checked_sub(CORE_SLOTS) {
        Some(at) => &material["extensions"][MAPS[at].1][MAPS[at].2],
        None => core[at],
    })
}

/// The `n` of the `TEXCOORD_n` that a slot's texture follows, if it has one.
pub(super) fn coordinate_set(slot: &Json) -> Option<usize> {
    let moved = &slot["extensions"]["KHR_texture_transform"];
    slot["index"]
        .index()
        .map(|_| moved["texCoord"].index().or(slot["texCoord"].index()).unwrap_or(0))
}

/// The two sets of coordinates that a primitive keeps. A later set takes the place of one that no
/// texture follows.
pub(super) fn coordinate_sets(document: &Document, primitive: &Primitive) -> [usize; 2] {
    let slots = extensions::materials_of(document, primitive).flat_map(texture_slots);
    let mut used = slots.filter_map(coordinate_set);
    let first = used.next().unwrap_or(0);
    let second = used.find(|&set| set != first).unwrap_or(usize::from(first == 0));
    match [first.min(second), first.max(second)] {
        [1, later] => [later, 1],
        sets => sets,
    }
}

/// The slot whose coordinates a material's tangents follow, if it needs tangents.
pub(super) fn slot_in_tangent_space(material: &Json) -> Option<&Json> {
    let slots = texture_slots(material);
    let of = |map: ExtensionMap| slots[CORE_SLOTS + map as usize];
    let (brushed, coat) = (of(ExtensionMap::Anisotropy), of(ExtensionMap::ClearcoatNormal));
    let candidates = [slots[2], coat, brushed, &material["extensions"][ANISOTROPY]];
    candidates.into_iter().find(|slot| slot.is_object())
}

pub(super) fn transform(slot: &Json) -> Affine2 {
    let moved = &slot["extensions"]["KHR_texture_transform"];
    Affine2::from_scale_angle_translation(
        moved["scale"].numbers_or([1.0; 2]).into(),
        -moved["rotation"].number_or(0.0),
        moved["offset"].numbers_or([0.0; 2]).into(),
    )
}

/// Material `index`, or glTF's default for `None`, on a primitive that keeps `sets`.
pub(super) fn read(
    document: &Document,
    pictures: &Pictures,
    index: Option<usize>,
    sets: [usize; 2],
) -> Result<Material, ModelError> {
    let json = index.map_or(Ok(&Json::Null), |at| lookup(&document.materials, at, "material"))?;
    let (surface, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
    let slots = texture_slots(json);
    let mut unusable = false;
    let [base, metallic_roughness, normal, occlusion, emissive, others @ ..] =
        slots.map(|slot| texture(document, pictures, slot, sets, &mut unusable));
    let glow = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number_or(1.0);
    let mut material = Material {
        name: json["name"].as_str().unwrap_or_default().into(),
        base_color: surface["baseColorFactor"].numbers_or([1.0; 4]).into(),
        base_texture: base?,
        metallic: surface["metallicFactor"].number_or(1.0),
        roughness: surface["roughnessFactor"].number_or(1.0),
        metallic_roughness_texture: metallic_roughness?,
        normal_texture: normal?,
        normal_scale: slots[2]["scale"].number_or(1.0),
        occlusion_texture: occlusion?,
        occlusion_strength: slots[3]["strength"].number_or(1.0),
        emissive: Color::from(json["emissiveFactor"].numbers_or([0.0; 3])).scaled(glow),
        emissive_texture: emissive?,
        alpha: match json["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Cutout(json["alphaCutoff"].number_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: json["doubleSided"] == true,
        unlit: extensions["KHR_materials_unlit"].is_object(),
        extensions: None,
        _more: crate::More::NONE,
    };
    if let Some(reader) = extensions::reader() {
        let mut own = MaterialExtensions::default();
        for (texture, (map, ..)) in others.into_iter().zip(MAPS) {
            own.textures.extend(texture?.map(|texture| (map, texture)));
        }
        (reader.material)(extensions, &mut material, own);
    }
    if unusable {
        // A checker would mean nothing as a normal or roughness map, so it always shows as colour.
        material.base_texture = Some(Texture::new(CHECKER.clone()));
        material.base_color = Color::WHITE.with_alpha(material.base_color.a);
    }
    Ok(material)
}

fn texture(
    document: &Document,
    pictures: &Pictures,
    slot: &Json,
    sets: [usize; 2],
    unusable: &mut bool,
) -> Result<Option<Texture>, ModelError> {
    let Some(index) = slot["index"].index() else { return Ok(None) };
    let json = lookup(&document.textures, index, "texture")?;
    let Some(image) = image_of(json) else { return Ok(None) };
    lookup(&document.images, image, "image")?;
    let Some(picture) = pictures.get(image) else {
        *unusable = true;
        return Ok(None);
    };
    let settings = json["sampler"].index().and_then(|index| document.samplers.get(index));
    Ok(Some(Texture {
        picture: picture.clone(),
        sampler: sampler(settings.unwrap_or(&Json::Null)),
        second_uvs: coordinate_set(slot) == Some(sets[1]),
        transform: transform(slot),
    }))
}

/// Decodes the OpenGL constants that glTF uses for samplers.
fn sampler(json: &Json) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = ["wrapS", "wrapT"].map(|axis| match json[axis].index() {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let magnify = if json["magFilter"].index() == Some(9728) { Nearest } else { Linear };
    let (minify, mipmap) = match json["minFilter"].index() {
        Some(9728) => (Nearest, None),
        Some(9729) => (Linear, None),
        Some(9984) => (Nearest, Some(Nearest)),
        Some(9985) => (Linear, Some(Nearest)),
        Some(9986) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    Sampler { wrap, magnify, minify, mipmap, _more: crate::More::NONE }
}
