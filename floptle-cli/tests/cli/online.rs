//! Pages and desktop games on the real relay, and HTTP from both.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use crate::host::Host;
use crate::program::Program;
use crate::screen::hide;
use crate::support::Desk;
use crate::visit::Visit;

struct Relay {
    websocket: String,
    quic: String,
    _program: Program,
}

impl Relay {
    fn start(desk: &Desk) -> Self {
        let mut serve = desk
            .write("empty/index.html", "")
            .command("serve empty --port 0 --relay --relay-port 0");
        let program = Program::start(&mut serve);
        let addresses = program.says("The relay is at ");
        let (websocket, quic) = addresses.split_once(" and ").unwrap();
        Self { websocket: websocket.into(), quic: quic.into(), _program: program }
    }
}

fn visit(desk: &Desk) -> Visit {
    let visit = Visit::new(desk);
    visit.host.habits().is_lenient = true;
    visit
}

/// The sample game, whose menus are worked by its main script, which is told how to `enter`.
fn racer(relay: &str, enter: &str) -> Desk {
    let desk = Desk::with_sample_game();
    let read = |name| std::fs::read_to_string(desk.path(name)).unwrap();
    let main = read("game/main.luau").replace(
        r#"scene.switch("scenes/title.luau")"#,
        &format!("app.setQuality('low') scene.switch('scenes/lobby.luau') {enter}"),
    );
    let lobby =
        read("game/scenes/lobby.luau") + "function onNetStatus() print('code', net.code()) end";
    let manifest = read("game/floptle.toml").replace("ws://127.0.0.1:7778", relay);
    desk.write("game/main.luau", main)
        .write("game/scenes/lobby.luau", lobby)
        .write("game/floptle.toml", manifest);
    desk
}

#[test]
fn a_page_and_a_desktop_game_finish_a_race_with_each_as_host() {
    let relay = Relay::start(&Desk::new());
    let enter =
        "page.expose('enter', function(code) if code then net.join(code) else net.host() end end)";
    let page = racer(&relay.websocket, enter);
    let mut visit = visit(&page);
    for is_page_host in [true, false] {
        assert_eq!(visit.open("?record"), "running");
        let enter = match is_page_host {
            true => {
                visit.eval("floptle.call('enter')");
                format!("net.join('{}')", visit.printed_after("code\t"))
            }
            false => "net.host()".into(),
        };
        let desk = racer(&relay.quic, &enter);
        let desktop = Program::start(&mut desk.command("run game --headless"));
        if !is_page_host {
            visit.eval(&format!("floptle.call('enter', '{}')", desktop.says("code\t")));
        }

        // The page's hero walks off the island until its hearts are gone.
        visit.tab.key("KeyS", true).unwrap();
        visit.wait_for_print("Lost the race");
        desktop.says("Won the race");
        assert_eq!(visit.logged("error"), [""; 0]);
        page.write("race.replay", visit.text("floptle.recording()"));
        assert!(
            page.floptle("run game --headless --replay race.replay")
                .passes()
                .out
                .contains("Lost the race")
        );
        visit.another_tab().go("about:blank").unwrap();
    }
}

#[test]
fn a_host_in_a_hidden_tab_keeps_the_lobby_going() {
    let desk = Desk::with_game(
        "net.host() local it = scene.spawn() net.replicate(it, 'it', 1)
        function onNetStatus() print('code', net.code()) end
        function onNetMessage(_, value, from) net.send(value * 2, { to = from }) end
        function update() it.pos += vec3(1, 0, 0) end",
    );
    let relay = Relay::start(&desk);
    let mut visit = visit(desk.configure(&format!("net.relay = '{}'", relay.websocket)));
    assert_eq!(visit.open(""), "running");
    let code = visit.printed_after("code\t");
    hide(&mut visit, true);
    let guest = format!(
        "net.join('{code}') local it, from = scene.spawn(), nil net.replicate(it, 'it', 1)
        function onNetStatus(_, status, why) assert(status == 'online', why) net.send(vec3(1, 2, 3)) end
        function onNetMessage(_, value) print('answer', value.z) end
        function update()
            from = from or (if it.pos.x > 0 then it.pos.x else nil)
            if from and it.pos.x > from + 180 then app.quit() end
        end"
    );
    let guest = Program::start(
        &mut desk.write("game/guest.luau", guest).command("run game/guest.luau --headless"),
    );
    assert_eq!(guest.says("answer\t"), "6");
    guest.passes();
}

