//! The interface in the world: pinned to a point, or drawn on a surface.

use floptle_luau::mlua::Function;
use floptle_luau::{Object, ScriptError, ScriptResult, Value};
use floptle_sim::components::View;
use glam::{DVec2, DVec3, Mat3, Vec2};
use taffy::AlignItems;

use super::CONTAINER;
use super::layout::{FLOW, fill, flow, open};
use super::options::{BODY, LETTERING, describe, options};
use crate::api::options::{OptionsExt, POSITIVE};
use crate::api::{Call, Library, Path};
use crate::ui::toolkit::{Arrangement, Flow};
use crate::ui::{Id, Kind, Pin, Surface, Venue};
use crate::world::NodeId;

/// What is pinned further than this outside the screen is not built.
const PIN_MARGIN: f32 = 400.0;
const MOST_SURFACES: usize = 64;
const LARGEST_SURFACE: f32 = 4096.0;

pub(super) fn add_to(library: Library) -> Library {
    library.function("pin", pin).function("surface", surface)
}

/// Gives whether its point is in sight.
fn pin(call: &mut Call) -> ScriptResult<bool> {
    let target: Value = call.arg("target")?;
    let (node, point) = match target.read::<DVec3>() {
        Ok(point) => (None, point),
        Err(_) => (Some(target.read::<NodeId>()?), DVec3::ZERO),
    };
    let own = options(call, &[CONTAINER, FLOW, BODY, LETTERING, &["offset", "view"]])?;
    let usual = Flow { align: AlignItems::CENTER, ..Flow::new(Arrangement::Column, 4.0, 0.0) };
    let (contents, flow) = (call.arg("contents")?, flow(&own, usual)?);
    let (state, screen) = (&call.world.state, call.world.input.screen());
    let (offset, view) = (point + own.or("offset", DVec3::ZERO)?, own.or("view", state.camera())?);
    let point = offset + node.map_or(DVec3::ZERO, |node| state.tree.world_matrix(node).translation);
    let is_visible =
        node.is_none_or(|node| state.tree.lineage(node).all(|id| state.tree[id].is_visible));
    let is_near =
        |at: &Vec2| at.cmpgt(Vec2::splat(-PIN_MARGIN)).all() && at.cmplt(screen + PIN_MARGIN).all();
    let at = state.project(view, point, screen.as_dvec2()).map(|at| at.as_vec2());
    let Some(at) = at.filter(|at| is_visible && is_near(at)) else { return Ok(false) };

    let (key, distance) = (
        Id::named("pin").with(node.map_or(0, Object::to_bits)),
        point.distance(state.eye_of(view).pos),
    );
    let (venue, is_menu) =
        (Venue::Pin(Pin { node, offset, view, at }), own.or("focusable", false)?);
    call.world.ui.open_in_world(key, venue, screen, distance as f32, is_menu);
    let built = describe(call, &own, Kind::Group, None).and_then(|element| {
        let (anchor, offset) =
            (element.place.anchor.unwrap_or(Vec2::new(0.5, 1.0)), element.place.offset);
        open(call, &own, element, flow)?;
        fill(call, contents, Some(&|size| at - size * anchor + offset));
        Ok(true)
    });
    call.world.ui.close();
    built
}

fn surface(call: &mut Call) -> ScriptResult<()> {
    let (node, Path(target)): (NodeId, _) = (call.arg("node")?, call.arg("target")?);
    let own = call.options(&["width", "height", "resolution", "reach", "focusable"])?;
    let contents: Function = call.arg("contents")?;
    if !View::is_target(&target) {
        return Err(ScriptError::new(format_args!(
            "`{target}` is not a target; end its name in .view"
        )));
    }
    if call.world.ui.count_surface(Id::named(target.as_str())) > MOST_SURFACES {
        return Err(ScriptError::new(
            "a tick may draw only 64 surfaces; leave out those that are far away",
        ));
    }
    let side = |key| own.single(key, 1.0..=LARGEST_SURFACE.into(), 512.0);
    let size = Vec2::new(side("width")?, side("height")?);
    let resolution = own.single("resolution", 0.1..=8.0, 1.0)?;
    let pixels_per_unit =
        resolution.clamp(size.min_element().recip(), LARGEST_SURFACE / size.max_element());

    let (state, screen) = (&call.world.state, call.world.input.screen().as_dvec2());
    let (eye, placed) = (state.eye(), state.tree.world_matrix(node));
    let to_plane = placed.inverse();
    // Scaled to reach one unit ahead of the camera, a ray changes evenly across the screen.
    let rays = [DVec2::ZERO, screen.with_y(0.0), screen.with_x(0.0)].map(|point| {
        let (from, way) = state.ray(state.camera(), point, screen);
        [
            to_plane.transform_point3(from),
            to_plane.transform_vector3(way / way.dot(eye.rotation * DVec3::NEG_Z)),
        ]
    });
    let [origin, direction] = [0, 1].map(|part| {
        let [corner, right, below] = rays.map(|ray| ray[part]);
        Mat3::from_cols(
            ((right - corner) / screen.x).as_vec3(),
            ((below - corner) / screen.y).as_vec3(),
            corner.as_vec3(),
        )
    });
    let is_visible = state.tree.lineage(node).all(|id| state.tree[id].is_visible);
    let reach = own.single("reach", POSITIVE, 1e6)? * f32::from(is_visible);
    let (key, distance) =
        (Id::named(target.as_str()).with(0), placed.translation.distance(eye.pos) as f32);
    let venue = Venue::Surface(Surface { target, size, pixels_per_unit, origin, direction, reach });
    call.world.ui.open_in_world(key, venue, size, distance, own.or("focusable", false)?);
    call.invoke(&contents, ());
    call.world.ui.close();
    Ok(())
}
