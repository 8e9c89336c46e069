use floptle_luau::{Finite, Location};
use floptle_sim::Playing;

use crate::api::Class;
use crate::api::arguments::within;
use crate::api::options::OptionsExt;
use crate::world::NodeId;

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("play", |call, id| {
            let clip: &str = call.arg("clip")?;
            let options = call.options(&["speed", "loop", "fade", "restart", "done"])?;
            let (usual, done) = (Playing::default(), options.get::<Option<_>>("done")?);
            let how = Playing {
                speed: options.number("speed", -1000.0..=1000.0, usual.speed)?,
                fade: options.number("fade", 0.0..=1000.0, usual.fade)?,
                is_looped: options.or("loop", done.is_none())?,
                restarts: options.or("restart", usual.restarts)?,
            };
            let asked_at = if call.world.state.tree[id].awaits_model {
                call.location()
            } else {
                Location::default()
            };
            call.world.play(id, clip, how, asked_at)?;
            match call.world.keep_any(done)? {
                Some(done) => call.world.on_clip_end.insert(id, done),
                None => call.world.on_clip_end.remove(&id),
            };
            Ok(())
        })
        .method("stop", |call, id| {
            call.world.stop(id);
            Ok(())
        })
        .get("clip", |world, id| Ok(world.clip(id).map(String::from)))
        .method("joint", |call, id| {
            let (name, asked_at) = (call.arg("name")?, call.location());
            super::refuse_dying(call.world, id)?;
            Ok(call.world.joint(id, name, asked_at)?)
        })
        .method("release", |call, id| {
            let fade = call.arg::<Option<_>>("seconds")?.unwrap_or(Finite(0.0));
            Ok(call.world.state.release_joint(id, within(fade, 0.0..=1000.0)?)?)
        })
}
