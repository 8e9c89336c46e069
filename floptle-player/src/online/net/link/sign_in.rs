use std::collections::BTreeMap;
use std::time::Duration;

use floptle_fs::Store;
use floptle_net::{Account, AccountEvent, Request, RequestId, Stored};

use crate::OnlineSettings;
use crate::online::net::{Network, News, Standing};

/// In the game's store, but not among the keys that `save` can reach.
const KEY: &str = "sign-in";

pub(super) struct SignIn {
    account: Account,
    is_kept: bool,
    was_ended_elsewhere: bool,
    /// What the store held when it was last read.
    seen: Option<Vec<u8>>,
    /// The game's number for each request.
    requests: BTreeMap<RequestId, u32>,
}

impl SignIn {
    pub(super) fn open(
        network: &dyn Network,
        settings: &OnlineSettings,
        store: &dyn Store,
    ) -> Result<Self, String> {
        let provider = settings.provider().ok_or("floptle.toml has no [sign_in]")?;
        let account = network
            .browser(settings)
            .and_then(|browser| Account::new(provider, network.http(), browser))
            .map_err(|error| error.to_string())?;
        let is_kept = network.keeps_sign_in();
        let mut sign_in = Self {
            account,
            is_kept,
            was_ended_elsewhere: false,
            seen: None,
            requests: BTreeMap::new(),
        };
        sign_in.restore(store);
        Ok(sign_in)
    }

    pub(super) fn standing(&self) -> Standing {
        self.account.status().into()
    }

    /// Follows the store, and says whether another run has signed out since the last look.
    fn restore(&mut self, store: &dyn Store) -> bool {
        let Some(stored) = read(store).filter(|stored| self.is_kept && *stored != self.seen) else {
            return false;
        };
        stored.iter().for_each(|bytes| self.account.restore(&String::from_utf8_lossy(bytes)));
        self.seen = stored;
        self.seen.is_none()
    }

    pub(super) fn begin(&mut self) -> Option<News> {
        let error = self.account.sign_in().err()?;
        Some(News::Account(self.standing(), Some(error.to_string())))
    }

    pub(super) fn end(&mut self) {
        self.account.sign_out();
    }

    pub(super) fn request(&mut self, id: u32, request: Request, store: &dyn Store) -> Option<News> {
        // Another tab may have renewed the token, and a provider ends a sign-in whose old one is used.
        if self.standing() == Standing::SignedIn && self.restore(store) {
            self.account.sign_out();
            self.was_ended_elsewhere = true;
        }
        let error = self.account.request(request).map(|own| self.requests.insert(own, id)).err()?;
        Some(News::answer(id, Err(error)))
    }

    pub(super) fn poll(&mut self, now: Duration, store: &mut dyn Store, news: &mut Vec<News>) {
        if std::mem::take(&mut self.was_ended_elsewhere) {
            news.push(News::Account(
                Standing::SignedOut,
                Some("the player signed out elsewhere".into()),
            ));
        }
        for event in self.account.poll(now) {
            news.extend(match event {
                AccountEvent::SignedIn => Some(News::Account(Standing::SignedIn, None)),
                AccountEvent::SignInFailed(why) | AccountEvent::SignedOut(why) => {
                    Some(News::Account(self.standing(), Some(why.to_string())))
                }
                AccountEvent::Answered(own, outcome) => {
                    self.requests.remove(&own).map(|id| News::answer(id, outcome))
                }
            });
        }
        if let Some(change) = self.account.take_stored().filter(|_| self.is_kept) {
            // If this fails, the sign-in lasts for this run.
            drop(KEY.parse().and_then(|key| match change {
                Stored::Keep(text) => store.set(&key, text.expose().as_bytes()),
                Stored::Forget => store.remove(&key),
            }));
            self.seen = read(store).flatten();
        }
    }
}

/// What the store holds, if it can be read.
fn read(store: &dyn Store) -> Option<Option<Vec<u8>>> {
    store.get(&KEY.parse().ok()?).ok()
}
