//! Signing in from a page.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use js_sys::Object;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Window};

use crate::account::private_url;
use crate::url::Url;
use crate::{AccountError, Attempt, Browser, Secret};

/// The key in `sessionStorage`, which belongs to one tab, of the attempt that is under way.
const KEY: &str = "floptle-net:sign-in";

type Visit = Result<(Attempt, Secret), AccountError>;
type Listener = Closure<dyn Fn(MessageEvent)>;

/// Sends the player to the provider.
///
/// A page of its own goes there itself and is loaded afresh on the way back, at its address with no
/// query. Providers refuse to be framed, so a page in a frame opens a pop-up, which comes back to a
/// [`callback_page`](crate::callback_page). So does a page on a [shared origin](Self::sharing).
pub struct PageBrowser {
    window: Window,
    callback: Option<Url>,
    uses_pop_up: bool,
    visit: Rc<Cell<Option<Visit>>>,
    pop_up: Option<Window>,
    listener: Option<(&'static str, Listener)>,
}

impl PageBrowser {
    /// `callback` is the address of the callback page, for use in a frame. If this page has just
    /// come back from the provider, the answer is taken out of its address.
    ///
    /// # Errors
    /// `callback` is not valid or not encrypted, or this is not a page.
    pub fn new(callback: Option<&str>) -> Result<Self, AccountError> {
        let window = web_sys::window().ok_or_else(|| failure("there is no window"))?;
        let callback = callback.map(|url| private_url("callback", url)).transpose()?;
        let visit = Rc::new(Cell::new(take_answer(&window).map(Ok)));
        let uses_pop_up = Self::is_framed();
        Ok(Self { window, callback, uses_pop_up, visit, pop_up: None, listener: None })
    }

    /// The same, but on any of these origins it opens a pop-up even outside a frame, since other
    /// people's pages there could read an answer that came back to it. The callback's own origin
    /// does not count.
    #[must_use]
    pub fn sharing(mut self, game_origins: &[&str]) -> Self {
        let here = self.window.location().origin().unwrap_or_default();
        let is_here = |text: &&str| Url::parse_http(text).is_ok_and(|url| url.origin() == here);
        let is_own = self.callback.as_ref().is_some_and(|url| url.origin() == here);
        self.uses_pop_up |= !is_own && game_origins.iter().any(is_here);
        self
    }

    /// Whether the page is in a frame.
    pub fn is_framed() -> bool {
        let is_top =
            |own: Window| own.top().ok().flatten().is_some_and(|top| Object::is(&top, &own));
        !web_sys::window().is_some_and(is_top)
    }

    fn redirect(&mut self, url: &str, attempt: &Attempt) -> Option<()> {
        let location = self.window.location();
        let Attempt { state, verifier, redirect_uri } = attempt;
        let kept =
            format!("{state}\n{}\n{redirect_uri}\n{}", verifier.expose(), location.href().ok()?);
        self.window.session_storage().ok()??.set_item(KEY, &kept).ok()?;
        // The Back button can bring this very page back to life.
        self.listen("pageshow", |event| {
            let is_revived = js_sys::Reflect::get(&event, &"persisted".into()).ok()?.is_truthy();
            is_revived.then_some(Err(AccountError::Abandoned))
        });
        location.assign(url).ok()
    }

    fn open_pop_up(&mut self, url: &str, attempt: Attempt) -> Result<(), AccountError> {
        let origin = self.callback.as_ref().ok_or(AccountError::NeedsCallback)?.origin();
        let features = "popup,width=480,height=680";
        let pop_up = self.window.open_with_url_and_target_and_features(url, "_blank", features);
        let pop_up = pop_up.ok().flatten().ok_or(AccountError::PopUpBlocked)?;
        self.pop_up = Some(pop_up.clone());
        self.listen("message", move |event| {
            let is_ours = event.origin() == origin && Object::is(&*event.source()?, &pop_up);
            let query =
                event.data().as_string().filter(|it| is_ours && attempt.is_answered_by(it))?;
            Some(Ok((attempt.clone(), Secret::new(query))))
        });
        Ok(())
    }

    fn listen(
        &mut self,
        name: &'static str,
        judge: impl Fn(MessageEvent) -> Option<Visit> + 'static,
    ) {
        let visit = Rc::clone(&self.visit);
        let listener =
            Closure::<dyn Fn(_)>::new(move |event| visit.set(visit.take().or(judge(event))));
        drop(self.window.add_event_listener_with_callback(name, listener.as_ref().unchecked_ref()));
        self.listener = Some((name, listener));
    }
}

/// The attempt that this tab left with, if the page's address answers it.
fn take_answer(window: &Window) -> Option<(Attempt, Secret)> {
    let storage = window.session_storage().ok()??;
    let kept = storage.get_item(KEY).ok()??;
    storage.remove_item(KEY).ok()?;
    let mut lines = kept.split('\n');
    let attempt = Attempt {
        state: lines.next()?.to_owned(),
        verifier: Secret::new(lines.next()?),
        redirect_uri: lines.next()?.to_owned(),
    };
    let query = window.location().search().ok().filter(|query| attempt.is_answered_by(query))?;
    // The address that the player left from, with no code for the history or a shared link to keep.
    drop(window.history().ok()?.replace_state_with_url(&JsValue::NULL, "", lines.next()));
    Some((attempt, Secret::new(query)))
}

impl Browser for PageBrowser {
    fn random(&mut self) -> Result<[u8; 32], AccountError> {
        let mut bytes = [0; 32];
        let filled =
            self.window.crypto().and_then(|it| it.get_random_values_with_u8_array(&mut bytes));
        filled.map(|_| bytes).map_err(|_| failure("there are no random bytes"))
    }

    fn prepare(&mut self) -> Result<String, AccountError> {
        if self.uses_pop_up {
            return self.callback.as_ref().map(Url::to_string).ok_or(AccountError::NeedsCallback);
        }
        let location = self.window.location();
        let (origin, path) = (location.origin(), location.pathname());
        let here = origin.unwrap_or_default() + &path.unwrap_or_default();
        if here.starts_with("http") {
            Ok(here)
        } else {
            Err(failure("the page was opened from a file"))
        }
    }

    fn open(&mut self, url: &str, attempt: Attempt) -> Result<(), AccountError> {
        self.cancel();
        if self.uses_pop_up {
            return self.open_pop_up(url, attempt);
        }
        self.redirect(url, &attempt)
            .ok_or_else(|| failure("the browser allows this page no storage"))
    }

    fn poll(&mut self) -> Option<Visit> {
        // The callback page never closes itself, so this cannot overtake its message.
        let is_closed = || self.pop_up.as_ref().is_some_and(|it| it.closed().unwrap_or(true));
        let visit =
            self.visit.take().or_else(|| is_closed().then_some(Err(AccountError::Abandoned)))?;
        self.cancel();
        Some(visit)
    }

    fn cancel(&mut self) {
        self.visit.take();
        if let Some(pop_up) = self.pop_up.take() {
            drop(pop_up.close());
        }
        if let Some((name, listener)) = self.listener.take() {
            let listener = listener.as_ref().unchecked_ref();
            drop(self.window.remove_event_listener_with_callback(name, listener));
        }
    }
}

fn failure(why: &str) -> AccountError {
    AccountError::Platform(why.to_owned())
}

impl Drop for PageBrowser {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl fmt::Debug for PageBrowser {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("PageBrowser").finish_non_exhaustive()
    }
}
