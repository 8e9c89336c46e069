use floptle_luau::{Data, FromScript, ScriptError, ScriptResult, Value};
use floptle_net::{Channel, PlayerId, To};

use crate::api::options::OptionsExt;
use crate::api::{Call, Library};
use crate::online::net::{NetState, Post, Way};

const USUAL_SIZE: f64 = 8.0;

struct Player(PlayerId);

impl FromScript<'_> for Player {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let player = value.read().ok().and_then(PlayerId::new);
        player.map(Self).ok_or_else(|| value.mismatch("a player's number"))
    }
}

pub(super) fn library() -> Library {
    Library::new("net")
        .function("host", |call| {
            let options = call.options(&["size", "relay"])?;
            let size = options.number("size", 1.0..=64.0, USUAL_SIZE)? as usize;
            call.world.online.enter(options.get("relay")?, Way::Host { size });
            Ok(())
        })
        .function("join", |call| {
            let (code, options) = (call.arg("code")?, call.options(&["relay"])?);
            call.world.online.enter(options.get("relay")?, Way::Join { code });
            Ok(())
        })
        .function("leave", |call| {
            call.world.online.leave();
            Ok(())
        })
        .function("status", |call| {
            let stay = &call.world.online.stay;
            Ok((stay.status.name(), stay.ending.clone()))
        })
        .function("code", |call| Ok(call.world.online.stay.code.clone()))
        .function("address", |call| Ok(call.world.online.stay.direct.clone()))
        .function("me", |call| Ok(call.world.online.stay.me))
        .function("isHost", |call| Ok(call.world.online.stay.me == Some(PlayerId::HOST.get())))
        .function("players", |call| Ok(call.world.online.stay.players.clone()))
        .function("ping", |call| Ok(call.world.online.stay.round_trip))
        .function("send", |call| {
            let (value, options): (Data, _) =
                (call.arg("value")?, call.options(&["to", "reliable"])?);
            let to = options.get::<Option<Player>>("to")?.map_or(To::Others, |to| To::Player(to.0));
            let is_reliable = options.or("reliable", true)?;
            let channel = if is_reliable { Channel::Reliable } else { Channel::Unreliable };
            Ok(post(call, Post::Message(to, channel, NetState::pack(&value, channel)?)))
        })
        .function("kick", |call| {
            call.arg("player").map(|Player(guest)| post(call, Post::Kick(guest)))
        })
        .function("lock", |call| call.arg("locked").map(|locked| post(call, Post::Lock(locked))))
        .function("replicate", |call| {
            let (node, name): (_, Option<&str>) = (call.arg("node")?, call.arg("name")?);
            let owner =
                name.map(|_| call.arg("owner").map(|Player(owner)| owner.get())).transpose()?;
            call.world.replicate(node, name.zip(owner)).map_err(ScriptError::new)
        })
}

/// A lobby can end at any time, so its being over is no mistake of the script's.
fn post(call: &mut Call, post: Post) -> (bool, Option<String>) {
    let outcome = call.world.online.post(post);
    (outcome.is_ok(), outcome.err().map(|error| error.to_string()))
}
