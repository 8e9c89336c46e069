//! `net`, `http` and `account`.

mod http;
mod net;

use super::Library;

pub(crate) fn libraries() -> Vec<Library> {
    vec![account(), http::library(), net::library()]
}

fn account() -> Library {
    Library::new("account")
        .function("status", |call| Ok(call.world.online.account.name()))
        .function("signIn", |call| {
            call.world.online.sign_in();
            Ok(())
        })
        .function("signOut", |call| {
            call.world.online.sign_out();
            Ok(())
        })
        .function("request", |call| {
            http::read_request(call).and_then(|request| http::start(call, request, true))
        })
}
