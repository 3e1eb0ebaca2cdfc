//! The playground, in Chromium. `PLAYGROUND` names the site that `examples/playground/build.sh` made.
#![cfg(feature = "cli")]

#[allow(dead_code)]
#[path = "inspect/browser.rs"]
mod browser;

use browser::Browser;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::{fs, thread};

const LARGEST_DOWNLOAD: u64 = 3_000_000;

fn site() -> PathBuf {
    std::env::var_os("PLAYGROUND").unwrap_or("target/playground-site".into()).into()
}

fn answer(mut stream: &TcpStream) -> Option<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let name = Path::new(head.first()?.split(' ').nth(1)?).file_name()?;
    let kind = match Path::new(name).extension()?.to_str()? {
        "html" => "text/html",
        "css" => "text/css",
        "js" => "text/javascript",
        _ => "application/gzip",
    };
    let body = fs::read(site().join(name)).ok()?;
    let head = format!("HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n");
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}

/// Serves the site's files on loopback, and gives the page's address.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || answer(&stream));
        }
    });
    format!("http://{address}/index.html")
}

/// Functions for the page, which act as a user would.
const HELPERS: &str = r"
    window.$ = (id) => document.getElementById(id);
    window.until = async (isDone) => { while (!isDone()) await new Promise((go) => setTimeout(go, 20)) };
    window.finished = () => until(() => !/…$/.test($('status').value));
    window.start = (source) => { $('source').value = source; $('run').click() };
    finished()";

fn text(browser: &mut Browser, id: &str) -> String {
    browser.run(&format!("$('{id}').textContent")).as_str().unwrap().to_owned()
}

fn output_of(browser: &mut Browser, source: &str) -> String {
    browser.run(&format!("start({}); finished()", json!(source)));
    text(browser, "output")
}

#[test]
#[ignore = "needs the site"]
fn the_download_is_small() {
    let files = site().read_dir().unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size < LARGEST_DOWNLOAD, "{size} bytes");
}

#[test]
#[ignore = "needs Chromium and the site"]
fn scripts_run_and_can_be_seen_into_and_stopped() {
    let browser = &mut Browser::start();
    browser.open(&serve(), 1400, 800);
    browser.run(HELPERS);
    assert!(text(browser, "output").starts_with("Square of area 1\nSquare of area 4\n"));
    assert!(text(browser, "tree").contains("Class"));
    assert!(text(browser, "assembly").contains("SET_SUPER_CLASS"));
    assert_eq!(browser.run("$('stepper').srcdoc.includes('Square of area 9')"), true);

    let timed =
        "await new Promise((go) => setTimeout(go, 5)); console.log(Date.now() > 1e12, '<b>')";
    assert_eq!(output_of(browser, timed), "true <b>\n");
    let random = "console.log(Math.random())";
    assert_ne!(output_of(browser, random), output_of(browser, random));
    assert!(output_of(browser, "let 1").contains("SyntaxError"));
    assert!(text(browser, "tree").contains("SyntaxError"));
    for deep in [
        "const again = () => again() + 1; again()",
        "const again = () => [1].map(again); again()",
        "const loop = { toString: () => `${loop}` }; `${loop}`",
        "const again = () => eval('again()'); again()",
    ] {
        let output = output_of(browser, deep);
        assert!(output.contains("RangeError: Maximum call stack"), "{deep}: {output}");
    }
    for deep in ["eval('['.repeat(1e5))", "JSON.parse('['.repeat(1e5))", "RegExp('('.repeat(1e5))"]
    {
        let output =
            output_of(browser, &format!("try {{ {deep} }} catch {{ console.log('caught') }}"));
        assert_eq!(output, "caught\n", "{deep}");
    }

    browser.run("start('for (;;) console.log(1)'); until(() => $('output').textContent.includes('left out'))");
    browser.run("$('stop').click()");
    assert_eq!(text(browser, "status"), "Stopped");
    browser.run("$('language').value = 'main.ts'");
    assert_eq!(output_of(browser, "const six: number = 6; console.log(six * 7)"), "42\n");
}
