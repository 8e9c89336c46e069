//! Reads the material extensions and variants. A page whose models have none leaves this out.

use std::hint::black_box;
use std::sync::Arc;

use super::accessor::Source;
use super::document::{Document, Json, JsonExt, Primitive};
use crate::{Color, ExtensionMap, Material, MaterialExtensions, MaterialVariant, ModelError};

pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const ANISOTROPY: &str = "KHR_materials_anisotropy";
const CLEARCOAT: &str = "KHR_materials_clearcoat";
const IRIDESCENCE: &str = "KHR_materials_iridescence";
const SHEEN: &str = "KHR_materials_sheen";
const SPECULAR: &str = "KHR_materials_specular";
const TRANSMISSION: &str = "KHR_materials_transmission";
const VARIANTS: &str = "KHR_materials_variants";
const VOLUME: &str = "KHR_materials_volume";

/// Each texture's extension and key. Those that matter most to the look come first.
pub(super) const MAPS: [(ExtensionMap, &str, &str); 13] = [
    (ExtensionMap::SpecularGlossiness, SPECULAR_GLOSSINESS, "specularGlossinessTexture"),
    (ExtensionMap::Transmission, TRANSMISSION, "transmissionTexture"),
    (ExtensionMap::Clearcoat, CLEARCOAT, "clearcoatTexture"),
    (ExtensionMap::ClearcoatRoughness, CLEARCOAT, "clearcoatRoughnessTexture"),
    (ExtensionMap::ClearcoatNormal, CLEARCOAT, "clearcoatNormalTexture"),
    (ExtensionMap::SheenColor, SHEEN, "sheenColorTexture"),
    (ExtensionMap::SheenRoughness, SHEEN, "sheenRoughnessTexture"),
    (ExtensionMap::Anisotropy, ANISOTROPY, "anisotropyTexture"),
    (ExtensionMap::Iridescence, IRIDESCENCE, "iridescenceTexture"),
    (ExtensionMap::IridescenceThickness, IRIDESCENCE, "iridescenceThicknessTexture"),
    (ExtensionMap::SpecularColor, SPECULAR, "specularColorTexture"),
    (ExtensionMap::Specular, SPECULAR, "specularTexture"),
    (ExtensionMap::Thickness, VOLUME, "thicknessTexture"),
];

/// Gives a material of the file by its index.
type ReadMaterial<'a> = dyn Fn(usize) -> Result<Material, ModelError> + 'a;
type ReadVariants =
    fn(Source, (usize, usize), &ReadMaterial, &mut Vec<MaterialVariant>) -> Result<(), ModelError>;

pub(super) struct Reader {
    /// Takes a material's `extensions`, and the material with their textures already in it.
    pub(super) material: fn(&Json, &mut Material, MaterialExtensions),
    /// Adds what the variants do to a mesh's primitive.
    pub(super) variants: ReadVariants,
}

static FLOPTLE_PART_MATERIALS: Option<&Reader> = Some(&Reader { material, variants });

pub(super) fn reader() -> Option<&'static Reader> {
    *black_box(&FLOPTLE_PART_MATERIALS)
}

fn material(json: &Json, material: &mut Material, plain: MaterialExtensions) {
    let number = |extension: &str, key: &str, default| json[extension][key].number_or(default);
    let color = |extension: &str, key: &str, default| {
        Color::from(json[extension][key].numbers_or([default; 3]))
    };
    let [thinnest, thickest] = plain.iridescence_thickness;
    let mut own = MaterialExtensions {
        ior: number("KHR_materials_ior", "ior", plain.ior),
        specular: number(SPECULAR, "specularFactor", 1.0),
        specular_color: color(SPECULAR, "specularColorFactor", 1.0),
        clearcoat: number(CLEARCOAT, "clearcoatFactor", 0.0),
        clearcoat_roughness: number(CLEARCOAT, "clearcoatRoughnessFactor", 0.0),
        clearcoat_normal_scale: json[CLEARCOAT]["clearcoatNormalTexture"]["scale"].number_or(1.0),
        sheen_color: color(SHEEN, "sheenColorFactor", 0.0),
        sheen_roughness: number(SHEEN, "sheenRoughnessFactor", 0.0),
        transmission: number(TRANSMISSION, "transmissionFactor", 0.0),
        thickness: number(VOLUME, "thicknessFactor", 0.0),
        attenuation_color: color(VOLUME, "attenuationColor", 1.0),
        attenuation_distance: number(VOLUME, "attenuationDistance", f32::INFINITY),
        dispersion: number("KHR_materials_dispersion", "dispersion", 0.0),
        iridescence: number(IRIDESCENCE, "iridescenceFactor", 0.0),
        iridescence_ior: number(IRIDESCENCE, "iridescenceIor", plain.iridescence_ior),
        iridescence_thickness: [
            number(IRIDESCENCE, "iridescenceThicknessMinimum", thinnest),
            number(IRIDESCENCE, "iridescenceThicknessMaximum", thickest),
        ],
        anisotropy: number(ANISOTROPY, "anisotropyStrength", 0.0),
        anisotropy_rotation: number(ANISOTROPY, "anisotropyRotation", 0.0),
        ..plain
    };
    let older = &json[SPECULAR_GLOSSINESS];
    if older.is_object() {
        own.is_specular_glossiness = true;
        own.specular_color = color(SPECULAR_GLOSSINESS, "specularFactor", 1.0);
        material.base_color = older["diffuseFactor"].numbers_or([1.0; 4]).into();
        material.roughness = 1.0 - older["glossinessFactor"].number_or(1.0);
        material.metallic = 0.0;
    }
    material.extensions = (own != MaterialExtensions::default()).then(|| own.into());
}

fn variants(
    Source { document, buffers }: Source,
    place: (usize, usize),
    read: &ReadMaterial,
    variants: &mut Vec<MaterialVariant>,
) -> Result<(), ModelError> {
    let named = |json: &Json| MaterialVariant {
        name: json["name"].as_str().unwrap_or_default().into(),
        materials: Default::default(),
    };
    let all = document.extensions[VARIANTS]["variants"].items();
    variants.extend(all.iter().skip(variants.len()).map(named));
    for mapping in mappings(&document.meshes[place.0].primitives[place.1]) {
        let Some(index) = mapping["material"].index() else { continue };
        buffers.spend(1, size_of::<Material>() + size_of::<MaterialExtensions>())?;
        let material = Arc::new(read(index)?);
        for variant in mapping["variants"].items().iter().filter_map(JsonExt::index) {
            crate::model::lookup(variants, variant, "variant")?;
            variants[variant].materials.insert(place, Arc::clone(&material));
        }
    }
    Ok(())
}

fn mappings(primitive: &Primitive) -> &[Json] {
    primitive.extensions[VARIANTS]["mappings"].items()
}

/// The index of a primitive's own material, and then of each that a variant gives it.
pub(super) fn material_indices(primitive: &Primitive) -> impl Iterator<Item = usize> {
    let others = mappings(primitive).iter().filter_map(|mapping| mapping["material"].index());
    primitive.material.into_iter().chain(others)
}

/// Those of them that exist.
pub(super) fn materials_of<'a>(
    document: &'a Document,
    primitive: &'a Primitive,
) -> impl Iterator<Item = &'a Json> {
    material_indices(primitive).filter_map(|index| document.materials.get(index))
}
