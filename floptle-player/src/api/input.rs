use floptle_luau::{Data, ScriptError, ScriptResult};
use glam::DVec3;

use super::arguments::within;
use super::{Call, Library};
use crate::input::{Control, Reading};
use crate::{MAX_PADS, Request};
use floptle_sim::suggestion::choose;

const CURSORS: [&str; 9] =
    ["default", "pointer", "text", "crosshair", "move", "grab", "grabbing", "not-allowed", "none"];

/// Reads `N` names, then the number of a pad if there is one.
fn read<const N: usize>(call: &mut Call) -> ScriptResult<[Reading; N]> {
    let mut names = [""; N];
    for name in &mut names {
        *name = call.arg("name")?;
    }
    let (pad, mut readings) = (pad(call)?.map(usize::from), [Reading::default(); N]);
    for (reading, name) in readings.iter_mut().zip(names) {
        *reading = call.world.input.read(name, pad).map_err(ScriptError::new)?;
    }
    Ok(readings)
}

/// Scripts count pads from 1.
fn pad(call: &mut Call) -> ScriptResult<Option<u8>> {
    let number = call.arg::<Option<_>>("pad")?.map(|number| within(number, 1.0..=MAX_PADS as f64));
    Ok(number.transpose()?.map(|number| number as u8 - 1))
}

pub(super) fn library() -> Library {
    pointing(buttons(Library::new("input")))
}

fn buttons(library: Library) -> Library {
    library
        .function("down", |call| read(call).map(|[one]| one.is_down))
        .function("pressed", |call| read(call).map(|[one]| one.was_pressed))
        .function("released", |call| read(call).map(|[one]| one.was_released))
        .function("value", |call| read(call).map(|[one]| one.value))
        .function("axis", |call| read(call).map(|[less, more]| more.value - less.value))
        .function("direction", |call| {
            let [left, right, up, down] = read(call)?.map(|one| f64::from(one.value));
            Ok(DVec3::new(right - left, 0.0, down - up).clamp_length_max(1.0))
        })
        .function("bind", |call| {
            let (action, names): (&str, Vec<String>) = (call.arg("action")?, call.arg("controls")?);
            if Control::named(action).is_some() {
                return Err(ScriptError::new(format_args!(
                    "`{action}` is a key or a button; name the action otherwise"
                )));
            }
            let input = &mut call.world.input;
            let controls =
                names.iter().map(|name| Control::named(name).ok_or_else(|| input.unknown(name)));
            let controls = controls.collect::<Result<_, _>>().map_err(ScriptError::new)?;
            input.actions.insert(action.into(), controls);
            Ok(())
        })
        .function("text", |call| Ok(call.world.input.text.replace('\u{8}', "")))
        .function("pads", |call| {
            let connected =
                (1u32..).zip(&call.world.input.pads).filter(|(_, pad)| pad.is_connected);
            Ok(connected.map(|(number, _)| number).collect::<Vec<_>>())
        })
        .function("rumble", |call| {
            let strength = within(call.arg("strength")?, 0.0..=1.0)? as f32;
            let (seconds, pad) = (within(call.arg("seconds")?, 0.0..=5.0)? as f32, pad(call)?);
            call.world.ask(Request::Rumble { pad, strength, seconds });
            Ok(())
        })
}

fn pointing(library: Library) -> Library {
    library
        .function("mouse", |call| Ok(<(f32, f32)>::from(call.world.input.pointers.mouse.pos)))
        .function("mouseMotion", |call| Ok(<(f32, f32)>::from(call.world.input.motion)))
        .function("wheel", |call| Ok(call.world.input.wheel))
        .function("isTouch", |call| Ok(call.world.input.is_touch))
        .function("touches", |call| {
            Ok(Data::list(call.world.input.pointers.fingers.iter().map(|touch| {
                let numbers = [
                    ("id", touch.finger.unwrap_or(0).into()),
                    ("x", touch.pos.x.into()),
                    ("y", touch.pos.y.into()),
                ];
                let flags = [("pressed", touch.was_pressed), ("released", touch.was_released)];
                let numbers = numbers.map(|(name, number)| (name, Data::Number(number)));
                Data::record(
                    numbers.into_iter().chain(flags.map(|(name, flag)| (name, Data::Bool(flag)))),
                )
            })))
        })
        .function("isPointerLocked", |call| Ok(call.world.input.is_locked))
        .function("lockPointer", |call| {
            let is_wanted = call.arg("locked")?;
            // A lock that waits for a click has to be taken back too.
            let was_wanted = std::mem::replace(&mut call.world.app.wants_lock, is_wanted);
            if is_wanted != call.world.input.is_locked || is_wanted != was_wanted {
                call.world.ask(Request::LockPointer(is_wanted));
            }
            Ok(())
        })
        .function("setCursor", |call| {
            let shape = choose(call.arg("shape")?, "cursor", &CURSORS.map(|name| (name, name)));
            shape.map(|shape| call.world.app.cursor = shape).map_err(ScriptError::new)
        })
}