#[test]
fn a_desktop_game_hosts_with_no_relay() {
    let desk = Desk::with_game(
        "net.host({ relay = 'listen://127.0.0.1:0' })
        function onNetStatus() print('join', `'{net.code()}', \\{ relay = '{net.address()}' }`) end
        function onNetMessage(_, value) print(value) app.quit() end",
    );
    let host = Program::start(&mut desk.command("run game --headless"));
    let guest = format!(
        "net.join({}) function onNetStatus(_, status, why) print(status, why) net.send('hello') end",
        host.says("join\t")
    );
    let ran =
        desk.write("game/guest.luau", guest).floptle("run game/guest.luau --headless").passes();
    host.says("hello");
    assert!(
        ran.out.starts_with("online\tnil\noffline\t") && ran.out.contains("host"),
        "{}",
        ran.out
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_page_served_over_https_uses_wss_and_is_told_why_not_the_rest() {
    let desk = Desk::new();
    let (relay, key) =
        (Relay::start(&desk), rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    desk.write("cert.pem", key.cert.pem()).write("key.pem", key.signing_key.serialize_pem());
    let places = format!(
        "ssl_certificate cert.pem; ssl_certificate_key key.pem; root site; location /relay {{
            proxy_pass {}/; proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }}",
        relay.websocket.replace("ws:", "http:")
    );
    let (_nginx, port) = Program::nginx(&desk, "ssl", &places);
    let regions = json!({ "regions": { "asia": [{ "quic": relay.quic }] } });
    desk.configure("net.regions = 'regions.json'").write("game/regions.json", regions.to_string());
    let main = format!(
        "local relays = {{ 'quic://a.example', 'ws://a.example', 'listen://0.0.0.0:7777', 'cloud://asia', 'wss://127.0.0.1:{port}/relay' }}
        function onNetStatus(_, status, why)
            print(why or status)
            if #relays > 0 then net.host({{ relay = table.remove(relays, 1) }}) end
        end
        onNetStatus(nil, 'start')"
    );
    let mut visit = visit(desk.write("game/main.luau", main));
    visit.call("Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
    assert_eq!(visit.open_at(&format!("https://127.0.0.1:{port}/")), "running");
    visit.wait_for_print("online");
    let words = [
        "start",
        "cannot use QUIC",
        "wss:// is needed",
        "only a desktop game",
        "no browser players yet",
    ];
    visit
        .logged("log")
        .iter()
        .zip(words)
        .for_each(|(line, words)| assert!(line.contains(words), "{line}"));
}

#[test]
fn an_export_keeps_the_region_list_for_when_it_cannot_be_fetched() {
    let desk = Desk::with_game(
        "net.host() function onNetStatus(_, status, why) print(why or status) app.quit() end",
    );
    let (relay, host) = (Relay::start(&desk), Host::start(desk.path(".")));
    let list = |name: &str| json!({ "regions": { name: [{ "quic": relay.quic }] } }).to_string();
    desk.configure(&format!("[net]\nrelay = 'cloud://eu'\nregions = '{}regions.json'", host.url));
    desk.export().says(&["no region list to fall back on", "404"]);
    desk.write("regions.json", list("eu")).export().passes();
    desk.write("regions.json", list("us"));
    assert!(desk.floptle("run site --headless").passes().out.contains("the list has us"));
    host.habits().is_down = true;
    assert_eq!(desk.floptle("run site --headless").passes().out, "online\n");
    desk.configure(&format!("net.relay = '{}'", relay.quic))
        .export()
        .says(&["a page cannot use QUIC"]);
}

/// Answers by its path's last word. All but `closed` allow any page.
fn api() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let elsewhere = origin.replace("127.0.0.1", "localhost");
    let server = tiny_http::Server::from_listener(listener, None).unwrap();
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for mut request in server.incoming_requests() {
            let (mut body, mut status) = (Vec::new(), 200);
            request.as_reader().read_to_end(&mut body).unwrap();
            let mut headers = vec![
                "Access-Control-Allow-Origin: *".to_owned(),
                "Access-Control-Allow-Headers: *, authorization".into(),
                "Access-Control-Allow-Methods: *".into(),
                "Set-Cookie: a=b".into(),
            ];
            match request.url() {
                _ if request.method().as_str() == "OPTIONS" => {}
                "/silent" => {
                    unanswered.push(request);
                    continue;
                }
                "/closed" => headers.clear(),
                "/large" => body = vec![0; 100_000],
                "/moved" => {
                    status = 302;
                    headers.push(format!("Location: {elsewhere}/secrets"));
                }
                "/secrets" => {
                    let is_secret =
                        |name| request.headers().iter().any(|header| header.field.equiv(name));
                    write!(body, "{}", is_secret("authorization") || is_secret("cookie")).unwrap();
                }
                _ => write!(body, " by {}", request.method()).unwrap(),
            }
            let mut response = tiny_http::Response::from_data(body).with_status_code(status);
            headers.iter().for_each(|header| {
                response.add_header(header.parse::<tiny_http::Header>().unwrap())
            });
            drop(request.respond(response));
        }
    });
    origin
}

