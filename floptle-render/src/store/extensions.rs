//! What a material's extensions add to its bind group and to its WGSL. Each kind of material gets
//! a module with only the layers and the textures that it has.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Variant;
use super::materials::uv_rows;
use crate::{Color, ExtensionMap as Map, Material, MaterialExtensions, ShaderError, Texture};

type Extend = for<'a> fn(&Material, &'a MaterialExtensions, Room) -> Extended<'a>;

/// A page whose game has no such material leaves this out.
static FLOPTLE_PART_MATERIALS: Option<Extend> = Some(extend);

/// Each map, and what `extensions.wgsl` calls it.
const MAPS: [(Map, &str); 13] = [
    (Map::SpecularGlossiness, "specular_glossiness"),
    (Map::Transmission, "transmission"),
    (Map::Clearcoat, "clearcoat"),
    (Map::ClearcoatRoughness, "clearcoat_roughness"),
    (Map::ClearcoatNormal, "clearcoat_normal"),
    (Map::SheenColor, "sheen_color"),
    (Map::SheenRoughness, "sheen_roughness"),
    (Map::Anisotropy, "anisotropy"),
    (Map::Iridescence, "iridescence"),
    (Map::IridescenceThickness, "iridescence_thickness"),
    (Map::SpecularColor, "specular_color"),
    (Map::Specular, "specular"),
    (Map::Thickness, "thickness"),
];

/// What a material's own bindings and its shader's leave of group 2.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) first_binding: usize,
    pub(super) pictures: usize,
}

/// What takes the place of `plain.wgsl`.
pub(crate) struct ExtensionCode {
    /// What is written for this kind of material.
    pub(crate) own: String,
    pub(crate) shared: &'static str,
}

pub(super) struct Extended<'a> {
    pub(super) code: ExtensionCode,
    pub(super) uniforms: Vec<u8>,
    /// Each that is bound, and whether it is read as sRGB.
    pub(super) textures: Vec<(&'a Texture, bool)>,
    /// Whether some texture was left out.
    pub(super) is_short_of_room: bool,
    pub(super) variant: Variant,
}

impl<'a> Extended<'a> {
    /// `None` for a material that is drawn as a plain one.
    pub(super) fn of(material: &'a Material, room: Room) -> Result<Option<Self>, ShaderError> {
        let own = material.extensions.as_ref().filter(|own| !material.unlit && shows(own));
        let Some(own) = own else { return Ok(None) };
        let cure =
            "this player has no material extensions; name the field in a script, and export again";
        let extend = std::hint::black_box(&FLOPTLE_PART_MATERIALS)
            .ok_or_else(|| ShaderError::on_line("extensions.wgsl", 1, 1, cure))?;
        Ok(Some(extend(material, own, room)))
    }
}

/// Whether they make any difference.
fn shows(own: &MaterialExtensions) -> bool {
    let layers = [own.clearcoat, own.transmission, own.iridescence, own.anisotropy];
    layers.iter().chain(&own.sheen_color.to_array()[..3]).any(|strength| *strength > 0.0)
        || (own.ior, own.specular, own.specular_color) != (1.5, 1.0, Color::WHITE)
        || own.is_specular_glossiness
        || !own.textures.is_empty()
}

