use std::cell::RefCell;

use floptle_fs::DiskStore;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

const SIGN_IN: &str = "[sign_in]\nauthorize_url = 'https://id.example/auth'\n\
    token_url = 'https://id.example/token'\nclient_id = 'game'\napi = 'https://api.example/v1'";

fn answer(status: u16, body: impl ToString) -> Result<Response, HttpError> {
    Ok(Response { status, body: body.to_string().into(), ..Response::default() })
}

#[test]
fn a_request_goes_as_written_and_its_answer_comes_in_a_later_tick() {
    let main = r#"
        local function show(res) print(res.ok, res.status, res.error or res.body, res.json and res.json.n) end
        http.request("https://a.example/x?k=1#end", { query = { name = "a&b=c d/é", n = 2 }, method = "put",
            headers = { ["X-Key"] = 5, ["content-type"] = "text/x" }, body = "hi", timeout = 2, maxSize = 9, follow = false }, show)
        http.post("https://a.example/" .. http.escape("../a b"), { n = 3 }, show)
        http.post("https://a.example/", buffer.fromstring("\0\255"), show)
        http.get("https://a.example/json", show)
        http.get("https://a.example/slow", show)
        http.request("https://a.example/", { headers = { A = "b\r\nC: d" } }, show)
        http.get("file:///etc/passwd", show)
        print("asked")"#;
    let mut party = Party::new(Conditions::default());
    party.server = Rc::new(|it: Request| match it.url.rsplit('/').next() {
        Some("json") => answer(404, "\u{feff}{\"n\": 4}"),
        Some("slow") => Err(HttpError::TimedOut),
        _ => answer(
            200,
            format_args!(
                "{} {} {:?} {:?} {:?} {} {:?}",
                it.method, it.url, it.headers, it.body, it.timeout, it.max_size, it.redirects
            ),
        ),
    });
    party.add(game("", main, &[]));
    party.run(3);
    let printed = party.printed(0);
    let expected = [
        "asked",
        "false\t0\tthe header `A` has a character",
        "false\t0\tthe request's address is not valid",
        "true\t200\tPUT https://a.example/x?k=1&n=2&name=a%26b%3Dc%20d%2F%C3%A9 [(\"X-Key\", \"5\"), (\"content-type\", \"text/x\")] [104, 105] 2s 9 Report",
        "true\t200\tPOST https://a.example/..%2Fa%20b [(\"Content-Type\", \"application/json\")] [123, 34, 110, 34, 58, 51, 125] 30s",
        "true\t200\tPOST https://a.example/ [(\"Content-Type\", \"application/octet-stream\")] [0, 255]",
        "false\t404\t\u{feff}{\"n\": 4}\t4",
        "false\t0\tthe request timed out",
    ];
    assert_eq!(printed.len(), expected.len());
    printed
        .iter()
        .zip(expected)
        .for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
    party.replay();
}

/// What a server is sent after `edit` has run on `data`, which it gave, and on the same from a file.
fn sent_back(json: &Value, edit: &str) -> Value {
    let main = format!(
        "local function send(data) {edit}
            http.request('https://a.example/', {{ json = data }}, function(res) print(res.body) end)
        end
        send(assets.json('data.json'))
        http.get('https://a.example/', function(res) send(res.json) end)"
    );
    let (mut party, text) = (Party::new(Conditions::default()), json.to_string());
    let game = game("", &main, &[("data.json", &text)]);
    party.server = Rc::new(move |request: Request| match &*request.method {
        "GET" => answer(200, &text),
        _ => answer(200, String::from_utf8(request.body).unwrap()),
    });
    party.add(game);
    party.run(5);
    let [from_file, from_server] = party.printed(0).try_into().unwrap();
    assert_eq!(from_file, from_server);
    serde_json::from_str(&from_file).unwrap()
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        (0..99).prop_map(|whole| Value::from(f64::from(whole) + 0.1)),
        "[a1]{0,2}".prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec(("[a12{]{0,2}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn json_is_written_as_it_was_read(all in prop::collection::vec(any_json(), 50)) {
        let json = Value::from(all);
        prop_assert_eq!(sent_back(&json, ""), json);
    }
}

#[test]
fn json_that_a_script_changes_keeps_its_shape_and_shows_the_script_nothing_new() {
    let json = json!({ "flags": { "a": 1 }, "slots": [1, null, 3, 4, null], "id": u64::MAX, "owner": null, "bag": {} });
    let edit = "assert(data.slots[2] == nil and data.owner == nil and next(data.bag) == nil)
        assert(getmetatable(data) == nil and getmetatable(data.slots) == nil)
        setmetatable(data, {})
        data.flags.a, data.slots[3], data.id, data.new, data.sparse = nil, nil, 7, {}, { [5] = 1 }
        table.insert(data.bag, 'key')";
    assert_eq!(
        sent_back(&json, edit),
        json!({
            "flags": {}, "slots": [1, null, null, 4, null], "id": 7, "owner": null, "bag": ["key"],
            "new": [], "sparse": { "5": 1 },
        })
    );
}

#[test]
fn json_from_the_page_and_from_a_level_keeps_its_shape_too() {
    use floptle_player::{Event, Request};

    let json = r#"{"a":{},"b":[null,2],"c":null,"script":"echo.luau"}"#;
    let level = format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"extras":{json}}}]}}"#
    );
    let echo = "function start(_, extras) page.expose('extras', function() return extras end) end";
    let main =
        "scene.spawn({ level = 'level.gltf' }) page.expose('echo', function(it) return it end)";
    let game = game("", main, &[("level.gltf", &level), ("echo.luau", echo)]);
    let mut play = Play::open(game, Options::lockstep(None));
    for name in ["echo", "extras"] {
        play.tick([Event::PageCall { id: 1, name: name.into(), json: json.into() }]);
        let answer = Request::AnswerPage { id: 1, result: Ok(json.into()) };
        assert_eq!(play.runtime.take_requests(), [answer]);
    }
}

