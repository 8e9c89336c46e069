//! `physics.join`, and the `Joint` that it gives.

use std::rc::Rc;

use floptle_luau::{Data, Host, Options, ScriptError, ScriptResult};
use floptle_sim::physics::{JointId, JointKind, JointSettings, JointSpec};
use glam::DVec3;

use super::Part;
use crate::api::options::{OptionsExt, SIGNED};
use crate::api::{Call, Class, Library};
use crate::world::{NodeId, World};

pub(super) const PART: Part =
    Part { add_functions, add_methods: |class| class, add_classes: |host| host.add_class(class()) };

/// Ticks between two searches for joints that have ended.
const PERIOD: u64 = 64;

fn add_functions(library: Library) -> Library {
    library.function("join", join).function("unjoin", |call| {
        let (a, b) = (call.arg("a")?, call.arg("b")?);
        Ok(call.world.state.unjoin(a, b)?)
    })
}

pub(in crate::api) fn class() -> Class<JointId> {
    let load = |world: &World, id| world.state.joint_state(id).and_then(|it| it.load);
    Class::new()
        .get("active", |world: &World, id| Ok(world.state.joint_state(id).is_some()))
        .get("position", |world, id| Ok(world.state.joint_state(id).map(|it| it.position)))
        .get("force", move |world, id| Ok(load(world, id).map(|[force, _]| force)))
        .get("torque", move |world, id| Ok(load(world, id).map(|[_, torque]| torque)))
        .method("get", |call, id| {
            Ok(call.world.state.joint_state(id).map(|mut joint| {
                let given = joint.settings.fields().into_iter();
                Data::record(
                    given.filter_map(|(name, value)| Some((name, Data::Number((*value)?)))),
                )
            }))
        })
        .method("set", |call, id| {
            let mut settings =
                call.world.state.joint_state(id).map(|it| it.settings).unwrap_or_default();
            read_settings(&call.options(&settings.fields().map(|it| it.0))?, &mut settings)?;
            Ok(call.world.state.set_joint(id, settings)?)
        })
        .method("destroy", |call, id| {
            call.world.state.remove_joint(id);
            Ok(())
        })
}

/// Changes those that are named. `false` unsets one.
fn read_settings(options: &Options, settings: &mut JointSettings) -> ScriptResult<()> {
    for (name, setting) in settings.fields() {
        let range =
            if ["min", "max", "motor", "target"].contains(&name) { SIGNED } else { 0.0..=1e12 };
        match options.given(name) {
            Some(value) if value.read() == Ok(false) => *setting = None,
            Some(_) => *setting = options.maybe_number(name, range)?,
            None => {}
        }
    }
    Ok(())
}

fn join(call: &mut Call) -> ScriptResult<JointId> {
    let ((a, b), mut settings) =
        ((call.arg::<NodeId>("a")?, call.arg("b")?), JointSettings::default());
    let keys = [
        &["kind", "anchor", "otherAnchor", "axis", "collide"][..],
        &settings.fields().map(|it| it.0),
    ]
    .concat();
    let own = call.options(&keys)?;
    read_settings(&own, &mut settings)?;
    let spec = JointSpec {
        kind: own.variant("kind", JointKind::Fixed)?,
        anchor: own.or("anchor", call.world.state.tree.world_matrix(a).translation)?,
        other_anchor: own.get("otherAnchor")?,
        axis: own
            .or("axis", DVec3::Y)?
            .try_normalize()
            .ok_or_else(|| ScriptError::new("the axis is zero"))?,
        collide: own.get("collide")?,
        settings,
    };
    let id = call.world.state.join(a, b, &spec)?;
    Rc::make_mut(&mut call.world.pending.joints).push(id);
    Ok(id)
}

/// From time to time, lets go of the handles of the joints that have ended.
pub(crate) fn release_ended_joints(host: &mut Host<World>) {
    let World { state, pending, .. } = host.world_mut();
    if state.tick.is_multiple_of(PERIOD) && !pending.joints.is_empty() {
        let (kept, ended): (Vec<_>, _) =
            pending.joints.iter().copied().partition(|&id| state.joint_state(id).is_some());
        pending.joints = kept.into();
        ended.into_iter().for_each(|id| host.release(id));
    }
}
