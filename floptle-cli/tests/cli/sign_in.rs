//! Signing in with a real OpenID provider: by redirect, by pop-up and on the desktop.

#[path = "../../../floptle-net/tests/net/provider/mod.rs"]
mod provider;

use provider::Issuer;
use serde_json::json;

use crate::host::Host;
use crate::support::{Desk, eventually};
use crate::visit::Visit;

const MAIN: &str = "
    local function ask() account.request('/me', nil, function(res) print('I am', res.error or res.json.sub) end) end
    print('start', account.status())
    if account.status() == 'signedIn' then ask() end
    function onAccount(_, status, why) print(status, why) ask() end
    function update() if input.pressed('MouseLeft') then account.signIn() end end";

fn settings(Issuer { origin, .. }: &Issuer, client: &str) -> String {
    format!(
        "[sign_in]\nauthorize_url = '{origin}/auth'\ntoken_url = '{origin}/token'\n\
         client_id = '{client}'\nscope = 'openid offline_access'\napi = '{origin}'\n"
    )
}

#[test]
fn a_page_signs_in_by_redirect_and_leaves_no_token_in_storage() {
    let desk = Desk::with_game(MAIN);
    let host = Host::start(desk.path("."));
    host.habits().is_lenient = true;
    let page = format!("{}site/", host.url);
    let issuer = Issuer::start(&[&page]);
    let mut visit = Visit::new(desk.configure(&settings(&issuer, "page")));
    visit.prepare(
        "const real = fetch; window.fetch = async (...all) => {
            const answer = await real(...all);
            if (answer.url.endsWith('/token')) window.tokens = await answer.clone().json();
            return answer;
        }",
    );
    assert_eq!(visit.open_at(&format!("{page}?record")), "running");
    visit.click(100, 80);
    // Nothing can be evaluated while the page is being replaced.
    eventually("the way back", || (host.requests_for("index.html") == 2).then_some(()));
    eventually("the new page", || visit.tab.wait_for("window.floptle?.state == 'running'").ok());
    visit.wait_for_print("I am\tplayer");
    assert_eq!(
        visit.logged("log"),
        ["start\tsignedOut", "start\tsigningIn", "signedIn\tnil", "I am\tplayer"]
    );
    assert_eq!(visit.text("location.search"), "?record");

    let token = visit.text("tokens.refresh_token");
    let kept = visit.text(
        "new Promise((done) => { const open = indexedDB.open('floptle/test-1');
            open.onsuccess = () => open.result.transaction('values').objectStore('values').getAllKeys().onsuccess =
                ({ target }) => done(floptle.recording() + JSON.stringify([localStorage, sessionStorage, target.result])) })",
    );
    assert!(token.len() > 20 && !kept.contains(&token) && !kept.contains("sign-in"));

    visit.another_tab();
    assert_eq!(visit.open_at(&page), "running");
    assert_eq!(visit.logged("log")[0], "start\tsignedOut");
}

/// Waits for the pop-up's question, and presses one of its buttons.
fn answer_pop_up(visit: &mut Visit, button: &str) {
    let mut pop_up = eventually("the pop-up", || visit.browser.find_tab("sign-in.html").unwrap());
    pop_up.wait_for("document.querySelector('#confirm')?.disabled === false").unwrap();
    let question = pop_up.eval("document.body.innerText").unwrap();
    assert!(question.as_str().unwrap().starts_with("Sign in to Test?"), "{question}");
    assert!(!visit.logged("log").iter().any(|line| line.starts_with("signedIn")));
    pop_up.eval(&format!("setTimeout(() => document.querySelector('{button}').click())")).unwrap();
}

#[test]
fn a_page_on_a_shared_origin_gets_a_token_only_once_the_player_confirms_in_the_pop_up() {
    let desk = Desk::with_game(MAIN);
    // The callback page is under the strict policy.
    let [games, own] = [(); 2].map(|()| Host::start(desk.path(".")));
    games.habits().is_lenient = true;
    let callback = format!("{}site/sign-in.html", own.url);
    let issuer = Issuer::start(&[&callback]);
    let more = format!("callback_url = '{callback}'\ngame_origins = ['{}']", games.url);
    let mut visit = Visit::new(desk.configure(&(settings(&issuer, "page") + &more)));
    assert_eq!(visit.open_at(&format!("{}site/", games.url)), "running");
    visit.click(100, 80);
    answer_pop_up(&mut visit, "#cancel");
    visit.wait_for_print("signedOut\tthe sign-in provider refused (access_denied)");

    visit.another_tab();
    desk.write(
        "outer.html",
        format!("<body style='margin:0'><iframe src='{}site/'></iframe>", games.url),
    );
    visit.open_other("outer.html");
    eventually("a click to sign in", || {
        let is_in = visit.logged("info").iter().any(|line| line.starts_with("models:"));
        is_in.then(|| visit.until("new Promise((done) => setTimeout(done, 500, true))"))
    });
    visit.click(100, 80);
    answer_pop_up(&mut visit, "#confirm");
    visit.wait_for_print("I am\tplayer");
    assert_eq!(visit.open_at(&format!("{}site/", games.url)), "running");
    assert_eq!(visit.logged("log").last().unwrap(), "start\tsignedOut");

    // A page on any other origin hears nothing, even if the player confirms.
    visit.open_other("outer.html");
    visit.eval("window.heard = []; onmessage = ({ data }) => heard.push(data), 0");
    let opening = format!("open('{callback}?code=c&state=s'), 0");
    visit.call("Runtime.evaluate", json!({ "expression": opening, "userGesture": true }));
    let mut pop_up = eventually("the pop-up", || visit.browser.find_tab("sign-in.html").unwrap());
    pop_up.wait_for("document.querySelector('#confirm')?.disabled === false").unwrap();
    pop_up
        .eval("document.querySelector('#confirm').click(), opener.postMessage('last', '*')")
        .unwrap();
    assert_eq!(visit.until("heard.includes('last') && heard"), json!(["last"]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_desktop_game_signs_in_through_the_system_s_browser() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::with_game(
        &MAIN.replace("function update()", "account.signIn() local function unused()"),
    );
    let issuer = Issuer::start(&[]);
    desk.configure(&settings(&issuer, "game"));
    desk.write(
        "bin/xdg-open",
        format!("#!/bin/sh\nexec node '{}/visit.mjs' \"$1\"", provider::SCRIPTS),
    );
    std::fs::set_permissions(desk.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = crate::support::Ran::from(desk.command("run game --headless").env("PATH", path));
    assert_eq!(ran.passes().out, "start\tsignedOut\nsignedIn\tnil\nI am\tplayer\n");
}
