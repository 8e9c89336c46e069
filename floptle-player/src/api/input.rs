use floptle_luau::{FromScript, ScriptResult, Value};

use super::Library;
use crate::Key;

impl FromScript<'_> for Key {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Ok(value.read::<&str>()?.parse()?)
    }
}

pub(super) fn library() -> Library {
    Library::new("input")
        .function("down", |call| call.arg("key").map(|key| call.world.input.keys.is_down(key)))
        .function("pressed", |call| {
            call.arg("key").map(|key| call.world.input.keys.was_pressed(key))
        })
        .function("released", |call| {
            call.arg("key").map(|key| call.world.input.keys.was_released(key))
        })
}
