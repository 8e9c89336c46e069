//! Makes glTF's materials of the many that FBX and OBJ files have.

use std::collections::HashMap;
use std::rc::Rc;

use floptle_model::Picture;
use serde_json::{Value, json};
use ufbx::{Material, MaterialMap, ShaderType, Texture, WrapMode};

use super::pictures::{Pictures, Source, embed};
use super::{Format, Output};
use crate::Error;
use crate::picture::to_png;

/// A texture whose picture has been found.
type Map<'a> = (&'a Texture, Rc<Source>);

/// What was learnt or made by decoding pictures, by their ids. Many materials share each.
#[derive(Default)]
struct Decoded {
    /// An image, and its alpha mode.
    with_alpha: HashMap<[Option<u32>; 2], (usize, &'static str)>,
    metallic_roughness: HashMap<([Option<u32>; 2], bool), usize>,
    is_normal_map: HashMap<u32, bool>,
}

pub(super) struct Materials<'a, 'b> {
    format: Format,
    pub(super) pictures: Pictures<'a, 'b>,
    known: HashMap<Option<u32>, (usize, bool)>,
    decoded: Decoded,
}

fn number(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

fn rgb(map: &MaterialMap, otherwise: f64) -> [f64; 3] {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    if map.has_value { [x, y, z] } else { [otherwise; 3] }
}

impl<'a, 'b> Materials<'a, 'b> {
    pub(super) fn new(format: Format, pictures: Pictures<'a, 'b>) -> Self {
        Self { format, pictures, known: HashMap::new(), decoded: Decoded::default() }
    }

    /// Gives the glTF material's index, and whether it has a picture for its colour.
    pub(super) fn add(
        &mut self,
        material: Option<&Material>,
        output: &mut Output,
    ) -> Result<(usize, bool), Error> {
        let key = material.map(|material| material.element.typed_id);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let json = match material {
            Some(material) => self.convert(material, output)?,
            None => {
                json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.6 } })
            }
        };
        let is_textured = json["pbrMetallicRoughness"]["baseColorTexture"].is_object();
        Ok(*self.known.entry(key).or_insert((output.push("materials", json), is_textured)))
    }

    /// The first of `maps` that has a picture.
    fn map<'m>(&mut self, maps: &[&'m MaterialMap], output: &mut Output) -> Option<Map<'m>> {
        let mut textures =
            maps.iter().filter_map(|map| map.texture.as_ref()?.file_textures.first());
        textures
            .find_map(|texture| Some((texture.as_ref(), self.pictures.source(texture, output)?)))
    }

    fn convert(&mut self, material: &Material, output: &mut Output) -> Result<Value, Error> {
        let Material { pbr, fbx, .. } = material;
        let mut json = json!({ "name": &*material.element.name });

        // A picture takes the place of a colour, where in glTF it multiplies it.
        let base = self.map(&[&pbr.base_color], output);
        let [r, g, b] = if base.is_some() { [1.0; 3] } else { rgb(&pbr.base_color, 0.8) };
        let clear =
            self.map(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor], output);
        let opacity = if clear.is_some() { 1.0 } else { self.opacity(material) };
        let mut surface = json!({ "baseColorFactor": [r, g, b, opacity] });
        if let Some(clear) = &clear {
            let (image, mode) = self.with_alpha(base.as_ref(), clear, output)?;
            surface["baseColorTexture"] = slot(base.as_ref().unwrap_or(clear).0, image, output);
            (json["alphaMode"], json["doubleSided"]) = (mode.into(), (mode == "MASK").into());
        } else if let Some(base) = &base {
            surface["baseColorTexture"] = self.plain_slot(base, output)?;
        }
        if opacity < 1.0 {
            json["alphaMode"] = "BLEND".into();
        }

        let rough = self.map(&[&pbr.roughness], output);
        let is_gloss = rough.is_none() || material.shader_type == ShaderType::FbxPhong;
        let rough = rough.or_else(|| self.map(&[&pbr.glossiness], output));
        let metal = self.map(&[&pbr.metalness], output);
        surface["roughnessFactor"] =
            if rough.is_some() { 1.0 } else { self.roughness(material) }.into();
        surface["metallicFactor"] =
            if metal.is_some() { 1.0 } else { number(&pbr.metalness).unwrap_or(0.0) }.into();
        if let Some((texture, _)) = rough.as_ref().or(metal.as_ref()) {
            let image = self.metallic_roughness([&rough, &metal], is_gloss, output)?;
            surface["metallicRoughnessTexture"] = slot(texture, image, output);
        }
        json["pbrMetallicRoughness"] = surface;

        if let Some(normals) = self.map(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump], output)
            && self.is_normal_map(&normals.1, output)?
        {
            json["normalTexture"] = self.plain_slot(&normals, output)?;
        }
        if let Some(occlusion) = self.map(&[&pbr.ambient_occlusion], output) {
            json["occlusionTexture"] = self.plain_slot(&occlusion, output)?;
        }
        let mut glow = rgb(&pbr.emission_color, 0.0);
        if let Some(map) = self.map(&[&pbr.emission_color], output) {
            (json["emissiveTexture"], glow) = (self.plain_slot(&map, output)?, [1.0; 3]);
        }
        let strength = number(&pbr.emission_factor).unwrap_or(1.0);
        json["emissiveFactor"] = json!(glow.map(|channel| channel * strength));
        Ok(json)
    }

    fn opacity(&self, material: &Material) -> f64 {
        let Material { pbr, fbx, element, .. } = material;
        // Exporters disagree on the factor, but its two extremes always leave the answer elsewhere.
        let of_phong = || match number(&fbx.transparency_factor) {
            Some(factor) if factor > 0.0 && factor < 1.0 => 1.0 - factor,
            factor => ufbx::find_prop(&element.props, "Opacity").map_or_else(
                || 1.0 - factor.unwrap_or(0.0) * rgb(&fbx.transparency_color, 0.0)[0],
                |opacity| opacity.value_vec4.x,
            ),
        };
        let own = number(&pbr.opacity).or((self.format == Format::Obj).then_some(1.0));
        // No artist exports what cannot be seen, but some tools write zero for opaque.
        Some(own.unwrap_or_else(of_phong)).filter(|it| *it > 0.0).map_or(1.0, |it| it.min(1.0))
    }

    fn roughness(&self, material: &Material) -> f64 {
        let roughness = match (self.format, ufbx::find_prop(&material.element.props, "Pr")) {
            // As Blender writes it, from 0 to 1,000.
            (Format::Obj, None) => {
                number(&material.fbx.specular_exponent).map(|it| 1.0 - (it.abs() / 1000.0).sqrt())
            }
            _ => number(&material.pbr.roughness),
        };
        roughness.unwrap_or(1.0).clamp(0.0, 1.0)
    }

    fn plain_slot(&mut self, (texture, source): &Map, output: &mut Output) -> Result<Value, Error> {
        let image = self.pictures.image(source, output)?;
        Ok(slot(texture, image, output))
    }

    /// The image of a colour and an opacity, and whether that is a cutout or is blended.
    fn with_alpha(
        &mut self,
        base: Option<&Map>,
        (_, clear): &Map,
        output: &mut Output,
    ) -> Result<(usize, &'static str), Error> {
        let key = [base.map(|base| base.1.id), Some(clear.id)];
        if let Some(&known) = self.decoded.with_alpha.get(&key) {
            return Ok(known);
        }
        let mask = self.pictures.decode(clear, output)?;
        let pixels = mask.pixels().as_chunks::<4>().0;
        let has_alpha = key[0] == key[1] || pixels.iter().any(|pixel| pixel[3] < 255);
        let channel = if has_alpha { 3 } else { 1 };
        let count = |range: std::ops::RangeInclusive<u8>| {
            pixels.iter().filter(|pixel| range.contains(&pixel[channel])).count()
        };
        let mode = match (count(0..=15), count(16..=239), count(240..=255)) {
            (0, 0, _) => "OPAQUE",
            (_, partly, wholly) if partly > wholly => "BLEND",
            _ => "MASK",
        };
        let image = if key[0] == key[1] {
            self.pictures.image(clear, output)?
        } else {
            let color = base.map(|base| self.pictures.decode(&base.1, output)).transpose()?;
            let packed = pack([color.as_ref(), Some(&mask)], |[[r, g, b, _], mask]| {
                [r, g, b, mask[channel]]
            });
            embed(&clear.name, packed?, output)?
        };
        Ok(*self.decoded.with_alpha.entry(key).or_insert((image, mode)))
    }

    fn metallic_roughness(
        &mut self,
        maps: [&Option<Map>; 2],
        is_gloss: bool,
        output: &mut Output,
    ) -> Result<usize, Error> {
        let key = (maps.map(|map| map.as_ref().map(|map| map.1.id)), is_gloss);
        if let Some(&known) = self.decoded.metallic_roughness.get(&key) {
            return Ok(known);
        }
        let [rough, metal] = maps
            .map(|map| map.as_ref().map(|map| self.pictures.decode(&map.1, output)).transpose());
        let (rough, metal) = (rough?, metal?);
        let flip = if is_gloss && rough.is_some() { 255 } else { 0 };
        // Green and blue suit both grey pictures and one that is packed as glTF's are.
        let packed =
            pack([rough.as_ref(), metal.as_ref()], |[r, m]| [255, r[1] ^ flip, m[2], 255])?;
        let image = embed("metallic and roughness", packed, output)?;
        Ok(*self.decoded.metallic_roughness.entry(key).or_insert(image))
    }

    /// Both formats put normal maps and height maps in one slot, and only the first are blue.
    fn is_normal_map(&mut self, source: &Source, output: &mut Output) -> Result<bool, Error> {
        if let Some(&known) = self.decoded.is_normal_map.get(&source.id) {
            return Ok(known);
        }
        let [red, green, blue, _] = self.pictures.decode(source, output)?.mean_rgba();
        let is_blue = blue > red.max(green) + 20.0;
        if !is_blue {
            let name = &source.name;
            output.warn(format!("the bump map {name} is left out; bake it to a normal map"));
        }
        Ok(*self.decoded.is_normal_map.entry(source.id).or_insert(is_blue))
    }
}

