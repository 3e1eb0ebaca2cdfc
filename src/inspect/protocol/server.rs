//! The inspector's socket: discovery over HTTP, and one WebSocket client at a time.

use base64::Engine;
use serde_json::json;
use sha1::{Digest, Sha1};
use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

const LONGEST_REQUEST: usize = 16 << 10;
const MOST_HEADERS: usize = 64;
/// How long a connection may take to say what it wants.
const PATIENCE: Duration = Duration::from_secs(10);
/// <https://www.rfc-editor.org/rfc/rfc6455#section-1.3>
const ACCEPT_SUFFIX: &str = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

pub enum Incoming {
    Opened(Box<Client>),
    Text(String),
    Closed,
}

/// The way to the attached client.
pub struct Client(WebSocket<Duplex>);

impl Client {
    /// The reading thread reports a connection that has failed.
    pub fn send(&mut self, text: String) {
        let _ = self.0.send(Message::text(text));
    }
}

/// One thread reads while another writes. The reader writes too, to answer pings, so each write is whole.
struct Duplex {
    reader: TcpStream,
    writer: Arc<Mutex<TcpStream>>,
}

impl Read for Duplex {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.reader.read(bytes)
    }
}

impl Write for Duplex {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        writer.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Server {
    address: SocketAddr,
    secret: String,
    title: String,
    has_client: AtomicBool,
    deliver: Box<dyn Fn(Incoming) + Send + Sync>,
}

/// Serves on threads of its own for as long as the process lasts. Gives the WebSocket's address.
pub fn listen(
    address: SocketAddr,
    title: &str,
    deliver: impl Fn(Incoming) + Send + Sync + 'static,
) -> io::Result<String> {
    let listener = TcpListener::bind(address)?;
    let server = Arc::new(Server {
        address: listener.local_addr()?,
        secret: new_secret()?,
        title: title.into(),
        has_client: AtomicBool::new(false),
        deliver: Box::new(deliver),
    });
    let url = format!("ws://{}/{}", server.address, server.secret);
    thread::Builder::new().spawn(move || {
        for stream in listener.incoming().flatten() {
            let server = server.clone();
            // Without a thread the connection is dropped, which is all that can be done for it.
            let _ = thread::Builder::new().spawn(move || server.serve(stream));
        }
    })?;
    Ok(url)
}

/// Random, and in the form of a UUID, which clients expect.
fn new_secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let digits = format!("{:032x}", u128::from_le_bytes(bytes));
    Ok([0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
}

/// A web page can make a browser connect here under a name that the page controls, but not under a
/// bare address. A server that listens beyond loopback is reached by addresses that it cannot know.
fn is_own_host(host: &str, listening: IpAddr) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let address = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    let is_own = |address: IpAddr| address.is_loopback() || !listening.is_loopback();
    name.eq_ignore_ascii_case("localhost") || address.is_ok_and(is_own)
}

/// Editors send no origin, and the browser's own tools have a scheme that no page can have.
fn is_own_origin(origin: &str) -> bool {
    origin.starts_with("devtools://") || origin.starts_with("chrome-devtools://")
}

fn respond(mut stream: &TcpStream, status: &str, body: &str) -> io::Result<()> {
    let kind = if status.starts_with('2') { "application/json" } else { "text/plain" };
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=UTF-8\r\n");
    let length = body.len();
    stream.write_all(
        format!("{head}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}").as_bytes(),
    )
}

/// A byte at a time, so as to take nothing that follows it.
fn read_head(mut stream: &TcpStream) -> io::Result<Vec<u8>> {
    let (mut head, mut byte) = (Vec::new(), [0]);
    stream.set_read_timeout(Some(PATIENCE))?;
    while !head.ends_with(b"\r\n\r\n") && head.len() < LONGEST_REQUEST {
        stream.read_exact(&mut byte)?;
        head.extend(byte);
    }
    stream.set_read_timeout(None)?;
    Ok(head)
}

impl Server {
    fn serve(&self, stream: TcpStream) -> io::Result<()> {
        let (head, mut headers) = (read_head(&stream)?, [httparse::EMPTY_HEADER; MOST_HEADERS]);
        let mut request = httparse::Request::new(&mut headers);
        if !request.parse(&head).is_ok_and(|status| status.is_complete())
            || request.method != Some("GET")
        {
            return respond(&stream, "400 Bad Request", "Expected a GET request");
        }
        let values = |name: &'static str| {
            let named = request.headers.iter().filter(move |it| it.name.eq_ignore_ascii_case(name));
            named.map(|header| std::str::from_utf8(header.value).unwrap_or_default())
        };
        let has_own_host = values("host").all(|host| is_own_host(host, self.address.ip()));
        let is_welcome = has_own_host && values("origin").all(is_own_origin);
        let Some(host) = values("host").next().filter(|_| is_welcome) else {
            return respond(&stream, "403 Forbidden", "The Host or the Origin is foreign");
        };
        let path = request.path.unwrap_or_default().split('?').next().unwrap_or_default();
        match (path.trim_matches('/'), values("sec-websocket-key").next()) {
            ("json" | "json/list", _) => respond(&stream, "200 OK", &self.listing(host)),
            ("json/version", _) => {
                let product = concat!("joke/v", env!("CARGO_PKG_VERSION"));
                let version = json!({ "Browser": product, "Protocol-Version": "1.1" });
                respond(&stream, "200 OK", &version.to_string())
            }
            (secret, Some(key)) if secret == self.secret => self.attach(stream, key),
            _ => respond(&stream, "404 Not Found", "There is nothing here"),
        }
    }

