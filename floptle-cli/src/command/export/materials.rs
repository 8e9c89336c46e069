//! Tells whether a game needs the player's material extensions, or its tangents.

use std::sync::Arc;

use anyhow::Result;
use floptle_player::FileKind;
use floptle_render::Model;
use serde::{Deserialize, Serialize};

use super::Shipment;

/// The fields of a script's `material` that turn an extension on.
const FIELDS: [&str; 7] =
    ["anisotropy", "clearcoat", "ior", "iridescence", "sheen", "specular", "transmission"];

/// What one model needs.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MaterialNeeds {
    extensions: bool,
    tangents: bool,
}

impl MaterialNeeds {
    pub(super) fn of(model: &Model) -> Self {
        let data = model.data();
        let primitives = || data.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let mut extras = data.nodes.iter().filter_map(|node| node.extras.as_deref());
        Self {
            extensions: !data.variants.is_empty()
                || primitives().any(|it| it.material.extensions.is_some())
                || extras.any(|text| names_a_field(text.as_bytes())),
            tangents: primitives()
                .any(|it| !Arc::ptr_eq(it.geometry.shared_data(), it.geometry.drawn_data())),
        }
    }
}

impl Shipment {
    /// Whether a model has them, or a script or its data could ask for them.
    pub(super) fn has_material_extensions(&self) -> Result<bool> {
        for made in self.shipped() {
            let is_text = [FileKind::Script, FileKind::Other].contains(&FileKind::of(&made.path));
            if made.stashed.notes.materials.extensions
                || (is_text && names_a_field(&self.project.stored.read(&made.path)?))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn makes_tangents(&self) -> bool {
        self.made.iter().any(|made| made.stashed.notes.materials.tangents)
    }
}

fn names_a_field(file: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(file) else { return false };
    text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| FIELDS.contains(&word))
}
