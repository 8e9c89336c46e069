//! Requests from the desktop, and the rules of a page.

use std::net::TcpListener;
use std::time::Duration;

use floptle_net::native::NativeHttp;
use floptle_net::{Http, HttpError, Redirects, Request};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::live::*;

/// A server that says what it was asked. `/302?PLACE` redirects, and `/endless` never ends.
fn start_server() -> String {
    let server = Server::http("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", server.server_addr());
    let header = |text: &str| text.parse::<Header>().unwrap();
    let answer = move |mut request: tiny_http::Request| {
        let (url, mut body) = (request.url().to_owned(), Vec::new());
        request.as_reader().read_to_end(&mut body).unwrap();
        let (path, place) = url.split_once('?').unwrap_or((&url, ""));
        let response = match path.rsplit('/').next().unwrap().parse::<u16>() {
            Ok(status) => {
                Response::empty(status).with_header(header(&format!("Location: {place}"))).boxed()
            }
            _ if path == "/endless" => {
                Response::new(200.into(), vec![], std::io::repeat(0), None, None).boxed()
            }
            _ => {
                let headers = request
                    .headers()
                    .iter()
                    .map(|it| (it.field.to_string().to_lowercase(), it.value.to_string()));
                let (method, headers) = (request.method().as_str(), Value::from_iter(headers));
                let asked =
                    json!({ "method": method, "url": url, "headers": headers, "body": body });
                let extra = ["X-Twice: a", "X-Twice: b", "Set-Cookie: a=b"].map(header);
                extra
                    .into_iter()
                    .fold(Response::from_string(asked.to_string()), Response::with_header)
                    .boxed()
            }
        };
        drop(request.respond(response));
    };
    std::thread::spawn(move || server.incoming_requests().for_each(answer));
    origin
}

fn asked(request: Request) -> Value {
    serde_json::from_slice(&fetch(request).unwrap().body).unwrap()
}

#[test]
fn methods_headers_and_bodies_arrive_as_given() {
    let origin = start_server();
    let request = Request::new("patch", &format!("{origin}/a b/../é?q=x y#part"));
    let seen = asked(request.with_header("X-Key", "k").with_body("image/png", [0, 255]));
    assert_eq!((&seen["method"], &seen["url"]), (&json!("PATCH"), &json!("/%C3%A9?q=x%20y")));
    assert_eq!((&seen["headers"]["x-key"], &seen["body"]), (&json!("k"), &json!([0, 255])));
    assert_eq!(asked(Request::new("POST", &origin))["headers"]["content-length"], "0");
    assert_eq!(seen["headers"]["accept-encoding"], "identity");
    assert_eq!(get(format!("{origin}/404")).0, 404);
}

#[test]
fn a_request_that_meets_a_closing_connection_goes_again_if_that_is_harmless() {
    use std::io::{BufRead, BufReader, Write};
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (mut stream, number) in listener.incoming().flatten().zip(1..) {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            if number % 2 == 0 {
                stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").unwrap();
            }
        }
    });
    assert_eq!(fetch(Request::new("GET", &url)).unwrap().status, 204);
    assert!(matches!(fetch(Request::new("POST", &url)), Err(HttpError::Network { .. })));
}

#[test]
fn no_cookie_is_shown_or_kept() {
    let (origin, mut http) = (start_server(), NativeHttp::new());
    for _ in 0..2 {
        let response = fetch_with(&mut http, Request::new("GET", &origin)).unwrap();
        assert_eq!(
            (response.header("X-TWICE"), response.header("set-cookie")),
            (Some("a, b"), None)
        );
        assert!(!String::from_utf8(response.body).unwrap().contains("cookie"));
    }
}

#[test]
fn a_secret_never_follows_a_redirect_to_another_origin() {
    let (origin, other) = (start_server(), start_server());
    let headers_after = |place: &str| {
        let request = Request::new("GET", &format!("{origin}/302?{place}"));
        let request =
            request.with_header("Authorization", "Bearer t").with_header("X-Api-Key", "k");
        let seen = asked(request.with_header("Accept", "text/plain"));
        ["authorization", "x-api-key", "accept"].map(|name| seen["headers"][name].is_string())
    };
    assert_eq!(headers_after("/here"), [true; 3]);
    assert_eq!(headers_after(&other), [false, false, true]);
    assert_eq!(headers_after(&format!("{other}/302?{origin}")), [false, false, true]);
}