#[test]
fn http_gives_the_same_in_a_page_and_on_the_desktop_but_for_the_browser_s_rules() {
    let desk = Desk::with_game(&format!(
        "local requests, began = {{
            {{ '/echo', {{ method = 'PUT', body = '\\0\\255' }} }}, {{ '/secrets' }}, {{ '/moved', {{ headers = {{ Authorization = 'a' }} }} }},
            {{ '/large', {{ maxSize = 1000 }} }}, {{ '/silent', {{ timeout = 1 }} }},
            {{ '/moved', {{ follow = false }} }}, {{ '/echo', {{ headers = {{ Cookie = 'a' }} }} }}, {{ '/closed' }},
        }}, 0
        local function ask(res)
            if res then print(res.status, res.location ~= nil, res.error or res.body:gsub('^%z\\255', 'bytes'), nil) end
            if res and res.error == 'the request timed out' then assert(time.ticks > began + 5) end
            local next = table.remove(requests, 1)
            began = time.ticks
            if next then http.request('{}' .. next[1], next[2], ask) else print('done') end
        end
        ask()",
        api()
    ));
    let mut visit = visit(&desk);
    assert_eq!(visit.open(""), "running");
    visit.wait_for_print("done");
    let (page, desktop) = (visit.logged("log"), desk.floptle("run game --headless").passes().out);
    let alike = [
        "200\tfalse\tbytes by PUT",
        "200\tfalse\tfalse",
        "200\tfalse\tfalse",
        "limit of 1000",
        "timed out",
    ];
    for (lines, own) in [
        (
            page.join("\n"),
            [
                "200\tfalse\tfalse",
                "forbid a page to set the header `Cookie`",
                "likely cause is CORS",
            ],
        ),
        (desktop, ["302\ttrue", "200\tfalse\t by GET", "200\tfalse"]),
    ] {
        let mut pairs = lines.lines().zip(alike.iter().chain(&own).chain(&["done"]));
        assert!(
            lines.lines().count() == 9 && pairs.all(|(line, words)| line.contains(words)),
            "{lines}"
        );
    }
}

#[test]
fn an_answer_decodes_alike_on_both_platforms_in_any_encoding_and_charset() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/encodings.mjs");
    let server = Program::start(std::process::Command::new("node").arg(script));
    let alike = "gzip x-gzip padded zlib raw br zstd twice unknown";
    let desk = Desk::with_game(&format!(
        "local names = string.split('{alike} latin wide japanese empty bomb damaged', ' ')
        local function ask()
            local name = table.remove(names, 1)
            if not name then return print('done') end
            http.request('{}/' .. name, {{ maxSize = 1000 }}, function(res)
                assert(res.error or res.headers['x-latin'] .. res.headers['x-utf-8'] == 'éé')
                print(name, res.status, #res.body, res.json and res.json.name, res.text)
                ask()
            end)
        end
        ask()",
        server.says("at ")
    ));
    let mut expected = Vec::from_iter(
        alike.split(' ').map(|name| format!("{name}\t200\t13\té\t{{\"name\":\"é\"}}")),
    );
    expected.extend(
        [
            "latin\t200\t12\té\t{\"name\":\"é\"}",
            "wide\t200\t26\té\t{\"name\":\"é\"}",
            "japanese\t200\t13\tあ\t{\"name\":\"あ\"}",
            "empty\t200\t0\tnil\t",
            "bomb\t0\t0\tnil\t",
            "damaged\t0\t0\tnil\t",
            "done",
        ]
        .map(String::from),
    );
    let desktop = desk.floptle("run game --headless --record replay").passes().out;
    assert_eq!(Vec::from_iter(desktop.lines()), expected);
    assert_eq!(desk.floptle("run game --headless --replay replay").passes().out, desktop);
    let mut visit = visit(&desk);
    visit.open("");
    visit.wait_for_print("done");
    assert_eq!(visit.logged("log"), expected);
}
