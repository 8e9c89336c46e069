//! What can go wrong with a lobby.

use crate::{Channel, Reason};

/// Why a call was refused, or a stay in a lobby ended. Each displays as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not an address of a form that can be used here.
    #[error("`{address}` is not a relay's address: {why}")]
    BadAddress {
        /// The start of the text.
        address: String,
        /// What is wrong with it.
        why: &'static str,
    },
    /// The text cannot be a lobby's code.
    #[error("a lobby's code is six letters and digits")]
    BadCode,
    /// A lobby was asked for with no room, or with more than the protocol allows.
    #[error("a lobby holds from 1 to 64 players")]
    BadSize,
    /// A region list could not be read.
    #[error("the region list is not valid: {0}")]
    BadRegionList(String),
    /// A `cloud://` address names a region that is not listed.
    #[error("there is no region `{region}`; the list has {known}")]
    UnknownRegion {
        /// The name that was asked for.
        region: String,
        /// The names that are listed, or `none`.
        known: String,
    },
    /// A page asked for a region, or a lobby in one, that has no WebSocket address.
    #[error("the region `{0}` takes no browser players yet")]
    NoBrowserLeg(String),
    /// The relay gave a code that its region's list would send to another relay.
    #[error("the relay at {0} was not started with the code prefix that the region list gives it")]
    WrongPrefix(String),
    /// A page was given a `quic://` address.
    #[error("a page cannot use QUIC; give it the relay's wss:// address")]
    QuicInPage,
    /// A page served over HTTPS was given a `ws://` address.
    #[error("a page served over https cannot use a ws:// address; wss:// is needed")]
    MixedContent,
    /// A page was given an address with a fingerprint.
    #[error("a page cannot pin a fingerprint; the relay needs a certificate that browsers trust")]
    PinInPage,
    /// A `listen://` address was used where no port can be opened, as in a page.
    #[error("only a desktop game can host directly; host through a relay")]
    CannotListenHere,
    /// The port for direct hosting could not be opened.
    #[error("could not listen on {address}: {why}")]
    Listen {
        /// The address and port.
        address: String,
        /// What the system said.
        why: String,
    },
    /// No relay answered, or it could not be trusted.
    #[error("could not reach the relay at {address}: {why}")]
    Unreachable {
        /// The address that was tried last.
        address: String,
        /// What happened.
        why: String,
    },
    /// The link was cut. From a [`Lobby`](crate::Lobby), it also could not be made again in time.
    #[error("the connection to the relay was lost")]
    Disconnected,
    /// The other end does not speak the protocol.
    #[error("the server sent something that is not a relay's answer")]
    Garbled,
    /// The relay refused the player, or ended their stay.
    #[error(transparent)]
    Relay(#[from] Reason),
    /// `host` or `join` was called during another stay.
    #[error("this player is already in a lobby; leave it first")]
    AlreadyInLobby,
    /// The call needs a lobby, and none has been entered.
    #[error("this player is not in a lobby")]
    NotInLobby,
    /// A guest tried to kick or lock.
    #[error("only the lobby's host can do that")]
    NotHost,
    /// The host tried to kick itself.
    #[error("the host cannot be kicked; leave the lobby instead")]
    KickHost,
    /// A message is longer than [`Channel::limit`].
    #[error(
        "the message is {size} bytes, and the limit on the {channel} channel is {}",
        .channel.limit()
    )]
    TooLarge {
        /// The message's length.
        size: usize,
        /// The channel that it was for.
        channel: Channel,
    },
    /// Reliable messages are being sent faster than the link or the relay takes them.
    #[error("too many reliable messages are waiting to be sent; send fewer, or try again later")]
    Backlogged,
    /// An unreliable message was not sent, because the relay's rate is used up.
    #[error(
        "the unreliable message was dropped, as messages are over the relay's rate; send fewer"
    )]
    OverRate,
    /// An unreliable message was not sent, because the link is being made again.
    #[error("the unreliable message was dropped, as the link to the relay is down")]
    LinkDown,
}

/// The start of a user's text, short enough to quote in an error.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().filter(|character| !character.is_control()).take(100).collect()
}