/// A PNG file, of the larger picture's size, made from the pixels of two. One that is absent is white.
fn pack(
    pictures: [Option<&Picture>; 2],
    combine: impl Fn([[u8; 4]; 2]) -> [u8; 4],
) -> Result<Vec<u8>, Error> {
    let sizes = pictures.iter().flatten().map(|picture| [picture.width(), picture.height()]);
    let [width, height] = sizes.max_by_key(|size| size[0] * size[1]).unwrap_or([1, 1]);
    let pixel = |at: u32| {
        let (x, y) = (at % width, at / width);
        let nearest = |it: &Picture| it.pixel(x * it.width() / width, y * it.height() / height);
        combine(pictures.map(|picture| picture.map_or([255; 4], nearest)))
    };
    to_png([width, height], &(0..width * height).flat_map(pixel).collect::<Vec<_>>(), false)
}

/// How a glTF material refers to `image`, placed as `texture` is.
fn slot(texture: &Texture, image: usize, output: &mut Output) -> Value {
    let [s, t] = [texture.wrap_u, texture.wrap_v]
        .map(|it| if it == WrapMode::Clamp { 33071 } else { 10497 });
    let sampler = output.push("samplers", json!({ "wrapS": s, "wrapT": t }));
    let mut slot =
        json!({ "index": output.push("textures", json!({ "source": image, "sampler": sampler })) });
    if texture.has_uv_transform {
        // V runs the other way in glTF.
        let ufbx::Transform { translation: at, scale, .. } = texture.uv_transform;
        let moved = json!({ "offset": [at.x, 1.0 - scale.y - at.y], "scale": [scale.x, scale.y] });
        slot["extensions"] = json!({ "KHR_texture_transform": moved });
    }
    slot
}
