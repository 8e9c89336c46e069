//! Calls between scripts and the page around the game. Both ways, a call takes effect at the start
//! of a tick, so that a replay can repeat it.

use std::collections::BTreeMap;

use floptle_luau::mlua::{Function, Nil};
use floptle_luau::{Data, Fault, FaultKind, Host, Location, Noted, SetupError};

use crate::world::World;
use crate::{Event, Request, json};

#[derive(Default)]
pub(crate) struct PageCalls {
    pub(crate) exposed: BTreeMap<String, Function>,
    /// Each call of the page that has not been answered, with its callback and where it was made.
    pub(crate) waiting: BTreeMap<u32, (Option<Function>, Location)>,
    pub(crate) made: u32,
    /// Runs an exposed function, and puts what that returns in `result`.
    run: Option<Function>,
    result: Option<String>,
}

impl PageCalls {
    pub(crate) fn is_listening(&self) -> bool {
        !self.waiting.is_empty()
    }
}

pub(crate) fn install(host: &mut Host<World>) -> Result<(), SetupError> {
    const KEEP: &str = "result";
    host.add_function(KEEP, |call| {
        call.world.page.result = Some(json::from_data(&call.arg::<Noted>("value")?.0)?.to_string());
        Ok(())
    })?;
    let maker =
        host.lua().load("local keep = ... return function(body, value) keep((body(value))) end");
    let run = maker.set_name("=page").call(host.lua().globals().get::<Function>(KEEP)?)?;
    host.world_mut().page.run = Some(run);
    host.set_global(KEEP, Nil)
}

pub(crate) fn deliver(host: &mut Host<World>, event: &Event) {
    match event {
        Event::PageCall { id, name, json } => {
            let page = &host.world().page;
            let result = match page.run.clone().zip(page.exposed.get(name).cloned()) {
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
                    host.call_function(&callback, json::parse(json));
                }
                (Some((Some(callback), _)), Err(why)) => {
                    host.call_function(&callback, (Data::Nil, why.as_str()));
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
