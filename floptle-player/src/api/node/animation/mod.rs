//! Clips and joints here. What fewer games use is in a file each, and in parts of its own.

mod blending;
mod borrowing;
mod model;
mod ragdoll;
mod rig;
mod states;

use std::hint::black_box;
use std::ops::RangeInclusive;
use std::sync::Arc;

use floptle_luau::{Finite, FromScript, Location, Options, ScriptError, ScriptResult, Value};
use floptle_render::Mixer;
use floptle_sim::Playing;
use floptle_sim::animation::{Additive, Style, Travel};

use crate::api::arguments::within;
use crate::api::options::{OptionsExt, SHARE, SIGNED};
use crate::api::{Call, Class};
use crate::world::{ClipCallback, Cue, NodeId};

type AddTo = fn(Class<NodeId>) -> Class<NodeId>;
static FLOPTLE_PART_ANIMATION: Option<AddTo> =
    Some(|class| model::add_to(states::add_to(blending::add_to(class))));
static FLOPTLE_PART_RETARGETING: Option<AddTo> = Some(borrowing::add_to);
static FLOPTLE_PART_IK: Option<AddTo> = Some(rig::add_to);
static FLOPTLE_PART_RAGDOLLS: Option<AddTo> = Some(ragdoll::add_to);

const FADE: RangeInclusive<f64> = 0.0..=1000.0;

/// What `play` shares with a state of `playStates`.
const STYLE_KEYS: [&str; 9] =
    ["speed", "loop", "fade", "weight", "time", "hold", "mask", "additive", "rootMotion"];

/// The number of a layer, which is 1 if left out.
#[derive(Clone, Copy)]
struct Layer(u8);

impl FromScript<'_> for Layer {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let number = value.read::<Option<Finite>>()?.map_or(1.0, |it| it.0);
        let nearest = number.round().clamp(1.0, Mixer::LAYERS.into());
        let wrong = || {
            let most = Mixer::LAYERS;
            ScriptError::new(format_args!(
                "there is no layer {number}, as they go from 1 to {most}; did you mean {nearest}?"
            ))
        };
        (nearest == number).then_some(Self(number as u8)).ok_or_else(wrong)
    }
}

/// A joint, a list of joints, or a table of joints and weights.
struct Mask(Vec<(Arc<str>, f32)>);

impl FromScript<'_> for Mask {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        if let Ok(joint) = value.read::<Option<&str>>() {
            return Ok(Self(joint.map(|joint| (joint.into(), 1.0)).into_iter().collect()));
        }
        let mut joints = Vec::new();
        for (key, value) in value.entries("a joint's name, or a table of them")? {
            joints.push(match key.read::<&str>() {
                Ok(joint) => (joint.into(), within(value.read()?, SHARE)? as f32),
                Err(_) => (value.read::<&str>()?.into(), 1.0),
            });
        }
        match joints.len() {
            1..=1024 => Ok(Self(joints)),
            _ => Err(ScriptError::new(
                "name from 1 to 1,024 joints; each stands for all below it too",
            )),
        }
    }
}

/// Reads the [`STYLE_KEYS`].
fn read_style(options: &Options, is_looped: bool) -> ScriptResult<(Playing, Style)> {
    let how = Playing {
        speed: options.number("speed", -1000.0..=1000.0, 1.0)?,
        weight: options.number("weight", SHARE, 1.0)?,
        fade: options.maybe_number("fade", FADE)?,
        time: options.maybe_number("time", SIGNED)?,
        is_looped: options.or("loop", is_looped)?,
        holds: options.get("hold")?,
        ..Playing::default()
    };
    let additive = match options.get::<&str>("additive") {
        Ok(clip) => Some(Additive::From(clip.into())),
        Err(_) => options.or("additive", false)?.then_some(Additive::FromItself),
    };
    let travel = match options.get::<&str>("rootMotion") {
        Ok(_) => options.choice("rootMotion", &[("discard", Travel::Dropped)], Travel::Kept)?,
        Err(_) if options.or("rootMotion", false)? => Travel::Moves,
        Err(_) => Travel::Kept,
    };
    Ok((how, Style { mask: options.get::<Mask>("mask")?.0, additive, travel }))
}

