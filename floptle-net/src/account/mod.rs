//! Signing in by OAuth 2's authorisation code flow with PKCE, and calling an API as that player.

mod browser;
mod callback_page;
mod error;
mod grant;
mod provider;

use std::fmt;
use std::time::Duration;

pub use browser::{Attempt, Browser};
pub use callback_page::{CALLBACK_SCRIPT, callback_page};
pub use error::AccountError;
use grant::Grant;
pub use grant::Secret;
pub use provider::Provider;
pub(crate) use provider::private_url;

use crate::http::MAX_AT_ONCE;
use crate::{Http, HttpError, Request, RequestId, Response};

/// A player's account with one [`Provider`]. Call [`poll`](Self::poll) every frame.
///
/// A token that is about to expire is renewed before the call that needs it, once however many
/// calls wait. Only the provider's refusal signs the player out.
pub struct Account {
    provider: Provider,
    http: Box<dyn Http>,
    browser: Box<dyn Browser>,
    grant: Option<Grant>,
    /// Whether the player has been sent to the provider, and has not come back.
    is_at_provider: bool,
    /// The request for tokens that is under way. With a grant, it is a renewal.
    exchange: Option<RequestId>,
    calls: Vec<Call>,
    last_call: RequestId,
    events: Vec<AccountEvent>,
    to_store: Option<Stored>,
}

struct Call {
    id: RequestId,
    request: Request,
    /// Its id with the HTTP client and the token that it bears, once it has gone.
    sent: Option<(RequestId, Secret)>,
    is_retry: bool,
    /// When it times out, from its first poll. A wait for a renewal counts too.
    deadline: Option<Duration>,
}

/// Something that has happened to an [`Account`]. It holds no token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AccountEvent {
    /// Signing in has succeeded.
    SignedIn,
    /// Signing in has failed.
    SignInFailed(AccountError),
    /// The provider no longer accepts this sign-in.
    SignedOut(AccountError),
    /// A [request](Account::request) has ended.
    Answered(RequestId, Result<Response, AccountError>),
}

/// Whether a player is signed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccountStatus {
    /// No.
    SignedOut,
    /// Not yet.
    SigningIn,
    /// Yes, as far as is known.
    SignedIn,
}

/// A change to what should be kept for the next run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    /// Keep this, where scripts cannot read it, and give it to [`Account::restore`].
    Keep(Secret),
    /// Delete what was kept.
    Forget,
}

impl Account {
    /// A player who is signed out. In a page that has just come back from the provider, the first
    /// polls finish signing in.
    ///
    /// # Errors
    /// One of the provider's addresses is not valid, or is not encrypted.
    pub fn new(
        provider: Provider,
        http: impl Http + 'static,
        browser: impl Browser + 'static,
    ) -> Result<Self, AccountError> {
        Ok(Self {
            provider: provider.checked()?,
            http: Box::new(http),
            browser: Box::new(browser),
            grant: None,
            is_at_provider: false,
            exchange: None,
            calls: Vec::new(),
            last_call: RequestId::default(),
            events: Vec::new(),
            to_store: None,
        })
    }

    /// Signs in with what an earlier run [stored](Self::take_stored), with no event and no request.
    /// Text that is damaged, or was stored for another provider or API, is ignored.
    ///
    /// If the player is signed in, this is what the next renewal uses. Runs that share a store
    /// should call it when that has changed, since a provider may accept each token only once.
    pub fn restore(&mut self, stored: &str) {
        let restored = Grant::restore(&self.provider, stored);
        match (self.status(), &mut self.grant, restored) {
            (AccountStatus::SignedOut, grant, restored) => *grant = restored,
            (_, Some(grant), Some(restored)) => grant.adopt(restored),
            _ => {}
        }
    }

    /// What to store, if that has changed. Look after each poll, and after signing out.
    pub fn take_stored(&mut self) -> Option<Stored> {
        self.to_store.take()
    }

