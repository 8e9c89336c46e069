//! Calls between scripts and the page around the game. Both ways, a call takes effect at the start
//! of a tick, so that a replay can repeat it.

use std::collections::BTreeMap;

use floptle_luau::mlua::{Function, Nil};
use floptle_luau::{Data, Fault, FaultKind, Host, Location, Noted, ScriptResult, SetupError};
use floptle_sim::timers::ScriptValue;

use crate::api::Call;
use crate::scripts::call_kept;
use crate::world::World;
use crate::{Event, Request, json};

#[derive(Clone, Default)]
pub(crate) struct PageCalls {
    pub(crate) exposed: BTreeMap<String, ScriptValue>,
    /// Each call of the page that has not been answered, with its callback and where it was made.
    pub(crate) waiting: BTreeMap<u32, (Option<ScriptValue>, Location)>,
    pub(crate) made: u32,
    /// What an exposed function has just returned.
    result: Option<String>,
}

impl PageCalls {
    pub(crate) fn is_listening(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(crate) fn name_values(&self, named: &mut Vec<ScriptValue>) {
        named.extend(
            self.exposed.values().copied().chain(self.waiting.values().filter_map(|it| it.0)),
        );
    }
}

/// Makes the function that runs an exposed one, and keeps what that returns.
pub(crate) fn runner(host: &mut Host<World>) -> Result<Function, SetupError> {
    passing_result(host, |call| {
        call.world.page.result = Some(json::from_data(&call.arg::<Noted>("value")?.0)?.to_string());
        Ok(())
    })
}

/// Makes a function that calls its first argument with its second, and `keep` with the result.
pub(crate) fn passing_result(
    host: &mut Host<World>,
    keep: impl Fn(&mut Call) -> ScriptResult<()> + 'static,
) -> Result<Function, SetupError> {
    const KEEP: &str = "result";
    host.add_function(KEEP, keep)?;
    let maker = host.lua().load(crate::chunks::PAGE);
    let run = maker.set_name("=page").call(host.lua().globals().get::<Function>(KEEP)?)?;
    host.set_global(KEEP, Nil).map(|()| run)
}

pub(crate) fn deliver(host: &mut Host<World>, event: &Event) {
    match event {
        Event::PageCall { id, name, json } => {
            let world = host.world();
            let body = world.page.exposed.get(name).and_then(|&body| world.kept::<Function>(body));
            let result = match world.tools.luau.get().map(|it| it.run_exposed.clone()).zip(body) {
                Some((run, body)) => {
                    host.call_function(&run, (body, json::parse(json)));
                    host.world_mut()
                        .page
                        .result
                        .take()
                        .ok_or_else(|| format!("`{name}` failed; its error is in the log"))
                }
                None => Err(format!("no script has exposed a function `{name}`")),
            };
            host.world_mut().app.requests.push(Request::AnswerPage { id: *id, result });
        }
        Event::PageAnswer { id, result } => {
            match (host.world_mut().page.waiting.remove(id), result) {
                (Some((Some(callback), _)), Ok(json)) => {
                    call_kept(host, callback, json::parse(json));
                }
                (Some((Some(callback), _)), Err(why)) => {
                    call_kept(host, callback, (Data::Nil, why.as_str()));
                }
                (Some((None, asked_at)), Err(why)) => {
                    host.report(Fault::new(FaultKind::Warning, asked_at, why))
                }
                _ => {}
            }
        }
        _ => {}
    }
}
