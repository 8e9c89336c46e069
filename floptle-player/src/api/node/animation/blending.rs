//! Blend spaces, events and morph weights.

use std::rc::Rc;
use std::sync::Arc;

use floptle_luau::{Finite, FromScript, ScriptResult, Value};
use floptle_sim::{Hasher, Playing};
use glam::DVec3;

use super::{FADE, by_name, cue, refuse_waiting};
use crate::api::arguments::within;
use crate::api::options::{OptionsExt, POSITIVE, SIGNED};
use crate::api::{Call, Class};
use crate::world::{ClipCallback, Cue, NodeId};

/// A point of a blend space: a number, or the x and z of a vector.
struct Point([f64; 2]);

impl FromScript<'_> for Point {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let flat = || value.read().map(|it: DVec3| [it.x, it.z]);
        let [x, z] = value
            .read()
            .map(|Finite(x)| [x, 0.0])
            .or_else(|_| flat())
            .map_err(|_| value.mismatch("a finite number or vector"))?;
        Ok(Self([within(Finite(x), SIGNED)?, within(Finite(z), SIGNED)?]))
    }
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("addBlend", add_blend)
        .method("setBlend", |call, id| {
            let (name, Point(to)): (&str, _) = (call.arg("name")?, call.arg("point")?);
            if !call.world.defers(id) {
                return Ok(call.world.state.set_blend(id, name, to)?);
            }
            let own: Rc<str> = name.into();
            cue(
                call,
                id,
                Cue::new(("setBlend", 0, name), move |world, id, _| {
                    world.state.set_blend(id, &own, to)
                }),
            )
        })
        .method("getBlend", |call, id| {
            let name = call.arg("name")?;
            refuse_waiting(call, id)?;
            let [x, z] = call.world.state.blend(id, name)?;
            Ok((x, z))
        })
        .method("addEvent", add_event)
        .method("setMorph", |call, id| {
            let (name, weight): (&str, Option<Finite>) = (call.arg("name")?, call.arg("weight")?);
            let weight =
                weight.map(|it| within(it, -1000.0..=1000.0)).transpose()?.map(|it| it as f32);
            let own: Rc<str> = name.into();
            cue(
                call,
                id,
                Cue::new(("setMorph", 0, name), move |world, id, _| {
                    world.state.set_morph(id, &own, weight)
                }),
            )
        })
        .method("getMorph", |call, id| {
            let name = call.arg("name")?;
            refuse_waiting(call, id)?;
            Ok(f64::from(call.world.state.morph(id, name)?))
        })
}

fn add_blend(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (name, clips): (&str, Value) = (call.arg("name")?, call.arg("clips")?);
    let mut points = Vec::<(Arc<str>, _)>::new();
    for (clip, at) in
        by_name(clips, "a table of clips and their points, as in { Idle = 0, Run = 5 }")?
    {
        points.push((
            clip.into(),
            at.read::<Point>().map_err(|it| it.within(format_args!("`{clip}`")))?.0,
        ));
    }
    let smoothing = call.options(&["smoothing"])?.number("smoothing", FADE, Playing::USUAL_FADE)?;
    let own: Rc<str> = name.into();
    let add = Cue::new(("addBlend", 0, name), move |world, id, _| {
        world.state.add_blend(id, &own, &points, smoothing)
    });
    cue(call, id, add)
}

fn add_event(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let clip: Rc<str> = call.arg::<&str>("clip")?.into();
    let (seconds, callback) = (within(call.arg("seconds")?, POSITIVE)?, call.arg("callback")?);
    let mut hasher = Hasher::default();
    hasher.text(&clip);
    hasher.number(seconds);
    let key = hasher.finish();
    let mut add = Cue::new(("addEvent", 0, &key.to_string()), move |world, id, callback| {
        let performer = world.state.add_event(id, &clip, seconds, key.0)?;
        if callback.is_none() {
            world.state.remove_event(performer, key.0);
        }
        world.animations.set_callback([performer, id], ClipCallback::Event(key.0), callback);
        Ok(())
    });
    add.callback = call.world.keep_any(callback)?;
    cue(call, id, add)
}
