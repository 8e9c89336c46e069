//! Turns glTF materials into this crate's.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, Vec3};

use super::document::{Document, Json, JsonExt};
use super::pictures::{Pictures, image_of};
use crate::model::lookup;
use crate::{AlphaMode, Color, Filter, Material, ModelError, Picture, Sampler, Texture, Wrap};

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// How much of what lies behind fully transmissive glass shows through it.
const GLASS_CLARITY: f32 = 0.75;

/// How much of the light that falls straight on it a surface reflects, if it is no metal.
const PLASTIC_REFLECTANCE: f32 = 0.04;

static CHECKER: LazyLock<Arc<Picture>> = LazyLock::new(|| Arc::new(Picture::checker()));

/// A material's base, metallic-roughness, normal, occlusion and emissive textures.
pub(super) fn texture_slots(material: &Json) -> [&Json; 5] {
    let (base, metallic_roughness) = match &material["extensions"][SPECULAR_GLOSSINESS] {
        older @ Json::Object(_) => (&older["diffuseTexture"], &Json::Null),
        _ => {
            let surface = &material["pbrMetallicRoughness"];
            (&surface["baseColorTexture"], &surface["metallicRoughnessTexture"])
        }
    };
    [
        base,
        metallic_roughness,
        &material["normalTexture"],
        &material["occlusionTexture"],
        &material["emissiveTexture"],
    ]
}

/// Material `index`, or glTF's default for `None`.
pub(super) fn read(
    document: &Document,
    pictures: &Pictures,
    index: Option<usize>,
) -> Result<Material, ModelError> {
    let json = index.map_or(Ok(&Json::Null), |at| lookup(&document.materials, at, "material"))?;
    let (surface, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
    let slots = texture_slots(json);
    let mut unusable = false;
    let [base, metallic_roughness, normal, occlusion, emissive] =
        slots.map(|slot| texture(document, pictures, slot, &mut unusable));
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
        _more: crate::More::NONE,
    };
    approximate_extensions(json, &mut material);
    if unusable {
        // A checker would mean nothing as a normal or roughness map, so it always shows as colour.
        material.base_texture = Some(Texture::new(CHECKER.clone()));
        material.base_color = Color::WHITE.with_alpha(material.base_color.a);
    }
    Ok(material)
}

/// Gives the nearest plain material to those that ask for other shading.
fn approximate_extensions(json: &Json, material: &mut Material) {
    let older = &json["extensions"][SPECULAR_GLOSSINESS];
    if older.is_object() {
        let [red, green, blue, alpha] = older["diffuseFactor"].numbers_or([1.0; 4]);
        // Where a texture sets the reflection, or the colour, the factor alone does not tell metal.
        let is_textured = ["specularGlossinessTexture", "diffuseTexture"].map(|it| &older[it]);
        let is_textured = is_textured.into_iter().any(Json::is_object);
        let specular = Vec3::from(older["specularFactor"].numbers_or([1.0; 3]));
        let diffuse = Vec3::new(red, green, blue);
        // Metal is what reflects more than plastic does, and scatters nothing.
        let shine = (specular.max_element() - PLASTIC_REFLECTANCE).max(0.0);
        let share = shine / (shine + diffuse.max_element()).max(f32::MIN_POSITIVE);
        material.metallic = if is_textured { 0.0 } else { share };
        material.base_color = Color::from(diffuse.lerp(specular, material.metallic).to_array());
        material.base_color.a = alpha;
        material.roughness = (1.0 - older["glossinessFactor"].number_or(1.0)).max(0.3);
    }
    let glass = &json["extensions"]["KHR_materials_transmission"];
    let metal = if material.metallic_roughness_texture.is_some() { 0.0 } else { material.metallic };
    let transmission = glass["transmissionFactor"].number_or(0.0).min(1.0) * (1.0 - metal);
    // Blending would fill in a cut-out's holes.
    let is_cut_out = matches!(material.alpha, AlphaMode::Cutout(_));
    if transmission > 0.0 && !glass["transmissionTexture"].is_object() && !is_cut_out {
        let coverage = if material.alpha == AlphaMode::Blend { material.base_color.a } else { 1.0 };
        material.alpha = AlphaMode::Blend;
        material.base_color.a = coverage * (1.0 - transmission * GLASS_CLARITY);
    }
}

fn texture(
    document: &Document,
    pictures: &Pictures,
    slot: &Json,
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
    let moved = &slot["extensions"]["KHR_texture_transform"];
    Ok(Some(Texture {
        picture: picture.clone(),
        sampler: sampler(settings.unwrap_or(&Json::Null)),
        second_uvs: moved["texCoord"].index().or(slot["texCoord"].index()) == Some(1),
        transform: Affine2::from_scale_angle_translation(
            moved["scale"].numbers_or([1.0; 2]).into(),
            -moved["rotation"].number_or(0.0),
            moved["offset"].numbers_or([0.0; 2]).into(),
        ),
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