    /// Whether the player is signed in.
    pub fn status(&self) -> AccountStatus {
        match self.grant {
            Some(_) => AccountStatus::SignedIn,
            None if self.is_at_provider || self.exchange.is_some() => AccountStatus::SigningIn,
            None => AccountStatus::SignedOut,
        }
    }

    /// Sends the player to the provider, in place of any try that is under way. It ends in
    /// [`AccountEvent::SignedIn`] or [`AccountEvent::SignInFailed`].
    ///
    /// # Errors
    /// The player is signed in, or no browser window could be opened.
    pub fn sign_in(&mut self) -> Result<(), AccountError> {
        if self.grant.is_some() {
            return Err(AccountError::AlreadySignedIn);
        }
        self.stop_asking();
        let attempt = Attempt::new(&mut *self.browser)?;
        self.browser.open(&self.provider.authorization(&attempt), attempt)?;
        self.is_at_provider = true;
        Ok(())
    }

    /// Forgets the tokens and has the provider revoke them, or gives up signing in. Requests that
    /// are under way fail.
    pub fn sign_out(&mut self) {
        let revocation =
            self.grant.as_ref().and_then(|it| self.provider.revocation(it.longest_lived()?));
        // The player is signed out here, whatever becomes of it.
        if let Some(Ok(id)) = revocation.map(|request| self.http.start(request)) {
            self.http.detach(id);
        }
        self.forget(&AccountError::NotSignedIn);
    }

    /// Starts a request that bears the player's token. Its `url` is a path below [`Provider::api`],
    /// or a whole address there. It ends in [`AccountEvent::Answered`].
    ///
    /// # Errors
    /// The player is not signed in, or the request is not valid or leads outside the API.
    pub fn request(&mut self, mut request: Request) -> Result<RequestId, AccountError> {
        request.url = self.provider.within_api(&request.url)?;
        let request = request.checked(self.calls.len())?;
        if self.grant.is_none() {
            return Err(AccountError::NotSignedIn);
        } else if self.calls.len() + 1 == MAX_AT_ONCE {
            // The client's last slot is for the renewal.
            return Err(HttpError::Busy.into());
        }
        let id = self.last_call.advance();
        self.calls.push(Call { id, request, sent: None, is_retry: false, deadline: None });
        Ok(id)
    }

    /// Does what is due, and gives what has happened. `now` is any clock that never goes back.
    pub fn poll(&mut self, now: Duration) -> Vec<AccountEvent> {
        if let Some(visit) = self.browser.poll() {
            self.come_back(visit);
        }
        while let Some((id, outcome)) = self.http.poll() {
            if self.exchange.take_if(|exchange| *exchange == id).is_some() {
                self.take_tokens(now, outcome);
            } else {
                self.take_answer(id, outcome);
            }
        }
        self.time_out_waiting(now);
        if self.exchange.is_none() && self.calls.iter().any(|call| call.sent.is_none()) {
            self.renew_or_send(now);
        }
        std::mem::take(&mut self.events)
    }

    fn time_out_waiting(&mut self, now: Duration) {
        self.calls.retain_mut(|call| {
            let deadline = *call.deadline.get_or_insert(now.saturating_add(call.request.timeout));
            let is_late = call.sent.is_none() && now > deadline;
            if is_late {
                self.events.push(AccountEvent::Answered(call.id, Err(HttpError::TimedOut.into())));
            }
            !is_late
        });
    }

    fn come_back(&mut self, visit: Result<(Attempt, Secret), AccountError>) {
        self.is_at_provider = false;
        let started = visit.and_then(|(attempt, query)| {
            Ok(self.http.start(self.provider.redemption(&attempt, query.expose())?)?)
        });
        match started {
            Ok(id) => {
                // A page may have restored an older sign-in before it got here.
                self.forget(&AccountError::NotSignedIn);
                self.exchange = Some(id);
            }
            Err(error) => self.events.push(AccountEvent::SignInFailed(error)),
        }
    }

