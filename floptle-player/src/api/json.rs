//! `json`, and the other globals that are the same in a job.

use std::hint::black_box;

use floptle_luau::mlua::Table;
use floptle_luau::{Host, Noted, ScriptError, SetupError};

use super::Library;
use super::options::OptionsExt;
use crate::chunks::{self, chunk};
use crate::json;
use crate::world::World;

static FLOPTLE_PART_JSON: Option<fn() -> Library> = Some(|| {
    Library::new("json")
        .function("encode", |call| {
            let value = json::from_data(&call.arg::<Noted>("value")?.0)?;
            let is_pretty = call.options(&["pretty"])?.or("pretty", false)?;
            Ok(if is_pretty { format!("{value:#}") } else { value.to_string() })
        })
        .function("decode", |call| {
            let text = call.arg::<&str>("text")?.trim_start_matches('\u{feff}');
            serde_json::from_str(text).map(|it| json::to_data(&it)).map_err(ScriptError::new)
        })
});

type Install = fn(&mut Host<World>) -> Result<(), SetupError>;

static FLOPTLE_PART_RANDOM: Option<Install> =
    Some(|host| host.set_global("random", chunks::run::<Table>(host, chunk!("random"), ())?));

pub(super) fn library() -> Option<Library> {
    black_box(&FLOPTLE_PART_JSON).map(|library| library())
}

pub(super) fn add_random(host: &mut Host<World>) -> Result<(), SetupError> {
    black_box(&FLOPTLE_PART_RANDOM).map_or(Ok(()), |install| install(host))
}
