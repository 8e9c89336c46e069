//! What the network tells a game. Replays store it by name, and it holds no token.

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_luau::Data;
use floptle_net::{AccountStatus, Departure, Event, Response};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum News {
    Entered(Entry),
    Player(u32, Change),
    Message(u32, Bytes),
    /// Whether this player's link is up.
    Linked(bool),
    Ended(String),
    /// In milliseconds.
    RoundTrip(u32),
    /// The weight of the reliable messages that the lobby has yet to take.
    Backlog(u32),
    Account(Standing, Option<String>),
    Answer(u32, Result<Answer, String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) code: String,
    pub(super) me: u32,
    pub(super) players: Vec<u32>,
    pub(super) direct: Option<String>,
    /// The weight that the relay takes in a second. Older replays leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) rate: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    Joined,
    Away,
    Back,
    Left,
    Kicked,
    Dropped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Standing {
    #[default]
    SignedOut,
    SigningIn,
    SignedIn,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Bytes,
    /// The body as UTF-8, where it came in another charset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    converted: Option<String>,
    location: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bytes(pub(super) Vec<u8>);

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

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Self).map_err(serde::de::Error::custom)
    }
}
