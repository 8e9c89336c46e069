//! Turns what floptle-net reports into news, and news into what scripts are given.

use floptle_luau::Data;
use floptle_net::{AccountStatus, Departure, Event, Response};

use crate::online::news::{Answer, Bytes, Change, Entry, News, Standing};

impl News {
    pub(super) fn of_lobby(event: Event, rate: Option<u32>) -> Option<Self> {
        Some(match event {
            Event::Entered { code, me, players, direct } => Self::Entered(Entry {
                code: code.as_str().into(),
                me: me.get(),
                players: players.iter().map(|player| player.get()).collect(),
                direct,
                rate,
            }),
            Event::Joined(player) => Self::Player(player.get(), Change::Joined),
            Event::Away(player) => Self::Player(player.get(), Change::Away),
            Event::Back(player) => Self::Player(player.get(), Change::Back),
            Event::Left(player, how) => Self::Player(
                player.get(),
                match how {
                    Departure::Left => Change::Left,
                    Departure::Kicked => Change::Kicked,
                    Departure::Dropped => Change::Dropped,
                },
            ),
            Event::Message { from, bytes, .. } => Self::Message(from.get(), Bytes(bytes)),
            Event::Reconnecting => Self::Linked(false),
            Event::Reconnected => Self::Linked(true),
            Event::Ended(why) => Self::Ended(why.to_string()),
            Event::Locked(_) => return None,
        })
    }

    pub(super) fn answer(id: u32, outcome: Result<Response, impl ToString>) -> Self {
        let plain = |response: Response| {
            let converted = response.text().filter(|text| text.as_bytes() != response.body);
            let Response { status, headers, body, location } = response;
            Answer { status, headers, body: Bytes(body), converted, location }
        };
        Self::Answer(id, outcome.map(plain).map_err(|error| error.to_string()))
    }

    pub(super) fn is_of_lobby(&self) -> bool {
        !matches!(self, Self::Account(..) | Self::Answer(..))
    }
}

impl Change {
    pub(super) fn name(self) -> &'static str {
        ["joined", "away", "back", "left", "kicked", "dropped"][self as usize]
    }
}

impl Standing {
    pub(crate) fn name(self) -> &'static str {
        ["signedOut", "signingIn", "signedIn"][self as usize]
    }
}

impl From<AccountStatus> for Standing {
    fn from(status: AccountStatus) -> Self {
        match status {
            AccountStatus::SignedOut => Self::SignedOut,
            AccountStatus::SigningIn => Self::SigningIn,
            AccountStatus::SignedIn => Self::SignedIn,
        }
    }
}

/// What a request's callback is given.
pub(super) fn response_table(outcome: Result<Answer, String>) -> Data {
    let (Answer { status, headers, body, converted, location }, error) = match outcome {
        Ok(answer) => (answer, None),
        Err(why) => (Answer::default(), Some(why)),
    };
    let text = |text: Option<String>| text.map_or(Data::Nil, |text| Data::Text(text.into()));
    let as_utf8 = str::from_utf8(&body.0).ok();
    // Servers often give JSON in UTF-8 their default charset.
    let parse =
        |text: Option<&str>| crate::json::parse(text.unwrap_or("").trim_start_matches('\u{feff}'));
    let json = match parse(as_utf8) {
        Data::Nil => parse(converted.as_deref()),
        json => json,
    };
    let converted = converted.or_else(|| as_utf8.map(String::from));
    Data::record([
        ("ok", Data::Bool((200..300).contains(&status))),
        ("status", Data::Number(status.into())),
        (
            "headers",
            Data::record(headers.iter().map(|(name, value)| (&name[..], value[..].into()))),
        ),
        ("body", Data::Text(body.0)),
        ("text", text(converted)),
        ("json", json),
        ("location", text(location)),
        ("error", text(error)),
    ])
}
