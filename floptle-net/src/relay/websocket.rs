//! The leg that browsers use.

use std::net::IpAddr;
use std::sync::Arc;

use hyper::HeaderMap;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::Request;
use tokio_tungstenite::tungstenite::protocol::Role;

use crate::hub::Peer;
use crate::native::port::while_wanted;
use crate::native::switchboard::Switchboard;
use crate::native::websocket::{Stream, carry, config, tune};
use crate::native::{Failure, sockets};
use crate::protocol::PATIENCE;

const LEG: &str = "websocket";
/// For someone who tries the address in a browser, or behind a proxy that drops `Upgrade`.
const REFUSAL: &[u8] = b"HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\n\
    Connection: close\r\n\r\nThis is a Floptle relay. It takes only WebSocket connections.\n";

pub(super) async fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    proxies: Vec<IpAddr>,
    board: Arc<Switchboard>,
) {
    loop {
        let (socket, from) = sockets::accept(&listener).await;
        let address = from.ip().to_canonical();
        let is_proxy = proxies.contains(&address);
        let Some(permit) = board.permit((!is_proxy).then_some(address)) else { continue };
        let (tls, board) = (tls.clone(), Arc::clone(&board));
        tokio::spawn(async move {
            let _permit = permit;
            // Boxed, so that its buffers are not part of the task for the rest of the game.
            let handshake = timeout(PATIENCE, Box::pin(handshake(socket, tls))).await;
            match handshake.unwrap_or_else(|late| Err(late.into())) {
                Ok((socket, forwarded)) => {
                    let address = forwarded.filter(|_| is_proxy).unwrap_or(address);
                    let jack = board.plug_in(Peer { address, may_host: true }, LEG);
                    while_wanted(&jack, carry(socket, &jack)).await;
                }
                Err(error) => tracing::debug!(%address, leg = LEG, %error, "handshake failed"),
            }
        });
    }
}

/// The WebSocket, and the address that its request says it was forwarded for.
async fn handshake(
    socket: TcpStream,
    tls: Option<TlsAcceptor>,
) -> Result<(WebSocketStream<Box<dyn Stream>>, Option<IpAddr>), Failure> {
    tune(&socket);
    let mut stream: Box<dyn Stream> = match tls {
        Some(tls) => Box::new(tls.accept(socket).await?),
        None => Box::new(socket),
    };
    let mut forwarded = None;
    let note = |request: &Request, response| {
        forwarded = forwarded_for(request.headers());
        Ok(response)
    };
    // It refuses a request that bytes follow, so none are lost with the socket that it gives.
    let accepted = tokio_tungstenite::accept_hdr_async_with_config(&mut stream, note, config());
    if let Err(error) = accepted.await.map(drop) {
        stream.write_all(REFUSAL).await?;
        stream.shutdown().await?;
        return Err(error.into());
    }
    Ok((WebSocketStream::from_raw_socket(stream, Role::Server, config()).await, forwarded))
}

/// Only the last entry is the proxy's own. The client may have written those before it.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    let last = list.rsplit(',').next()?.trim();
    // Some proxies add the port.
    last.parse().ok().or_else(|| Some(last.parse::<std::net::SocketAddr>().ok()?.ip()))
}
