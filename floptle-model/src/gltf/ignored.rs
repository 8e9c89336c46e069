//! What a model holds that the loader leaves out.

use std::collections::BTreeSet;

use super::container::{self, DRACO, SUPPORTED};
use super::document::{Document, Json, JsonExt, Primitive};
use super::extensions::{MAPS, materials_of};
use super::materials::{CORE_SLOTS, coordinate_set, coordinate_sets, texture_slots};
use super::pictures::{image_of, used_materials};
use crate::{MaterialExtensions, ModelError};

/// Says, in a sentence each, what a model holds that will not show, and the cure.
///
/// # Errors
/// If the file is not glTF 2.0.
pub fn ignored_in_model(file: &[u8]) -> Result<Vec<String>, ModelError> {
    let (document, _) = container::parse::<Document>(file)?;
    let mut names = BTreeSet::new();
    extension_names(&container::parse(file)?.0, &mut names);
    // The XMP extensions only say who made the file.
    names.retain(|name| {
        !(SUPPORTED.contains(&name.as_str()) || name == DRACO || name.starts_with("KHR_xmp"))
    });
    let unknown = |name| format!("the extension {name} is ignored; export the model without it");
    let mut found: Vec<_> = names.into_iter().map(unknown).collect();
    // What a converter could not carry over.
    let left_out = document.asset["extras"]["leftOut"].items().iter();
    found.extend(left_out.filter_map(Json::as_str).map(String::from));
    for index in used_materials(&document) {
        let Some(material) = document.materials.get(index) else { continue };
        let name = material["name"].as_str().map_or(index.to_string(), |name| format!("`{name}`"));
        found.extend(surplus_textures(&document, material).into_iter().map(|key| {
            format!(
                "the {key} of material {name} is ignored, as a material's extensions can show \
                 {} pictures; pack some into the channels of one",
                MaterialExtensions::MAX_PICTURES
            )
        }));
    }
    for (index, mesh) in document.meshes.iter().enumerate() {
        let each = mesh.primitives.iter().flat_map(|it| in_primitive(&document, it));
        found.extend(BTreeSet::from_iter(each).iter().map(|what| format!("mesh {index} {what}")));
    }
    if document.scenes.len() > 1 {
        let (count, shown) = (document.scenes.len(), document.scene.unwrap_or(0));
        found.push(format!("of its {count} scenes only scene {shown} is drawn; export each alone"));
    }
    Ok(found)
}

/// A file need not list an extension in `extensionsUsed` to have it.
fn extension_names(json: &Json, names: &mut BTreeSet<String>) {
    json.items().iter().for_each(|item| extension_names(item, names));
    for (key, value) in json.as_object().into_iter().flatten().filter(|it| it.0 != "extras") {
        if let ("extensions", Some(extensions)) = (key.as_str(), value.as_object()) {
            names.extend(extensions.keys().cloned());
        }
        extension_names(value, names);
    }
}

/// The keys of the extensions' textures for which there is no room.
fn surplus_textures(document: &Document, material: &Json) -> Vec<&'static str> {
    let (mut bound, mut surplus) = (Vec::new(), Vec::new());
    for (slot, (map, _, key)) in texture_slots(material)[CORE_SLOTS..].iter().zip(MAPS) {
        let Some(texture) = slot["index"].index().and_then(|at| document.textures.get(at)) else {
            continue;
        };
        let binding = (image_of(texture), texture["sampler"].index(), map.is_srgb());
        match (bound.contains(&binding), bound.len() < MaterialExtensions::MAX_PICTURES) {
            (true, _) => {}
            (false, true) => bound.push(binding),
            (false, false) => surplus.push(key),
        }
    }
    surplus
}

fn in_primitive(document: &Document, primitive: &Primitive) -> Vec<String> {
    let (attributes, mut found) = (&primitive.attributes, Vec::new());
    let kept = coordinate_sets(document, primitive);
    for set in materials_of(document, primitive).flat_map(texture_slots).filter_map(coordinate_set)
    {
        if !kept.contains(&set) {
            found.push(format!(
                "has textures on more than two sets of coordinates, and TEXCOORD_{set} is \
                 ignored; lay them out on two"
            ));
        } else if attributes[format!("TEXCOORD_{set}")].is_null() {
            found.push(format!("lacks TEXCOORD_{set}, which a texture follows; export its UVs"));
        }
    }
    if attributes["JOINTS_1"].is_number() {
        found.push("keeps only the four strongest joints of a vertex; export with four".into());
    }
    if primitive.targets.iter().any(|target| target["TANGENT"].is_number()) {
        found.push("morphs its tangents, which is ignored; export shape keys without them".into());
    }
    found
}
