//! `--inspect`, with a client of our own and with two that others wrote.

use crate::browser::{Browser, Client, PATIENCE, Running, parts, upgrade};
use crate::debugger::CART;
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

struct Debuggee {
    process: Running,
    url: String,
    _folder: tempfile::TempDir,
}

fn start(flag: &str, program: &str) -> Debuggee {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cart.js");
    std::fs::write(&path, program).unwrap();
    let (process, url) =
        Running::listening(Command::new(crate::JOKE).arg(format!("{flag}=0")).arg(path));
    Debuggee { process, url, _folder: folder }
}

/// A client of a program that has paused at its start.
fn attach(debuggee: &Debuggee) -> Client {
    let mut client = Client::connect(&debuggee.url);
    for method in ["Runtime.enable", "Debugger.enable", "Runtime.runIfWaitingForDebugger"] {
        client.call(method, json!({}));
    }
    client
}

fn carry_on(client: &mut Client, how: &str) -> Value {
    client.call(how, json!({}));
    client.event("Debugger.paused")
}

#[test]
fn only_a_local_tool_that_knows_the_path_gets_in() {
    let debuggee = start("--inspect-brk", "");
    let (url, address) = (&debuggee.url, parts(&debuggee.url).0);
    let status = |url: &str, headers: &str| upgrade(url, headers).1;
    assert_eq!(status(url, "Host: example.invalid"), 403);
    assert_eq!(status(&format!("ws://{address}/json"), "Host: localhost.example.invalid:80"), 403);
    assert_eq!(status(url, "Host: localhost\r\nOrigin: http://localhost"), 403);
    assert_eq!(status(url, "Accept: */*"), 403);
    assert_eq!(status(&format!("ws://{address}/"), "Host: localhost"), 404);
    let (_first, accepted) = upgrade(url, "Host: localhost\r\nOrigin: devtools://devtools");
    assert_eq!((accepted, status(url, "Host: localhost")), (101, 409));
    assert_ne!(parts(url).1, parts(&start("--inspect-brk", "").url).1);
}

#[test]
fn a_client_pauses_reads_and_assigns() {
    let debuggee = start("--inspect-brk", &format!("{CART}//# sourceMappingURL=cart.js.map\n"));
    let mut client = attach(&debuggee);
    assert_eq!(client.event("Debugger.scriptParsed")["sourceMapURL"], "cart.js.map");
    assert_eq!(client.event("Debugger.paused")["reason"], "Break on start");
    let wanted = json!({ "urlRegex": r"cart\.js$", "lineNumber": 5, "condition": "price == 3" });
    let set = client.call("Debugger.setBreakpointByUrl", wanted);
    carry_on(&mut client, "Debugger.resume");
    let pause = carry_on(&mut client, "Debugger.resume");
    let frame = &pause["callFrames"][0];
    assert_eq!(
        (&pause["hitBreakpoints"][0], &frame["location"]),
        (&set["breakpointId"], &set["locations"][0])
    );
    assert_eq!(frame["functionName"], "Cart.total");
    let kinds: Vec<_> =
        frame["scopeChain"].as_array().unwrap().iter().map(|scope| &scope["type"]).collect();
    assert_eq!(kinds, ["block", "local", "closure", "closure", "global"]);

    let mut open = |remote: &Value| {
        client.call(
            "Runtime.getProperties",
            json!({ "objectId": remote["objectId"], "ownProperties": true }),
        )
    };
    let sum = &open(&frame["scopeChain"][1]["object"])["result"][1];
    assert_eq!((&sum["name"], &sum["value"]["value"]), (&json!("sum"), &json!(6)));
    assert_eq!(open(&frame["this"])["privateProperties"][0]["name"], "#tax");

    let on_frame =
        |code: &str| json!({ "callFrameId": "0", "expression": code, "throwOnSideEffect": true });
    assert!(
        client.call("Debugger.evaluateOnCallFrame", on_frame("prices.pop()"))["exceptionDetails"]
            .is_object()
    );
    assert_eq!(
        client.call("Debugger.evaluateOnCallFrame", on_frame("prices.length"))["result"]["value"],
        3
    );
    let change = json!({ "callFrameId": "0", "scopeNumber": 1, "variableName": "sum", "newValue": { "value": 100 } });
    client.call("Debugger.setVariableValue", change);
    assert_eq!(client.ask("Debugger.restartFrame", json!({}))["error"]["code"], -32601);
    client.call("Debugger.resume", json!({}));
    assert_eq!(client.event("Runtime.consoleAPICalled")["args"][1]["value"], 108);
    client.event("Runtime.executionContextDestroyed");
    drop(client);
    assert_eq!(debuggee.process.output(), "total 108\n");
}

