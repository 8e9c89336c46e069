//! Look-at, IK, feet and springs.

use std::f64::consts::PI;
use std::rc::Rc;

use floptle_luau::{FromScript, Options, ScriptError, ScriptResult, Value};
use floptle_render::{Aim, Springiness};
use floptle_sim::Playing;
use floptle_sim::animation::{Influence, Target};
use glam::DVec3;

use super::{FADE, cue};
use crate::api::options::{OptionsExt, POSITIVE, SHARE};
use crate::api::{Call, Class};
use crate::world::{Cue, NodeId};

/// A point or a node. Nil and false are neither.
struct AnyTarget(Option<Target>);

impl FromScript<'_> for AnyTarget {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        if value.is_nil() || value.read() == Ok(false) {
            return Ok(Self(None));
        }
        let target = match &value.type_name()[..] {
            "Node" => Target::Node(value.read()?),
            _ => Target::Point(
                value.read().map_err(|_| value.mismatch("a finite vector, a node or nil"))?,
            ),
        };
        Ok(Self(Some(target)))
    }
}

fn influence(options: &Options, smoothing: f64) -> ScriptResult<Influence> {
    Ok(Influence {
        weight: options.number("weight", SHARE, 1.0)?,
        fade: options.number("fade", FADE, Playing::USUAL_FADE)?,
        smoothing: options.number("smoothing", FADE, smoothing)?,
    })
}

/// The next argument as options, which are none for `true`, and whether it is anything but `false`.
pub(super) fn switch<'a>(call: &mut Call<'a>, keys: &[&str]) -> ScriptResult<(Options<'a>, bool)> {
    let value: Value = call.arg("options")?;
    match value.read::<bool>() {
        Ok(is_on) => Ok((call.options(keys)?, is_on)),
        Err(_) => Ok((value.options(keys)?, true)),
    }
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("aimJoint", aim_joint)
        .method("reachJoint", reach_joint)
        .method("springJoint", spring_joint)
        .method("plantFeet", plant_feet)
}

fn aim_joint(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (joint, AnyTarget(target)): (&str, _) = (call.arg("joint")?, call.arg("target")?);
    let options = call.options(&["weight", "fade", "smoothing", "limit", "chain", "forward"])?;
    let (usual, influence) = (Aim::default(), influence(&options, 0.1)?);
    let forward = options.or::<DVec3>("forward", usual.forward)?.try_normalize();
    let aim = Aim {
        forward: forward.ok_or_else(|| ScriptError::new("`forward` is zero"))?,
        limit: options.number("limit", 0.0..=2.0 * PI, usual.limit)?,
        chain: options.number("chain", 1.0..=16.0, 1.0)? as usize,
    };
    let own: Rc<str> = joint.into();
    let aim = Cue::new(("aimJoint", 0, joint), move |world, id, _| {
        world.state.aim_joint(id, &own, target, aim, influence)
    });
    cue(call, id, aim)
}

fn reach_joint(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (joint, AnyTarget(target)): (&str, _) = (call.arg("joint")?, call.arg("target")?);
    let options = call.options(&["weight", "fade", "smoothing", "pole"])?;
    let (AnyTarget(pole), influence, own) =
        (options.get("pole")?, influence(&options, 0.0)?, Rc::<str>::from(joint));
    let reach = Cue::new(("reachJoint", 0, joint), move |world, id, _| {
        world.state.reach_joint(id, &own, [target, pole], influence)
    });
    cue(call, id, reach)
}

fn spring_joint(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let joint: &str = call.arg("joint")?;
    let (options, is_on) =
        switch(call, &["stiffness", "damping", "gravity", "limit", "weight", "fade"])?;
    let usual = Springiness::default();
    let how = Springiness {
        stiffness: options.number("stiffness", POSITIVE, usual.stiffness)?,
        damping: options.number("damping", 0.0..=10.0, usual.damping)?,
        gravity: options.or("gravity", usual.gravity)?,
        limit: options.number("limit", 0.0..=2.0 * PI, usual.limit)?,
    };
    let (influence, own) = (influence(&options, 0.0)?, Rc::<str>::from(joint));
    let spring = Cue::new(("springJoint", 0, joint), move |world, id, _| {
        world.state.spring_joint(id, &own, is_on.then_some(how), influence)
    });
    cue(call, id, spring)
}

fn plant_feet(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (options, is_on) = switch(call, &["feet", "reach", "weight", "fade"])?;
    let (feet, reach) =
        (options.or::<Vec<String>>("feet", Vec::new())?, options.maybe_number("reach", POSITIVE)?);
    if feet.len() > 64 {
        return Err(ScriptError::new("a model has at most 64 feet"));
    }
    let influence = influence(&options, 0.0)?;
    let plant = Cue::new(("plantFeet", 0, ""), move |world, id, _| {
        world.state.plant_feet(id, is_on.then_some(&feet), reach, influence)
    });
    cue(call, id, plant)
}
