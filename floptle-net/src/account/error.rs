//! What can go wrong with an account.

use crate::HttpError;

/// Why signing in or a request has failed. Each displays as a sentence, and holds no token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccountError {
    /// A setting of the [`Provider`](crate::Provider) or the callback page cannot be used.
    #[error("the sign-in setting `{setting}` is not valid: {why}")]
    BadSetting {
        /// Its name.
        setting: &'static str,
        /// What is wrong with it.
        why: &'static str,
    },
    /// The call needs a player who is signed in.
    #[error("the player is not signed in")]
    NotSignedIn,
    /// `sign_in` was called for a player who is.
    #[error("the player is already signed in")]
    AlreadySignedIn,
    /// A request leads outside the API, whose address this is.
    #[error("the player's token goes only to addresses under {0}")]
    OutsideApi(String),
    /// The provider or the player said no, with this OAuth error code.
    #[error("the sign-in provider refused ({0})")]
    Refused(String),
    /// The provider could not serve the request, and answered with this status.
    #[error("the sign-in provider is not working at the moment (status {0})")]
    Unavailable(u16),
    /// The provider's answer breaks the standard.
    #[error("the sign-in provider's answer cannot be used: {0}")]
    BadAnswer(&'static str),
    /// The token has run out, and the provider gave nothing to renew it with.
    #[error("the sign-in has expired; sign in again")]
    Expired,
    /// The player closed the window, or never came back from the provider.
    #[error("signing in was not finished")]
    Abandoned,
    /// The browser would not open a pop-up.
    #[error("the browser blocked the sign-in window; sign in from a click or a key press")]
    PopUpBlocked,
    /// The page is in a frame or on a shared origin, and has no callback address.
    #[error(
        "a game in a frame or on a shared origin signs in through a pop-up, which needs a callback address"
    )]
    NeedsCallback,
    /// The platform could not play its part.
    #[error("signing in could not start: {0}")]
    Platform(String),
    /// A request has failed.
    #[error(transparent)]
    Http(#[from] HttpError),
}