    fn take_tokens(&mut self, now: Duration, outcome: Result<Response, HttpError>) {
        let fresh = outcome.map_err(Into::into).and_then(|response| Grant::read(now, &response));
        match (fresh, &mut self.grant) {
            (Ok(fresh), Some(grant)) => grant.renew(fresh),
            (Ok(fresh), None) => {
                self.grant = Some(fresh);
                self.events.push(AccountEvent::SignedIn);
            }
            (Err(error), None) => return self.events.push(AccountEvent::SignInFailed(error)),
            (Err(error @ AccountError::Refused(_)), Some(_)) => return self.lose_grant(error),
            // The old token may have some life left.
            (Err(error), Some(_)) => return self.send_waiting(now, &error),
        }
        self.to_store = self.grant.as_ref().map(|grant| grant.stored(&self.provider));
        self.send_waiting(now, &AccountError::BadAnswer("its token has already expired"));
    }

    fn take_answer(&mut self, id: RequestId, outcome: Result<Response, HttpError>) {
        let is_it = |call: &Call| call.sent.as_ref().is_some_and(|(sent, _)| *sent == id);
        let Some(index) = self.calls.iter().position(is_it) else { return };
        let call = &mut self.calls[index];
        // A token can die early, as when the machine has slept and the clock has not counted that.
        if !call.is_retry
            && outcome.as_ref().is_ok_and(|response| response.status == 401)
            && let Some(grant) = self.grant.as_mut().filter(|grant| grant.refresh_token().is_some())
            && let Some((_, token)) = call.sent.take()
        {
            grant.discard(&token);
            call.is_retry = true;
            return;
        }
        let id = self.calls.remove(index).id;
        self.events.push(AccountEvent::Answered(id, outcome.map_err(Into::into)));
    }

    fn renew_or_send(&mut self, now: Duration) {
        let Some(grant) = &self.grant else { return };
        match grant.refresh_token().filter(|_| grant.is_due(now)) {
            Some(token) => match self.http.start(self.provider.renewal(token)) {
                Ok(id) => self.exchange = Some(id),
                Err(error) => self.send_waiting(now, &error.into()),
            },
            None if grant.access_token(now).is_none() => self.lose_grant(AccountError::Expired),
            None => self.send_waiting(now, &AccountError::Expired),
        }
    }

    /// Sends the calls that wait, or fails them with `otherwise` if there is no token to bear.
    fn send_waiting(&mut self, now: Duration, otherwise: &AccountError) {
        let token = self.grant.as_ref().and_then(|grant| grant.access_token(now));
        self.calls.retain_mut(|call| {
            if call.sent.is_some() {
                return true;
            }
            let sent = token.ok_or_else(|| otherwise.clone()).and_then(|token| {
                let bearer = format!("Bearer {}", token.expose());
                let mut request = call.request.clone().with_header("Authorization", &bearer);
                request.timeout =
                    call.deadline.map_or(request.timeout, |at| at.saturating_sub(now));
                Ok((self.http.start(request)?, token.clone()))
            });
            match sent {
                Ok(sent) => call.sent = Some(sent),
                Err(error) => self.events.push(AccountEvent::Answered(call.id, Err(error))),
            }
            call.sent.is_some()
        });
    }

    fn lose_grant(&mut self, why: AccountError) {
        self.events.push(AccountEvent::SignedOut(why.clone()));
        self.forget(&why);
    }

    fn forget(&mut self, why: &AccountError) {
        self.stop_asking();
        self.grant = None;
        self.to_store = Some(Stored::Forget);
        for call in self.calls.drain(..) {
            if let Some((id, _)) = call.sent {
                self.http.cancel(id);
            }
            self.events.push(AccountEvent::Answered(call.id, Err(why.clone())));
        }
    }

    fn stop_asking(&mut self) {
        self.browser.cancel();
        self.is_at_provider = false;
        if let Some(id) = self.exchange.take() {
            self.http.cancel(id);
        }
    }
}

impl fmt::Debug for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Account").field("status", &self.status()).finish_non_exhaustive()
    }
}