    /// `address` is the one that the client has used, which may be a forwarded port.
    fn listing(&self, address: &str) -> String {
        let Self { secret, title, .. } = self;
        let tools = "devtools://devtools/bundled/js_app.html?experiments=true&v8only=true";
        let target = json!({
            "description": "joke instance",
            "devtoolsFrontendUrl": format!("{tools}&ws={address}/{secret}"),
            "id": secret,
            "title": title,
            // This is how clients know to expect a program and no page.
            "type": "node",
            "url": super::url_of(title),
            "webSocketDebuggerUrl": format!("ws://{address}/{secret}"),
        });
        json!([target]).to_string()
    }

    fn attach(&self, stream: TcpStream, key: &str) -> io::Result<()> {
        if self.has_client.swap(true, Ordering::Acquire) {
            return respond(&stream, "409 Conflict", "Another debugger is attached");
        }
        let outcome = self.converse(stream, key);
        (self.deliver)(Incoming::Closed);
        self.has_client.store(false, Ordering::Release);
        outcome
    }

    fn converse(&self, mut stream: TcpStream, key: &str) -> io::Result<()> {
        let digest = Sha1::new().chain_update(key).chain_update(ACCEPT_SUFFIX).finalize();
        let accept = base64::engine::general_purpose::STANDARD.encode(digest);
        let head =
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n";
        stream.set_nodelay(true)?;
        stream.write_all(format!("{head}Sec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes())?;
        let writer = Arc::new(Mutex::new(stream.try_clone()?));
        let socket = |reader| {
            WebSocket::from_raw_socket(
                Duplex { reader, writer: writer.clone() },
                Role::Server,
                None,
            )
        };
        (self.deliver)(Incoming::Opened(Box::new(Client(socket(stream.try_clone()?)))));
        let mut reading = socket(stream.try_clone()?);
        while let Ok(message) = reading.read() {
            if let Message::Text(text) = message {
                (self.deliver)(Incoming::Text(text.as_str().into()));
            }
        }
        stream.shutdown(std::net::Shutdown::Both)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::Ipv4Addr;

    #[test]
    fn a_name_is_foreign_wherever_the_server_listens() {
        let (loopback, everywhere) = (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into());
        let verdicts = |host| [loopback, everywhere].map(|listening| is_own_host(host, listening));
        assert_eq!(verdicts("localhost:9229"), [true, true]);
        assert_eq!(verdicts("[::1]:9229"), [true, true]);
        assert_eq!(verdicts("192.0.2.7:9229"), [false, true]);
        assert_eq!(verdicts("example.invalid:9229"), [false, false]);
    }
}
