use floptle_luau::{Noted, ScriptError};

use super::Library;
use super::app::lacking;
use crate::{Request, json};

const MOST_WAITING: usize = 10_000;

pub(super) fn library() -> Library {
    Library::new("page")
        .function("expose", |call| {
            let (name, exposed): (String, _) = (call.arg("name")?, call.arg("body")?);
            call.world.remember(name.as_bytes());
            match call.world.keep_any(exposed)? {
                Some(body) => call.world.page.exposed.insert(name, body),
                None => call.world.page.exposed.remove(&name),
            };
            Ok(())
        })
        .function("call", |call| {
            let (name, Noted(value)): (String, _) = (call.arg("name")?, call.arg("value")?);
            let (json, callback) = (json::from_data(&value)?.to_string(), call.arg("callback")?);
            if !call.world.app.is_web {
                return Ok(lacking(call, "there is no page on the desktop; ask app.isWeb() first"));
            }
            let (callback, asked_at) = (call.world.keep_any(callback)?, call.location());
            let page = &mut call.world.page;
            if page.waiting.len() == MOST_WAITING {
                return Err(ScriptError::new("10,000 calls are waiting for the page to answer"));
            }
            page.made += 1;
            page.waiting.insert(page.made, (callback, asked_at));
            call.world.app.requests.push(Request::CallPage { id: page.made, name, json });
            Ok((true, None))
        })
}
