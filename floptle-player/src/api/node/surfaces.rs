//! A node's own mesh and material.

use std::sync::Arc;

use floptle_luau::{ScriptError, ScriptResult, Value};
use floptle_render::{Color, Material, MeshData, Model};
use glam::DVec3;

use crate::FileKind;
use crate::api::Call;
use crate::api::arguments::Rgba;
use crate::api::options::{OptionsExt, POSITIVE, SHARE};
use crate::world::{NodeId, Surface};

pub(super) fn material(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let keys = [
        "image",
        "tiling",
        "crisp",
        "metallic",
        "roughness",
        "emissive",
        "glow",
        "cutout",
        "blend",
        "unlit",
        "doubleSided",
    ];
    let old = call.world.tree[id].rare_mut().surface.clone();
    let mut surface = Surface { hidden_parts: old.hidden_parts, ..Surface::default() };
    if let Some(own) = value.switch(&keys)? {
        let number = |key, range, old: Option<f32>| {
            own.maybe_number(key, range).map(|new| new.map(|n| n as f32).or(old))
        };
        let glow = own.single("glow", 0.0..=1000.0, 1.0)?;
        let emissive = own.or::<Option<Rgba>>("emissive", None)?.map(|color| color.0.scaled(glow));
        surface = Surface {
            tiling: number("tiling", POSITIVE, old.tiling)?,
            metallic: number("metallic", SHARE, old.metallic)?,
            roughness: number("roughness", SHARE, old.roughness)?,
            cutout: number("cutout", SHARE, old.cutout)?,
            emissive: emissive.or(old.emissive),
            is_crisp: own.or("crisp", old.is_crisp)?,
            is_blended: own.or("blend", old.is_blended)?,
            is_unlit: own.or("unlit", old.is_unlit)?,
            is_double_sided: own.or("doubleSided", old.is_double_sided)?,
            picture: own.file(call, "image", FileKind::Picture, old.picture)?,
            ..surface
        };
    }
    call.world.redressing(id).rare_mut().surface = surface;
    Ok(())
}

pub(super) fn hidden(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let names = if matches!(value.read(), Ok(false)) { Vec::new() } else { value.read()? };
    let asked_at = call.location();
    call.world.hide_parts(id, names, asked_at).map_err(ScriptError::new)
}

pub(super) fn mesh(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let own = value.options(&["positions", "triangles", "normals", "colors", "uvs"])?;
    let vectors = |key| -> ScriptResult<Vec<[f32; 3]>> {
        Ok(own.or(key, Vec::<DVec3>::new())?.iter().map(|vector| vector.as_vec3().into()).collect())
    };
    let corners =
        own.or("triangles", Vec::<u32>::new())?.into_iter().map(|corner| corner.checked_sub(1));
    let indices = corners.collect::<Option<_>>();
    let mesh = MeshData {
        positions: vectors("positions")?,
        normals: vectors("normals")?,
        uvs: vectors("uvs")?.iter().map(|&[u, v, _]| [u, v]).collect(),
        colors: own
            .or("colors", Vec::<Rgba>::new())?
            .into_iter()
            .map(|color| Color::to_array(color.0))
            .collect(),
        indices: indices.ok_or_else(|| ScriptError::new("triangles count positions from 1"))?,
        ..MeshData::default()
    };
    call.world.dress(id, Arc::new(Model::from_mesh(mesh, Material::default())?));
    Ok(())
}