fn extend<'a>(material: &Material, own: &'a MaterialExtensions, room: Room) -> Extended<'a> {
    let binding = |nth: usize| format!("@group(2) @binding({})", room.first_binding + nth);
    let mut wgsl = format!("{} var<uniform> extensions: Extensions;\n", binding(0));
    let (mut textures, mut bound) = (Vec::<(&Texture, bool)>::new(), Vec::new());
    for (index, (map, name)) in MAPS.into_iter().enumerate() {
        let slot = own.texture(map).and_then(|texture| {
            let is_it = |(other, is_srgb): &(&Texture, bool)| {
                (other.picture.fingerprint(), other.sampler, *is_srgb)
                    == (texture.picture.fingerprint(), texture.sampler, map.is_srgb())
            };
            let slot = textures.iter().position(is_it).unwrap_or(textures.len());
            if slot == textures.len() && slot < room.pictures {
                textures.push((texture, map.is_srgb()));
            }
            (slot < room.pictures).then_some(slot)
        });
        bound.extend(slot.map(|_| map));
        let texel = slot.map_or("vec4f(1.0)".into(), |slot| {
            format!(
                "extension_texel(extension_map_{slot}, extension_sampler_{slot}, {index}u, uvs)"
            )
        });
        let _ = writeln!(
            wgsl,
            "fn {name}_uv(uvs: vec4f) -> vec2f {{ return extension_uv({index}u, uvs); }}\n\
             fn {name}_texel(uvs: vec4f) -> vec4f {{ return {texel}; }}"
        );
    }
    for slot in 0..textures.len() {
        let _ = writeln!(
            wgsl,
            "{} var extension_map_{slot}: texture_2d<f32>;\n{} var extension_sampler_{slot}: sampler;",
            binding(slot * 2 + 1),
            binding(slot * 2 + 2)
        );
    }
    let uniforms = Uniforms::new(own);
    let is_glass = uniforms.transmission > 0.0;
    for (name, is_on) in [
        ("SPECULAR_GLOSSINESS", own.is_specular_glossiness),
        ("CLEARCOAT", uniforms.clearcoat > 0.0),
        ("CLEARCOAT_NORMAL", bound.contains(&Map::ClearcoatNormal)),
        ("SHEEN", uniforms.sheen_color != Vec3::ZERO),
        ("TRANSMISSION", is_glass),
        ("DISPERSION", uniforms.dispersion > 0.0 && uniforms.thickness > 0.0),
        ("IRIDESCENCE", uniforms.iridescence > 0.0),
        ("ANISOTROPY", uniforms.anisotropy > 0.0),
        ("ANISOTROPY_MAP", bound.contains(&Map::Anisotropy)),
    ] {
        let _ = writeln!(wgsl, "const HAS_{name} = {is_on};");
    }
    // Where a texture may make some of it solid, it must write depth.
    let is_pane = uniforms.thickness == 0.0
        && !bound.contains(&Map::Transmission)
        && material.metallic == 0.0;
    Extended {
        code: ExtensionCode {
            own: wgsl,
            shared: crate::include_wgsl!("../material/prelude/extensions.wgsl"),
        },
        uniforms: bytemuck::bytes_of(&uniforms).to_vec(),
        textures,
        is_short_of_room: own.textures.iter().any(|it| !bound.contains(&it.0)),
        variant: Variant::of(&[
            (Variant::REFRACTIVE, is_glass),
            (Variant::FROSTED, is_glass && material.roughness > 0.0),
            (Variant::BLENDED, is_glass && is_pane),
        ]),
    }
}

/// `Extensions` in `extensions.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    specular_color: Vec3,
    specular: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    absorption: Vec3,
    ior: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    thickness: f32,
    dispersion: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: [f32; 2],
    anisotropy_direction: [f32; 2],
    anisotropy: f32,
    padding: [f32; 3],
    uv_rows: [[[f32; 4]; 2]; 13],
}

impl Uniforms {
    fn new(own: &MaterialExtensions) -> Self {
        // Not a number becomes the least.
        let within = |number: f32, least: f32, most: f32| number.max(least).min(most);
        let share = |number| within(number, 0.0, 1.0);
        let positive = |number| within(number, 0.0, 1e9);
        let rgb = |color: Color| Vec3::from_slice(&color.to_array());
        let distance = Some(own.attenuation_distance).filter(|it| *it > 0.0);
        let absorbed = |left| -libm::logf(within(left, 1e-6, 1.0)) / distance.unwrap_or(f32::MAX);
        let (sine, cosine) = libm::sincosf(within(own.anisotropy_rotation, -1e6, 1e6));
        Self {
            specular_color: rgb(own.specular_color).map(positive),
            specular: share(own.specular),
            sheen_color: rgb(own.sheen_color).map(share),
            sheen_roughness: share(own.sheen_roughness),
            absorption: rgb(own.attenuation_color).map(absorbed).map(positive),
            // glTF writes 0 for an index that is infinite.
            ior: if own.ior == 0.0 { 1e4 } else { within(own.ior, 1.0, 1e4) },
            clearcoat: share(own.clearcoat),
            clearcoat_roughness: share(own.clearcoat_roughness),
            clearcoat_normal_scale: own.clearcoat_normal_scale,
            transmission: share(own.transmission),
            thickness: positive(own.thickness),
            dispersion: positive(own.dispersion),
            iridescence: share(own.iridescence),
            iridescence_ior: within(own.iridescence_ior, 1.0, 1e4),
            iridescence_thickness: own.iridescence_thickness.map(positive),
            anisotropy_direction: [cosine, sine],
            anisotropy: share(own.anisotropy),
            padding: [0.0; 3],
            uv_rows: MAPS.map(|(map, _)| uv_rows(own.texture(map))),
        }
    }
}

#[cfg(all(test, feature = "check"))]
mod tests {
    use super::*;
    use crate::material::{Linked, Prelude};

    #[test]
    fn a_browser_would_accept_a_material_with_every_map() {
        let textures = MAPS.map(|(map, _)| (map, Texture::new(crate::Picture::checker()))).into();
        let own = MaterialExtensions { textures, transmission: 1.0, ..Default::default() };
        let room = Room { first_binding: 11, pictures: 6 };
        let Extended { code, textures, .. } = extend(&Material::default(), &own, room);
        assert_eq!(textures.len(), 2, "one picture, as colour and as numbers");
        let program = include_str!("../passes/shaders/meshes.wgsl");
        let linked = Linked::extended(program, Prelude::Mesh, None, &[&code.own, code.shared]);
        crate::check::Shader::new(&linked.wgsl).check().unwrap();
    }
}
