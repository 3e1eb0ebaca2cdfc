//! Headless Chromium, and a client of the DevTools protocol for it and for joke.

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A process that a test has started, which ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    /// Starts a server, and gives the loopback WebSocket address that it announces.
    pub fn listening(command: &mut Command) -> (Self, String) {
        let mut server = Self(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines =
            BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url =
            lines.find_map(|line| Some(line.split_once(" listening on ")?.1.to_owned())).unwrap();
        assert!(url.starts_with("ws://127.0.0.1:"), "{url}");
        std::thread::spawn(move || lines.count());
        (server, url)
    }

    /// All that it prints, once it has ended.
    pub fn output(mut self) -> String {
        std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap()
    }
}

/// The address and the path of a WebSocket's URL.
pub fn parts(url: &str) -> (&str, &str) {
    url.strip_prefix("ws://").unwrap().split_once('/').unwrap()
}

/// Asks for a WebSocket with these headers, and gives the status of the answer.
pub fn upgrade(url: &str, headers: &str) -> (TcpStream, u16) {
    let (address, path) = parts(url);
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let request = format!(
        "GET /{path} HTTP/1.1\r\n{headers}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
    );
    stream.write_all(request.as_bytes()).unwrap();
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") {
        stream.read_exact(&mut byte).unwrap();
        head.push(byte[0].into());
    }
    (stream, head.split(' ').nth(1).unwrap().parse().unwrap())
}

pub struct Client {
    socket: WebSocket<TcpStream>,
    events: VecDeque<Value>,
    /// The page that Chromium is to pass requests on to.
    session: Option<Value>,
}

impl Client {
    pub fn connect(url: &str) -> Self {
        let (stream, status) = upgrade(url, &format!("Host: {}", parts(url).0));
        assert_eq!(status, 101);
        Self {
            socket: WebSocket::from_raw_socket(stream, Role::Client, None),
            events: VecDeque::new(),
            session: None,
        }
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap()
    }

    /// The whole reply, which has a `result` or an `error`.
    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.socket.send(Message::text(request.to_string())).unwrap();
        loop {
            match self.receive() {
                reply if reply["id"] == 1 => return reply,
                event => self.events.push_back(event),
            }
        }
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut reply = self.ask(method, parameters);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The parameters of the next such event. Others before it are dropped.
    pub fn event(&mut self, method: &str) -> Value {
        loop {
            let mut event = self.events.pop_front().unwrap_or_else(|| self.receive());
            if event["method"] == method {
                return event["params"].take();
            }
        }
    }
}

pub struct Browser {
    pub page: Client,
    _process: Running,
    _profile: tempfile::TempDir,
}

impl Drop for Browser {
    /// Killing it would leave its other processes, and their connections, to linger.
    fn drop(&mut self) {
        let request = json!({ "id": 2, "method": "Browser.close" });
        if self.page.socket.send(Message::text(request.to_string())).is_ok() {
            while self.page.socket.read().is_ok() {}
        }
    }
}

impl Browser {
    /// Finds Chromium on the `PATH`, or by `CHROMIUM`.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        command.args([
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-sync",
            "--disable-quic",
        ]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
        ]);
        // No name resolves, so it reaches nothing but what the test has started.
        command.args([
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--remote-debugging-port=0",
        ]);
        // Chromium refuses to start as root with its sandbox.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0 {
            command.arg("--no-sandbox");
        }
        command.arg(format!("--user-data-dir={}", profile.path().display())).arg("about:blank");
        let (process, url) = Running::listening(&mut command);
        let mut page = Client::connect(&url);
        let target = page.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = page.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        page.session = Some(attached["sessionId"].clone());
        page.call("Page.enable", json!({}));
        Self { page, _process: process, _profile: profile }
    }

    pub fn open(&mut self, url: &str, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.page.call("Emulation.setDeviceMetricsOverride", size);
        self.page.events.clear();
        self.page.call("Page.navigate", json!({ "url": url }));
        self.page.event("Page.loadEventFired");
    }

    /// Runs code in the page and awaits it. It must not throw.
    #[track_caller]
    pub fn run(&mut self, code: &str) -> Value {
        let request = json!({ "expression": code, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.page.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{}", reply["result"]["description"]);
        reply["result"]["value"].take()
    }
}
