//! Signing in with npm's `oidc-provider`, and the pop-up's callback page.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use floptle_net::native::{LoopbackBrowser, NativeHttp};
use floptle_net::{
    Account, AccountError, AccountEvent, AccountStatus, Provider, Request, Stored, callback_page,
};
use serde_json::{Value, json};

use crate::live::*;
use crate::provider::{Issuer, SCRIPTS};

fn node(script: &str, argument: &str) -> String {
    let output = Command::new("node").arg(Path::new(SCRIPTS).join(script)).arg(argument).output();
    let output = output.expect("Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Issuer {
    fn account(&self, browser: LoopbackBrowser) -> Account {
        let origin = &self.origin;
        let provider = Provider {
            authorize_url: format!("{origin}/auth"),
            token_url: format!("{origin}/token"),
            revoke_url: Some(format!("{origin}/token/revocation")),
            client_id: "game".into(),
            scope: "openid offline_access".into(),
            api: origin.clone(),
        };
        Account::new(provider, NativeHttp::new(), browser).unwrap()
    }

    /// Does as `/test/{action}` says, and gives the provider's counts.
    fn control(&self, action: &str) -> Value {
        serde_json::from_str(&get(format!("{}/test/{action}", self.origin)).1).unwrap()
    }
}

/// A player who follows every redirect.
fn willing(port: u16) -> LoopbackBrowser {
    LoopbackBrowser::with_opener(port, |url| {
        assert_eq!(node("visit.mjs", url), "You can close this tab and go back to the game.");
        Ok(())
    })
}

fn events(account: &mut Account, minute: u64, count: usize) -> Vec<AccountEvent> {
    let mut events = Vec::new();
    wait_for(|| {
        events.extend(account.poll(Duration::from_secs(60 * minute)));
        (events.len() >= count).then_some(())
    });
    events
}

/// Asks the API who is signed in, `count` times at once.
fn ask_who(account: &mut Account, minute: u64, count: usize) -> Vec<Result<Value, AccountError>> {
    (0..count).for_each(|_| assert!(account.request(Request::new("GET", "/me")).is_ok()));
    let answers = events(account, minute, count).into_iter().filter_map(|event| match event {
        AccountEvent::Answered(_, answer) => {
            Some(answer.map(|it| serde_json::from_slice(&it.body).unwrap()))
        }
        _ => None,
    });
    answers.collect()
}

#[test]
fn a_player_signs_in_stays_in_across_renewals_and_runs_and_signs_out() {
    let issuer = Issuer::start(&[]);
    let player = Ok(json!({ "sub": "player" }));
    let mut account = issuer.account(willing(0));
    account.sign_in().unwrap();
    assert_eq!(events(&mut account, 0, 1), [AccountEvent::SignedIn]);
    assert_eq!(ask_who(&mut account, 13, 1), vec![player.clone(); 1]);
    assert_eq!(issuer.control("counts")["renewals"], 0);

    // This provider ends the grant if a refresh token is used twice.
    assert_eq!(ask_who(&mut account, 15, 8), vec![player.clone(); 8]);
    assert_eq!(issuer.control("break-once")["renewals"], 1);
    assert_eq!(ask_who(&mut account, 31, 1), [Err(AccountError::Unavailable(503))]);
    assert_eq!(ask_who(&mut account, 31, 1), vec![player.clone(); 1]);

    let Some(Stored::Keep(stored)) = account.take_stored() else { panic!() };
    let mut next_run = issuer.account(willing(0));
    next_run.restore(stored.expose());
    assert_eq!(ask_who(&mut next_run, 0, 1), [player]);

    // Revoking ends the first run's sign-in too, which it finds out at its next call.
    next_run.sign_out();
    wait_for(|| (issuer.control("counts")["revoked"] == 1).then_some(()));
    assert_eq!(ask_who(&mut account, 31, 1), [Err(AccountError::Refused("invalid_grant".into()))]);
    assert_eq!(account.status(), AccountStatus::SignedOut);
}

#[test]
fn a_player_who_says_no_can_try_again_on_the_same_port() {
    let issuer = Issuer::start(&[]);
    let mut account = issuer.account(willing(free_port()));
    issuer.control("deny-once");
    account.sign_in().unwrap();
    let refused = AccountEvent::SignInFailed(AccountError::Refused("access_denied".into()));
    assert_eq!(events(&mut account, 0, 1), [refused]);
    account.sign_in().unwrap();
    account.sign_in().unwrap();
    assert_eq!(events(&mut account, 0, 1), [AccountEvent::SignedIn]);
}

#[test]
fn a_stray_visit_to_the_port_does_not_end_the_wait() {
    let (issuer, port) = (Issuer::start(&[]), free_port());
    let mut account = issuer.account(LoopbackBrowser::with_opener(port, move |url| {
        for stray in ["favicon.ico", "callback?code=forged&state=wrong"] {
            assert_eq!(get(format!("http://127.0.0.1:{port}/{stray}")).0, 404);
        }
        node("visit.mjs", url);
        Ok(())
    }));
    account.sign_in().unwrap();
    assert_eq!(events(&mut account, 0, 1), [AccountEvent::SignedIn]);
}

#[test]
fn the_callback_page_names_the_game_as_text_and_takes_only_real_origins() {
    let page = callback_page("<b> & {{origins}}", &["HTTPS://Games.example/play/"]).unwrap();
    assert!(page.contains(">&lt;b> &amp; {{origins}}<"), "{page}");
    assert!(page.contains("data-origins=\"https://games.example\""), "{page}");
    for origin in ["*", "http://games.example", "https://a.example\"><script>"] {
        assert!(
            matches!(callback_page("Game", &[origin]), Err(AccountError::BadSetting { .. })),
            "{origin}"
        );
    }
}
