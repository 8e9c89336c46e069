//! Ragdolls.

use std::sync::Arc;

use floptle_luau::{Finite, ScriptResult};
use floptle_sim::animation::RagdollSpec;

use super::{FADE, cue};
use crate::api::arguments::within;
use crate::api::options::OptionsExt;
use crate::api::{Call, Class};
use crate::scripts;
use crate::world::{Cue, NodeId};

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class.method("ragdoll", start).method("endRagdoll", |call, id| {
        let seconds = within(call.arg::<Option<_>>("seconds")?.unwrap_or(Finite(0.4)), FADE)?;
        if call.world.defers(id) {
            cue(call, id, Cue::new(("ragdoll", 0, ""), |_, _, _| Ok(())))?;
        }
        for body in call.world.state.end_ragdoll(id, seconds)? {
            // An `onDestroy` may have ended the rest.
            if call.world.state.tree.get(body).is_some() {
                scripts::destroy(call, body);
            }
        }
        Ok(())
    })
}

fn start(call: &mut Call, id: NodeId) -> ScriptResult<Vec<NodeId>> {
    let (options, usual) =
        (call.options(&["mass", "fade", "velocity", "layer", "ignores"])?, RagdollSpec::default());
    let spec = RagdollSpec {
        mass: options.number("mass", 0.01..=1e9, usual.mass)?,
        fade: options.number("fade", FADE, usual.fade)?,
        velocity: options.or("velocity", usual.velocity)?,
        layer: options.get::<Option<&str>>("layer")?.map_or(usual.layer, Arc::from),
        ignores: options
            .or::<Vec<String>>("ignores", Vec::new())?
            .into_iter()
            .map(Arc::from)
            .collect(),
    };
    super::super::refuse_dying(call.world, id)?;
    if call.world.defers(id) {
        let start = Cue::new(("ragdoll", 0, ""), move |world, id, _| {
            world.state.start_ragdoll(id, &spec).map(drop)
        });
        return cue(call, id, start).map(|()| Vec::new());
    }
    Ok(call.world.state.start_ragdoll(id, &spec)?)
}