/// Acts on a cue now, or once the files are in.
fn cue(call: &mut Call, id: NodeId, cue: Cue) -> ScriptResult<()> {
    // Finding the line is slow beside a call that is made in every tick.
    let may_wait = cue.needs.is_some() || call.world.defers(id);
    let asked_at = if may_wait { call.location() } else { Location::default() };
    Ok(call.world.cue(id, cue, asked_at)?)
}

/// For what reads a model, and so cannot wait.
fn refuse_waiting(call: &Call, id: NodeId) -> ScriptResult<()> {
    match call.world.defers(id) {
        true => Err(ScriptError::new(
            "this node's files are still on their way; read this in `loaded`, or later",
        )),
        false => Ok(()),
    }
}

fn play(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let clip: Arc<str> = call.arg::<&str>("clip")?.into();
    let options = call.options(&[&STYLE_KEYS[..], &["layer", "restart", "done"]].concat())?;
    let (Layer(layer), done) = (options.get("layer")?, options.get::<Option<_>>("done")?);
    let (how, style) = read_style(&options, done.is_none())?;
    let how = Playing { layer, restarts: options.or("restart", false)?, ..how };
    let mut play = Cue::new(("play", layer, &Arc::clone(&clip)), move |world, id, done| {
        let performer = world.state.play_as(id, &clip, how, &style)?;
        world.animations.set_callback([performer, id], ClipCallback::Done(layer), done);
        Ok(())
    });
    play.callback = call.world.keep_any(done)?;
    cue(call, id, play)
}

fn joint(call: &mut Call, id: NodeId) -> ScriptResult<NodeId> {
    let (name, asked_at) = (call.arg("name")?, call.location());
    super::refuse_dying(call.world, id)?;
    Ok(call.world.joint(id, name, asked_at)?)
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    let class = class
        .method("play", play)
        .method("stop", |call, id| {
            let options = call.options(&["layer", "fade"])?;
            let layer = options.get::<Option<Layer>>("layer")?.map(|it| it.0);
            let fade = options.number(
                "fade",
                FADE,
                if layer.is_some() { Playing::USUAL_FADE } else { 0.0 },
            )?;
            let stop = Cue::new(("stop", layer.unwrap_or(0), ""), move |world, id, _| {
                world.state.stop(id, layer, fade);
                Ok(())
            });
            cue(call, id, stop)
        })
        .get("clip", |world, id| Ok(world.clip(id, 1).map(String::from)))
        .get("clipTime", |world, id| Ok(world.state.clip_time(id, 1).unwrap_or(0.0)))
        .set("clipTime", |world, id, Finite(seconds)| {
            let seek = Cue::new(("clipTime", 1, ""), move |world, id, _| {
                world.state.set_clip_time(id, 1, seconds)
            });
            Ok(world.cue(id, seek, Location::default())?)
        })
        .method("getClip", |call, id| {
            let Layer(layer) = call.arg("layer")?;
            let time = call.world.state.clip_time(id, layer).unwrap_or(0.0);
            Ok((call.world.clip(id, layer).map(String::from), time))
        })
        .method("joint", joint)
        .method("socket", |call, id| {
            let joint = joint(call, id)?;
            super::refuse_dying(call.world, joint)?;
            Ok(call.world.state.socket(joint)?)
        })
        .method("release", |call, id| {
            let fade = call.arg::<Option<_>>("seconds")?.unwrap_or(Finite(0.0));
            Ok(call.world.state.release_joint(id, within(fade, FADE)?)?)
        });
    let parts = [
        &FLOPTLE_PART_ANIMATION,
        &FLOPTLE_PART_RETARGETING,
        &FLOPTLE_PART_IK,
        &FLOPTLE_PART_RAGDOLLS,
    ];
    parts.into_iter().filter_map(|gate| *black_box(gate)).fold(class, |class, add_to| add_to(class))
}

/// A table whose keys are names, in their order and not the table's.
fn by_name<'a>(table: Value<'a>, expected: &str) -> ScriptResult<Vec<(&'a str, Value<'a>)>> {
    let mut entries = Vec::new();
    for (key, value) in table.entries(expected)? {
        entries.push((
            key.read::<&str>()
                .map_err(|_| ScriptError::new(format_args!("expected {expected}")))?,
            value,
        ));
    }
    entries.sort_unstable_by_key(|it| it.0);
    Ok(entries)
}