#[test]
fn a_running_or_idle_program_answers() {
    let program =
        "globalThis.go = () => setTimeout(function spin() { while (!globalThis.isOver); null.x });
        setTimeout(() => {}, 1e9); console.log('idle');";
    let mut debuggee = start("--inspect", program);
    debuggee.process.0.stdout.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    let mut client = attach(&debuggee);
    client.call("Debugger.setPauseOnExceptions", json!({ "state": "uncaught" }));
    client.call("Profiler.start", json!({}));
    client.call("Runtime.evaluate", json!({ "expression": "go()" }));
    assert_eq!(carry_on(&mut client, "Debugger.pause")["callFrames"][0]["functionName"], "spin");
    assert!(client.call("Profiler.stop", json!({}))["profile"]["samples"][0].is_number());
    client.call("Runtime.evaluate", json!({ "expression": "isOver = true" }));
    let thrown = &carry_on(&mut client, "Debugger.resume")["data"];
    assert_eq!((&thrown["className"], &thrown["uncaught"]), (&json!("TypeError"), &json!(true)));
}

#[test]
#[ignore = "needs node on the PATH, or NODE naming it"]
fn node_inspect_attaches() {
    let debuggee = start("--inspect-brk", CART);
    let mut node = Command::new(std::env::var_os("NODE").unwrap_or("node".into()));
    node.args(["inspect", parts(&debuggee.url).0]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut node = Running(node.spawn().unwrap());
    let (mut keyboard, mut screen) = (node.0.stdin.take().unwrap(), node.0.stdout.take().unwrap());
    let (sender, shown_bytes) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut byte = [0];
        while screen.read_exact(&mut byte).is_ok() && sender.send(byte[0]).is_ok() {}
    });
    for (command, reply) in [
        ("", "> 1 class Cart"),
        ("sb(8)\n", "13 }"),
        ("c\n", ">14 debugger"),
        ("c\n", "> 8     return"),
        ("exec sum * 1001\n", "12012"),
        ("exec sum = 4000 + 321\n", "4321"),
        ("n\n", ">16 console"),
        ("exec total\n", "4323"),
    ] {
        keyboard.write_all(command.as_bytes()).unwrap();
        let mut shown = String::new();
        while !shown.contains(reply) {
            let byte = shown_bytes.recv_timeout(PATIENCE);
            shown.push(byte.unwrap_or_else(|_| panic!("{reply} is not in {shown}")).into());
        }
    }
    drop(node);
    assert_eq!(debuggee.process.output(), "total 4323\n");
}

#[test]
#[ignore = "needs chromium on the PATH, or CHROMIUM naming it"]
fn chromiums_devtools_attach() {
    let (debuggee, mut browser) = (start("--inspect-brk", CART), Browser::start());
    let socket = debuggee.url.strip_prefix("ws://").unwrap();
    browser.open(
        &format!("devtools://devtools/bundled/js_app.html?v8only=true&ws={socket}"),
        1280,
        800,
    );
    let seen = browser.run(include_str!("devtools_session.js"));
    assert_eq!(seen, json!({ "line": 8, "sum": 12, "lineAfterStep": 16, "total": 42 }));
    drop(browser);
    assert_eq!(debuggee.process.output(), "total 42\n");
}

#[test]
fn the_console_replays_awaits_and_declares_again() {
    let mut debuggee = start(
        "--inspect",
        "\nconsole.warn('early');\nconsole.log('idle'); setTimeout(() => {}, 1e9);",
    );
    debuggee.process.0.stdout.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    let mut client = attach(&debuggee);
    let message = client.event("Runtime.consoleAPICalled");
    assert_eq!(
        (&message["type"], &message["args"][0]["value"]),
        (&json!("warning"), &json!("early"))
    );
    assert_eq!(message["stackTrace"]["callFrames"][0]["lineNumber"], 1);

    let mut enter = |code: &str| {
        client.call("Runtime.evaluate", json!({ "expression": code, "replMode": true }))
    };
    enter("const sleep = value => new Promise(wake => setTimeout(wake, 5, value)); let total = 1");
    assert_eq!(enter("let total = await sleep(20); total + 1")["result"]["value"], 21);
    assert_eq!(enter("sleep(total)")["result"]["subtype"], "promise");
    assert_eq!(
        enter("throw await sleep('late')")["exceptionDetails"]["exception"]["value"],
        "late"
    );
    let awaited =
        json!({ "expression": "sleep([total])", "awaitPromise": true, "returnByValue": true });
    assert_eq!(client.call("Runtime.evaluate", awaited)["result"]["value"], json!([20]));
    client.call("Runtime.evaluate", json!({ "expression": "setTimeout(() => null.x)" }));
    assert_eq!(
        client.event("Runtime.exceptionThrown")["exceptionDetails"]["exception"]["className"],
        "TypeError"
    );
}

#[test]
fn a_client_can_set_breakpoints_before_a_mapped_script_runs() {
    let debuggee = start("--inspect-brk", &format!("{CART}//# sourceMappingURL=cart.js.map\n"));
    let mut client = Client::connect(&debuggee.url);
    client.call("Debugger.enable", json!({}));
    let before = json!({ "instrumentation": "beforeScriptWithSourceMapExecution" });
    client.call("Debugger.setInstrumentationBreakpoint", before);
    let pause = carry_on(&mut client, "Runtime.runIfWaitingForDebugger");
    assert_eq!(
        (&pause["reason"], &pause["data"]["sourceMapURL"]),
        (&json!("instrumentation"), &json!("cart.js.map"))
    );
    assert_eq!(carry_on(&mut client, "Debugger.resume")["reason"], "Break on start");
}
