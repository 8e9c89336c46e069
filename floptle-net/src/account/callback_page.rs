//! The page to which a sign-in pop-up comes back.

use super::{AccountError, private_url};

const PAGE: &str = include_str!("../../page/callback.html");

/// The name and the text of the script to serve beside a [`callback_page`]. It is a file of its own
/// because a strict `Content-Security-Policy` runs no script inside a page.
pub const CALLBACK_SCRIPT: (&str, &str) = ("sign-in.js", include_str!("../../page/callback.js"));

/// The HTML to serve, with [`CALLBACK_SCRIPT`], at the callback address of a game on a shared origin.
///
/// It asks the player whether to sign in to `game`. Only then does it hand the provider's answer to
/// the window that opened it, if that is on the page's own origin or one of `game_origins`. Serve
/// it from an origin that is yours alone: other pages there could read the answer from it.
///
/// # Errors
/// An origin is not valid, or is not encrypted.
pub fn callback_page(game: &str, game_origins: &[impl AsRef<str>]) -> Result<String, AccountError> {
    // An origin that has been parsed has no character that means anything in HTML.
    let origin = |text: &str| private_url("game_origins", text).map(|url| url.origin());
    let origins: Result<Vec<_>, _> = game_origins.iter().map(|it| origin(it.as_ref())).collect();
    let page = PAGE.replace("{{script}}", CALLBACK_SCRIPT.0);
    // The name goes in last, so that nothing in it is taken for a placeholder.
    let game = game.replace('&', "&amp;").replace('<', "&lt;");
    Ok(page.replace("{{origins}}", &origins?.join(" ")).replace("{{game}}", &game))
}
