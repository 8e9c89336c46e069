use floptle_luau::{Options, ScriptError, ScriptResult, Value};
use floptle_sim::FieldType;
use floptle_sim::components::Agent;
use floptle_sim::nav::{BakedTiles, Costs, Goal, NavSettings};
use glam::{DVec3, Vec3Swizzles};

use super::BAKED_NAVMESH;
use crate::api::arguments::within;
use crate::api::options::{OptionsExt, POSITIVE};
use crate::api::physics::layers_in;
use crate::api::{Call, Class, Library};
use crate::world::{NodeId, values};

pub(super) fn library() -> Library {
    Library::new("nav")
        .function("build", build)
        .function("path", |call| {
            let (from, to, own) =
                (call.arg("from")?, call.arg("to")?, call.options(&["costs", "partial"])?);
            let costs = costs(call, &own)?;
            Ok(call.world.state.find_path(from, to, &costs, own.or("partial", false)?)?)
        })
        .function("nearest", |call| {
            let (point, reach) = (call.arg("point")?, call.arg::<Option<_>>("reach")?);
            let reach = reach.map_or(Ok(1e9), |reach| within(reach, 0.0..=1e9))?;
            Ok(call.world.state.nearest_on_navmesh(point, reach)?)
        })
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("goTo", go_to)
        .get("agentStatus", |world, id| {
            Ok(values::to_data(&world.state.agent_travel(id).status.to_value()))
        })
        .get_direct("agentVelocity", |world, id| {
            world.state.tree.get(id).map(|_| world.state.agent_travel(id).velocity)
        })
        .get("agentLink", |world, id| {
            Ok(world
                .state
                .agent_travel(id)
                .link
                .filter(|&link| world.state.tree.get(link).is_some()))
        })
}

fn build(call: &mut Call) -> ScriptResult<()> {
    let own = call.options(&[
        "radius",
        "height",
        "stepHeight",
        "slopeLimit",
        "cell",
        "layers",
        "pos",
        "size",
    ])?;
    let usual = NavSettings::default();
    let (radius, height) = (
        own.number("radius", 0.0..=100.0, usual.radius)?,
        own.number("height", 0.01..=1e4, usual.height)?,
    );
    let (middle, size) = (own.or("pos", DVec3::ZERO)?.xz(), own.get::<Option<DVec3>>("size")?);
    if size.is_none() && own.given("pos").is_some() {
        return Err(ScriptError::new("give a size with the pos"));
    }
    let settings = NavSettings {
        radius,
        height,
        step_height: own.number("stepHeight", POSITIVE, height / 4.0)?,
        slope_limit: own.number("slopeLimit", 0.0..=1.5, usual.slope_limit)?,
        cell: own.number(
            "cell",
            0.005..=100.0,
            if radius > 0.0 { (radius / 2.0).max(0.005) } else { usual.cell },
        )?,
        layers: layers_in(call, &own)?,
        bounds: size.map(|size| [-0.5, 0.5].map(|side| middle + size.xz().abs() * side)),
    };
    // They only save time, so a game that lacks them plays the same.
    let file = BAKED_NAVMESH.parse().ok().and_then(|path| call.world.assets.files.read(&path).ok());
    let baked = file.and_then(|file| BakedTiles::from_bytes(&file).ok());
    Ok(call.world.state.build_navmesh(settings, baked.unwrap_or_default())?)
}

fn costs(call: &mut Call, options: &Options) -> ScriptResult<Costs> {
    let Some(given) = options.given("costs") else { return Ok(Costs::default()) };
    let named = given.entries("a table of names and costs").and_then(|entries| {
        entries.into_iter().map(|(name, cost)| Ok((name.read()?, cost.read()?))).collect()
    });
    let named: Vec<(&str, f64)> = named.map_err(|error| error.within("option `costs`"))?;
    Ok(call.world.state.nav_costs(named)?)
}

fn go_to(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (given, own) = (call.arg::<Value>("goal")?, call.options(&["reach", "costs"])?);
    if given.is_nil() {
        return Ok(call.world.state.go_to(id, None)?);
    }
    let state = &call.world.state;
    let radius = |id: NodeId| {
        state.tree[id].component().map_or(Agent::default().radius, |it: &Agent| it.radius)
    };
    let (point, target, reach) = match given.type_name() == "Node" {
        true => given.read().map(|it| {
            (state.tree.world_matrix(it).translation, Some(it), 1.25 * (radius(id) + radius(it)))
        }),
        false => given.read().map(|point| (point, None, 0.0)),
    }
    .map_err(|error| error.within("argument 1 (goal)"))?;
    let goal = Goal {
        point,
        target,
        reach: own.number("reach", POSITIVE, reach)?,
        costs: costs(call, &own)?,
    };
    Ok(call.world.state.go_to(id, Some(goal))?)
}