/// A provider that takes each refresh token once, and an API that wants any access token.
fn strict_provider() -> Server {
    let issued = RefCell::new(0);
    Rc::new(move |request: Request| {
        let (body, mut issued) = (String::from_utf8_lossy(&request.body), issued.borrow_mut());
        if request.url.starts_with("https://api.example/") {
            let has_token =
                request.headers.iter().any(|(_, value)| value.starts_with("Bearer secret-"));
            return answer(if has_token { 200 } else { 401 }, "mine");
        } else if !body.contains("secret-code")
            && !body.contains(&format!("secret-refresh{issued}"))
        {
            return answer(400, json!({ "error": "invalid_grant" }));
        }
        *issued += 1;
        answer(
            200,
            json!({ "access_token": "secret-access", "refresh_token": format!("secret-refresh{issued}"), "expires_in": 900 }),
        )
    })
}

#[test]
fn a_sign_in_lasts_is_shared_by_two_runs_and_is_in_no_replay_or_save() {
    let main = "print(account.status())
        if account.status() == 'signedOut' then account.signIn() end
        function onAccount(_, status, why) print(status, why) save.clear() assert(save.get('sign-in') == nil) end
        function update()
            if input.pressed('KeyA') then account.request('/me', nil, function(res) print(res.error or res.body) end) end
            if input.pressed('KeyB') then account.request('https://other.example/', nil, function(res) print(res.error) end) end
            if input.pressed('KeyO') then account.signOut() end
        end";
    let (mut party, saves) = (Party::new(Conditions::default()), tempfile::tempdir().unwrap());
    party.server = strict_provider();
    let start = |party: &mut Party| {
        party.add_on(game(SIGN_IN, main, &[]), |it| it.with_store(DiskStore::new(saves.path())));
        party.run(5);
    };
    let press = |party: &mut Party, who: usize, code| {
        party.plays[who].frame(0.0, [true, false].map(|down| crate::support::key(code, down)));
        party.run(5);
    };
    start(&mut party);
    start(&mut party);
    for who in [1, 0, 1, 0] {
        press(&mut party, who, "KeyA");
        party.clock.advance(Duration::from_secs(1000));
    }
    press(&mut party, 0, "KeyB");
    let outside = "the player's token goes only to addresses under https://api.example/v1";
    assert_eq!(party.printed(0), ["signedOut", "signedIn\tnil", "mine", "mine", outside]);
    assert_eq!(party.printed(1), ["signedIn", "mine", "mine"]);

    press(&mut party, 1, "KeyO");
    press(&mut party, 0, "KeyA");
    assert_eq!(
        party.printed(0)[5..],
        ["the player is not signed in", "signedOut\tthe player signed out elsewhere"]
    );
    assert_eq!(std::fs::read_dir(&saves).unwrap().count(), 0);
    assert!(party.replay().iter().all(|text| !text.contains("secret")));
}

#[test]
fn signing_in_with_no_provider_says_so() {
    let mut party = Party::new(Conditions::default());
    party.add(game("", "account.signIn() function onAccount(_, ...) print(...) end", &[]));
    assert_eq!(party.until(0, |_| true), "signedOut\tfloptle.toml has no [sign_in]");
}
