use floptle_luau::{Data, Location, ScriptError, ScriptResult};
use floptle_sim::timers::ScriptValue;

use super::app::lacking;
use super::{Call, Library};
use crate::Request;
use crate::save::{MAX_KEY, Saves};

pub(super) fn library() -> Library {
    Library::new("save")
        .function("get", |call| key(call).map(|key| call.world.saves.get(key)))
        .function("set", |call| {
            let (key, value): (_, Data) = (key(call)?, call.arg("value")?);
            let outcome = call.world.saves.set(key, &value);
            Ok(answer(call, outcome))
        })
        .function("clear", |call| {
            let outcome = call.world.saves.clear();
            Ok(answer(call, outcome))
        })
        .function("export", |call| transfer(call, Saves::export))
        .function("import", |call| transfer(call, Saves::import))
}

type Dialog = fn(&mut Saves, Option<ScriptValue>, Location) -> Result<Request, &'static str>;

fn transfer(call: &mut Call, dialog: Dialog) -> ScriptResult<(bool, Option<&'static str>)> {
    let (callback, asked_at) = (call.arg("callback")?, call.location());
    let callback = call.world.keep_any(callback)?;
    let outcome = dialog(&mut call.world.saves, callback, asked_at).map(|it| call.world.ask(it));
    Ok((outcome.is_ok(), outcome.err()))
}

fn key<'a>(call: &mut Call<'a>) -> ScriptResult<&'a str> {
    let key = Some(call.arg::<&str>("key")?).filter(|key| (1..=MAX_KEY).contains(&key.len()));
    key.ok_or_else(|| ScriptError::new(format_args!("a key must be 1 to {MAX_KEY} bytes long")))
}

pub(super) fn answer(call: &mut Call, outcome: Result<(), String>) -> (bool, Option<String>) {
    match outcome {
        Ok(()) => (true, None),
        Err(cause) => lacking(
            call,
            &format!("this was not saved, and holds only until the game ends: {cause}"),
        ),
    }
}
