//! What a node's terrain can do.

use floptle_luau::{Destroyed, Finite, ScriptError, ScriptResult, mlua};
use floptle_render::Raster;
use floptle_sim::components::Terrain;
use floptle_sim::{Brush, Buffer, Sculpting};

use crate::api::arguments::within;
use crate::api::options::{OptionsExt, POSITIVE, SHARE, SIGNED};
use crate::api::{Call, Class};
use crate::world::NodeId;

/// How many rows a script's function is given at once.
const BAND: u32 = 32;

static FLOPTLE_PART_TERRAIN: Option<fn(Class<NodeId>) -> Class<NodeId>> = Some(add_methods);

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    std::hint::black_box(&FLOPTLE_PART_TERRAIN).unwrap_or(|class| class)(class)
}

fn add_methods(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("heightAt", |call, id| {
            let point = call.arg("pos")?;
            Ok(call.world.state.terrain(id)?.surface_at(point))
        })
        .method("setHeights", set_heights)
        .method("getHeights", |call, id| {
            buffer_of(call, &call.world.state.terrain(id)?.field.samples)
        })
        .method("sculpt", |call, id| {
            let (brush, own) = (brush(call)?, call.options(&["raise", "level", "smooth"])?);
            let (raise, smooth) =
                (own.number("raise", SIGNED, 0.0)?, own.number("smooth", SHARE, 0.0)?);
            let how = Sculpting { raise, level: own.maybe_number("level", SIGNED)?, smooth };
            Ok(call.world.state.sculpt(id, brush, how)?)
        })
        .method("paint", |call, id| {
            let (brush, Finite(layer)) = (brush(call)?, call.arg("layer")?);
            if ![0.0, 1.0, 2.0, 3.0, 4.0].contains(&layer) {
                return Err(ScriptError::new("give a layer from 1 to 4, or 0 to rub paint out"));
            }
            let share = within(call.arg::<Option<_>>("strength")?.unwrap_or(Finite(1.0)), SHARE)?;
            Ok(call.world.state.paint(id, brush, (layer as usize).checked_sub(1), share)?)
        })
        .method("getPaint", |call, id| {
            call.world.state.terrain(id)?;
            let paint =
                call.world.state.tree[id].component().and_then(|it: &Terrain| it.paint.as_ref());
            paint.and_then(Buffer::raster).map(|paint| buffer_of(call, paint)).transpose()
        })
}

fn brush(call: &mut Call) -> ScriptResult<Brush> {
    let center = call.arg("pos")?;
    Ok(Brush {
        center,
        radius: within(call.arg("radius")?, POSITIVE).map_err(|it| it.within("the radius"))?,
    })
}

fn buffer_of(call: &Call, raster: &Raster) -> ScriptResult<mlua::Value> {
    let bytes: Vec<u8> = raster.words().flat_map(u32::to_le_bytes).collect();
    Ok(mlua::Value::Buffer(call.lua().create_buffer(bytes)?))
}

fn set_heights(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let height: mlua::Function = call.arg("height")?;
    let part = if call.remaining() > 0 { Some(brush(call)?) } else { None };
    let mut terrain = call.world.state.terrain(id)?;
    let [columns, rows] = terrain.area(part);
    let Some(fill) = call.world.tools.luau.get().map(|it| it.fill_heights.clone()) else {
        return Ok(());
    };
    for first in rows.clone().step_by(BAND as usize) {
        let band = first..rows.end.min(first + BAND);
        let samples = band.clone().flat_map(|z| columns.clone().map(move |x| [x, z]));
        let given: Vec<_> =
            samples.map(|at| terrain.point(at)).map(|point| [point.x, point.z, point.y]).collect();
        let points = call.lua().create_buffer(bytemuck::cast_slice::<_, u8>(&given))?;
        // Its own error has been reported.
        if !call.invoke(&fill, (height.clone(), mlua::Value::Buffer(points.clone()))) {
            return Ok(());
        }
        let made = points.to_vec();
        terrain.set_heights([columns.clone(), band], &mut |[x, z], _| {
            let at = (z - first) as usize * columns.len() + (x - columns.start) as usize;
            f64::from_le_bytes(made.as_chunks().0[at * 3 + 2])
        })?;
    }
    call.world.state.tree.get(id).ok_or(Destroyed)?;
    Ok(call.world.state.set_heights(id, terrain.field.samples)?)
}