#[test]
fn redirects_go_as_in_a_browser() {
    let origin = start_server();
    let post = |target: &str| {
        Request::new("POST", &format!("{origin}{target}")).with_body("text/plain", "x")
    };
    let landing = |target: &str| {
        let seen = asked(post(target));
        format!("{} {} {}", seen["method"], seen["url"], seen["body"]).replace('"', "")
    };
    assert_eq!(landing("/a/b/303?../c?d"), "GET /a/c?d []");
    assert_eq!(landing("/a/307?b"), "POST /a/b [120]");
    assert_eq!(landing(&format!("/308?{}/z", &origin[5..])), "POST /z [120]");
    let reported = fetch(Request { redirects: Redirects::Report, ..post("/302?/next") }).unwrap();
    assert_eq!((reported.status, reported.location), (302, Some(format!("{origin}/next"))));
    for request in [
        post("/307?"),
        post("/302?file:///a"),
        Request { redirects: Redirects::Refuse, ..post("/307?/") },
    ] {
        assert!(matches!(fetch(request), Err(HttpError::Redirect(_))));
    }
}

#[test]
fn an_endless_answer_and_a_silent_server_are_given_up() {
    let endless = Request::new("GET", &format!("{}/endless", start_server()));
    assert_eq!(fetch(Request { max_size: 100_000, ..endless }), Err(HttpError::TooLarge(100_000)));

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let request = Request::new("GET", &format!("http://{}", silent.local_addr().unwrap()));
    let hasty = Request { timeout: Duration::from_millis(50), ..request.clone() };
    assert_eq!(fetch(hasty.clone()), Err(HttpError::TimedOut));

    let mut http = NativeHttp::new();
    let ids: Vec<_> = (0..256).map(|_| http.start(hasty.clone()).unwrap()).collect();
    assert_eq!(http.start(request), Err(HttpError::Busy));
    ids.into_iter().for_each(|id| http.cancel(id));
    assert_eq!(fetch_with(&mut http, hasty), Err(HttpError::TimedOut));
}

#[test]
fn a_failure_and_debug_output_quote_no_secret() {
    let rude = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", rude.local_addr().unwrap());
    std::thread::spawn(move || drop(rude.accept()));
    let request = Request::new("PUT", &format!("{origin}/hush?hush")).with_body("hush", "hush");
    let said = format!("{request:?} {}", fetch(request.clone()).unwrap_err());
    assert!(
        said.contains(&format!("the request to {origin} failed")) && !said.contains("hush"),
        "{said}"
    );
}

#[test]
fn a_request_that_is_not_valid_is_refused_by_name() {
    let good = || Request::new("GET", "https://example.com");
    for (request, complaint) in [
        (Request::new("GET", "example.com"), "no scheme"),
        (Request::new("GET", "file:///a"), "not valid"),
        (Request::new("GET", "https://example.com\\@other.example"), "not valid"),
        (Request::new("GET / HTTP/1.1", "https://example.com"), "not a method"),
        (Request::new("trace", "https://example.com"), "`TRACE`"),
        (good().with_header("X-Name", "a\r\nX-Other: b"), "`X-Name`"),
        (good().with_header("X Name", "a"), "`X Name`"),
        (good().with_header("content-LENGTH", "1"), "`content-LENGTH`"),
        (good().with_body("text/plain", "a"), "cannot have a body"),
    ] {
        let error = request.checked(0).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_page_refuses_by_name_what_a_browser_would_drop() {
    let check = |name, value| {
        Request::new("GET", "https://example.com").with_header(name, value).check_for_page(true)
    };
    for name in [
        "Cookie",
        "origin",
        "Sec-Anything",
        "Proxy-Authorization",
        "User-Agent",
        "X-Method-Override",
    ] {
        assert_eq!(check(name, "get, trace"), Err(HttpError::ForbiddenHeader(name.into())));
    }
    assert_eq!((check("X-Method-Override", "PUT"), check("Authorization", "a")), (Ok(()), Ok(())));
    let plain = Request::new("GET", "http://example.com");
    assert_eq!(
        (plain.check_for_page(true), plain.check_for_page(false)),
        (Err(HttpError::MixedContent), Ok(()))
    );
}

#[test]
fn a_detached_request_outlives_its_client() {
    let server = Server::http("127.0.0.1:0").unwrap();
    let mut http = NativeHttp::new();
    let id = http.start(Request::new("POST", &format!("http://{}/revoke", server.server_addr())));
    http.detach(id.unwrap());
    drop(http);
    assert_eq!(server.recv_timeout(Duration::from_secs(10)).unwrap().unwrap().url(), "/revoke");
}

#[test]
fn a_burst_of_requests_takes_few_sockets() {
    let (server, mut http) = (TcpListener::bind("127.0.0.1:0").unwrap(), NativeHttp::new());
    let url = format!("http://{}/", server.local_addr().unwrap());
    (0..100).for_each(|_| assert!(http.start(Request::new("GET", &url)).is_ok()));
    let mut held: Vec<_> = (0..32).map(|_| server.accept().unwrap()).collect();
    std::thread::sleep(Duration::from_millis(200));
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
    held.pop();
    server.set_nonblocking(false).unwrap();
    server.accept().unwrap();
}
