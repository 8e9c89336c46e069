use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;

use floptle_cli::serve::Server;

use crate::support::{BOX, Desk, eventually};
use crate::visit::Visit;

fn ask(address: SocketAddr, request: &str, host: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn it_serves_its_folder_and_nothing_else() {
    let desk = Desk::new();
    desk.write("site/index.html", "the page").write("site/a b.wasm", "module");
    desk.write("secret", "private").write("site/.env", "private");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret", desk.path("site/link")).unwrap();
    let server = Server::start(&desk.path("site"), 0).unwrap();
    let get = |path: &str| ask(server.address(), &format!("GET {path}"), "localhost:1");

    assert!(get("/?still=3").ends_with("the page"));
    assert!(get("/a%20b.wasm").contains("application/wasm"));
    desk.write("site/a game/index.html", "");
    assert!(get("/a%20game?still=3").contains("Location: ./a%20game/?still=3\r\n"));
    let absolute = format!("/{}", desk.path("secret").display());
    for path in [
        "/../secret",
        "/%2e%2e/secret",
        "/..%5csecret",
        "/.env",
        "/link",
        "/INDEX.html",
        "/%00",
        &absolute,
    ] {
        let reply = get(path);
        assert!(reply.starts_with("HTTP/1.1 404") && !reply.contains("private"), "{path}: {reply}");
    }
    assert!(ask(server.address(), "GET /", "other.test").starts_with("HTTP/1.1 403"));
    let refusal = ask(server.address(), "DELETE /", "localhost");
    assert!(refusal.starts_with("HTTP/1.1 405") && refusal.contains("Allow: GET, HEAD"));
}

#[test]
fn the_command_listens_on_loopback_and_names_a_port_that_is_taken() {
    let desk = Desk::new();
    desk.floptle("serve .").fails(&["index.html"]);
    desk.write("index.html", "the page");
    let mut server = desk.command("serve . --port 0").stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address: SocketAddr = line.split('/').nth(2).unwrap().parse().unwrap();
    let (reply, second) = (
        ask(address, "GET /", "127.0.0.1"),
        desk.floptle(&format!("serve . --port {}", address.port())),
    );
    server.kill().and_then(|()| server.wait()).unwrap();

    assert!(address.ip().is_loopback() && reply.ends_with("the page"));
    second.fails(&["--port"]);
}

struct Serving(std::process::Child);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_served_project_s_page_follows_edits_and_keeps_its_place() {
    let script = |word: &str| {
        format!(
            "{BOX} local presses, said = 0, nil
            function update()
                if input.pressed('KeyE') then presses += 1 end
                local line = {word} .. presses
                if line ~= said then print(line) end
                said = line
            end"
        )
    };
    let desk = Desk::with_game(&script("'one'"));
    let mut visit = Visit::without_export(&desk);
    let mut server =
        Serving(desk.command("serve game --port 0").stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let greeting = lines.find(|line| line.starts_with("Serving")).unwrap();
    assert_eq!(visit.open_at(greeting.split(' ').nth(3).unwrap()), "running");
    let wait_for = |visit: &mut Visit, level, words: &str| {
        eventually(words, || {
            visit.logged(level).iter().any(|line| line.contains(words)).then_some(())
        });
    };
    [true, false].into_iter().for_each(|down| visit.tab.key("KeyE", down).unwrap());
    wait_for(&mut visit, "log", "one1");
    desk.write("game/main.luau", script("= ="));
    wait_for(&mut visit, "error", "main.luau:4");
    desk.write("game/word.luau", "return json.encode('two')")
        .write("game/main.luau", script("require('./word')"));
    wait_for(&mut visit, "log", "\"two\"1");
    desk.configure("retro_height = 90");
    wait_for(&mut visit, "log", "\"two\"0");
}
